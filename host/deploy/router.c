#include "deploy/router.h"

#include <glib.h>

struct route {
    struct str path; /* the key, with its text after the struct */
    struct http_lane *lane;
};

struct router {
    GRWLock lock;
    GHashTable *routes;
    size_t deepest; /* the most segments that any context path has had */
};

static void free_route(void *data) {
    struct route *route = data;
    http_lane_unref(route->lane);
    g_free(route);
}

struct router *router_new(void) {
    struct router *router = g_new0(struct router, 1);
    g_rw_lock_init(&router->lock);
    router->routes = g_hash_table_new_full(str_key_hash, str_key_equal, free_route, NULL);
    return router;
}

void router_set(struct router *router, const char *context_path, struct http_lane *lane) {
    struct str path = str_from(context_path);
    g_autoptr(GRWLockWriterLocker) held = g_rw_lock_writer_locker_new(&router->lock);
    if (!lane) {
        g_hash_table_remove(router->routes, &path);
        return;
    }
    struct route *route = g_malloc(sizeof *route + path.len);
    *route =
        (struct route){{memcpy(route + 1, path.data, path.len), path.len}, http_lane_ref(lane)};
    g_hash_table_add(router->routes, route);
    size_t depth = 0;
    for (size_t i = 0; i < path.len; i++)
        depth += path.data[i] == '/';
    router->deepest = MAX(router->deepest, depth);
}

/* The first `count` segments of a path. */
static struct str leading_segments(struct str path, size_t count) {
    size_t end = 0;
    while (end < path.len && (path.data[end] != '/' || count-- > 0))
        end++;
    return str_slice(path, 0, end);
}

struct http_lane *router_route(struct exchange *exchange, void *arg) {
    struct router *router = arg;
    g_autoptr(GRWLockReaderLocker) held = g_rw_lock_reader_locker_new(&router->lock);
    struct str path = leading_segments(exchange_request(exchange)->path, router->deepest);
    for (;; path = str_before_last(path, '/')) {
        const struct route *route = g_hash_table_lookup(router->routes, &path);
        if (route)
            return http_lane_ref(route->lane);
        if (path.len == 0)
            return NULL;
    }
}
