/* The JVMTI agent: turns the JVM's events into the lines of a trace. */
#include "trace/agent.h"

#include <stdio.h>

#include "jvm/jvm.h"
#include "jvm/runtime.h"

jvmtiEnv *agent_tool;
struct trace_settings agent_settings;

static int release;
static GMutex lock;
static GHashTable *classes_by_name;
static GHashTable *loader_counts; /* how many loaders of each description have been seen */

/* Classes between their hook and their load event. Supertypes are loaded in between. */
static _Thread_local GSList *being_defined;

bool trace_prepare(const struct trace_settings *settings, struct error *err) {
    agent_settings = *settings;
    release = runtime_jdk_release(settings->jdk_home);
    classes_by_name = g_hash_table_new(str_key_hash, str_key_equal);
    loader_counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return !settings->step || step_prepare(err);
}

void agent_print(const char *format, ...) {
    va_list args;
    va_start(args, format);
    g_autofree char *line = g_strdup_vprintf(format, args);
    va_end(args);
    for (char *at = line; *at; at++)
        if (g_ascii_iscntrl(*at))
            *at = '?';
    fprintf(stderr, "%s\n", line);
}

static jlong tag_of(jobject object) {
    jlong tag = 0;
    (*agent_tool)->GetTag(agent_tool, object, &tag);
    return tag;
}

struct traced_class *agent_class(jclass type) {
    return jvm_pointer(tag_of(type));
}

struct traced_class *agent_class_of(JNIEnv *env, jmethodID method) {
    jclass type = NULL;
    (*agent_tool)->GetMethodDeclaringClass(agent_tool, method, &type);
    struct traced_class *class = type ? agent_class(type) : NULL;
    (*env)->DeleteLocalRef(env, type);
    return class;
}

const struct traced_class *agent_class_named(struct str name) {
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    return g_hash_table_lookup(classes_by_name, &name);
}

const struct member *agent_member(const struct traced_class *class, jmethodID method) {
    char *name = NULL, *descriptor = NULL;
    (*agent_tool)->GetMethodName(agent_tool, method, &name, &descriptor, NULL);
    const struct member *member =
        classfile_method(class->file, str_from(name), str_from(descriptor));
    (*agent_tool)->Deallocate(agent_tool, (void *)name);
    (*agent_tool)->Deallocate(agent_tool, (void *)descriptor);
    return member;
}

char *agent_class_name(struct arena *arena, jclass type) {
    char *signature = NULL;
    (*agent_tool)->GetClassSignature(agent_tool, type, &signature, NULL);
    char *name = classfile_show_type(arena, str_from(signature ? signature : "V"));
    (*agent_tool)->Deallocate(agent_tool, (void *)signature);
    return name;
}

jobject agent_call(JNIEnv *env, jobject object, const char *name, const char *result) {
    if (!object)
        return NULL;
    g_autofree char *signature = g_strdup_printf("()L%s;", result);
    jmethodID method =
        (*env)->GetMethodID(env, (*env)->GetObjectClass(env, object), name, signature);
    jobject value = method ? (*env)->CallObjectMethod(env, object, method) : NULL;
    (*env)->ExceptionClear(env);
    return value;
}

/* Its name, else its class; with a number from the second loader of that description on. A loader's
 * tag is the address of that text, negated to tell it from a class's. */
static const char *describe_loader(JNIEnv *env, struct arena *arena, jobject loader) {
    jlong known = tag_of(loader);
    if (known)
        return jvm_pointer(-known);
    jclass base = (*env)->FindClass(env, "java/lang/ClassLoader");
    jstring name = (*env)->GetObjectField(
        env, loader, (*env)->GetFieldID(env, base, "name", "Ljava/lang/String;"));
    const char *kind = name ? jvm_text(env, arena, name).data
                            : agent_class_name(arena, (*env)->GetObjectClass(env, loader));
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(loader_counts, kind)) + 1;
    g_hash_table_insert(loader_counts, g_strdup(kind), GUINT_TO_POINTER(count));
    const char *text = count > 1 ? arena_printf(arena, "%s#%u", kind, count) : kind;
    (*agent_tool)->SetTag(agent_tool, loader, -jvm_handle(text));
    return text;
}

