/* Reading the folder, and choosing which of its jars take part. */
#include "bundle/generation.h"

#include "bundle/jar.h"
#include "delegation/internal.h"
#include "hostel/bundle.h"
#include "hostel/parallel.h"

struct reading {
    GPtrArray *files;
    GHashTable *earlier; /* files by name */
    const char *folder, *store;
    struct loader *common;
    char **failures;
};

static bool is_unchanged(const struct stat *a, const struct stat *b) {
    return a->st_ino == b->st_ino && a->st_size == b->st_size &&
           a->st_ctim.tv_sec == b->st_ctim.tv_sec && a->st_ctim.tv_nsec == b->st_ctim.tv_nsec;
}

/* While a jar is half copied, or if it is broken, the bundle that it replaces stays in use. */
static void read_file(size_t item, size_t worker G_GNUC_UNUSED, void *arg) {
    struct reading *reading = arg;
    struct bundle_file *file = reading->files->pdata[item];
    const struct bundle_file *earlier = g_hash_table_lookup(reading->earlier, file->name);
    g_autofree char *path = g_build_filename(reading->folder, file->name, NULL);
    bool exists = stat(path, &file->status) == 0;
    if (earlier && exists && is_unchanged(&earlier->status, &file->status)) {
        file->bundle = bundle_ref(earlier->bundle);
        return;
    }
    struct error err = {0};
    if (archive_is_complete(path))
        file->bundle = bundle_read_jar(path, reading->store, reading->common, &err);
    else
        archive_unref(archive_open(path, &err));
    if (file->bundle)
        return;
    reading->failures[item] =
        g_strconcat(*err.message ? err.message : "it is still being copied",
                    earlier ? "; its earlier version stays in use" : "", NULL);
    if (earlier) {
        file->bundle = bundle_ref(earlier->bundle);
        file->status = earlier->status;
    }
}

static bool list_files(struct generation *generation, const char *folder, struct error *err) {
    g_autoptr(GArray) jars = g_array_new(FALSE, FALSE, sizeof(struct source_spec));
    if (!loader_list_jars(generation->arena, folder, jars, err))
        return false;
    if (jars->len > BUNDLES_MAX)
        return error_set(err, "%s has more jars than the limit of %d", folder, BUNDLES_MAX);
    for (size_t i = 0; i < jars->len; i++) {
        struct bundle_file *file = ARENA_NEW(generation->arena, struct bundle_file);
        file->name = strrchr(g_array_index(jars, struct source_spec, i).path, '/') + 1;
        g_ptr_array_add(generation->files, file);
    }
    return true;
}

static GHashTable *index_new(struct arena *arena) {
    return ARENA_OWN(
        arena,
        g_hash_table_new_full(str_key_hash, str_key_equal, NULL, (GDestroyNotify)g_ptr_array_unref),
        g_hash_table_unref);
}

struct generation *generation_read(const struct generation *previous, const char *folder,
                                   const char *store, struct loader *common, struct error *err) {
    struct arena *arena = arena_new();
    struct generation *generation = ARENA_NEW(arena, struct generation);
    *generation = (struct generation){
        .arena = arena,
        .files = bundle_list_new(arena),
        .drafts = ARENA_OWN(arena, g_ptr_array_new_with_free_func((GDestroyNotify)wiring_free),
                            g_ptr_array_unref),
        .exporters = index_new(arena),
        .named = index_new(arena),
        .detached =
            ARENA_OWN(arena, g_hash_table_new(g_str_hash, g_str_equal), g_hash_table_unref)};
    if (folder && !list_files(generation, folder, err)) {
        generation_free(generation);
        return NULL;
    }
    g_autoptr(GHashTable) earlier = g_hash_table_new(g_str_hash, g_str_equal);
    EACH (struct bundle_file, file, previous ? previous->files : NULL)
        if (file->bundle)
            g_hash_table_insert(earlier, (void *)file->name, file);
    char **failures = ARENA_ARRAY(arena, char *, generation->files->len);
    parallel_for(generation->files->len, read_file,
                 &(struct reading){generation->files, earlier, folder, store, common, failures});
    EACH (struct bundle_file, file, generation->files) {
        ARENA_OWN(arena, file->bundle, bundle_unref);
        file->failure = arena_own(arena, failures[file_at], g_free);
    }
    return generation;
}

