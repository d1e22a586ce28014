/* bundle.h: shared libraries in several versions, wired by package as in OSGi's module layer.
 *
 * Each state of the bundles folder is resolved into a generation, which never changes. A loader is
 * identified by its jar and by all that it is wired to, so the next generation reuses every loader
 * that the change does not reach. Every function is safe on any thread. Names are dotted. */
#pragma once

#include "hostel/loader.h"

enum { BUNDLES_MAX = 2000 };

/* How the message of a failed bundles_join starts. */
#define BUNDLES_UNRESOLVED "its imports do not resolve"

struct bundles;

struct bundles_spec {
    struct loader *common; /* the parent of each bundle; it exports all that it sees */
    const char *folder;    /* may be missing */
    const char *store;     /* for private copies of the jars; NULL reads them in place */
    const char *const *boot_delegation; /* "a.b", "a.b.*" or "*" */
    size_t boot_delegation_count;
    void (*retired)(struct loader *loader); /* told once, when nothing running needs a loader */
    void (*retry)(void); /* an app has left, so an update that was refused may now succeed */
};

/* Starts with no bundles. Loaders may outlive bundles_free. */
struct bundles *bundles_new(const struct bundles_spec *spec);
void bundles_free(struct bundles *bundles);

/* Reads the folder and makes it the current generation. A jar that is broken or does not resolve
 * is only listed as failed. Adds to `rewired` (of strings, freed with g_free) the names of the apps
 * whose wiring is now out of date: they keep it until they are started again. If a running app
 * would not resolve, it changes nothing and gives the reason. One thread calls it at a time. */
bool bundles_update(struct bundles *bundles, GPtrArray *rewired, struct error *err);

/* Wires an app's loader, before that is shared, by the headers of its manifest and by `imports`:
 * Import-Package clauses, in which "a.b.*" may stand for packages. An app that uses neither is left
 * as it is. The app counts as running until bundles_leave. */
bool bundles_join(struct bundles *bundles, struct loader *app, const struct manifest *manifest,
                  const char *const *imports, size_t import_count, struct error *err);
void bundles_leave(struct loader *app);

/* ---- For the admin page and the link check ---- */

struct bundle_status {
    const char *file;
    const char *name, *version; /* NULL if the jar cannot be read */
    const char *activator;      /* which is never run; NULL if it declares none */
    const char *failure;        /* why it does not resolve, or why its new file is not in use */
    struct loader *loader;      /* NULL if it does not resolve; of a fragment, its first host's */
    bool is_fragment;
    bool is_extra; /* a further loader of the jar, wired otherwise, that running apps use */
};

/* The jars in name order, then the extra loaders. The arena holds references to the loaders. */
const struct bundle_status *bundles_list(struct bundles *bundles, struct arena *arena,
                                         size_t *count);

/* Why the last update was refused, or NULL if it was not. */
const char *bundles_refusal(struct bundles *bundles, struct arena *arena);

struct wire {
    enum reason kind;        /* REASON_IMPORT, REASON_REQUIRED_BUNDLE or REASON_DYNAMIC_IMPORT */
    const char *name;        /* of the package or the bundle */
    const char *range;       /* as it was asked for */
    const char *version;     /* as it is offered */
    struct loader *provider; /* lives as long as the importer; common also stands for the JDK */
};

/* A loader's wires to others. Most loaders have none. */
const struct wire *loader_wires(const struct loader *loader, struct arena *arena, size_t *count);

/* Changes when any jar or wire that the loader reaches does, and is the same in every process.
 * If it reaches a dynamic import, every bundle counts. 0 if it has no wiring, or reaches a dynamic
 * wire that was made among other bundles than today's. */
uint64_t loader_wiring_signature(const struct loader *loader);
