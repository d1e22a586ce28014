/* agent.h: what the files of the agent share. Events arrive on any thread. */
#pragma once

#include <glib.h>
#include <jvmti.h>

#include "hostel/classfile.h"
#include "trace/trace.h"

/* A class that is followed. It is the JVMTI tag of its Class object, and is never freed: stack
 * frames and late events may still lead to it. */
struct traced_class {
    struct arena *arena;
    const struct classfile *file; /* as its loader gave it */
    const char *name;             /* with dots */
    const char *loader;
    bool has_own_initializer;
    GHashTable *stepped; /* jmethodID to struct listed_method, or NULL */
};

extern jvmtiEnv *agent_tool;
extern struct trace_settings agent_settings;

/* agent.c */
struct traced_class *agent_class(jclass type);                      /* or NULL */
struct traced_class *agent_class_of(JNIEnv *env, jmethodID method); /* or NULL */
/* The class of that internal name that was loaded last, or NULL. */
const struct traced_class *agent_class_named(struct str name);
/* The method's entry in its class's file, or NULL. */
const struct member *agent_member(const struct traced_class *class, jmethodID method);
/* "a.B" or "int[]", in the arena. */
char *agent_class_name(struct arena *arena, jclass type);
/* Calls a method that takes nothing and returns an object. NULL, for NULL or on an exception. */
jobject agent_call(JNIEnv *env, jobject object, const char *name, const char *result);
/* Reports the classes that the last collection has unloaded, if the JVM has not yet. */
void agent_flush_unloads(void);
/* Writes one line, with control characters made harmless. */
void agent_print(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* initializer.c: JVMTI has no event for initialisation, so a breakpoint in <clinit> stands in. */
/* The class with an empty <clinit> added, from JVMTI's allocator; its data is NULL if it is full.
 */
struct bytes initializer_add(const struct classfile *file);
void initializer_watch(JNIEnv *env, jclass type, jmethodID initializer);
/* Whether this was the watched start of an initialiser; it is then watched no more. */
bool initializer_unwatch(JNIEnv *env, jmethodID method);
void JNICALL initializer_on_native_bind(jvmtiEnv *tool, JNIEnv *env, jthread thread,
                                        jmethodID method, void *address, void **new_address);

/* trigger.c: why this thread is at the start of the class's initialiser, in words. */
const char *trigger_explain(JNIEnv *env, struct arena *arena, jthread thread,
                            const struct traced_class *class);

/* step.c */
bool step_prepare(struct error *err);
void step_watch(struct traced_class *class, jmethodID method);
void step_show(JNIEnv *env, jthread thread, const struct traced_class *class, jmethodID method,
               jlocation offset);
/* Says so if nothing was found to step through. */
void step_finish(void);
