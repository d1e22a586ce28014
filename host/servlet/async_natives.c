/* Requests that outlive their handler. A call ends only inside the handler or one of its
 * exchange's callbacks, which run one at a time, so a callback never meets a freed call. */
#include "log/log.h"
#include "servlet/natives.h"

/* In the order of Call's constants. */
enum event { EVENT_RESUME, EVENT_TIMEOUT, EVENT_READABLE, EVENT_WRITABLE, EVENT_BROKEN };

static jclass call_type;
static jmethodID hear_method, run_method;

void async_natives_prepare(JNIEnv *env, jclass call_class) {
    hear_method = jvm_method(env, call_class, false, "hear", "(I)Z");
    run_method = jvm_static_method(env, call_class, false, "run", "(Ljava/lang/Runnable;)V");
    call_type = call_class;
}

static exchange_callback on_broken;

static void deliver(struct call *call, enum event event) {
    JNIEnv *env = jvm_env();
    if (!env) /* this thread could not be attached: let another end the request shortly */
        exchange_after(call->exchange, 100, on_broken, call);
    else if (call->object)
        call_returned(env, call, (*env)->CallBooleanMethod(env, call->object, hear_method, event));
}

static void on_resume(struct exchange *exchange G_GNUC_UNUSED, void *call) {
    deliver(call, EVENT_RESUME);
}

static void on_timeout(struct exchange *exchange G_GNUC_UNUSED, void *call) {
    deliver(call, EVENT_TIMEOUT);
}

static void on_readable(struct exchange *exchange G_GNUC_UNUSED, void *call) {
    deliver(call, EVENT_READABLE);
}

static void on_writable(struct exchange *exchange G_GNUC_UNUSED, void *call) {
    deliver(call, EVENT_WRITABLE);
}

static void on_broken(struct exchange *exchange G_GNUC_UNUSED, void *call) {
    deliver(call, EVENT_BROKEN);
}

static void JNICALL expect(JNIEnv *env, jobject self, jint event, jlong milliseconds) {
    struct call *call = call_of(env, self);
    if (!call)
        return;
    if (!call->object) {
        call->object = (*env)->NewGlobalRef(env, self);
        exchange_detach(call->exchange);
        exchange_when_broken(call->exchange, on_broken, call);
    }
    if (event == EVENT_RESUME)
        exchange_post(call->exchange, on_resume, call);
    else if (event == EVENT_TIMEOUT)
        exchange_after(call->exchange, milliseconds, on_timeout, call);
    else if (event == EVENT_READABLE)
        exchange_when_readable(call->exchange, on_readable, call);
    else if (event == EVENT_WRITABLE)
        exchange_when_writable(call->exchange, on_writable, call);
}

static jboolean JNICALL ready(JNIEnv *env, jobject self, jint event) {
    struct call *call = call_of(env, self);
    if (!call)
        return false;
    if (event == EVENT_BROKEN)
        return exchange_failure(call->exchange).status != 0;
    return event == EVENT_READABLE ? exchange_readable(call->exchange)
                                   : exchange_writable(call->exchange);
}

static void JNICALL set_nonblocking(JNIEnv *env, jobject self) {
    struct call *call = call_of(env, self);
    if (call)
        exchange_set_nonblocking(call->exchange);
}

static void run_task(struct exchange *exchange G_GNUC_UNUSED, void *task) {
    JNIEnv *env = jvm_env();
    if (!env) {
        log_error(NULL, "an asynchronous task was dropped: the JVM admits no more threads");
        return;
    }
    (*env)->CallStaticVoidMethod(env, call_type, run_method, task);
    jvm_check_logged(env, NULL, "running an asynchronous task", NULL);
    (*env)->DeleteGlobalRef(env, task);
}

static void JNICALL spawn(JNIEnv *env, jobject self, jobject task) {
    struct call *call = call_of(env, self);
    if (call)
        exchange_spawn(call->exchange, run_task, (*env)->NewGlobalRef(env, task));
}

static jboolean JNICALL upgrade(JNIEnv *env, jobject self) {
    struct call *call = call_of(env, self);
    if (!call)
        return false;
    call->committed = true;
    session_visit_save(&call->visit);
    return exchange_upgrade(call->exchange);
}

static const JNINativeMethod methods[] = {
    JVM_NATIVE("expect", "(IJ)V", expect),
    JVM_NATIVE("ready", "(I)Z", ready),
    JVM_NATIVE("setNonBlocking", "()V", set_nonblocking),
    JVM_NATIVE("spawn", "(Ljava/lang/Runnable;)V", spawn),
    JVM_NATIVE("upgrade", "()Z", upgrade),
};

const struct native_table async_natives = {methods, G_N_ELEMENTS(methods)};
