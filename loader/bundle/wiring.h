/* wiring.h: a bundle with its fragments, or an app, and who provides each thing that it needs.
 *
 * The resolver works on drafts, whose providers it changes. A loader has a finished wiring, whose
 * providers are finished too; delegation reads that with no lock. All other use of wirings, and
 * every mark, is under the one lock of registry.c. */
#pragma once

#include "bundle/description.h"

struct candidate {
    struct wiring *provider;
    const struct capability *offer;
};

/* An import or a required bundle. A host and its fragments share one need for a package. */
struct need {
    struct str name;
    enum requirement_kind kind;
    struct wiring *owner;
    GPtrArray *requirements;
    bool is_optional;
    bool reexports;
    struct candidate wire; /* no provider if an optional need is left out */
    const char *version;   /* once finished, in place of the offer */
    uint64_t made_under;   /* of a dynamic wire: the registry's signature at the time */

    GPtrArray *candidates; /* of a draft, the best first */
    size_t choice;         /* one past the last leaves it out */
    size_t settled;        /* the choice in the generation's own solution */
    bool is_frozen;
};

/* All that a wiring has to do with one package. */
struct slot {
    struct str name;
    GPtrArray *exports;
    struct need *import;
    GPtrArray *required; /* once finished: the required bundles that offer it, in order */
    bool is_reserved;    /* by the JDK or the Servlet API */
    uint64_t mark;
};

struct wiring {
    struct arena *arena;
    const struct bundle *bundle;
    GPtrArray *fragments;
    GHashTable *slots;
    GPtrArray *needs;
    GPtrArray *required_bundles; /* those of the needs */
    GPtrArray *dynamic_imports;  /* of requirements */
    const struct jdk *jdk;       /* set only for the container: the JDK, the API and common */
    bool requires_container;     /* Require-Bundle: system.bundle */
    uint64_t signature;
    uint64_t mark, space_mark, offer_mark;

    /* A draft. */
    const char *failure;
    bool is_resolved; /* in the generation's own solution */
    bool is_settled;  /* the solver may not change it */
    struct need *reached_by;
    uint64_t own_signature;
    struct wiring *finished; /* its loader's, in the current generation */

    /* Finished. */
    struct loader *loader;
    struct bundles *registry;
    const GPtrArray *boot_delegation; /* of struct str patterns */
    GMutex dynamic_lock;       /* changing `dynamic_wires` takes both locks, reading either */
    GHashTable *dynamic_wires; /* package to need */
    struct need *on_trial;     /* a dynamic wire that is being checked */
    bool is_in_generation, is_running_app, is_stale, is_retired;
};

struct wiring *wiring_new(const struct bundle *bundle, const GPtrArray *fragments);
void wiring_free(struct wiring *wiring);

/* wiring_new adds the bundle's own requirements, but not an app's: see app.c. */
struct need *wiring_require(struct wiring *wiring, const struct requirement *requirement,
                            struct str name);

/* Exports all that `common` sees. */
struct wiring *wiring_new_container(struct loader *common);

/* NULL if there is none. The container's slots for the JDK are made here, at first need. */
struct slot *wiring_slot(const struct wiring *wiring, struct str package);

/* A number that no mark has yet. */
uint64_t wiring_new_mark(void);

/* The other wiring that a need is wired to, or NULL. The need may be NULL. */
static inline struct wiring *need_provider(const struct need *need) {
    return need && need->wire.provider != need->owner ? need->wire.provider : NULL;
}

/* Visits the slot of each package that requiring this bundle brings. */
void wiring_each_offer(struct wiring *required, void (*visit)(struct slot *slot, void *arg),
                       void *arg);

/* Fills in slot->required, once all providers are finished wirings. */
void wiring_index_required(struct wiring *wiring);

/* The roots and all that they reach by wires, each once. They carry the mark that it returns. */
uint64_t wiring_close_over(GPtrArray *roots);

/* ---- For delegation; these take the locks that they need ---- */

/* The provider of a package that was imported dynamically before, or NULL. */
const struct wiring *wiring_dynamic_provider(const struct wiring *wiring, struct str package);

/* The same, but makes the wire if the current generation has a package that fits. */
const struct wiring *wiring_import_dynamically(const struct wiring *shared, struct str package);

/* loader_unref for a loader that has a wiring. Wires form cycles, so counting is not enough. */
void wiring_unref_loader(struct loader *loader);
