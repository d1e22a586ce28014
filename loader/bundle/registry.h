/* registry.h: the loaders that exist for bundles and wired apps. One lock guards every registry. */
#pragma once

#include "bundle/generation.h"
#include "hostel/bundle.h"

struct bundles {
    struct arena *arena;
    struct bundles_spec spec;
    GPtrArray *boot_delegation;
    struct wiring *container;      /* made at first need */
    struct generation *generation; /* NULL once freed; the rest stays until its last loader goes */
    GPtrArray *wirings;            /* all finished ones, the oldest first */
    uint64_t signature;            /* of all that the generation offers to dynamic imports */
    char *refusal;
};

extern GMutex bundles_lock;

/* ---- instance.c; all under the lock ---- */

/* Signs each draft, whose providers must be among them too, by the choices that it has now. */
void instance_sign(const GPtrArray *drafts);

/* Finds or makes the loader for each signed bundle draft. Returns a table from draft to finished
 * wiring, or NULL. */
GHashTable *instance_finish(struct bundles *bundles, const GPtrArray *drafts, struct error *err);

/* Makes `wiring` the loader's. Its providers become those that `finished` has for the draft's. */
void instance_adopt(struct bundles *bundles, struct loader *loader, struct wiring *wiring,
                    const struct wiring *draft, GHashTable *finished);

/* Retires and frees what is no longer reached, and releases the lock. */
void instance_collect_and_unlock(struct bundles *bundles);
