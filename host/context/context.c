#include "context/context.h"

#include "context/live.h"
#include "context/natives.h"
#include "context/taglibs.h"
#include "hostel/files.h"
#include "jvm/class_loader.h"
#include "jvm/jvm.h"
#include "log/log.h"
#include "session/natives.h"
#include "webapp/webapp.h"

#define STRING "Ljava/lang/String;"

enum { LOCAL_REFERENCES = 32 };

/* The methods of the Java class Lifecycle. Each runs one piece of app code. */
enum step {
    STEP_NEW,
    STEP_ENTER,
    STEP_LEAVE,
    STEP_CONTEXT,
    STEP_INITIALIZER,
    STEP_ADD_LISTENER,
    STEP_LISTENER_COUNT,
    STEP_LISTENER_NAME,
    STEP_INITIALIZED,
    STEP_SEALED,
    STEP_START,
    STEP_STOP,
    STEP_STOP_SESSIONS,
    STEP_DESTROYED,
    STEP_CLOSE,
    STEP_COUNT,
};

static const struct {
    const char *name, *signature;
} step_methods[STEP_COUNT] = {
    [STEP_NEW] = {"<init>", "(JJJJLjava/lang/ClassLoader;)V"},
    [STEP_ENTER] = {"enter", "()V"},
    [STEP_LEAVE] = {"leave", "()V"},
    [STEP_CONTEXT] = {"context", "()Ljava/lang/Object;"},
    [STEP_INITIALIZER] = {"runInitializer", "(" STRING "[" STRING ")V"},
    [STEP_ADD_LISTENER] = {"addListener", "(" STRING "Z)V"},
    [STEP_LISTENER_COUNT] = {"closeListeners", "()I"},
    [STEP_LISTENER_NAME] = {"listenerName", "(I)" STRING},
    [STEP_INITIALIZED] = {"contextInitialized", "(I)V"},
    [STEP_SEALED] = {"sealed", "()Z"},
    [STEP_START] = {"start", "(ZI)V"},
    [STEP_STOP] = {"stop", "(ZI)V"},
    [STEP_STOP_SESSIONS] = {"stopSessions", "()V"},
    [STEP_DESTROYED] = {"contextDestroyed", "(I)V"},
    [STEP_CLOSE] = {"close", "()V"},
};

struct facade {
    jclass lifecycle;
    jmethodID steps[STEP_COUNT];
};

/* How far a start came, which is what the stop undoes. */
struct run {
    struct context context;
    const struct facade *facade;
    jlong id;
    jobject lifecycle;
    JNIEnv *env;         /* of the thread that is starting or stopping it */
    struct arena *arena; /* likewise, for the length of that */
    jint listeners_told;
    bool sealed;
};

static const struct facade *bind_facade(JNIEnv *env, enum servlet_namespace namespace,
                                        struct error *err) {
    static GMutex lock;
    static struct facade facades[2];
    bool javax = namespace == NAMESPACE_JAVAX;
    struct facade *facade = &facades[javax];
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    if (facade->lifecycle)
        return facade;
    if ((!facades[!javax].lifecycle && !model_natives_bind(env, err)) ||
        !session_natives_bind(env, namespace, err))
        return NULL;
    facade->lifecycle = jvm_bind_facade(env, javax, "Lifecycle", NULL, 0, err);
    if (!facade->lifecycle)
        return NULL;
    for (size_t i = 0; i < STEP_COUNT; i++)
        facade->steps[i] = jvm_method(env, facade->lifecycle, javax, step_methods[i].name,
                                      step_methods[i].signature);
    return facade;
}

/* Puts the app's loader on the thread, and returns the object to call. */
static jobject prepare(struct run *run) {
    (*run->env)->CallVoidMethod(run->env, run->lifecycle, run->facade->steps[STEP_ENTER]);
    jvm_check(run->env, &(struct error){0});
    return run->lifecycle;
}

#define CALL(run, type, step, ...)                                                                 \
    (*(run)->env)                                                                                  \
        ->Call##type##Method((run)->env, prepare(run), (run)->facade->steps[step], ##__VA_ARGS__)

/* Whether the last step succeeded. If not, logs "<doing> <name>" with the stack trace, and puts
 * that with the cause in `err`, which may be NULL. */
static bool succeeded(struct run *run, const char *doing, const char *name, struct error *err) {
    if (!(*run->env)->ExceptionCheck(run->env))
        return true;
    const char *what = arena_printf(run->arena, "%s %s", doing, name);
    jvm_check_logged(run->env, run->context.webapp->spec.name, what, err);
    return err && error_prefix(err, "%s", what);
}

static const char *listener_name(struct run *run, jint index) {
    jstring name = CALL(run, Object, STEP_LISTENER_NAME, index);
    const char *text = jvm_check(run->env, &(struct error){0})
                           ? jvm_text(run->env, run->arena, name).data
                           : "a listener";
    (*run->env)->DeleteLocalRef(run->env, name);
    return text;
}

