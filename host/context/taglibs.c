#include "context/taglibs.h"

#include "hostel/files.h"
#include "hostel/loader.h"
#include "webapp/descriptor/xml.h"
#include "webapp/resources.h"

/* Links inside an app can make its folders endless. */
enum { FOLDER_DEPTH_LIMIT = 32 };

static void keep_descriptor(const struct entry *entry, void *found) {
    if (!entry->is_directory && str_ends_with(entry->name, STR(".tld")))
        g_ptr_array_add(found, (void *)entry);
}

/* The app's own come first, and so win a URI. */
static GPtrArray *packed_descriptors(const struct webapp *app) {
    GPtrArray *found = g_ptr_array_new();
    loader_each_entry(app->loader, STR("META-INF/"), keep_descriptor, found);
    loader_each_entry(app->spec.common, STR("META-INF/"), keep_descriptor, found);
    return found;
}

static const char *path_in_app(const struct webapp *app, const char *file) {
    size_t root = strlen(app->spec.root);
    return strncmp(file, app->spec.root, root) == 0 && file[root] == '/' ? file + root : NULL;
}

void taglibs_describe_packed(const struct webapp *app, struct arena *arena, GPtrArray *answer) {
    g_autoptr(GPtrArray) found = packed_descriptors(app);
    for (size_t i = 0; i < found->len; i++) {
        const struct entry *entry = found->pdata[i];
        const struct source *source = entry->source;
        bool in_jar = source->kind == SOURCE_JAR;
        char *file = in_jar ? arena_strdup(arena, source->path)
                            : arena_printf(arena, "%s/%s", source->path, entry->name.data);
        g_ptr_array_add(answer, url_of_file(arena, file));
        g_ptr_array_add(answer, (char *)path_in_app(app, file));
        g_ptr_array_add(answer, in_jar ? (char *)entry->name.data : NULL);
    }
}

struct search {
    const struct webapp *app;
    struct arena *arena;
    GPtrArray *listeners;
    struct error *err;
};

static bool holds(GPtrArray *names, const char *name) {
    return g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL);
}

static bool add_listeners(struct search *search, struct bytes document) {
    /* Few have a listener, and the rest are not worth parsing. A NUL means UTF-16. */
    if (!memmem(document.data, document.len, "listener-class", strlen("listener-class")) &&
        !memchr(document.data, '\0', document.len))
        return true;
    const struct xml_node *root =
        xml_parse(search->arena, document, (struct text_list){0}, search->err);
    XML_EACH (listener, root, "listener") {
        const char *name = xml_text(listener, "listener-class");
        if (name && !holds(search->app->listeners, name) && !holds(search->listeners, name))
            g_ptr_array_add(search->listeners, (char *)name);
    }
    return root != NULL;
}

static bool search_entry(struct search *search, const struct entry *entry) {
    struct bytes document;
    return (entry_read(entry, search->arena, &document, search->err) &&
            add_listeners(search, document)) ||
           error_prefix(search->err, "%s of %s", entry->name.data, entry->source->name);
}

static bool search_resource(struct search *search, const char *path) {
    struct web_resource found;
    if (!webapp_find_resource(search->app, search->arena, str_from(path), &found) ||
        found.is_folder)
        return true;
    if (!found.file)
        return search_entry(search, found.entry);
    struct bytes document;
    return (file_read(search->arena, found.file, XML_SIZE_LIMIT, &document, search->err) &&
            add_listeners(search, document)) ||
           error_prefix(search->err, "%s", path);
}

/* JSP 7.3.1 leaves out classes, lib and tags. */
static bool search_folder(struct search *search, const char *folder, int depth) {
    static const char *const skipped[] = {"/WEB-INF/classes/", "/WEB-INF/lib/", "/WEB-INF/tags/",
                                          NULL};
    if (depth > FOLDER_DEPTH_LIMIT || g_strv_contains(skipped, folder))
        return true;
    const GPtrArray *paths = webapp_resource_paths(search->app, search->arena, str_from(folder));
    for (size_t i = 0; paths && i < paths->len; i++) {
        const char *path = paths->pdata[i];
        if (g_str_has_suffix(path, "/") && !search_folder(search, path, depth + 1))
            return false;
        if (g_str_has_suffix(path, ".tld") && !search_resource(search, path))
            return false;
    }
    return true;
}

bool taglibs_find_listeners(const struct webapp *app, struct arena *arena, GPtrArray *listeners,
                            struct error *err) {
    struct search search = {app, arena, listeners, err};
    for (size_t i = 0; i < app->taglibs->len; i++) {
        const char *location = ((const struct param *)app->taglibs->pdata[i])->value;
        const char *path =
            arena_printf(arena, "%s%s", *location == '/' ? "" : "/WEB-INF/", location);
        if (!g_str_has_suffix(path, ".jar") && !search_resource(&search, path))
            return false;
    }
    if (!search_folder(&search, "/WEB-INF/", 0))
        return false;
    g_autoptr(GPtrArray) packed = packed_descriptors(app);
    for (size_t i = 0; i < packed->len; i++)
        if (!search_entry(&search, packed->pdata[i]))
            return false;
    return true;
}
