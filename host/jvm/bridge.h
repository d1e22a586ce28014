/* bridge.h: what the files of host/jvm share, and nobody else needs. */
#pragma once

#include <glib.h>
#include <jvmti.h>

#include "jvm/jvm.h"

/* jvm.c */

/* This thread's environment if it is attached; never waits and never attaches. */
JNIEnv *jvm_env_if_attached(void);

/* A shared JVMTI environment with no capabilities, or a fresh one that the caller disposes of. */
jvmtiEnv *jvm_tool(void);
jvmtiEnv *jvm_new_tool(void);

/* A function that libjvm exports for the JDK's own libraries. A miss is fatal. */
void *jvm_symbol(const char *name);

/* options.c */

/* The JVM's options: hostel's defaults, then the user's, which win. */
GPtrArray *jvm_options(const struct jvm_launch *launch, const char *jdk_home);

/* Whether any of the options starts with one of the prefixes. */
bool jvm_options_have(const GPtrArray *options, const char *const *prefixes);

/* hosting.c: turns a fresh JVM into one that hosts apps, and winds that up. */
bool hosting_begin(JNIEnv *env, struct error *err);
void hosting_end(JNIEnv *env);

/* Opens some of the JDK to reflection, once. May leave an exception pending. */
void hosting_open_packages(JNIEnv *env);

/* output.c: Java's log and standard streams. */
bool output_bind(JNIEnv *env, struct error *err);

/* Logs the unfinished lines of an app, or of everyone if `app` is NULL. */
void output_flush(const char *app);

/* bind.c */

/* Calls a method that takes nothing and returns an object. NULL if it throws, which is cleared. */
jobject jvm_ask(JNIEnv *env, jobject object, const char *name, const char *signature);

/* The name of a class as Java writes it, such as "a.b.C" or "int[]". For g_free. */
char *jvm_class_name(jclass type);

/* internals.c: binds the natives of hostel.core.Internals, at the first call. */
void internals_bind(JNIEnv *env);

/* A class that `loader` has defined or asked for, without loading it; else NULL. */
jclass internals_loaded_class(JNIEnv *env, jobject loader, jstring name);

/* A class of the bootstrap or platform loader if it has been initialised; else NULL. */
jclass internals_class_in_use(JNIEnv *env, jstring name);

/* Visits every class but arrays, in a local frame of its own. `loader` is NULL for bootstrap. */
void internals_each_class(JNIEnv *env, void (*visit)(JNIEnv *, jclass, jobject loader, void *arg),
                          void *arg);

/* chores.c: background work, done in turn on one thread that is attached to the JVM. */
void chore_after(unsigned milliseconds, void (*chore)(JNIEnv *env));
void chore_when_readable(int fd, void (*chore)(JNIEnv *env));
