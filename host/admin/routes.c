#include "admin/routes.h"

#include "admin/apps.h"
#include "admin/assets.h"
#include "admin/classes.h"
#include "admin/completion.h"
#include "admin/jvm_state.h"
#include "admin/libraries.h"
#include "admin/manager.h"
#include "admin/metrics.h"
#include "admin/tree.h"

static void health(const struct call *call) {
    call_reply(call, 200, json_pack("{s:s}", "status", "ok"));
}

static void readiness(const struct call *call) {
    bool ready = call->admin->ready;
    call_reply(call, ready ? 200 : 503,
               json_pack("{s:s}", "status", ready ? "ready" : "not ready"));
}

static const struct route routes[] = {
    {"GET", "/", assets_serve, ACCESS_OPEN},
    {"GET", "/page/**", assets_serve, ACCESS_OPEN},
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
    {"GET", "/api/apps/*/loaders", tree_show, ACCESS_TOKEN},
    {"GET", "/api/apps/*/classes/**", classes_explain, ACCESS_TOKEN},
    {"GET", "/api/apps/*/resources/**", classes_explain_resource, ACCESS_TOKEN},
    {"GET", "/api/apps/*/listings/**", classes_list, ACCESS_TOKEN},
    {"GET", "/api/apps/*/names", completion_suggest, ACCESS_TOKEN},
    {"GET", "/api/apps/*/threads", jvm_state_threads, ACCESS_TOKEN},
    {"GET", "/api/host", jvm_state_host, ACCESS_TOKEN},
    {"GET", "/api/loaders", tree_show, ACCESS_TOKEN},
    {"GET", "/api/libraries", libraries_show, ACCESS_TOKEN},
    {"GET", "/api/threads", jvm_state_threads, ACCESS_TOKEN},
    {"GET", "/api/leaks", jvm_state_leaks, ACCESS_TOKEN},
    {"POST", "/api/leaks/collect", jvm_state_collect, ACCESS_TOKEN},
    {"POST", "/api/leaks/*/path", jvm_state_leak_path, ACCESS_TOKEN},
    {"GET", "/metrics", metrics_show, ACCESS_TOKEN},
    {"GET", "/manager/text/**", manager_serve, ACCESS_TOKEN_OR_BASIC},
    {"OPTIONS", "/manager/text", manager_confirm_login, ACCESS_TOKEN_OR_BASIC},
    {"PUT", "/manager/text/**", manager_serve, ACCESS_TOKEN_OR_BASIC},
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
