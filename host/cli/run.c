/* hostel run: what the `java` command does, with the JDK's own launcher class, and the tracer. */
#include <pthread.h>

#include "cli/commands.h"
#include "hostel/files.h"
#include "jvm/jvm.h"
#include "jvm/runtime.h"
#include "trace/trace.h"

struct program {
    char **words; /* the main class, then its arguments */
    int count;
    int status;
};

/* The JVM leaves "lib/" followed by a star to its launcher. */
static char *expand_wildcards(const char *class_path) {
    g_auto(GStrv) parts = g_strsplit(class_path, ":", -1);
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (char **part = parts; *part; part++) {
        if (!g_str_equal(*part, "*") && !g_str_has_suffix(*part, "/*")) {
            g_ptr_array_add(paths, g_strdup(*part));
            continue;
        }
        g_autofree char *folder = g_strndup(*part, strlen(*part) - 1);
        struct error ignored;
        g_autoptr(GPtrArray) names = folder_list(*folder ? folder : ".", &ignored);
        size_t before = paths->len;
        for (size_t i = 0; names && i < names->len; i++)
            if (g_str_has_suffix(names->pdata[i], ".jar") ||
                g_str_has_suffix(names->pdata[i], ".JAR"))
                g_ptr_array_add(paths, g_strconcat(folder, names->pdata[i], NULL));
        if (paths->len == before)
            g_ptr_array_add(paths, g_strdup(*part)); /* an empty path would mean this folder */
    }
    g_ptr_array_add(paths, NULL);
    return g_strjoinv(":", (char **)paths->pdata);
}

/* Decoded by the locale, as Java's file names are. */
static jstring platform_string(JNIEnv *env, jclass launcher, const char *text) {
    jmethodID decode =
        jvm_static_method(env, launcher, false, "makePlatformString", "(Z[B)Ljava/lang/String;");
    return (*env)->CallStaticObjectMethod(env, launcher, decode, JNI_TRUE,
                                          jvm_byte_array(env, bytes_from_str(str_from(text))));
}

/* Newer launchers also accept a main that is not static, or takes nothing, and note which it is. */
static bool launcher_says(JNIEnv *env, jclass launcher, const char *field_name, bool otherwise) {
    jfieldID field = (*env)->GetStaticFieldID(env, launcher, field_name, "Z");
    (*env)->ExceptionClear(env);
    return field ? (*env)->GetStaticBooleanField(env, launcher, field) : otherwise;
}

static void call_main(JNIEnv *env, jclass launcher, jclass type, jobjectArray arguments) {
    const char *signature =
        launcher_says(env, launcher, "noArgMain", false) ? "()V" : "([Ljava/lang/String;)V";
    if (launcher_says(env, launcher, "isStaticMain", true)) {
        jmethodID method = (*env)->GetStaticMethodID(env, type, "main", signature);
        if (method)
            (*env)->CallStaticVoidMethod(env, type, method, arguments);
        return;
    }
    jmethodID constructor = (*env)->GetMethodID(env, type, "<init>", "()V");
    jobject instance = constructor ? (*env)->NewObject(env, type, constructor) : NULL;
    jmethodID method = instance ? (*env)->GetMethodID(env, type, "main", signature) : NULL;
    if (method)
        (*env)->CallVoidMethod(env, instance, method, arguments);
}

/* A thread that attaches to the JVM has no context loader, unlike the one that created it. */
static void set_context_loader(JNIEnv *env) {
    jclass loaders = (*env)->FindClass(env, "java/lang/ClassLoader");
    jclass threads = (*env)->FindClass(env, "java/lang/Thread");
    jobject loader = (*env)->CallStaticObjectMethod(env, loaders,
                                                    jvm_static_method(env, loaders, false,
                                                                      "getSystemClassLoader",
                                                                      "()Ljava/lang/ClassLoader;"));
    jobject thread = (*env)->CallStaticObjectMethod(
        env, threads,
        jvm_static_method(env, threads, false, "currentThread", "()Ljava/lang/Thread;"));
    (*env)->CallVoidMethod(
        env, thread,
        jvm_method(env, threads, false, "setContextClassLoader", "(Ljava/lang/ClassLoader;)V"),
        loader);
}

