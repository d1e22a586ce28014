/* The thread for the bridge's background work. It starts at first need and sleeps when idle. */
#include <glib-unix.h>

#include "jvm/bridge.h"

static void *run_loop(void *context) {
    g_main_loop_run(g_main_loop_new(context, false));
    return NULL;
}

static void schedule(GSource *source, GSourceFunc callback, void (*chore)(JNIEnv *)) {
    static GMainContext *context;
    if (g_once_init_enter(&context)) {
        GMainContext *fresh = g_main_context_new();
        g_thread_unref(g_thread_new("jvm-chores", run_loop, fresh));
        g_once_init_leave(&context, fresh);
    }
    g_source_set_callback(source, callback, chore, NULL);
    g_source_attach(source, context);
    g_source_unref(source);
}

static gboolean run_once(void *chore) {
    JNIEnv *env = jvm_env();
    if (env && (*env)->PushLocalFrame(env, 32) == JNI_OK) {
        ((void (*)(JNIEnv *))chore)(env);
        (*env)->PopLocalFrame(env, NULL);
    }
    if (env)
        jvm_check_logged(env, NULL, "background work failed", NULL);
    return G_SOURCE_REMOVE;
}

static gboolean run_again(int fd, GIOCondition condition, void *chore) {
    (void)fd, (void)condition;
    run_once(chore);
    return G_SOURCE_CONTINUE;
}

void chore_after(unsigned milliseconds, void (*chore)(JNIEnv *env)) {
    schedule(g_timeout_source_new(milliseconds), run_once, chore);
}

void chore_when_readable(int fd, void (*chore)(JNIEnv *env)) {
    schedule(g_unix_fd_source_new(fd, G_IO_IN), G_SOURCE_FUNC(run_again), chore);
}
