/* census.h: the loaders and classes that the JVM holds now. Loads nothing and runs no app code.
 * Safe on any thread once the JVM runs. */
#pragma once

#include <stdint.h>

#include "hostel/arena.h"

struct loader;

struct live_loader {
    const struct live_loader *parent; /* NULL for the bootstrap loader */
    const char *name;                 /* NULL for an unnamed one that an app made */
    const char *type;                 /* its Java class; NULL for the bootstrap loader */
    const char *app;                  /* that it is, or descends from; else NULL */
    struct loader *loader; /* NULL unless it is a WebAppClassLoader; the arena holds it */
    uint64_t id;           /* as in unloading.h; 0 unless it is a WebAppClassLoader */
    int64_t classes;       /* that it has defined, generated ones included */
    bool stopped;
};

/* Bootstrap, platform, system, ours, and any other that has defined a class or lies above one that
 * has. Parents come first. This visits every class: about 10 ms for 10,000. */
const struct live_loader *const *census_loaders(struct arena *arena, size_t *count);

/* How many classes a loader has defined from its source at `position`, or from them all. Cheap. */
int64_t census_source_classes(const struct loader *loader, size_t position);
int64_t census_classes(const struct loader *loader);

enum class_phase { PHASE_NOT_LOADED, PHASE_LOADED, PHASE_LINKED, PHASE_INITIALISED, PHASE_FAILED };

/* `loader` is the defining loader, from loader_find_class; `name` is written "a/b/C". */
enum class_phase census_phase(struct loader *loader, struct str name);

/* "not loaded", "loaded", "linked", "initialised" or "failed". */
const char *census_phase_name(enum class_phase phase);
