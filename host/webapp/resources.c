#include "webapp/resources.h"

#include <sys/stat.h>

#include "hostel/files.h"
#include "hostel/loader.h"
#include "http/uri.h"
#include "webapp/jar_folders.h"
#include "webapp/scan/scan.h"

struct str path_extension(struct str path) {
    for (size_t at = path.len; at > 0 && path.data[at - 1] != '/'; at--)
        if (path.data[at - 1] == '.')
            return str_slice(path, at, path.len);
    return (struct str){0};
}

static bool normalize(struct arena *arena, struct str path, struct str *normal) {
    return str_starts_with(path, STR("/")) && !memchr(path.data, 0, path.len) &&
           uri_normalize_path(arena, path, normal);
}

static struct str without_last_slash(struct str path) {
    return str_ends_with(path, STR("/")) ? str_slice(path, 0, path.len - 1) : path;
}

/* No part of the path below the root may be a link: even one that stays in the app could lead into
 * WEB-INF, or round a constraint. */
static bool find_on_disk(const struct webapp *app, struct arena *arena, struct str path,
                         struct web_resource *found) {
    struct str relative = without_last_slash(path);
    char *file = arena_printf(arena, "%s%.*s", app->spec.root, STR_ARG(relative));
    struct stat status;
    if ((relative.len ? lstat(file, &status) : stat(file, &status)) != 0 ||
        !(S_ISDIR(status.st_mode) || (S_ISREG(status.st_mode) && relative.len == path.len)))
        return false;
    for (char *slash = file + strlen(app->spec.root); *slash && (slash = strchr(slash + 1, '/'));) {
        struct stat parent;
        *slash = '\0';
        if (lstat(file, &parent) != 0 || !S_ISDIR(parent.st_mode))
            return false;
        *slash = '/';
    }
    *found = (struct web_resource){.is_folder = S_ISDIR(status.st_mode),
                                   .path = path.data,
                                   .file = file,
                                   .size = (uint64_t)status.st_size,
                                   .modified = status.st_mtim.tv_sec * 1000 +
                                               status.st_mtim.tv_nsec / 1000000};
    return true;
}

static bool find_in_jars(const struct webapp *app, struct arena *arena, struct str path,
                         struct web_resource *found) {
    const GPtrArray *jars = app->resource_jars;
    if (!jars->len)
        return false;
    struct str name = str_from(arena_printf(arena, JAR_RESOURCES "%s", path.data));
    const struct entry *entry = NULL;
    /* The loader overlooks a last slash, which would lead round the rules for "*.jsp" and the like.
     */
    bool may_be_file = !str_ends_with(path, STR("/"));
    for (size_t i = 0; may_be_file && !entry && i < jars->len; i++)
        entry = source_file(jars->pdata[i], name);
    if (entry) {
        *found = (struct web_resource){.path = path.data,
                                       .entry = entry,
                                       .size = entry->stored->size,
                                       .modified = archive_entry_time(entry->stored) * 1000};
        return true;
    }
    const struct jar_folder *folder = jar_folder_find(app, without_last_slash(path));
    if (folder)
        *found =
            (struct web_resource){.is_folder = true, .path = path.data, .entry = folder->entry};
    return folder;
}

bool webapp_find_resource(const struct webapp *app, struct arena *arena, struct str path,
                          struct web_resource *found) {
    return normalize(arena, path, &path) &&
           ((!app->is_jar && find_on_disk(app, arena, path, found)) ||
            find_in_jars(app, arena, path, found));
}

const char *webapp_resource_url(const struct webapp *app, struct arena *arena, struct str path) {
    struct web_resource found;
    if (!webapp_find_resource(app, arena, path, &found))
        return NULL;
    if (found.file)
        return url_of_file(arena,
                           arena_printf(arena, "%s%s", found.file, found.is_folder ? "/" : ""));
    struct str name = found.entry->name;
    if (found.is_folder)
        name = str_from(arena_printf(arena, JAR_RESOURCES "%.*s/",
                                     STR_ARG(without_last_slash(str_from(found.path)))));
    return url_of_jar_entry(arena, found.entry->source->path, name);
}

static void list_on_disk(const struct webapp *app, struct arena *arena, struct str folder,
                         GHashTable *paths) {
    struct web_resource found;
    struct error ignored = {0};
    if (app->is_jar || !find_on_disk(app, arena, folder, &found) || !found.is_folder)
        return;
    g_autoptr(GPtrArray) names = folder_list(found.file, &ignored);
    for (size_t i = 0; names && i < names->len; i++) {
        const char *name = names->pdata[i];
        struct stat status;
        if (lstat(arena_printf(arena, "%s/%s", found.file, name), &status) == 0 &&
            (S_ISDIR(status.st_mode) || S_ISREG(status.st_mode)))
            g_hash_table_add(paths,
                             arena_printf(arena, "%.*s/%s%s", STR_ARG(without_last_slash(folder)),
                                          name, S_ISDIR(status.st_mode) ? "/" : ""));
    }
}

static void add_children(const GArray *children, const char *ending, struct arena *arena,
                         GHashTable *paths) {
    for (size_t i = 0; i < children->len; i++) {
        struct str child = g_array_index(children, struct str, i);
        g_hash_table_add(paths, arena_printf(arena, "%.*s%s", STR_ARG(child), ending));
    }
}

static int by_text(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

GPtrArray *webapp_resource_paths(const struct webapp *app, struct arena *arena, struct str path) {
    if (!normalize(arena, path, &path))
        return NULL;
    g_autoptr(GHashTable) paths = g_hash_table_new(g_str_hash, g_str_equal);
    list_on_disk(app, arena, path, paths);
    const struct jar_folder *folder = jar_folder_find(app, without_last_slash(path));
    if (folder) {
        add_children(folder->files, "", arena, paths);
        add_children(folder->folders, "/", arena, paths);
    }
    GPtrArray *sorted = ARENA_OWN(arena, g_ptr_array_new(), g_ptr_array_unref);
    GHashTableIter each;
    g_hash_table_iter_init(&each, paths);
    for (void *item; g_hash_table_iter_next(&each, &item, NULL);)
        g_ptr_array_add(sorted, item);
    g_ptr_array_sort(sorted, by_text);
    return sorted->len ? sorted : NULL;
}

const char *webapp_real_path(const struct webapp *app, struct arena *arena, struct str path) {
    if (!str_starts_with(path, STR("/")))
        path = str_from(arena_printf(arena, "/%.*s", STR_ARG(path)));
    return !app->is_jar && normalize(arena, path, &path)
               ? arena_printf(arena, "%s%s", app->spec.root, path.data)
               : NULL;
}
