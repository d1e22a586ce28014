/* generation.h: one state of the bundles folder, resolved. Used under the registry's lock. */
#pragma once

#include <sys/stat.h>

#include "bundle/solver.h"

struct bundle_file {
    const char *name;
    struct stat status;    /* when `bundle` was read */
    struct bundle *bundle; /* NULL if it cannot be read */
    const char *failure;
    const char *exclusion; /* why a fragment or singleton is no longer tried */
    struct wiring *draft;  /* a fragment's is that of its first host */
};

struct generation {
    struct arena *arena;
    struct wiring *container;
    GPtrArray *files; /* in name order */
    GPtrArray *drafts;
    GHashTable *exporters; /* package to drafts */
    GHashTable *named;     /* symbolic name to drafts */
    GHashTable *detached;  /* "fragment/host", by file names, to the reason */
    int64_t steps_left;
};

/* ---- generation.c ---- */

/* Reads the jars that differ from those of `previous`, which may be NULL. Needs no lock.
 * With no folder the generation is empty. */
struct generation *generation_read(const struct generation *previous, const char *folder,
                                   const char *store, struct loader *common, struct error *err);
void generation_free(struct generation *generation);

/* Makes the drafts afresh, with the fragments and singletons that are still tried. */
void generation_draft(struct generation *generation);

/* The file that takes this one's place: its twin, or a higher version of a singleton; or NULL. */
const struct bundle_file *generation_rival(const struct generation *generation,
                                           const struct bundle_file *file);

/* A key of `detached`. */
const char *generation_attachment(struct arena *arena, const struct bundle *fragment,
                                  const struct bundle *host);

/* ---- resolve.c ---- */

/* Settles every draft that can resolve, and gives each other file its failure. */
void generation_resolve(struct generation *generation, struct wiring *container);

/* Lets the solver choose anew for all drafts, or takes them back to the generation's solution. */
void generation_unsettle(const struct generation *generation);
void generation_restore(const struct generation *generation);

/* ---- candidates.c ---- */

/* Lists a need's candidates in the arena, the best first. */
GPtrArray *candidates_find(const struct generation *generation, const struct need *need,
                           struct arena *arena);

/* Lists them for each need of a draft, and chooses the best. */
void candidates_prepare(const struct generation *generation, struct wiring *draft);

/* The first need of a draft that has no candidate that might resolve, or NULL. */
struct need *candidates_first_lacking(const struct wiring *draft);

/* "needs package a.b [1,2): x 3.0.0 offers 3.0.0 (outside the range)". */
const char *candidates_explain(const struct generation *generation, const struct need *need,
                               struct arena *arena);

/* The solver's explanation, with the candidates of the first needs in it. */
const char *candidates_explain_conflict(const struct generation *generation,
                                        const struct solver *solver, struct arena *arena);

/* ---- app.c ---- */

/* Marks the manifest's imports of packages that the loader or its parents hold. Needs no lock. */
void app_note_own_copies(struct bundle *app, const struct loader *loader);

/* A draft for the app, with its choices made, or NULL. `running` is its wiring so far, or NULL.
 * If the generation's own solution does not suit it, other drafts are changed too: call
 * generation_restore when done with the result. */
struct wiring *app_resolve(const struct generation *generation, const struct bundle *app,
                           const struct wiring *running, struct error *err);
