#include "session/tracking.h"

#include "http/cookie.h"
#include "http/uri.h"
#include "log/log.h"

static struct str cookie_name(const struct webapp *app) {
    return str_from(app->session.cookie_name ? app->session.cookie_name : "JSESSIONID");
}

static const char *parameter_name(const struct webapp *app) {
    return app->session.cookie_name ? app->session.cookie_name : "jsessionid";
}

struct offered_ids tracking_offered_ids(const struct webapp *app, struct exchange *exchange) {
    const struct http_request *request = exchange_request(exchange);
    struct offered_ids offered = {0};
    struct http_fields cookies = {0};
    if (app->session.tracking & TRACK_COOKIE)
        cookies = cookies_parse(exchange_arena(exchange), request->headers);
    for (size_t i = 0; i < cookies.count && offered.count < G_N_ELEMENTS(offered.ids); i++)
        if (str_equal(cookies.items[i].name, cookie_name(app)))
            offered.ids[offered.count++] = cookies.items[i].value;
    if (!offered.count && app->session.tracking & TRACK_URL) {
        offered.ids[0] = uri_path_parameter(request->uri, str_from(parameter_name(app)));
        offered.from_url = offered.ids[0].data;
        offered.count = offered.from_url;
    }
    return offered;
}

/* The first value for a name counts. */
static void add_attribute(struct http_fields *attributes, const char *name, const char *value) {
    if (value && !http_fields_get(*attributes, str_from(name)).data)
        attributes->items[attributes->count++] =
            (struct http_field){str_from(name), str_from(value)};
}

static const char *same_site(const struct webapp *app) {
    static const char *const words[] = {[SAME_SITE_LAX] = "Lax",
                                        [SAME_SITE_STRICT] = "Strict",
                                        [SAME_SITE_NONE] = "None",
                                        [SAME_SITE_UNSET] = NULL};
    const GPtrArray *own = app->session.cookie_attributes;
    for (size_t i = 0; i < own->len; i++) {
        const struct param *attribute = own->pdata[i];
        if (g_ascii_strcasecmp(attribute->name, "SameSite") == 0)
            return g_ascii_strcasecmp(attribute->value, "unset") == 0 ? NULL : attribute->value;
    }
    return words[app->spec.settings->same_site];
}

const char *tracking_cookie(const struct webapp *app, struct exchange *exchange, const char *id) {
    enum { STANDARD_ATTRIBUTES = 6 };
    const struct session_config *config = &app->session;
    if (!(config->tracking & TRACK_COOKIE))
        return NULL;
    struct arena *arena = exchange_arena(exchange);
    const GPtrArray *own = config->cookie_attributes;
    struct http_fields attributes = {
        ARENA_ARRAY(arena, struct http_field, STANDARD_ATTRIBUTES + own->len), 0};
    const char *path = *app->spec.context_path ? app->spec.context_path : "/";
    if (config->cookie_max_age >= 0)
        add_attribute(&attributes, "Max-Age", arena_printf(arena, "%d", config->cookie_max_age));
    add_attribute(&attributes, "Domain", config->cookie_domain);
    add_attribute(&attributes, "Path",
                  config->cookie_path && *config->cookie_path
                      ? config->cookie_path
                      : uri_encode_path(arena, str_from(path)).data);
    add_attribute(&attributes, "Secure",
                  config->cookie_secure || exchange_origin(exchange)->secure ? "" : NULL);
    add_attribute(&attributes, "HttpOnly", config->cookie_http_only ? "" : NULL);
    add_attribute(&attributes, "SameSite", same_site(app));
    for (size_t i = 0; i < own->len; i++) {
        const struct param *attribute = own->pdata[i];
        if (g_ascii_strcasecmp(attribute->name, "SameSite") != 0 &&
            strcmp(attribute->value, "false") != 0)
            add_attribute(&attributes, attribute->name,
                          strcmp(attribute->value, "true") == 0 ? "" : attribute->value);
    }
    struct str header;
    struct error err = {0};
    if (cookie_format(arena, cookie_name(app), str_from(id), attributes, &header, &err))
        return header.data;
    log_error(app->spec.name, "the session cookie cannot be sent: %s", err.message);
    return NULL;
}

static bool leads_into_app(const struct webapp *app, struct exchange *exchange, const char *url) {
    /* Browsers read a backslash as a slash and skip control characters, which can make a host name
     * of what looks like a path. */
    if (*url == ' ' || strchr(url, '\\'))
        return false;
    for (const char *at = url; *at; at++)
        if (g_ascii_iscntrl(*at))
            return false;
    struct arena *arena = exchange_arena(exchange);
    const struct http_origin *origin = exchange_origin(exchange);
    const char *host = origin->server_name;
    const char *here = arena_printf(arena, "%s://%s:%d%s", origin->scheme, host,
                                    origin->server_port, exchange_request(exchange)->uri.data);
    const GUriFlags flags = G_URI_FLAGS_PARSE_RELAXED | G_URI_FLAGS_ENCODED;
    g_autoptr(GUri) base = g_uri_parse(here, flags, NULL);
    g_autoptr(GUri) target = base ? g_uri_parse_relative(base, url, flags, NULL) : NULL;
    if (!target || !g_uri_get_host(target) || strcmp(g_uri_get_scheme(target), origin->scheme) != 0)
        return false;
    int port = g_uri_get_port(target) >= 0 ? g_uri_get_port(target) : origin->secure ? 443 : 80;
    struct str path, context = str_from(app->spec.context_path);
    return g_ascii_strcasecmp(g_uri_get_host(target), g_uri_get_host(base)) == 0 &&
           port == origin->server_port &&
           !uri_canonical_path(arena, str_from(g_uri_get_path(target)), &path) &&
           str_starts_with(path, context) &&
           (path.len == context.len || path.data[context.len] == '/');
}

struct str tracking_encode_url(const struct webapp *app, struct exchange *exchange, struct str url,
                               const char *id) {
    struct arena *arena = exchange_arena(exchange);
    const char *text = url.len ? arena_cstr(arena, url) : exchange_request(exchange)->uri.data;
    size_t length = strcspn(text, "?#");
    const char *path = arena_cstr(arena, (struct str){text, length});
    const char *parameter = arena_printf(arena, ";%s=%s", parameter_name(app), id);
    if (!length || strstr(path, parameter) || !leads_into_app(app, exchange, path))
        return url;
    return str_from(arena_printf(arena, "%s%s%s", path, parameter, text + length));
}
