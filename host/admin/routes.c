#include "admin/routes.h"

#include "admin/apps.h"

static void health(const struct call *call) {
    call_reply(call, 200, json_pack("{s:s}", "status", "ok"));
}

static void readiness(const struct call *call) {
    bool ready = call->admin->ready;
    call_reply(call, ready ? 200 : 503,
               json_pack("{s:s}", "status", ready ? "ready" : "not ready"));
}

static const struct route routes[] = {
    {"GET", "/healthz", health, ACCESS_OPEN},
    {"GET", "/readyz", readiness, ACCESS_OPEN},
    {"GET", "/api/apps", apps_list, ACCESS_TOKEN},
    {"GET", "/api/apps/*", apps_show, ACCESS_TOKEN},
    {"PUT", "/api/apps/*", apps_put, ACCESS_TOKEN},
    {"DELETE", "/api/apps/*", apps_delete, ACCESS_TOKEN},
    {"POST", "/api/apps/*/start", apps_start, ACCESS_TOKEN},
    {"POST", "/api/apps/*/stop", apps_stop, ACCESS_TOKEN},
    {"POST", "/api/apps/*/reload", apps_reload, ACCESS_TOKEN},
    {"POST", "/api/apps/*/rollback", apps_roll_back, ACCESS_TOKEN},
    {"GET", "/api/apps/*/log", apps_log, ACCESS_TOKEN},
    {"GET", "/api/apps/*/findings", apps_findings, ACCESS_TOKEN},
};

static bool matches(struct call *call, const char *pattern) {
    struct str wanted = str_from(pattern);
    struct str path = exchange_request(call->exchange)->path;
    while (wanted.data && path.data) {
        struct str part = str_split(&wanted, '/');
        if (str_equal(part, STR("**"))) {
            call->rest = arena_cstr(call->arena, path);
            return true;
        }
        struct str segment = str_split(&path, '/');
        if (str_equal(part, STR("*")) && segment.len > 0)
            call->name = arena_cstr(call->arena, segment);
        else if (!str_equal(part, segment))
            return false;
    }
    return !wanted.data && !path.data;
}

const struct route *route_find(struct call *call, GString *allowed) {
    const struct http_request *request = exchange_request(call->exchange);
    const char *method = request->known_method == HTTP_HEAD ? "GET" : request->method.data;
    for (const struct route *route = routes; route < routes + G_N_ELEMENTS(routes); route++) {
        if (!matches(call, route->pattern))
            continue;
        if (strcmp(route->method, method) == 0)
            return route;
        g_string_append_printf(allowed, "%s%s", allowed->len ? ", " : "", route->method);
    }
    return NULL;
}