static const char *describe_source(JNIEnv *env, struct arena *arena, jclass type) {
    jobject domain = agent_call(env, type, "getProtectionDomain", "java/security/ProtectionDomain");
    jobject source = agent_call(env, domain, "getCodeSource", "java/security/CodeSource");
    jobject url = agent_call(env, source, "getLocation", "java/net/URL");
    jstring text = agent_call(env, url, "toString", "java/lang/String");
    return text ? jvm_text(env, arena, text).data : "bytes in memory";
}

static bool belongs_to_jdk(JNIEnv *env, jobject loader) {
    if (!loader)
        return true;
    struct arena *arena = arena_new();
    const char *kind = agent_class_name(arena, (*env)->GetObjectClass(env, loader));
    bool is_jdk = g_str_has_suffix(kind, "ClassLoaders$PlatformClassLoader") ||
                  g_str_has_prefix(kind, "jdk.internal.reflect.");
    arena_free(arena);
    return is_jdk;
}

static void JNICALL on_class_file(jvmtiEnv *tool, JNIEnv *env, jclass redefined, jobject loader,
                                  const char *name, jobject domain, jint length,
                                  const unsigned char *data, jint *new_length,
                                  unsigned char **new_data) {
    (void)tool, (void)name, (void)domain;
    if (redefined || belongs_to_jdk(env, loader))
        return;
    struct arena *arena = arena_new();
    struct str copy = arena_copy(arena, (struct str){(const char *)data, (size_t)length});
    struct error ignored;
    const struct classfile *file = classfile_parse(arena, bytes_from_str(copy), release, &ignored);
    if (!file) {
        arena_free(arena); /* the JVM will refuse it too */
        return;
    }
    struct traced_class *class = ARENA_NEW(arena, struct traced_class);
    *class = (struct traced_class){.arena = arena,
                                   .file = file,
                                   .name = classfile_show_class(arena, file->name),
                                   .has_own_initializer =
                                       classfile_method(file, STR("<clinit>"), STR("()V")) != NULL};
    being_defined = g_slist_prepend(being_defined, class);
    if (agent_settings.lifecycle && !class->has_own_initializer) {
        struct bytes extended = initializer_add(file);
        *new_length = (jint)extended.len;
        *new_data = (unsigned char *)extended.data;
    }
}

static struct traced_class *take_defined(jclass type) {
    struct arena *arena = arena_new();
    const char *name = agent_class_name(arena, type);
    GSList *item = being_defined;
    while (item && !g_str_equal(((struct traced_class *)item->data)->name, name))
        item = item->next;
    arena_free(arena);
    if (!item)
        return NULL;
    struct traced_class *class = item->data;
    being_defined = g_slist_delete_link(being_defined, item);
    return class;
}

static void JNICALL on_load(jvmtiEnv *tool, JNIEnv *env, jthread thread, jclass type) {
    (void)thread;
    jobject loader = NULL;
    (*tool)->GetClassLoader(tool, type, &loader);
    struct traced_class *class =
        being_defined && loader && !agent_class(type) ? take_defined(type) : NULL;
    if (!class)
        return;
    (*tool)->SetTag(tool, type, jvm_handle(class));
    g_mutex_lock(&lock);
    g_hash_table_replace(classes_by_name, (void *)&class->file->name, class);
    g_mutex_unlock(&lock);
    if (!agent_settings.lifecycle)
        return;
    class->loader = describe_loader(env, class->arena, loader);
    agent_print("[load]   %s by %s from %s", class->name, class->loader,
                describe_source(env, class->arena, type));
}

static void JNICALL on_link(jvmtiEnv *tool, JNIEnv *env, jthread thread, jclass type) {
    (void)thread;
    struct traced_class *class = agent_class(type);
    if (!class)
        return;
    if (agent_settings.lifecycle)
        agent_print("[link]   %s", class->name);
    jint count = 0;
    jmethodID *methods = NULL;
    (*tool)->GetClassMethods(tool, type, &count, &methods);
    for (jint i = 0; i < count; i++) {
        const struct member *member = agent_member(class, methods[i]);
        if (agent_settings.lifecycle && (!member || str_equal(member->name, STR("<clinit>"))))
            initializer_watch(env, type, methods[i]);
        if (agent_settings.step && member)
            step_watch(class, methods[i]);
    }
    (*tool)->Deallocate(tool, (void *)methods);
}

