#include "jvm/usage.h"

#include "http/lane.h"
#include "jvm/peer.h"

static jclass thread_impl;
static jmethodID allocated_by;

/* The bean's own native is called, since making the bean would load some 300 classes. */
static void bind_meter(JNIEnv *env) {
    static size_t bound;
    if (!g_once_init_enter(&bound))
        return;
    struct error err;
    if (jvm_bind(env, "java/lang/management/ManagementFactory", NULL, 0, &err))
        thread_impl = jvm_bind(env, "sun/management/ThreadImpl", NULL, 0, &err);
    if (thread_impl)
        allocated_by =
            (*env)->GetStaticMethodID(env, thread_impl, "getThreadAllocatedMemory0", "(J)J");
    (*env)->ExceptionClear(env);
    g_once_init_leave(&bound, 1);
}

/* The id 0 stands for this thread. */
static int64_t allocated_bytes(JNIEnv *env, jlong thread_id) {
    if (!allocated_by || (*env)->ExceptionCheck(env))
        return 0;
    jlong bytes = (*env)->CallStaticLongMethod(env, thread_impl, allocated_by, thread_id);
    (*env)->ExceptionClear(env);
    return MAX(bytes, 0);
}

static uint64_t meter(void) {
    JNIEnv *env = jvm_env_if_attached();
    return env ? allocated_bytes(env, 0) : 0;
}

void usage_start_meter(JNIEnv *env) {
    bind_meter(env);
    http_threads_set_allocation_meter(meter);
}

bool usage_memory(struct usage_memory *memory, struct error *err) {
    JNIEnv *env = jvm_env();
    (*env)->PushLocalFrame(env, 4);
    jclass type = (*env)->FindClass(env, "hostel/core/Usage");
    jlongArray figures =
        type ? (*env)->CallStaticObjectMethod(env, type,
                                              jvm_static_method(env, type, false, "memory", "()[J"))
             : NULL;
    bool known = jvm_check(env, err);
    if (known)
        (*env)->GetLongArrayRegion(env, figures, 0, sizeof *memory / sizeof(jlong),
                                   (jlong *)memory);
    (*env)->PopLocalFrame(env, NULL);
    return known;
}

struct thread {
    jthread object;
    const char *name;
    const char *app; /* "" if none */
    bool is_daemon;
};

static void each_thread(void (*visit)(JNIEnv *, const struct thread *, void *), void *arg) {
    JNIEnv *env = jvm_env();
    jvmtiEnv *tool = jvm_tool();
    jint count = 0;
    jthread *threads = NULL;
    (*env)->PushLocalFrame(env, 1);
    (*tool)->GetAllThreads(tool, &count, &threads);
    (*env)->EnsureLocalCapacity(env, count);
    for (jint i = 0; i < count; i++) {
        jvmtiThreadInfo info;
        (*env)->PushLocalFrame(env, 16);
        if (!(*tool)->GetThreadInfo(tool, threads[i], &info)) {
            struct peer *peer = peer_of_app(env, info.context_class_loader);
            visit(env,
                  &(struct thread){threads[i], info.name, peer ? peer->app : "", info.is_daemon},
                  arg);
            (*tool)->Deallocate(tool, (unsigned char *)info.name);
        }
        (*env)->PopLocalFrame(env, NULL);
    }
    (*tool)->Deallocate(tool, (unsigned char *)threads);
    (*env)->PopLocalFrame(env, NULL);
}

static void count_thread(JNIEnv *env, const struct thread *thread, void *by_app) {
    jclass type = (*env)->FindClass(env, "hostel/core/ThreadCleanup");
    jmethodID test = jvm_static_method(env, type, false, "isHosts", "(Ljava/lang/Thread;)Z");
    const char *app =
        (*env)->CallStaticBooleanMethod(env, type, test, thread->object) ? "" : thread->app;
    (*env)->ExceptionClear(env);
    struct usage_threads *usage = g_hash_table_lookup(by_app, app);
    if (!usage) {
        usage = g_new0(struct usage_threads, 1);
        g_hash_table_insert(by_app, g_strdup(app), usage);
    }
    jfieldID id = (*env)->GetFieldID(env, (*env)->FindClass(env, "java/lang/Thread"), "tid", "J");
    usage->count++;
    usage->allocated_bytes += allocated_bytes(env, (*env)->GetLongField(env, thread->object, id));
}

GHashTable *usage_threads(void) {
    GHashTable *by_app = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    bind_meter(jvm_env());
    internals_bind(jvm_env());
    each_thread(count_thread, by_app);
    return by_app;
}

/* Deletes the reference to `object`. */
static const char *text_of(JNIEnv *env, struct arena *arena, jobject object) {
    jstring string = object ? jvm_ask(env, object, "toString", "()Ljava/lang/String;") : NULL;
    const char *text = string ? jvm_text(env, arena, string).data : "?";
    (*env)->DeleteLocalRef(env, string);
    (*env)->DeleteLocalRef(env, object);
    return text;
}

struct dump {
    const char *app;
    struct arena *arena;
    GArray *stacks;
};

static void take_stack(JNIEnv *env, const struct thread *thread, void *arg) {
    struct dump *dump = arg;
    if (dump->app && !g_str_equal(dump->app, thread->app))
        return;
    struct arena *arena = dump->arena;
    jobjectArray frames =
        jvm_ask(env, thread->object, "getStackTrace", "()[Ljava/lang/StackTraceElement;");
    struct thread_stack stack = {
        .name = text_of(env, arena, (*env)->NewStringUTF(env, thread->name)),
        .state = text_of(env, arena,
                         jvm_ask(env, thread->object, "getState", "()Ljava/lang/Thread$State;")),
        .app = *thread->app ? arena_strdup(arena, thread->app) : NULL,
        .is_daemon = thread->is_daemon,
        .frame_count = frames ? (size_t)(*env)->GetArrayLength(env, frames) : 0,
    };
    stack.frames = ARENA_ARRAY(arena, const char *, stack.frame_count);
    for (size_t i = 0; i < stack.frame_count; i++)
        stack.frames[i] = text_of(env, arena, (*env)->GetObjectArrayElement(env, frames, (jsize)i));
    g_array_append_val(dump->stacks, stack);
}

const struct thread_stack *usage_thread_stacks(const char *app, struct arena *arena,
                                               size_t *count) {
    struct dump dump = {app, arena, g_array_new(false, false, sizeof(struct thread_stack))};
    ARENA_OWN(arena, dump.stacks, g_array_unref);
    each_thread(take_stack, &dump);
    *count = dump.stacks->len;
    return (const struct thread_stack *)dump.stacks->data;
}

char *usage_thread_dump(void) {
    struct arena *arena = arena_new();
    GString *text = g_string_new(NULL);
    size_t count;
    const struct thread_stack *stacks = usage_thread_stacks(NULL, arena, &count);
    for (size_t i = 0; i < count; i++) {
        const struct thread_stack *stack = &stacks[i];
        g_string_append_printf(text, "\"%s\"%s%s%s %s\n", stack->name,
                               stack->is_daemon ? " daemon" : "", stack->app ? " app=" : "",
                               stack->app ? stack->app : "", stack->state);
        for (size_t frame = 0; frame < stack->frame_count; frame++)
            g_string_append_printf(text, "    at %s\n", stack->frames[frame]);
        g_string_append_c(text, '\n');
    }
    arena_free(arena);
    return g_string_free(text, false);
}