void generation_free(struct generation *generation) {
    if (generation)
        arena_free(generation->arena);
}

static bool is_tried(const struct bundle_file *file) {
    return file->bundle && !file->exclusion;
}

const struct bundle_file *generation_rival(const struct generation *generation,
                                           const struct bundle_file *file) {
    const struct bundle *bundle = file->bundle;
    EACH (const struct bundle_file, other, generation->files) {
        if (other == file || !is_tried(other) ||
            !str_equal(other->bundle->identity.name, bundle->identity.name))
            continue;
        int order = version_compare(&other->bundle->identity.version, &bundle->identity.version);
        if (order == 0 ? strcmp(other->name, file->name) < 0
                       : order > 0 && bundle->is_singleton && other->bundle->is_singleton)
            return other;
    }
    return NULL;
}

const char *generation_attachment(struct arena *arena, const struct bundle *fragment,
                                  const struct bundle *host) {
    return arena_printf(arena, "%s/%s", fragment->file, host->file);
}

static bool may_attach(struct generation *generation, const struct bundle *fragment,
                       const struct bundle *host) {
    const char *policy = clause_directive(host->identity.parameters, "fragment-attachment");
    return str_equal(fragment->host->name, host->identity.name) &&
           g_strcmp0(policy, "never") != 0 &&
           !requirement_mismatch(fragment->host, &host->identity, host) &&
           !g_hash_table_contains(generation->detached,
                                  generation_attachment(generation->arena, fragment, host));
}

/* Of the versions of one fragment, only the highest attaches. */
static GPtrArray *fragments_of(struct generation *generation, const struct bundle *host,
                               const GPtrArray *all) {
    g_autoptr(GPtrArray) fitting = g_ptr_array_new();
    EACH (struct bundle, fragment, all)
        if (may_attach(generation, fragment, host))
            g_ptr_array_add(fitting, fragment);
    GPtrArray *attached = g_ptr_array_new();
    EACH (struct bundle, fragment, fitting) {
        bool is_highest = true;
        EACH (const struct bundle, other, fitting)
            is_highest &=
                !str_equal(other->identity.name, fragment->identity.name) ||
                version_compare(&other->identity.version, &fragment->identity.version) <= 0;
        if (is_highest)
            g_ptr_array_add(attached, fragment);
    }
    return attached;
}

static void index_add(GHashTable *index, const struct str *name, struct wiring *draft) {
    GPtrArray *drafts = g_hash_table_lookup(index, name);
    if (!drafts)
        g_hash_table_insert(index, (void *)name, drafts = g_ptr_array_new());
    g_ptr_array_add(drafts, draft);
}

static void add_draft(struct generation *generation, struct bundle_file *file,
                      const GPtrArray *all_fragments) {
    g_autoptr(GPtrArray) fragments = fragments_of(generation, file->bundle, all_fragments);
    struct wiring *draft = file->draft = wiring_new(file->bundle, fragments);
    g_ptr_array_add(generation->drafts, draft);
    index_add(generation->named, &file->bundle->identity.name, draft);
    GHashTableIter slots;
    g_hash_table_iter_init(&slots, draft->slots);
    for (struct slot *slot; g_hash_table_iter_next(&slots, (void **)&slot, NULL);)
        if (slot->exports)
            index_add(generation->exporters, &slot->name, draft);
}

void generation_draft(struct generation *generation) {
    g_hash_table_remove_all(generation->exporters);
    g_hash_table_remove_all(generation->named);
    g_ptr_array_set_size(generation->drafts, 0);
    g_autoptr(GPtrArray) hosts = g_ptr_array_new();
    g_autoptr(GPtrArray) fragments = g_ptr_array_new();
    EACH (struct bundle_file, file, generation->files) {
        file->draft = NULL;
        if (!is_tried(file) || generation_rival(generation, file))
            continue;
        if (file->bundle->host)
            g_ptr_array_add(fragments, file->bundle);
        else
            g_ptr_array_add(hosts, file);
    }
    EACH (struct bundle_file, file, hosts)
        add_draft(generation, file, fragments);
    EACH (struct wiring, draft, generation->drafts)
        candidates_prepare(generation, draft);
}
