/* What makes a JVM fit to be shared: apps cannot end it, and their output carries their name. */
#include <signal.h>
#include <sys/eventfd.h>

#include "jvm/bridge.h"
#include "jvm/peer.h"
#include "jvm/usage.h"
#include "log/log.h"

/* Work that can wait starts this long after the boot, when the first replies have gone. */
enum { SETTLE_MILLISECONDS = 500 };

static jclass shutdown_class;
static int dump_wanted = -1;

/* System.exit and Runtime.halt both pass through Shutdown.beforeHalt before anything happens. */
static void JNICALL refuse_exit(JNIEnv *env, jclass type) {
    (void)type;
    jvm_throw(env, "java/lang/SecurityException",
              "System.exit and Runtime.halt are not allowed: other apps share this JVM");
}

/* Tomcat's start script opens these packages, and WARs have come to rely on it. The --add-opens
 * option would do the same, but costs the JVM its archived module graph. */
void hosting_open_packages(JNIEnv *env) {
    static const char *const packages[] = {"java.lang", "java.lang.reflect", "java.io", "java.util",
                                           "java.util.concurrent"};
    static atomic_bool opened;
    if (opened)
        return;
    jobject base = (*env)->GetModule(env, shutdown_class);
    jmethodID open = jvm_method(env, (*env)->GetObjectClass(env, base), false,
                                "implAddOpensToAllUnnamed", "(Ljava/lang/String;)V");
    for (size_t i = 0; i < G_N_ELEMENTS(packages); i++) {
        jstring package = jvm_cstring(env, packages[i]);
        if (package)
            (*env)->CallVoidMethod(env, base, open, package);
        if ((*env)->ExceptionCheck(env))
            return;
    }
    opened = true;
}

static void ask_for_dump(int signal) {
    (void)signal;
    int saved = errno;
    eventfd_write(dump_wanted, 1);
    errno = saved;
}

static void log_dump(JNIEnv *env) {
    (void)env;
    eventfd_t count;
    eventfd_read(dump_wanted, &count);
    g_autofree char *dump = usage_thread_dump();
    log_info(NULL, "thread dump:\n%s", dump);
}

static void settle(JNIEnv *env) {
    chore_when_readable(dump_wanted, log_dump);
    usage_start_meter(env);
}

bool hosting_begin(JNIEnv *env, struct error *err) {
    static const JNINativeMethod guard = JVM_NATIVE("beforeHalt", "()V", refuse_exit);
    shutdown_class = jvm_bind(env, "java/lang/Shutdown", &guard, 1, err);
    if (!shutdown_class || !output_bind(env, err) || !peer_bind(env, err))
        return false;
    /* Java's operators send SIGQUIT for a thread dump; under -Xrs it would end the process. */
    dump_wanted = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    sigaction(SIGQUIT, &(struct sigaction){.sa_handler = ask_for_dump, .sa_flags = SA_RESTART},
              NULL);
    chore_after(SETTLE_MILLISECONDS, settle);
    return true;
}

void hosting_end(JNIEnv *env) {
    jmethodID run_hooks = jvm_static_method(env, shutdown_class, false, "shutdown", "()V");
    (*env)->CallStaticVoidMethod(env, shutdown_class, run_hooks);
    jvm_check_logged(env, NULL, "running shutdown hooks", NULL);
}
