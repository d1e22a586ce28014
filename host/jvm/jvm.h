/* jvm.h: the embedded JVM, of which a process has one. All of this is safe on any thread.
 *
 * An attached thread keeps its local references until it ends, and they pin class loaders. So
 * code that was not called from Java wraps its JNI calls in PushLocalFrame and PopLocalFrame.
 * A thread that runs Java needs a stack of JVM_STACK_SIZE. */
#pragma once

#include <jni.h>

#include "config/config.h"
#include "hostel/arena.h"
#include "hostel/error.h"

#define JVM_STACK_SIZE ((size_t)1 << 20)

/* jvm_start copies what it keeps. */
struct jvm_launch {
    const struct jvm_settings *settings; /* NULL for the defaults */
    const char *cache_folder;            /* for class-data archives; NULL keeps none */
    const char *const *extra_options;    /* NULL-ended, or NULL; such as "-agentlib:hostel" */
    /* For a program that owns the JVM, as under `java`: no facade on the class path (pass
     * -Djava.class.path), the JVM's own defaults, and streams, exit and signals left to Java. */
    bool plain;
};

/* Finds the JDK, starts the boot on a thread of its own, and returns at once. */
bool jvm_start(const struct jvm_launch *launch, struct error *err);

/* Waits for the boot and says whether it succeeded. */
bool jvm_wait(struct error *err);

/* Waits for the boot, and attaches this thread as a daemon at the first call; it is detached when
 * it ends. The Java thread takes the pthread's name. NULL only if the boot or the attach failed.
 * Do not keep the result between requests. */
JNIEnv *jvm_env(void);

/* As jvm_env, for a thread that will run a program's main method: no daemon, and named "main". */
JNIEnv *jvm_attach_main(void);

/* Detaches this thread, waits for all non-daemon threads, runs the shutdown hooks, ends the JVM. */
void jvm_destroy(void);

/* For `serve`, after the apps have stopped: flushes their output and runs the remaining shutdown
 * hooks, for a bounded time. It waits for no thread. Call _exit or exit next. */
void jvm_stop(void);

/* --- Strings. Bad input becomes U+FFFD. NULL and the absent view stand for each other. --- */

/* From UTF-8 or ISO 8859-1. NULL with an exception pending if memory ran out. */
jstring jvm_string(JNIEnv *env, struct str utf8);
jstring jvm_cstring(JNIEnv *env, const char *utf8);
jstring jvm_latin1_string(JNIEnv *env, struct str latin1);

/* A String[] of `count` items, which may be NULL. */
jobjectArray jvm_string_array(JNIEnv *env, const char *const *items, size_t count);

/* To UTF-8, with a NUL after it: in the arena, or for g_free. */
struct str jvm_text(JNIEnv *env, struct arena *arena, jstring string);
char *jvm_strdup(JNIEnv *env, jstring string);

jbyteArray jvm_byte_array(JNIEnv *env, struct bytes bytes);
struct bytes jvm_bytes(JNIEnv *env, struct arena *arena, jbyteArray array);

/* A C pointer as a Java long, and back. */
static inline jlong jvm_handle(const void *pointer) {
    return (jlong)(intptr_t)pointer;
}

static inline void *jvm_pointer(jlong handle) {
    return (void *)(intptr_t)handle; // NOLINT(performance-no-int-to-ptr)
}

/* --- Exceptions --- */

/* True if no exception is pending. Otherwise clears it and puts it, with its causes, in `err`. */
bool jvm_check(JNIEnv *env, struct error *err);

/* The same, and writes "`doing`: <stack trace>" to the log of `app`. `err` may be NULL. */
bool jvm_check_logged(JNIEnv *env, const char *app, const char *doing, struct error *err);

/* Throws a class such as "java/io/IOException", unless an exception is pending already. */
void jvm_throw(JNIEnv *env, const char *class_name, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* --- Binding --- */

#define JVM_NATIVE(name, signature, function)                                                      \
    { (char *)(name), (char *)(signature), function }

/* Finds a class on the system class path, such as "hostel/jakarta/Request", initialises it, and
 * then registers its natives (so its static initialiser may call none). `count` may be 0. Returns
 * a global reference that lasts for ever. */
jclass jvm_bind(JNIEnv *env, const char *class_name, const JNINativeMethod *natives, size_t count,
                struct error *err);

/* The same for "hostel/jakarta/`simple_name`" or its javax twin. Write the signatures for
 * jakarta: for the twin, each "jakarta/" in them is replaced. */
jclass jvm_bind_facade(JNIEnv *env, bool javax, const char *simple_name,
                       const JNINativeMethod *natives, size_t count, struct error *err);

/* Method IDs, with the signature translated likewise. Ours always exist, so a miss is fatal. */
jmethodID jvm_method(JNIEnv *env, jclass type, bool javax, const char *name, const char *signature);
jmethodID jvm_static_method(JNIEnv *env, jclass type, bool javax, const char *name,
                            const char *signature);
