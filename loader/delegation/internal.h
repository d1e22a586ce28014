/* internal.h: what the files of the delegation module share. */
#pragma once

#include <stdatomic.h>

#include "archive/name_table.h"
#include "hostel/loader.h"

struct fallback {
    const char *const *prefixes;
    struct loader *(*provider)(void *arg);
    void *arg;
    enum reason step; /* REASON_FALLBACK, or REASON_API for an override */
};

/* Every struct loader is the start of one of these. */
struct loader_state {
    struct loader public;
    atomic_int references;
    struct arena *arena;
    struct name_table index;
    GPtrArray *folders;     /* the sources that can change under the index, in order */
    bool has_partial_index; /* a folder was not listed in full, so it is always asked */
    GArray *fallbacks;

    GMutex lock; /* for what follows, and for the arena once the loader is shared */
    GHashTable *late_entries;
    GHashTable *module_sources;
};

static inline struct loader_state *state_of(const struct loader *loader) {
    return (struct loader_state *)loader;
}

/* ---- source.c ---- */

/* A source before it has its place in a loader. */
struct draft {
    struct source source;
    struct arena *arena; /* owns all that the source points to */
    bool is_partial;
};

/* Lists a jar, or up to `folder_limit` entries of a folder. The caller frees the draft's arena,
 * even after a failure. */
bool source_open(struct draft *draft, const struct source_spec *spec, int release,
                 size_t folder_limit, struct error *err);

bool source_has_jar_suffix(const char *name);

/* ---- loader.c ---- */

/* Frees it, whatever its count. */
void loader_destroy(struct loader *loader);

/* Adds a struct source_spec for each jar in the folder, in name order. */
bool loader_list_jars(struct arena *arena, const char *folder, GArray *specs, struct error *err);

/* ---- copies.c ---- */

/* Calls `visit` for each copy of a name in the loader's own sources, in order, while it returns
 * true. With `live`, folders are asked as they are now. The name is in normal form. */
void copies_each(const struct loader *loader, struct str name, uint32_t hash, bool live,
                 bool (*visit)(const struct entry *entry, void *arg), void *arg);

/* The entry for `name` ("a/b/C.class"), which is in a module that this loader defines. */
const struct entry *copies_of_module(const struct loader *loader, const struct jdk_module *module,
                                     struct str name);