static void JNICALL on_breakpoint(jvmtiEnv *tool, JNIEnv *env, jthread thread, jmethodID method,
                                  jlocation offset) {
    (void)tool;
    const struct traced_class *class = agent_class_of(env, method);
    if (offset == 0 && agent_settings.lifecycle && initializer_unwatch(env, method)) {
        struct arena *arena = arena_new();
        agent_print("[init]   %s: %s", class->name, trigger_explain(env, arena, thread, class));
        arena_free(arena);
    }
    if (class->stepped)
        step_show(env, thread, class, method, offset);
}

static void JNICALL on_free(jvmtiEnv *tool, jlong tag) {
    (void)tool;
    const struct traced_class *class = jvm_pointer(tag);
    if (tag > 0 && agent_settings.lifecycle)
        agent_print("[unload] %s of %s", class->name, class->loader);
}

static void enable(jvmtiEvent event, bool wanted) {
    (*agent_tool)
        ->SetEventNotificationMode(agent_tool, wanted ? JVMTI_ENABLE : JVMTI_DISABLE, event, NULL);
}

void agent_flush_unloads(void) {
    enable(JVMTI_EVENT_OBJECT_FREE, false); /* HotSpot delivers what is pending before a change */
    enable(JVMTI_EVENT_OBJECT_FREE, true);
}

static void JNICALL on_start(jvmtiEnv *tool, JNIEnv *env, jthread thread) {
    (void)tool, (void)env, (void)thread;
    static const jvmtiEvent events[] = {JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, JVMTI_EVENT_CLASS_LOAD,
                                        JVMTI_EVENT_CLASS_PREPARE,        JVMTI_EVENT_BREAKPOINT,
                                        JVMTI_EVENT_OBJECT_FREE,          JVMTI_EVENT_VM_DEATH};
    for (size_t i = 0; i < G_N_ELEMENTS(events); i++)
        enable(events[i], true);
    enable(JVMTI_EVENT_NATIVE_METHOD_BIND, agent_settings.lifecycle);
}

static void JNICALL on_end(jvmtiEnv *tool, JNIEnv *env) {
    (void)tool, (void)env;
    if (agent_settings.step)
        step_finish();
}

/* The JVM looks for this name in the program when it is given TRACE_AGENT_OPTION. */
// NOLINTNEXTLINE(readability-identifier-naming,readability-non-const-parameter)
JNIEXPORT jint JNICALL Agent_OnLoad_hostel(JavaVM *vm, char *options, void *reserved) {
    (void)options, (void)reserved;
    const jvmtiCapabilities capabilities = {.can_tag_objects = 1,
                                            .can_access_local_variables = 1,
                                            .can_generate_breakpoint_events = 1,
                                            .can_generate_object_free_events = 1,
                                            .can_generate_native_method_bind_events = 1};
    const jvmtiEventCallbacks callbacks = {.VMInit = on_start,
                                           .VMDeath = on_end,
                                           .ClassFileLoadHook = on_class_file,
                                           .ClassLoad = on_load,
                                           .ClassPrepare = on_link,
                                           .Breakpoint = on_breakpoint,
                                           .NativeMethodBind = initializer_on_native_bind,
                                           .ObjectFree = on_free};
    if (!classes_by_name || (*vm)->GetEnv(vm, (void **)&agent_tool, JVMTI_VERSION_11) != JNI_OK ||
        (*agent_tool)->AddCapabilities(agent_tool, &capabilities) != JVMTI_ERROR_NONE ||
        (*agent_tool)->SetEventCallbacks(agent_tool, &callbacks, sizeof callbacks))
        return JNI_ERR;
    enable(JVMTI_EVENT_VM_INIT, true);
    return JNI_OK;
}
