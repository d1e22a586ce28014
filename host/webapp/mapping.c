#include "webapp/mapping.h"

#include "webapp/registry.h"
#include "webapp/resources.h"

struct routes {
    GHashTable *exact, *prefixes, *extensions; /* struct servlet_mapping, by what is to match */
    size_t longest_prefix;
    const struct servlet_mapping *context_root, *fallback;
};

static enum mapping_match kind_of(struct str pattern) {
    if (!pattern.len)
        return MATCH_CONTEXT_ROOT;
    if (str_equal(pattern, STR("/")))
        return MATCH_DEFAULT;
    if (str_starts_with(pattern, STR("*.")))
        return MATCH_EXTENSION;
    return str_ends_with(pattern, STR("/*")) ? MATCH_PATH : MATCH_EXACT;
}

static void add_route(struct arena *arena, GHashTable *table, struct str text,
                      const struct servlet_mapping *mapping) {
    struct str *key = ARENA_NEW(arena, struct str);
    *key = text;
    g_hash_table_insert(table, key, (void *)mapping);
}

struct routes *routes_build(struct webapp *app) {
    struct routes *routes = ARENA_NEW(app->arena, struct routes);
    GHashTable **tables[] = {&routes->exact, &routes->prefixes, &routes->extensions};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        *tables[i] = ARENA_OWN(app->arena, g_hash_table_new(str_key_hash, str_key_equal),
                               g_hash_table_unref);
    for (size_t i = 0; i < app->servlet_mappings->len; i++) {
        const struct servlet_mapping *mapping = app->servlet_mappings->pdata[i];
        struct str pattern = str_from(mapping->pattern);
        enum mapping_match kind = kind_of(pattern);
        if (kind == MATCH_DEFAULT)
            routes->fallback = mapping;
        else if (mapping->servlet->disabled)
            continue;
        else if (kind == MATCH_CONTEXT_ROOT)
            routes->context_root = mapping;
        else if (kind == MATCH_EXACT)
            add_route(app->arena, routes->exact, pattern, mapping);
        else if (kind == MATCH_EXTENSION)
            add_route(app->arena, routes->extensions, str_slice(pattern, 2, pattern.len), mapping);
        else
            add_route(app->arena, routes->prefixes, str_slice(pattern, 0, pattern.len - 2),
                      mapping);
        if (kind == MATCH_PATH)
            routes->longest_prefix = MAX(routes->longest_prefix, pattern.len - 2);
    }
    return routes;
}

static bool take(struct mapping *out, const struct servlet_mapping *found, enum mapping_match match,
                 struct str path, struct str match_value) {
    if (found)
        *out =
            (struct mapping){found->servlet, match, found->pattern, match_value, path, path, {0}};
    return found;
}

static bool map_exact(const struct routes *routes, struct str path, struct mapping *out) {
    if (path.len == 1 && take(out, routes->context_root, MATCH_CONTEXT_ROOT, path, STR(""))) {
        out->servlet_path = STR("");
        out->path_info = path;
        return true;
    }
    return take(out, g_hash_table_lookup(routes->exact, &path), MATCH_EXACT, path,
                str_slice(path, 1, path.len));
}

static bool map_prefix(const struct routes *routes, struct str path, struct mapping *out) {
    for (size_t end = MIN(path.len, routes->longest_prefix) + 1; end-- > 0;) {
        if (end < path.len && path.data[end] != '/')
            continue;
        struct str prefix = str_slice(path, 0, end);
        if (take(out, g_hash_table_lookup(routes->prefixes, &prefix), MATCH_PATH, path,
                 str_slice(path, MIN(end + 1, path.len), path.len))) {
            out->servlet_path = prefix;
            out->path_info = end < path.len ? str_slice(path, end, path.len) : (struct str){0};
            return true;
        }
    }
    return false;
}

static bool map_extension(const struct routes *routes, struct str path, struct mapping *out) {
    struct str extension = path_extension(path);
    return extension.data &&
           take(out, g_hash_table_lookup(routes->extensions, &extension), MATCH_EXTENSION, path,
                str_slice(path, 1, path.len - extension.len - 1));
}

static bool map_default(const struct routes *routes, struct str path, struct mapping *out) {
    return take(out, routes->fallback, MATCH_DEFAULT, path, STR(""));
}

/* By its name, since an app may declare it again to give it options. */
static bool is_jsp_servlet(const struct servlet_def *servlet) {
    return servlet->kind == SERVLET_JSP && !servlet->jsp_file &&
           strcmp(servlet->component.name, "jsp") == 0;
}

static struct str welcome_path(struct arena *arena, struct str folder, const char *file) {
    return str_from(arena_printf(arena, "%.*s%s", STR_ARG(folder), file));
}

/* Tomcat's two rounds: servlets mapped by path and files that exist, then servlets mapped by
 * extension, which need no file unless they are the JSP servlet. */
