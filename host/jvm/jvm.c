#include "jvm/jvm.h"

#include <dlfcn.h>
#include <locale.h>
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

#include "jvm/bridge.h"
#include "jvm/class_cache.h"
#include "jvm/runtime.h"
#include "log/log.h"

enum { STOP_TIMEOUT_SECONDS = 10 };

enum state { STATE_OFF, STATE_BOOTING, STATE_RUNNING, STATE_FAILED };

static struct {
    GMutex lock;
    GCond changed;
    _Atomic enum state state;
    struct error failure;
    char *home;
    GPtrArray *options;
    bool plain;
    void *library;
    JavaVM *vm;
    pthread_key_t detacher;
} jvm = {.failure.message = "the JVM is not running"};

static _Thread_local JNIEnv *attached;

static void set_state(enum state state) {
    g_mutex_lock(&jvm.lock);
    jvm.state = state;
    g_cond_broadcast(&jvm.changed);
    g_mutex_unlock(&jvm.lock);
}

void *jvm_symbol(const char *name) {
    void *symbol = dlsym(jvm.library, name);
    if (!symbol)
        g_error("the JVM at %s does not export %s", jvm.home, name);
    return symbol;
}

static bool create(struct error *err) {
    g_autofree char *path = g_build_filename(jvm.home, "lib/server/libjvm.so", NULL);
    jvm.library = dlopen(path, RTLD_LAZY | RTLD_GLOBAL);
    if (!jvm.library)
        return error_set(err, "cannot load the JVM: %s", dlerror());
    g_autofree JavaVMOption *options = g_new0(JavaVMOption, jvm.options->len);
    for (size_t i = 0; i < jvm.options->len; i++)
        options[i].optionString = jvm.options->pdata[i];
    JavaVMInitArgs arguments = {JNI_VERSION_10, (jint)jvm.options->len, options, JNI_FALSE};
    __typeof__(JNI_CreateJavaVM) *create_vm = jvm_symbol("JNI_CreateJavaVM");
    if (create_vm(&jvm.vm, (void **)&attached, &arguments) != JNI_OK)
        return error_set(err, "the JVM at %s did not start; check jvm.options", jvm.home);
    /* Java has read the user's locale by setting it. Only its file names still depend on it, and
     * our numbers and dates must not. */
    static const int categories[] = {LC_NUMERIC, LC_TIME, LC_COLLATE, LC_MESSAGES};
    for (size_t i = 0; i < G_N_ELEMENTS(categories); i++)
        setlocale(categories[i], "C");
    return true;
}

static void *boot(void *unused) {
    (void)unused;
    bool running = create(&jvm.failure) && (jvm.plain || hosting_begin(attached, &jvm.failure));
    set_state(running ? STATE_RUNNING : STATE_FAILED);
    if (running)
        (*jvm.vm)->DetachCurrentThread(jvm.vm);
    return NULL;
}

static void detach(void *unused) {
    (void)unused;
    if (attached && jvm.state == STATE_RUNNING)
        (*jvm.vm)->DetachCurrentThread(jvm.vm);
    attached = NULL;
}

/* With no locale, as under systemd or in a container, Java could not open a file whose name is
 * not ASCII. */
static void default_to_utf8(void) {
    static const char *const variables[] = {"LC_ALL", "LC_CTYPE", "LANG"};
    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++) {
        const char *value = getenv(variables[i]);
        if (value && *value)
            return;
    }
    setenv("LC_CTYPE", "C.UTF-8", true);
}

bool jvm_start(const struct jvm_launch *launch, struct error *err) {
    if (jvm.home)
        return error_set(err, "a process can start only one JVM");
    jvm.home = runtime_find_jdk(launch->settings ? launch->settings->home : NULL, err);
    if (!jvm.home)
        return false;
    jvm.plain = launch->plain;
    if (!jvm.plain)
        default_to_utf8();
    jvm.options = jvm_options(launch, jvm.home);
    pthread_key_create(&jvm.detacher, detach);
    jvm.state = STATE_BOOTING;
    g_thread_unref(g_thread_new("jvm-boot", boot, NULL));
    return true;
}

bool jvm_wait(struct error *err) {
    g_mutex_lock(&jvm.lock);
    while (jvm.state == STATE_BOOTING)
        g_cond_wait(&jvm.changed, &jvm.lock);
    g_mutex_unlock(&jvm.lock);
    if (jvm.state != STATE_RUNNING)
        *err = jvm.failure;
    return jvm.state == STATE_RUNNING;
}

static JNIEnv *attach(const char *name, bool daemon) {
    struct error err;
    JNIEnv *env;
    if (!jvm_wait(&err))
        return NULL;
    /* A thread that Java started is not ours to detach. */
    if ((*jvm.vm)->GetEnv(jvm.vm, (void **)&env, JNI_VERSION_10) == JNI_OK)
        return env;
    JavaVMAttachArgs arguments = {JNI_VERSION_10, (char *)name, NULL};
    if ((daemon ? (*jvm.vm)->AttachCurrentThreadAsDaemon
                : (*jvm.vm)->AttachCurrentThread)(jvm.vm, (void **)&env, &arguments) != JNI_OK)
        return NULL;
    pthread_setspecific(jvm.detacher, env);
    return attached = env;
}

JNIEnv *jvm_env(void) {
    if (G_LIKELY(attached))
        return attached;
    char name[16] = "hostel";
    pthread_getname_np(pthread_self(), name, sizeof name);
    return attach(name, true);
}

JNIEnv *jvm_attach_main(void) {
    return attach("main", false);
}

JNIEnv *jvm_env_if_attached(void) {
    return attached;
}

jvmtiEnv *jvm_new_tool(void) {
    jvmtiEnv *tool;
    if ((*jvm.vm)->GetEnv(jvm.vm, (void **)&tool, JVMTI_VERSION_11) != JNI_OK)
        g_error("the JVM at %s has no JVMTI", jvm.home);
    return tool;
}

jvmtiEnv *jvm_tool(void) {
    static jvmtiEnv *shared;
    if (g_once_init_enter(&shared))
        g_once_init_leave(&shared, jvm_new_tool());
    return shared;
}

void jvm_destroy(void) {
    struct error err;
    if (!jvm_wait(&err))
        return;
    detach(NULL);
    (*jvm.vm)->DestroyJavaVM(jvm.vm);
    set_state(STATE_OFF);
}

static void *wind_up(void *done) {
    JNIEnv *env = jvm_env();
    if (env)
        hosting_end(env);
    g_async_queue_push(done, done);
    return NULL;
}

void jvm_stop(void) {
    struct error err;
    if (!jvm_wait(&err))
        return;
    class_cache_stop();
    static GAsyncQueue *done; /* outlives a hook that overruns */
    done = g_async_queue_new();
    g_thread_unref(g_thread_new("jvm-stop", wind_up, done));
    if (!g_async_queue_timeout_pop(done, STOP_TIMEOUT_SECONDS * G_USEC_PER_SEC))
        log_warning(NULL, "shutdown hooks still run after %d s; not waiting", STOP_TIMEOUT_SECONDS);
    output_flush(NULL);
    /* Under -Xrs HotSpot listens for jcmd from the start, and unlinks only in a normal exit. */
    g_autofree char *listener = g_strdup_printf("/tmp/.java_pid%d", getpid());
    unlink(listener);
}
