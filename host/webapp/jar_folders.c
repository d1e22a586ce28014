#include "webapp/jar_folders.h"

#include "hostel/loader.h"

struct indexed_folder {
    struct jar_folder folder;
    struct str path; /* points into the name of an entry */
};

static void free_folder(void *thing) {
    struct indexed_folder *indexed = thing;
    g_array_unref(indexed->folder.files);
    g_array_unref(indexed->folder.folders);
    g_free(indexed);
}

static struct jar_folder *add_folder(GHashTable *index, struct str path,
                                     const struct entry *entry) {
    struct indexed_folder *indexed = g_new(struct indexed_folder, 1);
    *indexed = (struct indexed_folder){
        {entry, g_array_new(false, false, sizeof path), g_array_new(false, false, sizeof path)},
        path};
    g_hash_table_insert(index, &indexed->path, indexed);
    return &indexed->folder;
}

/* Adds the entry to its folder, and each folder that is new to the one above it. */
static void add_entry(GHashTable *index, const struct entry *entry) {
    struct str path = str_slice(entry->name, strlen(JAR_RESOURCES), entry->name.len);
    if (entry->is_directory) {
        if (g_hash_table_contains(index, &path))
            return;
        add_folder(index, path, entry);
    }
    for (bool is_folder = entry->is_directory, known = false; !known && path.len;
         is_folder = true) {
        const char *slash = memrchr(path.data, '/', path.len);
        struct str above = str_slice(path, 0, (size_t)(slash - path.data));
        struct jar_folder *parent = g_hash_table_lookup(index, &above);
        known = parent;
        if (!known)
            parent = add_folder(index, above, entry);
        g_array_append_val(is_folder ? parent->folders : parent->files, path);
        path = above;
    }
}

static GHashTable *build_index(const GPtrArray *jars) {
    GHashTable *index = g_hash_table_new_full(str_key_hash, str_key_equal, NULL, free_folder);
    for (size_t i = 0; i < jars->len; i++) {
        const struct source *jar = jars->pdata[i];
        for (size_t k = 0; k < jar->entry_count; k++)
            if (str_starts_with(jar->entries[k].name, STR(JAR_RESOURCES "/")))
                add_entry(index, &jar->entries[k]);
    }
    return index;
}

const struct jar_folder *jar_folder_find(const struct webapp *app, struct str path) {
    if (!app->resource_jars->len)
        return NULL;
    GHashTable **index = &((struct webapp *)app)->jar_folders;
    if (g_once_init_enter(index))
        g_once_init_leave(index, build_index(app->resource_jars));
    return g_hash_table_lookup(*index, &path);
}