static bool create(struct run *run, struct error *err) {
    JNIEnv *env = run->env;
    struct context *context = &run->context;
    struct webapp *app = context->webapp;
    run->facade = bind_facade(env, app->namespace, err);
    if (!run->facade || !folder_make(app->spec.temp_dir, err))
        return false;
    context->class_loader = class_loader_open(env, app->loader, app->spec.name, err);
    if (!context->class_loader)
        return false;
    jobject lifecycle = (*env)->NewObject(
        env, run->facade->lifecycle, run->facade->steps[STEP_NEW], run->id, jvm_handle(context),
        jvm_handle(context->sessions), jvm_handle(app), context->class_loader);
    if (!succeeded(run, "creating", "the context", err))
        return false;
    run->lifecycle = (*env)->NewGlobalRef(env, lifecycle);
    jobject object = CALL(run, Object, STEP_CONTEXT);
    if (!succeeded(run, "creating", "the context", err))
        return false;
    context->object = (*env)->NewGlobalRef(env, object);
    return true;
}

static bool run_initializers(struct run *run, struct error *err) {
    JNIEnv *env = run->env;
    const GPtrArray *initializers = run->context.webapp->initializers;
    for (size_t i = 0; i < initializers->len; i++) {
        const struct initializer *initializer = initializers->pdata[i];
        const GPtrArray *handled = initializer->handled;
        jstring name = jvm_cstring(env, initializer->class_name);
        jobjectArray types =
            name ? jvm_string_array(env, (const char *const *)handled->pdata, handled->len) : NULL;
        if (types)
            CALL(run, Void, STEP_INITIALIZER, name, types);
        if (!succeeded(run, "running initializer", initializer->class_name, err))
            return false;
        (*env)->DeleteLocalRef(env, name);
        (*env)->DeleteLocalRef(env, types);
    }
    return true;
}

static bool add_listeners(struct run *run, const GPtrArray *names, bool declared,
                          struct error *err) {
    for (size_t i = 0; i < names->len; i++) {
        jstring name = jvm_cstring(run->env, names->pdata[i]);
        if (name)
            CALL(run, Void, STEP_ADD_LISTENER, name, (jboolean)declared);
        if (!succeeded(run, "creating listener", names->pdata[i], err))
            return false;
        (*run->env)->DeleteLocalRef(run->env, name);
    }
    return true;
}

static bool start_listeners(struct run *run, struct error *err) {
    struct webapp *app = run->context.webapp;
    g_autoptr(GPtrArray) of_taglibs = g_ptr_array_new();
    if (!taglibs_find_listeners(app, run->arena, of_taglibs, err) ||
        !add_listeners(run, app->listeners, true, err) ||
        !add_listeners(run, of_taglibs, false, err))
        return false;
    jint count = CALL(run, Int, STEP_LISTENER_COUNT);
    if (!succeeded(run, "listing", "the listeners", err))
        return false;
    /* One that fails is told of the stop too, since it may have started half of its work. */
    while (run->listeners_told < count) {
        const char *name = listener_name(run, run->listeners_told);
        CALL(run, Void, STEP_INITIALIZED, run->listeners_told++);
        if (!succeeded(run, "starting listener", name, err))
            return false;
    }
    return true;
}

static bool seal_model(struct run *run, struct error *err) {
    g_autoptr(live_webapp) app = live_edit(run->env, run->id);
    return webapp_seal(app, err);
}

static bool seal(struct run *run, struct error *err) {
    if (!seal_model(run, err))
        return false;
    run->context.has_request_listeners = CALL(run, Boolean, STEP_SEALED);
    run->sealed = succeeded(run, "starting", "the sessions", err);
    return run->sealed;
}

/* A copy, since app code may add to the list meanwhile. */
static GPtrArray *snapshot(const struct run *run, GPtrArray *components) {
    g_autoptr(live_webapp) held = live_read(run->env, run->id);
    GPtrArray *copy = g_ptr_array_new();
    g_ptr_array_extend(copy, components, NULL, NULL);
    return copy;
}

/* Leaves alone those that have started, and those with no class, which the seal reports. */
static bool start_filters(struct run *run, struct error *err) {
    g_autoptr(GPtrArray) filters = snapshot(run, run->context.webapp->filters);
    for (guint i = 0; i < filters->len; i++) {
        const struct component *filter = filters->pdata[i];
        if (filter->class_name)
            CALL(run, Void, STEP_START, JNI_FALSE, (jint)i);
        if (!succeeded(run, "starting filter", filter->name, err))
            return false;
    }
    return true;
}

