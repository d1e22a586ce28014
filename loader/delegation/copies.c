/* The copies of a name in one loader's own sources. Most come from the index. Late entries stand
 * for what the index does not hold: files written since, roots, and the classes of the JDK. */
#include <sys/stat.h>

#include "delegation/internal.h"

static unsigned late_hash(const void *key) {
    return ((const struct entry *)key)->hash;
}

static int late_equal(const void *a, const void *b) {
    const struct entry *left = a;
    const struct entry *right = b;
    return left->source == right->source && left->is_directory == right->is_directory &&
           str_equal(left->name, right->name);
}

static const struct entry *late_entry(const struct source *source, struct str name,
                                      bool is_directory) {
    struct loader_state *state = state_of(source->loader);
    struct entry wanted = {name, source, .hash = name_hash(name), .is_directory = is_directory};
    g_mutex_lock(&state->lock);
    if (!state->late_entries)
        state->late_entries =
            ARENA_OWN(state->arena, g_hash_table_new(late_hash, late_equal), g_hash_table_unref);
    struct entry *entry = g_hash_table_lookup(state->late_entries, &wanted);
    if (!entry) {
        entry = ARENA_NEW(state->arena, struct entry);
        *entry = wanted;
        entry->name = arena_copy(state->arena, name);
        g_hash_table_add(state->late_entries, entry);
    }
    g_mutex_unlock(&state->lock);
    return entry;
}

const struct entry *copies_of_module(const struct loader *loader, const struct jdk_module *module,
                                     struct str name) {
    struct loader_state *state = state_of(loader);
    g_mutex_lock(&state->lock);
    if (!state->module_sources)
        state->module_sources =
            ARENA_OWN(state->arena, g_hash_table_new(NULL, NULL), g_hash_table_unref);
    struct source *source = g_hash_table_lookup(state->module_sources, module);
    if (!source) {
        source = ARENA_NEW(state->arena, struct source);
        *source = (struct source){.kind = SOURCE_MODULE,
                                  .path = module->name,
                                  .name = module->name,
                                  .url = arena_printf(state->arena, "jrt:/%s", module->name),
                                  .loader = &state->public,
                                  .module = module};
        g_hash_table_insert(state->module_sources, (void *)module, source);
    }
    g_mutex_unlock(&state->lock);
    return late_entry(source, name, false);
}

/* The folder's copy as the disk has it now, or NULL. */
static const struct entry *live_entry(const struct source *folder, struct str name,
                                      const struct entry *indexed) {
    char path[PATH_MAX];
    struct stat status;
    if (strlen(folder->path) + name.len + sizeof "/" > sizeof path)
        return NULL;
    *(char *)mempcpy(stpcpy(stpcpy(path, folder->path), "/"), name.data, name.len) = '\0';
    if (stat(path, &status) != 0 || !(S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)))
        return NULL;
    bool is_directory = S_ISDIR(status.st_mode);
    return indexed && indexed->is_directory == is_directory
               ? indexed
               : late_entry(folder, name, is_directory);
}

/* Tomcat lists the roots of an app's jars, and URLClassLoader does not. */
static void each_root(const struct loader *loader,
                      bool (*visit)(const struct entry *entry, void *arg), void *arg) {
    for (size_t i = 0; i < loader->source_count; i++) {
        const struct source *source = &loader->sources[i];
        const struct entry *root = NULL;
        if (source->kind == SOURCE_FOLDER)
            root = live_entry(source, STR(""), NULL);
        else if (loader->kind == LOADER_WEBAPP)
            root = late_entry(source, STR(""), true);
        if (root && !visit(root, arg))
            return;
    }
}

void copies_each(const struct loader *loader, struct str name, uint32_t hash, bool live,
                 bool (*visit)(const struct entry *entry, void *arg), void *arg) {
    if (name.len == 0) {
        each_root(loader, visit, arg);
        return;
    }
    const struct loader_state *state = state_of(loader);
    const struct entry *next = name_table_get(&state->index, name, hash);
    for (size_t i = 0; (live || state->has_partial_index) && i < state->folders->len; i++) {
        const struct source *folder = state->folders->pdata[i];
        for (; next && next->source->position < folder->position; next = next->shadowed)
            if (!visit(next, arg))
                return;
        const struct entry *indexed = next && next->source == folder ? next : NULL;
        if (indexed)
            next = next->shadowed;
        const struct entry *current = live_entry(folder, name, indexed);
        if (current && !visit(current, arg))
            return;
    }
    while (next && visit(next, arg))
        next = next->shadowed;
}
