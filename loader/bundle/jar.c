#include "bundle/jar.h"

#include <stdlib.h>

#include "hostel/files.h"

static void remove_copy(void *folder) {
    struct error ignored;
    tree_remove(folder, &ignored);
}

static const char *make_private_folder(struct bundle *bundle, const char *store,
                                       struct error *err) {
    char *folder = arena_printf(bundle->arena, "%s/XXXXXX", store);
    if (!folder_make(store, err))
        return NULL;
    if (!mkdtemp(folder)) {
        error_set_errno(err, "cannot make a folder in %s", store);
        return NULL;
    }
    return arena_own(bundle->arena, folder, remove_copy);
}

static bool write_copy(const char *path, struct bytes content, struct error *err) {
    g_autofree char *folder = g_path_get_dirname(path);
    g_autoptr(GError) why = NULL;
    return folder_make(folder, err) &&
           (g_file_set_contents_full(path, (const char *)content.data, (gssize)content.len,
                                     G_FILE_SET_CONTENTS_NONE, 0644, &why) ||
            error_set(err, "%s", why->message));
}

static struct archive *open_outer(struct bundle *bundle, const char *path, const char *folder,
                                  struct error *err) {
    struct arena *scratch = arena_new();
    struct bytes content;
    struct archive *archive = NULL;
    if (file_read(scratch, path, ARCHIVE_MAX_READ, &content, err)) {
        bundle->id = str_hash(str_from_bytes(content)) ^ str_hash(str_from(bundle->file));
        const char *copy = folder ? arena_printf(scratch, "%s/%s", folder, bundle->file) : path;
        if (!folder || write_copy(copy, content, err))
            archive = archive_open(copy, err);
    }
    arena_free(scratch);
    return archive;
}

/* A jar inside a bundle needs a file of its own for its resources to have URLs. */
static struct archive *open_inner(struct bundle *bundle, const struct archive_entry *entry,
                                  const char *folder, struct error *err) {
    if (!folder)
        return archive_open_nested(bundle->archive, entry, err);
    struct arena *scratch = arena_new();
    const char *slash = strrchr(entry->name.data, '/');
    const char *copy = arena_printf(scratch, "%s/%u/%s", folder, entry->position,
                                    slash ? slash + 1 : entry->name.data);
    struct bytes content;
    bool ok = archive_read(bundle->archive, entry, scratch, &content, err) &&
              write_copy(copy, content, err);
    struct archive *archive = ok ? archive_open(copy, err) : NULL;
    arena_free(scratch);
    return archive;
}

static struct loader *reader_of(struct archive *archive, struct loader *common, struct error *err) {
    struct source_spec source = {.archive = archive};
    return loader_new(
        &(struct loader_spec){.parent = common, .sources = &source, .source_count = 1}, err);
}

/* A fragment's jars may be named by the class path of its host. */
static bool open_inner_jars(struct bundle *bundle, const char *folder, struct loader *common,
                            struct error *err) {
    g_autoptr(GHashTable) named = g_hash_table_new(g_str_hash, g_str_equal);
    EACH (char, element, bundle->class_path)
        g_hash_table_add(named, element);
    bundle->inner_jars = ARENA_OWN(
        bundle->arena,
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)archive_unref),
        g_hash_table_unref);
    size_t count;
    uint64_t room = ARCHIVE_MAX_READ;
    const struct archive_entry *entries = archive_entries(bundle->archive, &count);
    for (size_t i = 0; i < count; i++) {
        if (!g_hash_table_contains(named, entries[i].name.data) &&
            !(bundle->host && str_ends_with(entries[i].name, STR(".jar"))))
            continue;
        if (entries[i].size > room)
            return error_set(err, "the jars inside it are larger than the limit of %d MiB",
                             ARCHIVE_MAX_READ >> 20);
        room -= entries[i].size;
        struct archive *inner = open_inner(bundle, &entries[i], folder, err);
        if (!inner)
            return false;
        g_hash_table_insert(bundle->inner_jars, (void *)entries[i].name.data, inner);
        struct loader *trial = reader_of(inner, common, err);
        if (!trial)
            return false;
        loader_unref(trial);
    }
    return true;
}

struct bundle *bundle_read_jar(const char *path, const char *store, struct loader *common,
                               struct error *err) {
    g_autofree char *file = g_path_get_basename(path);
    struct bundle *bundle = bundle_new(file);
    bundle->file = bundle->label;
    const char *folder = store ? make_private_folder(bundle, store, err) : NULL;
    if (folder || !store)
        bundle->archive =
            ARENA_OWN(bundle->arena, open_outer(bundle, path, folder, err), archive_unref);
    struct loader *reader = bundle->archive ? reader_of(bundle->archive, common, err) : NULL;
    bool ok = reader && bundle_describe_jar(bundle, reader->sources, err) &&
              open_inner_jars(bundle, folder, common, err);
    loader_unref(reader);
    if (!ok)
        g_clear_pointer(&bundle, bundle_unref);
    return bundle;
}

static bool has_directory(const struct archive *archive, struct str prefix) {
    size_t count;
    const struct archive_entry *entries = archive_entries(archive, &count);
    for (size_t i = 0; i < count; i++)
        if (str_starts_with(entries[i].name, prefix))
            return true;
    return false;
}

static bool add_element(struct arena *arena, const struct bundle *bundle, const char *element,
                        GArray *sources) {
    struct source_spec source = {.archive = g_hash_table_lookup(bundle->inner_jars, element),
                                 .is_fragment = bundle->host};
    if (!source.archive) {
        source.archive = bundle->archive;
        source.prefix = *element ? arena_printf(arena, "%s/", element) : NULL;
        if (source.prefix && !has_directory(bundle->archive, str_from(source.prefix)))
            return false;
    }
    g_array_append_val(sources, source);
    return true;
}

/* An element that the host lacks is looked for in its fragments, and otherwise passed over. */
struct loader *bundle_new_loader(const struct bundle *bundle, const GPtrArray *fragments,
                                 struct loader *common, struct error *err) {
    struct arena *arena = arena_new();
    g_autoptr(GArray) sources = g_array_new(FALSE, FALSE, sizeof(struct source_spec));
    EACH (const char, element, bundle->class_path) {
        bool found = add_element(arena, bundle, element, sources);
        EACH (const struct bundle, fragment, fragments)
            found = found || add_element(arena, fragment, element, sources);
    }
    EACH (const struct bundle, fragment, fragments)
        EACH (const char, element, fragment->class_path)
            add_element(arena, fragment, element, sources);
    struct loader_spec spec = {.name = bundle->label,
                               .kind = LOADER_BUNDLE,
                               .policy = POLICY_BUNDLE,
                               .sees = GROUP_BOTH_APIS,
                               .parent = common,
                               .sources = (const struct source_spec *)sources->data,
                               .source_count = sources->len};
    struct loader *loader = loader_new(&spec, err);
    arena_free(arena);
    return loader;
}
