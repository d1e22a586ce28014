/* usage.h: what the JVM's memory and threads are used for. Safe on any thread once it runs.
 *
 * A thread belongs to the app whose loader is its context loader: those that the app started, and
 * the host's own while they serve one of its requests. Virtual threads are not seen. */
#pragma once

#include <glib.h>
#include <jni.h>

#include "hostel/arena.h"
#include "hostel/error.h"

struct usage_memory {
    int64_t heap_used, heap_committed, heap_max; /* bytes */
    int64_t metaspace_used, metaspace_committed;
    int64_t classes_loaded; /* now */
    int64_t classes_unloaded;
};

bool usage_memory(struct usage_memory *memory, struct error *err);

/* Of the live threads that an app started. What its requests use is counted by its lane. */
struct usage_threads {
    int64_t count;
    int64_t allocated_bytes;
};

/* From app name to struct usage_threads; "" stands for the rest. The caller unreferences it. */
GHashTable *usage_threads(void);

struct thread_stack {
    const char *name, *state;
    const char *app; /* NULL if none */
    bool is_daemon;
    const char **frames; /* innermost first */
    size_t frame_count;
};

/* The stacks of one app's threads, or if `app` is NULL of all threads. In the arena. */
const struct thread_stack *usage_thread_stacks(const char *app, struct arena *arena, size_t *count);

/* All of them as text, for g_free. */
char *usage_thread_dump(void);

/* For hosting.c: from now on the lanes count what their requests allocate. */
void usage_start_meter(JNIEnv *env);