static bool map_welcome(const struct webapp *app, struct arena *arena, struct str folder,
                        struct mapping *out) {
    const struct routes *routes = app->routes;
    for (size_t i = 0; i < app->welcome_files->len; i++) {
        struct str path = welcome_path(arena, folder, app->welcome_files->pdata[i]);
        struct web_resource file;
        if (map_exact(routes, path, out))
            return true;
        bool by_prefix = map_prefix(routes, path, out);
        if (by_prefix && !is_jsp_servlet(out->servlet))
            return true;
        if (webapp_find_resource(app, arena, path, &file) && !file.is_folder)
            return by_prefix || map_extension(routes, path, out) || map_default(routes, path, out);
    }
    for (size_t i = 0; i < app->welcome_files->len; i++)
        if (map_extension(routes, welcome_path(arena, folder, app->welcome_files->pdata[i]), out) &&
            out->servlet->kind != SERVLET_JSP)
            return true;
    return false;
}

/* A property group with a pattern such as "/pages/" and a star makes JSP pages of the files there,
 * each of which is its own servlet path. */
static void narrow_to_page(struct mapping *mapping) {
    if (is_jsp_servlet(mapping->servlet)) {
        mapping->servlet_path = mapping->path;
        mapping->path_info = (struct str){0};
    }
}

void webapp_map(const struct webapp *app, struct arena *arena, struct str path,
                struct mapping *mapping) {
    const struct routes *routes = app->routes;
    bool is_folder = path.data[path.len - 1] == '/';
    if (map_exact(routes, path, mapping))
        return;
    if (map_prefix(routes, path, mapping)) {
        if (!is_folder || !is_jsp_servlet(mapping->servlet)) {
            narrow_to_page(mapping);
            return;
        }
    }
    if (!(is_folder ? map_welcome(app, arena, path, mapping)
                    : map_extension(routes, path, mapping)))
        map_default(routes, path, mapping);
    narrow_to_page(mapping);
}

bool webapp_path_is_private(struct str path) {
    size_t start = 0, end;
    while (start < path.len && (path.data[start] == '/' || path.data[start] == '\\'))
        start++;
    for (end = start; end < path.len && path.data[end] != '/' && path.data[end] != '\\';)
        end++;
    /* Windows shares drop dots and blanks from the end of a name. */
    while (end > start && (path.data[end - 1] == '.' || path.data[end - 1] == ' '))
        end--;
    struct str first = str_slice(path, start, end);
    return str_equal_nocase(first, STR("WEB-INF")) || str_equal_nocase(first, STR("META-INF"));
}

size_t url_pattern_rank(const char *pattern_text, struct str path) {
    enum { RANK_DEFAULT = 1, RANK_EXTENSION, RANK_PREFIX };
    struct str pattern = str_from(pattern_text);
    switch (kind_of(pattern)) {
    case MATCH_CONTEXT_ROOT:
        return path.len <= 1 ? URL_PATTERN_EXACT : 0;
    case MATCH_DEFAULT:
        return RANK_DEFAULT;
    case MATCH_EXACT:
        return str_equal(pattern, path) ? URL_PATTERN_EXACT : 0;
    case MATCH_EXTENSION:
        return str_ends_with(path, str_slice(pattern, 1, pattern.len)) ? RANK_EXTENSION : 0;
    case MATCH_PATH:
        break;
    }
    struct str prefix = str_slice(pattern, 0, pattern.len - 2);
    return str_starts_with(path, prefix) && (path.len == prefix.len || path.data[prefix.len] == '/')
               ? RANK_PREFIX + prefix.len
               : 0;
}

static bool filter_applies(const struct filter_mapping *mapping, struct str path,
                           const struct servlet_def *servlet) {
    if (mapping->servlet_name)
        return strcmp(mapping->servlet_name, "*") == 0 ||
               strcmp(mapping->servlet_name, servlet->component.name) == 0;
    if (!path.data)
        return false;
    /* For a filter "/" is no catch-all. */
    return strcmp(mapping->pattern, "/") == 0 ? path.len == 1
                                              : url_pattern_rank(mapping->pattern, path) > 0;
}

struct filter_chain webapp_filter_chain(const struct webapp *app, struct arena *arena,
                                        enum dispatch_type type, struct str path,
                                        const struct servlet_def *servlet) {
    struct filter_chain chain = {.async_supported = servlet->component.async_supported};
    if (!app->filter_mappings->len)
        return chain;
    int32_t *filters = ARENA_ARRAY(arena, int32_t, app->filters->len);
    bool *taken = ARENA_ARRAY(arena, bool, app->filters->len);
    for (int by_name = 0; by_name < 2; by_name++) {
        for (size_t i = 0; i < app->filter_mappings->len; i++) {
            const struct filter_mapping *mapping = app->filter_mappings->pdata[i];
            const struct component *filter = &mapping->filter->component;
            if ((mapping->servlet_name != NULL) != by_name || taken[filter->index] ||
                !(mapping->dispatchers & 1u << type) || !filter_applies(mapping, path, servlet))
                continue;
            taken[filter->index] = true;
            filters[chain.count++] = (int32_t)filter->index;
            chain.async_supported = chain.async_supported && filter->async_supported;
        }
    }
    chain.filters = filters;
    return chain;
}
