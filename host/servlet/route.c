#include "servlet/route.h"

#include "http/uri.h"

/* Each try decodes the whole prefix again, so a path of many dot segments must not get many. */
enum { MAX_PREFIXES_TRIED = 32 };

bool route_resolve(const struct webapp *app, struct arena *arena, struct str target,
                   struct route *route) {
    route->query = str_split(&target, '#');
    struct str raw = str_split(&route->query, '?');
    if (raw.len && memchr(raw.data, '\\', raw.len)) /* as apps written on Windows have it */
        raw = str_from(g_strdelimit(arena_printf(arena, "%.*s", STR_ARG(raw)), "\\", '/'));
    struct str normal;
    struct str path;
    if (!uri_normalize_path(arena, raw, &normal) || uri_canonical_path(arena, normal, &path))
        return false;
    webapp_map(app, arena, path, &route->mapping);
    route->context_path = uri_encode_path(arena, str_from(app->spec.context_path));
    route->uri =
        str_from(arena_printf(arena, "%.*s%.*s", STR_ARG(route->context_path), STR_ARG(normal)));
    return true;
}

struct str route_context_path(struct arena *arena, struct str uri, struct str context_path) {
    if (context_path.len == 0)
        return context_path;
    while (str_starts_with(uri, STR("//")))
        uri = str_slice(uri, 1, uri.len);
    if (str_starts_with(uri, context_path) && uri.len > context_path.len &&
        uri.data[context_path.len] == '/')
        return context_path;

    for (size_t end = 1, tried = 0; end < uri.len && tried < MAX_PREFIXES_TRIED; end++) {
        if (uri.data[end] != '/')
            continue;
        tried++;
        struct str prefix = str_slice(uri, 0, end);
        struct str decoded;
        if (!uri_canonical_path(arena, prefix, &decoded) && str_equal(decoded, context_path))
            return prefix;
    }
    return uri_encode_path(arena, context_path);
}
