/* unloading.h: the loaders that were released and have not been collected yet. The host prompts
 * collections for them by itself (docs/unloading.md). Safe on any thread once the JVM runs. */
#pragma once

#include <stdint.h>

#include "hostel/arena.h"
#include "hostel/error.h"

struct stopped_loader {
    uint64_t id;
    const char *name;   /* the app's, or that of a shared loader */
    int64_t stopped_at; /* microseconds since the epoch */
    int64_t classes;    /* that it defined from its sources */
    bool leaked;        /* it has survived enough collections to say so */
};

/* Oldest first, in the arena. */
struct stopped_loader *unloading_list(struct arena *arena, size_t *count);

/* How many released loaders have been collected so far. */
uint64_t unloading_collected(void);

/* Runs a full collection now, which pauses every app. What survives three of them has leaked. */
void unloading_collect(void);

struct leak_path {
    size_t count; /* 0 if the loader has been collected, or nothing that can be seen holds it */
    /* From the root to the loader, such as "static field a.Cache.ALL -> java.util.HashMap", then
     * "field table -> java.util.HashMap$Node[]", "element 3 -> ...", "its class -> class b.C". */
    const char **steps;
    bool soft; /* it passes through a SoftReference, so it lasts only until memory is short */
};

/* Finds the shortest strong path to a stopped loader, in the arena. Pauses every app while it
 * walks the heap. Fails if the heap is too large for that. */
bool unloading_find_leak(uint64_t id, struct arena *arena, struct leak_path *path,
                         struct error *err);