static void launch(JNIEnv *env, const struct program *program) {
    enum { BY_CLASS_NAME = 1 };
    set_context_loader(env);
    jclass launcher = (*env)->FindClass(env, "sun/launcher/LauncherHelper");
    if (!launcher)
        return;
    jobjectArray arguments = (*env)->NewObjectArray(
        env, program->count - 1, (*env)->FindClass(env, "java/lang/String"), NULL);
    for (int i = 1; i < program->count; i++)
        (*env)->SetObjectArrayElement(env, arguments, i - 1,
                                      platform_string(env, launcher, program->words[i]));
    /* It explains a class that is missing or has no main method, and exits with status 1. */
    jmethodID load = jvm_static_method(env, launcher, false, "checkAndLoadMain",
                                       "(ZILjava/lang/String;)Ljava/lang/Class;");
    jclass type = (*env)->CallStaticObjectMethod(env, launcher, load, JNI_TRUE, BY_CLASS_NAME,
                                                 platform_string(env, launcher, program->words[0]));
    if (!(*env)->ExceptionCheck(env))
        call_main(env, launcher, type, arguments);
}

static void *run_main_thread(void *arg) {
    struct program *program = arg;
    JNIEnv *env = jvm_attach_main();
    if (!env)
        return NULL;
    launch(env, program);
    program->status = (*env)->ExceptionCheck(env) ? EXIT_FAULT : EXIT_FINE;
    jvm_destroy(); /* detaching hands a pending exception to the uncaught-exception handler */
    return NULL;
}

static int run_program(struct program *program, const char *class_path, bool traced) {
    g_autofree char *command = g_strjoinv(" ", program->words);
    g_autofree char *command_option = g_strconcat("-Dsun.java.command=", command, NULL);
    g_autofree char *path_option = g_strconcat("-Djava.class.path=", class_path, NULL);
    const char *options[] = {path_option, command_option, traced ? TRACE_AGENT_OPTION : NULL, NULL};
    struct error err = {0};
    if (!jvm_start(&(struct jvm_launch){.extra_options = options, .plain = true}, &err) ||
        !jvm_wait(&err))
        return cli_fail(&err);
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, JVM_STACK_SIZE);
    if (pthread_create(&thread, &attributes, run_main_thread, program) == 0)
        pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
    return program->status;
}

int command_run(int argc, char **argv) {
    gboolean trace = false;
    static char *step, *given_path, *class_path, *jdk_home; /* for as long as the JVM lives */
    const GOptionEntry options[] = {
        {"classpath", 0, 0, G_OPTION_ARG_FILENAME, &given_path,
         "Folders and jars, with colons between (default: $CLASSPATH, else .)", "CP"},
        {"trace", 0, 0, G_OPTION_ARG_NONE, &trace,
         "Show each class as it is loaded, linked, initialised and unloaded", NULL},
        {"step", 0, 0, G_OPTION_ARG_FILENAME, &step,
         "Show each instruction of this method as it runs", "CLASS.METHOD"},
        {0}};
    cli_parse_options(options, &argc, &argv);
    if (argc < 2)
        return cli_usage_error("name the main class");
    const char *dot = step ? strrchr(step, '.') : NULL;
    if (step && (!dot || dot == step || !dot[1]))
        return cli_usage_error("--step takes a class and a method, such as a.b.Main.main");
    const char *path = given_path ? given_path : getenv("CLASSPATH");
    class_path = expand_wildcards(path ? path : ".");
    struct error err = {0};
    jdk_home = runtime_find_jdk(NULL, &err);
    const struct trace_settings settings = {trace, step, argv[1], class_path, jdk_home};
    if (!jdk_home || ((trace || step) && !trace_prepare(&settings, &err)))
        return cli_fail(&err);
    return run_program(&(struct program){argv + 1, argc - 1, EXIT_FAULT}, class_path,
                       trace || step);
}
