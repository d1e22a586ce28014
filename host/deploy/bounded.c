#include "deploy/bounded.h"

#include <glib.h>

#include "jvm/jvm.h"

/* The waiter frees it, unless it gives up. */
struct run {
    struct bounded_job job;
    jobject java_thread;
    bool done, given_up;
    GCond changed;
};

static GMutex lock;
static GList *waiting; /* struct run */
static int64_t shutdown_deadline = G_MAXINT64;

static jobject current_java_thread(JNIEnv *env) {
    jclass type = (*env)->FindClass(env, "java/lang/Thread");
    jmethodID current =
        jvm_static_method(env, type, false, "currentThread", "()Ljava/lang/Thread;");
    jobject thread = (*env)->CallStaticObjectMethod(env, type, current);
    return jvm_check(env, &(struct error){0}) ? (*env)->NewGlobalRef(env, thread) : NULL;
}

static void interrupt(jobject java_thread) {
    JNIEnv *env = java_thread ? jvm_env() : NULL;
    if (!env)
        return;
    jclass type = (*env)->GetObjectClass(env, java_thread);
    (*env)->CallVoidMethod(env, java_thread, jvm_method(env, type, false, "interrupt", "()V"));
    (*env)->ExceptionClear(env);
    (*env)->DeleteLocalRef(env, type);
}

static void free_run(struct run *run) {
    g_cond_clear(&run->changed);
    g_free(run);
}

static void *run_job(void *arg) {
    struct run *run = arg;
    JNIEnv *env = jvm_env();
    jobject java_thread = env ? current_java_thread(env) : NULL;
    g_mutex_lock(&lock);
    run->java_thread = java_thread;
    g_mutex_unlock(&lock);

    run->job.work(run->job.arg);

    g_mutex_lock(&lock);
    bool given_up = run->given_up;
    run->done = true;
    g_cond_signal(&run->changed);
    g_mutex_unlock(&lock);
    if (java_thread)
        (*env)->DeleteGlobalRef(env, java_thread);
    if (given_up) {
        run->job.late(run->job.arg);
        free_run(run);
    }
    return NULL;
}

bool bounded_run(struct bounded_job job) {
    struct run *run = g_new0(struct run, 1);
    run->job = job;
    g_cond_init(&run->changed);
    int64_t deadline = g_get_monotonic_time() + job.milliseconds * 1000;
    g_thread_unref(g_thread_new(job.thread_name, run_job, run));

    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&lock);
    waiting = g_list_prepend(waiting, run);
    while (!run->done &&
           g_cond_wait_until(&run->changed, &lock,
                             job.yields_to_shutdown ? MIN(deadline, shutdown_deadline) : deadline))
        continue;
    waiting = g_list_remove(waiting, run);
    if (run->done) {
        free_run(run);
        return true;
    }
    run->given_up = true;
    interrupt(run->java_thread);
    return false;
}

void bounded_hurry(int64_t milliseconds) {
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&lock);
    shutdown_deadline = g_get_monotonic_time() + milliseconds * 1000;
    for (GList *link = waiting; link; link = link->next)
        g_cond_signal(&((struct run *)link->data)->changed);
}
