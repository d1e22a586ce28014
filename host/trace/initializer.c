/* Sees the start of each class's initialisation, and hides from the program how that is done. */
#include "hostel/bytecode.h"
#include "trace/agent.h"

static GMutex lock;
static GHashTable *watched; /* an initialiser's jmethodID to a weak reference to its class */

static void append_u2(GByteArray *out, unsigned value) {
    g_byte_array_append(out, (const uint8_t[]){(uint8_t)(value >> 8), (uint8_t)value}, 2);
}

static void append_span(GByteArray *out, const uint8_t *start, const uint8_t *end) {
    g_byte_array_append(out, start, (guint)(end - start));
}

/* Where the count of a table of members lies, given where the table ends. */
static const uint8_t *count_of(const struct member *members, size_t count, const uint8_t *end) {
    enum { MEMBER_HEADER = 8 };
    return (count ? members[0].attributes.data - MEMBER_HEADER : end) - 2;
}

struct bytes initializer_add(const struct classfile *file) {
    static const char texts[] = "\1\0\10<clinit>\1\0\3()V\1\0\4Code";
    unsigned first = file->constant_count;
    if (first + 3 > UINT16_MAX || file->method_count == UINT16_MAX)
        return (struct bytes){0};
    const uint8_t *start = file->bytes.data;
    const uint8_t *methods = count_of(file->methods, file->method_count, file->attributes.data - 2);
    const uint8_t *fields = count_of(file->fields, file->field_count, methods);
    const uint8_t *pool_end = fields - 2 * (size_t)file->interface_count - 8;
    g_autoptr(GByteArray) out = g_byte_array_new();
    append_span(out, start, start + 8);
    append_u2(out, first + 3);
    append_span(out, start + 10, pool_end);
    g_byte_array_append(out, (const uint8_t *)texts, sizeof texts - 1);
    append_span(out, pool_end, methods);
    /* The method, then its Code: 13 bytes, with no stack, no locals and one instruction. */
    const unsigned header[] = {
        file->method_count + 1U, ACC_STATIC, first, first + 1, 1, first + 2, 0, 13, 0, 0, 0, 1};
    for (size_t i = 0; i < G_N_ELEMENTS(header); i++)
        append_u2(out, header[i]);
    g_byte_array_append(out, (const uint8_t[]){OP_RETURN, 0, 0, 0, 0}, 5);
    append_span(out, methods + 2, start + file->bytes.len);
    unsigned char *copy;
    if ((*agent_tool)->Allocate(agent_tool, out->len, &copy) != JVMTI_ERROR_NONE)
        return (struct bytes){0};
    return (struct bytes){memcpy(copy, out->data, out->len), out->len};
}

void initializer_watch(JNIEnv *env, jclass type, jmethodID initializer) {
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    if (!watched)
        watched = g_hash_table_new(NULL, NULL);
    g_hash_table_insert(watched, initializer, (*env)->NewWeakGlobalRef(env, type));
    (*agent_tool)->SetBreakpoint(agent_tool, initializer, 0);
}

bool initializer_unwatch(JNIEnv *env, jmethodID method) {
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    jweak type = watched ? g_hash_table_lookup(watched, method) : NULL;
    if (!type)
        return false;
    g_hash_table_remove(watched, method);
    (*env)->DeleteWeakGlobalRef(env, type);
    (*agent_tool)->ClearBreakpoint(agent_tool, method, 0);
    return true;
}

static void(JNICALL *collect)(JNIEnv *, jobject);

/* A breakpoint pins its class, which would keep a loader alive for the sake of a class that was
 * linked but never initialised. So they are lifted while System.gc runs, except in the application
 * loader, which never goes. */
static void JNICALL collect_unpinned(JNIEnv *env, jobject runtime) {
    g_mutex_lock(&lock);
    g_autoptr(GPtrArray) lifted = g_ptr_array_new();
    g_autoptr(GList) methods = watched ? g_hash_table_get_keys(watched) : NULL;
    for (const GList *item = methods; item; item = item->next) {
        const struct traced_class *class = agent_class_of(env, item->data);
        if (!g_str_equal(class->loader, "app") && !class->stepped) {
            (*agent_tool)->ClearBreakpoint(agent_tool, item->data, 0);
            g_ptr_array_add(lifted, item->data);
        }
    }
    collect(env, runtime);
    for (size_t i = 0; i < lifted->len; i++) {
        jweak weak = g_hash_table_lookup(watched, lifted->pdata[i]);
        jobject survivor = (*env)->NewLocalRef(env, weak);
        if (survivor) {
            (*agent_tool)->SetBreakpoint(agent_tool, lifted->pdata[i], 0);
            (*env)->DeleteLocalRef(env, survivor);
        } else {
            g_hash_table_remove(watched, lifted->pdata[i]);
            (*env)->DeleteWeakGlobalRef(env, weak);
        }
    }
    g_mutex_unlock(&lock);
    agent_flush_unloads();
}

static jboolean(JNICALL *has_initializer)(JNIEnv *, jclass, jclass);

/* The default serialVersionUID depends on whether a class has a static initialiser. */
static jboolean JNICALL has_own_initializer(JNIEnv *env, jclass caller, jclass type) {
    jboolean has_one = has_initializer(env, caller, type);
    const struct traced_class *class = agent_class(type);
    return has_one && (!class || class->has_own_initializer);
}

void JNICALL initializer_on_native_bind(jvmtiEnv *tool, JNIEnv *env, jthread thread,
                                        jmethodID method, void *address, void **new_address) {
    (void)thread;
    if (agent_class_of(env, method))
        return;
    char *name = NULL;
    (*tool)->GetMethodName(tool, method, &name, NULL, NULL);
    if (g_strcmp0(name, "gc") == 0 && !collect) {
        collect = address;
        *new_address = collect_unpinned;
    } else if (g_strcmp0(name, "hasStaticInitializer") == 0 && !has_initializer) {
        has_initializer = address;
        *new_address = has_own_initializer;
    }
    (*tool)->Deallocate(tool, (void *)name);
}
