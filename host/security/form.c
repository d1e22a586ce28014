/* FORM login (Servlet 6.1, 13.6.3). */
#include <stdatomic.h>

#include "http/exchange.h"
#include "http/uri.h"
#include "security/login.h"
#include "session/session.h"

/* The URL, the method, the content type, the body. */
#define SAVED_TYPE "(ayayayay)"

enum { SAVED_BODY_LIMIT = 16 << 10, SUBMISSION_LIMIT = 64 << 10, SUBMISSION_FIELDS = 100 };
enum { SAVED_URL, SAVED_METHOD, SAVED_CONTENT_TYPE, SAVED_BODY, SAVED_PARTS };

struct saved_request {
    struct str parts[SAVED_PARTS];
};

/* Anyone can have a request saved, so all apps' large ones together get a budget. */
enum { LARGE_REQUEST = 1 << 10, LARGE_REQUESTS_BUDGET = 32 << 20 };
static _Atomic size_t large_requests_size;

static void release_large_request(void *packed) {
    large_requests_size -= g_variant_get_size(packed);
    g_variant_unref(packed);
}

/* NULL beyond the budget. */
static GBytes *bytes_within_budget(GVariant *packed) {
    size_t size = g_variant_get_size(packed);
    if (size <= LARGE_REQUEST)
        return g_variant_get_data_as_bytes(packed);
    GBytes *bytes = g_bytes_new_with_free_func(g_variant_get_data(packed), size,
                                               release_large_request, g_variant_ref(packed));
    if (atomic_fetch_add(&large_requests_size, size) + size > LARGE_REQUESTS_BUDGET)
        g_clear_pointer(&bytes, g_bytes_unref);
    return bytes;
}

static void save_request(struct session *session, const struct saved_request *saved) {
    GVariant *parts[SAVED_PARTS];
    for (size_t i = 0; i < SAVED_PARTS; i++)
        parts[i] = g_variant_new_fixed_array(G_VARIANT_TYPE_BYTE, saved->parts[i].data,
                                             saved->parts[i].len, 1);
    g_autoptr(GVariant) packed = g_variant_ref_sink(g_variant_new_tuple(parts, SAVED_PARTS));
    session_set_saved_request(session, bytes_within_budget(packed));
}

static bool load_request(struct session *session, struct arena *arena,
                         struct saved_request *saved) {
    g_autoptr(GBytes) bytes = session ? session_get_saved_request(session) : NULL;
    if (!bytes)
        return false;
    g_autoptr(GVariant) packed =
        g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE(SAVED_TYPE), bytes, false));
    for (size_t i = 0; i < SAVED_PARTS; i++) {
        g_autoptr(GVariant) part = g_variant_get_child_value(packed, i);
        size_t size = g_variant_get_size(part);
        saved->parts[i] =
            arena_copy(arena, (struct str){size ? g_variant_get_data(part) : "", size});
    }
    return true;
}

static struct str own_url(struct exchange *exchange) {
    const struct http_request *request = exchange_request(exchange);
    return uri_target(exchange_arena(exchange), request->path, request->query);
}

static struct security_verdict show_page(struct exchange *exchange, const char *page) {
    exchange_set_header(exchange, STR("Cache-Control"), STR("no-store"));
    return (struct security_verdict){.action = SECURITY_FORWARD, .page = page};
}

/* The login page's own icon or script must not become where the user lands. */
static bool is_in_background(const struct exchange *exchange) {
    struct str mode = exchange_header(exchange, STR("Sec-Fetch-Mode"));
    return mode.data && !str_equal(mode, STR("navigate"));
}

struct security_verdict form_ask(struct caller *caller) {
    struct exchange *exchange = caller->visit->exchange;
    struct arena *arena = exchange_arena(exchange);
    struct bytes body;
    int status = exchange_read_all(exchange, SAVED_BODY_LIMIT, &body);
    if (status)
        return verdict_error(status == 413 ? 403 : status);
    struct error ignored = {0};
    struct session *session = session_visit_get(caller->visit, true, &ignored);
    if (!session)
        return verdict_error(503);
    struct saved_request saved;
    if (!is_in_background(exchange) || !load_request(session, arena, &saved)) {
        saved = (struct saved_request){{own_url(exchange), exchange_request(exchange)->method,
                                        exchange_header(exchange, STR("Content-Type")),
                                        str_from_bytes(body)}};
        save_request(session, &saved);
    }
    return show_page(exchange, caller->visit->app->login.form_page);
}

static struct str field_of(struct arena *arena, struct http_fields fields, struct str name) {
    return login_text(arena, http_fields_get(fields, name));
}

struct security_verdict form_submit(struct caller *caller) {
    struct session_visit *visit = caller->visit;
    struct exchange *exchange = visit->exchange;
    struct arena *arena = exchange_arena(exchange);
    struct bytes body;
    int status = exchange_read_all(exchange, SUBMISSION_LIMIT, &body);
    if (status)
        return verdict_error(status);
    struct str query = exchange_request(exchange)->query;
    struct http_fields fields;
    form_parse(arena, body.len || !query.data ? str_from_bytes(body) : query, SUBMISSION_FIELDS,
               &fields);
    if (!login_with_password(caller, field_of(arena, fields, STR("j_username")),
                             field_of(arena, fields, STR("j_password")))) {
        const char *page = visit->app->login.form_error_page;
        return visit->unavailable ? verdict_error(503)
               : page             ? show_page(exchange, page)
                                  : verdict_error(403);
    }
    struct saved_request saved;
    if (!load_request(visit->session, arena, &saved))
        saved.parts[SAVED_URL] = uri_encode_path(
            arena, str_from(arena_printf(arena, "%s/", visit->app->spec.context_path)));
    if (!session_visit_save(visit))
        return verdict_error(503);
    exchange_set_status(exchange, 303);
    exchange_set_header(exchange, STR("Location"),
                        session_visit_encode_url(visit, saved.parts[SAVED_URL]));
    return (struct security_verdict){.action = SECURITY_ANSWERED};
}

void form_resume(struct caller *caller) {
    struct session_visit *visit = caller->visit;
    struct exchange *exchange = visit->exchange;
    struct saved_request saved;
    if (exchange_request(exchange)->known_method != HTTP_GET || !security_user(caller) ||
        !load_request(visit->session, exchange_arena(exchange), &saved) ||
        !str_equal(saved.parts[SAVED_URL], own_url(exchange)))
        return;
    session_set_saved_request(visit->session, NULL);
    struct str method = saved.parts[SAVED_METHOD], type = saved.parts[SAVED_CONTENT_TYPE];
    if (!str_equal(method, STR("GET")) && !str_equal(method, STR("HEAD")))
        exchange_replace_request(exchange, method, type.len ? type : (struct str){0},
                                 bytes_from_str(saved.parts[SAVED_BODY]));
}
