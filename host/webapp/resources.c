#include "webapp/resources.h"

#include <sys/stat.h>

#include "hostel/files.h"
#include "hostel/loader.h"
#include "http/uri.h"
#include "webapp/scan/scan.h"

#define IN_JAR "META-INF/resources"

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

/* Jars need not list their directories, so a folder is known by what lies in it. */
static const struct entry *first_below(const struct source *jar, struct str prefix) {
    for (size_t i = 0; i < jar->entry_count; i++)
        if (str_starts_with(jar->entries[i].name, prefix))
            return &jar->entries[i];
    return NULL;
}

static struct str jar_folder(struct arena *arena, struct str path) {
    return str_from(arena_printf(arena, IN_JAR "%.*s/", STR_ARG(without_last_slash(path))));
}

static bool find_in_jars(const struct webapp *app, struct arena *arena, struct str path,
                         struct web_resource *found) {
    const GPtrArray *jars = app->resource_jars;
    if (!jars->len)
        return false;
    struct str name = str_from(arena_printf(arena, IN_JAR "%s", path.data));
    const struct entry *entry = NULL;
    for (size_t i = 0; !entry && i < jars->len; i++)
        entry = source_file(jars->pdata[i], name);
    if (entry) {
        *found = (struct web_resource){.path = path.data,
                                       .entry = entry,
                                       .size = entry->stored->size,
                                       .modified = archive_entry_time(entry->stored) * 1000};
        return true;
    }
    struct str prefix = jar_folder(arena, path);
    for (size_t i = 0; !entry && i < jars->len; i++)
        entry = first_below(jars->pdata[i], prefix);
    *found = (struct web_resource){.is_folder = true, .path = path.data, .entry = entry};
    return entry;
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
    return url_of_jar_entry(arena, found.entry->source->path,
                            found.is_folder ? jar_folder(arena, str_from(found.path))
                                            : found.entry->name);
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

static void list_in_jar(const struct source *jar, struct arena *arena, struct str prefix,
                        GHashTable *paths) {
    for (size_t i = 0; i < jar->entry_count; i++) {
        const struct entry *entry = &jar->entries[i];
        if (!str_starts_with(entry->name, prefix))
            continue;
        struct str below = str_slice(entry->name, prefix.len, entry->name.len);
        struct str child = str_split(&below, '/');
        g_hash_table_add(paths, arena_printf(arena, "%s%.*s%s", prefix.data + strlen(IN_JAR),
                                             STR_ARG(child),
                                             below.data || entry->is_directory ? "/" : ""));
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
    for (size_t i = 0; i < app->resource_jars->len; i++)
        list_in_jar(app->resource_jars->pdata[i], arena, jar_folder(arena, path), paths);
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
