#include "session/visit.h"

#include "session/session.h"
#include "session/tracking.h"

static bool copy_id(struct str text, char id[SESSION_ID_LENGTH + 1]) {
    if (text.len != SESSION_ID_LENGTH)
        return false;
    memcpy(id, text.data, SESSION_ID_LENGTH);
    id[SESSION_ID_LENGTH] = '\0';
    return strspn(id, "0123456789ABCDEF") == SESSION_ID_LENGTH;
}

static bool find_keeper(struct session_visit *visit, struct error *err) {
    if (!visit->keeper)
        visit->keeper = session_keeper_find(visit->store, visit->app);
    return visit->keeper || error_set(err, "the app is not running");
}

/* False if the store could not say whether the session exists. */
static bool look_up(struct session_visit *visit, struct error *err) {
    if (visit->looked_up)
        return true;
    visit->looked_up = true;
    struct offered_ids offered = tracking_offered_ids(visit->app, visit->exchange);
    visit->id_from_url = offered.from_url;
    *err->message = '\0';
    for (size_t i = 0; i < offered.count && !visit->session && !*err->message; i++) {
        char id[SESSION_ID_LENGTH + 1];
        visit->requested_id = offered.ids[i];
        if (copy_id(offered.ids[i], id) && find_keeper(visit, err))
            visit->session = session_open(visit->keeper, id, err);
    }
    visit->looked_up = visit->session || !*err->message;
    return visit->looked_up;
}

static struct session *live_session(struct session_visit *visit) {
    if (visit->session && session_is_gone(visit->session))
        g_clear_pointer(&visit->session, session_leave);
    return visit->session;
}

/* Takes the place of a cookie that this request was given before. */
static void set_cookie(struct session_visit *visit, const char *cookie) {
    struct http_fields headers = exchange_reply_headers(visit->exchange);
    struct arena *arena = exchange_arena(visit->exchange);
    struct str *others = ARENA_ARRAY(arena, struct str, headers.count + 1);
    size_t count = 0;
    for (size_t i = 0; i < headers.count; i++)
        if (str_equal_nocase(headers.items[i].name, STR("Set-Cookie")) &&
            !str_equal(headers.items[i].value, str_from(visit->cookie)))
            others[count++] = arena_copy(arena, headers.items[i].value);
    others[count++] = str_from(cookie);
    visit->cookie = cookie;
    exchange_remove_header(visit->exchange, STR("Set-Cookie"));
    for (size_t i = 0; i < count; i++)
        exchange_add_header(visit->exchange, STR("Set-Cookie"), others[i]);
}

static void give_cookie(struct session_visit *visit) {
    char id[SESSION_ID_LENGTH + 1];
    session_get_id(visit->session, id);
    const char *cookie = tracking_cookie(visit->app, visit->exchange, id);
    if (cookie)
        set_cookie(visit, cookie);
}

void session_visit_restore_cookie(struct session_visit *visit) {
    if (visit->cookie)
        set_cookie(visit, visit->cookie);
}

struct session *session_visit_get(struct session_visit *visit, bool create, struct error *err) {
    bool answered = look_up(visit, err);
    if (answered && (live_session(visit) || !create))
        return visit->session;
    if (!answered || !find_keeper(visit, err) ||
        !(visit->session = session_create(visit->keeper, err))) {
        visit->unavailable = true;
        return NULL;
    }
    give_cookie(visit);
    session_announce(visit->session, visit->keeper);
    return visit->session;
}

bool session_visit_change_id(struct session_visit *visit, struct error *err) {
    if (!session_visit_get(visit, false, err))
        return visit->unavailable ? false : error_set(err, "the request has no session");
    if (!session_change_id(visit->session, err)) {
        visit->unavailable = visit->session->state == SESSION_LIVE;
        return false;
    }
    give_cookie(visit);
    return true;
}

bool session_visit_save(struct session_visit *visit) {
    if (!visit->session)
        return true;
    struct error err;
    err.kind = NULL;
    bool saved = session_save(visit->session, visit->keeper, &err);
    visit->unavailable = visit->unavailable || !saved;
    return saved;
}

/* Not for sessions in Redis, where a page's every image would cost a round trip. */
static void note_access(struct session_visit *visit) {
    if (!session_store_count(visit->store) || session_store_redis(visit->store, visit->app))
        return;
    struct offered_ids offered = tracking_offered_ids(visit->app, visit->exchange);
    for (size_t i = 0; i < offered.count; i++) {
        char id[SESSION_ID_LENGTH + 1];
        struct session *session =
            copy_id(offered.ids[i], id) ? session_peek(visit->store, id) : NULL;
        if (session)
            session_leave(session);
    }
}

void session_visit_end(struct session_visit *visit) {
    if (!visit->looked_up)
        note_access(visit);
    session_visit_save(visit);
    g_clear_pointer(&visit->session, session_leave);
    g_clear_pointer(&visit->keeper, session_keeper_unref);
}

struct str session_visit_requested_id(struct session_visit *visit) {
    struct error ignored = {0};
    look_up(visit, &ignored);
    return visit->requested_id;
}

bool session_visit_requested_id_is_valid(struct session_visit *visit) {
    struct str requested = session_visit_requested_id(visit);
    char id[SESSION_ID_LENGTH + 1];
    if (!live_session(visit))
        return false;
    session_get_id(visit->session, id);
    return str_equal(requested, str_from(id));
}

struct str session_visit_encode_url(struct session_visit *visit, struct str url) {
    if (!(visit->app->session.tracking & TRACK_URL))
        return url;
    bool takes_cookies = session_visit_requested_id(visit).data && !visit->id_from_url;
    if (takes_cookies || !live_session(visit))
        return url;
    char id[SESSION_ID_LENGTH + 1];
    session_get_id(visit->session, id);
    return tracking_encode_url(visit->app, visit->exchange, url, id);
}