static int by_startup_order(const void *a, const void *b) {
    /* Those that start on first use are negative, and so come last. */
    unsigned first = (unsigned)(*(struct servlet_def *const *)a)->load_on_startup;
    unsigned second = (unsigned)(*(struct servlet_def *const *)b)->load_on_startup;
    return (first > second) - (first < second);
}

static GPtrArray *servlets_in_order(const struct run *run) {
    GPtrArray *servlets = snapshot(run, run->context.webapp->servlets);
    g_ptr_array_sort(servlets, by_startup_order);
    return servlets;
}

/* A servlet that fails stays out of service while the rest of the app runs (Servlet 2.3.2.1). */
static void start_servlets(struct run *run) {
    g_autoptr(GPtrArray) servlets = servlets_in_order(run);
    for (guint i = 0; i < servlets->len; i++) {
        const struct servlet_def *servlet = servlets->pdata[i];
        bool unfinished = servlet->kind == SERVLET_CLASS && !servlet->component.class_name;
        if (servlet->load_on_startup < 0 || servlet->disabled || unfinished)
            continue;
        CALL(run, Void, STEP_START, JNI_TRUE, (jint)servlet->component.index);
        succeeded(run, "starting servlet", servlet->component.name, NULL);
    }
}

/* The seal comes last because on Tomcat an init method can still configure the app, and some do. */
static bool start(struct run *run, struct error *err) {
    if (!create(run, err) || !run_initializers(run, err) || !start_listeners(run, err) ||
        !start_filters(run, err))
        return false;
    start_servlets(run);
    return seal(run, err) && start_filters(run, err);
}

static void stop_components(struct run *run, const GPtrArray *components, bool servlets) {
    for (guint i = components->len; i-- > 0;) {
        const struct component *component = components->pdata[i];
        CALL(run, Void, STEP_STOP, (jboolean)servlets, (jint)component->index);
        succeeded(run, servlets ? "stopping servlet" : "stopping filter", component->name, NULL);
    }
}

/* Everything goes in the reverse of its start, and a failure keeps nothing else from stopping. */
static void stop(struct run *run) {
    g_autoptr(GPtrArray) servlets = servlets_in_order(run);
    g_autoptr(GPtrArray) filters = snapshot(run, run->context.webapp->filters);
    stop_components(run, servlets, true);
    stop_components(run, filters, false);
    if (run->sealed) {
        CALL(run, Void, STEP_STOP_SESSIONS);
        succeeded(run, "stopping", "the sessions", NULL);
    }
    while (run->listeners_told > 0) {
        const char *name = listener_name(run, --run->listeners_told);
        CALL(run, Void, STEP_DESTROYED, run->listeners_told);
        succeeded(run, "stopping listener", name, NULL);
    }
    CALL(run, Void, STEP_CLOSE);
    succeeded(run, "closing", "the app's resources", NULL);
}

static bool enter(struct run *run, struct error *err) {
    run->env = jvm_env();
    if (!run->env)
        return jvm_wait(err) && error_set(err, "this thread could not attach to the JVM");
    if ((*run->env)->PushLocalFrame(run->env, LOCAL_REFERENCES) != JNI_OK)
        return jvm_check(run->env, err);
    run->arena = arena_new();
    return true;
}

static void leave(struct run *run) {
    if (run->lifecycle) {
        CALL(run, Void, STEP_LEAVE);
        succeeded(run, "leaving", "the app", NULL);
    }
    arena_free(g_steal_pointer(&run->arena));
    (*run->env)->PopLocalFrame(run->env, NULL);
}

struct context *context_start(struct webapp *webapp, struct session_store *sessions,
                              struct error *err) {
    struct run *run = g_new0(struct run, 1);
    run->context = (struct context){
        .webapp = webapp,
        .sessions = sessions,
        .javax = webapp->namespace == NAMESPACE_JAVAX,
    };
    if (!enter(run, err)) {
        g_free(run);
        return NULL;
    }
    run->id = live_add(webapp);
    bool started = start(run, err);
    leave(run);
    if (started)
        return &run->context;
    context_stop(&run->context);
    context_free(&run->context);
    return NULL;
}

void context_stop(struct context *context) {
    struct run *run = (struct run *)context;
    if (!run || !run->lifecycle)
        return;
    struct error err = {0};
    if (!enter(run, &err)) {
        log_error(context->webapp->spec.name, "the app could not be stopped: %s", err.message);
        return;
    }
    stop(run);
    leave(run);
    (*run->env)->DeleteGlobalRef(run->env, g_steal_pointer(&run->lifecycle));
}

void context_free(struct context *context) {
    if (!context)
        return;
    JNIEnv *env = jvm_env();
    if (env) {
        (*env)->DeleteGlobalRef(env, context->object);
        class_loader_release(env, context->webapp->loader);
    }
    live_remove(((struct run *)context)->id);
    g_free(context);
}
