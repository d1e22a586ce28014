#include "session/session.h"

#include <inttypes.h>
#include <unistd.h>

/* Holds a session's `busy` until the end of the block. */
#define HOLD(session)                                                                              \
    g_autoptr(GRecMutexLocker) held G_GNUC_UNUSED = g_rec_mutex_locker_new(&(session)->busy)

int64_t session_now(void) {
    return g_get_real_time() / 1000;
}

struct session *session_new(struct session_store *store, const char *id) {
    struct session *session = g_atomic_rc_box_new0(struct session);
    session->store = store;
    session->is_shared = true; /* a blank one is to be fetched, unless it is then started here */
    g_rec_mutex_init(&session->busy);
    g_strlcpy(session->id, id, sizeof session->id);
    session->created = session->accessed = session->last_accessed = session->idle_since =
        session_now();
    return session;
}

struct session *session_ref(struct session *session) {
    return g_atomic_rc_box_acquire(session);
}

static void clear_session(void *thing) {
    struct session *session = thing;
    g_bytes_unref(session->saved_request);
    g_bytes_unref(session->attributes);
    g_rec_mutex_clear(&session->busy);
}

void session_unref(struct session *session) {
    g_atomic_rc_box_release_full(session, clear_session);
}

int64_t session_deadline(const struct session *session) {
    int timeout = session->timeout;
    return timeout > 0 ? session->idle_since + (int64_t)timeout * 1000 : INT64_MAX;
}

static void make_id(char id[SESSION_ID_LENGTH + 1]) {
    uint8_t random[SESSION_ID_LENGTH / 2];
    if (getentropy(random, sizeof random) != 0)
        abort();
    for (size_t i = 0; i < SESSION_ID_LENGTH; i++)
        id[i] = "0123456789ABCDEF"[random[i / 2] >> (i % 2 * 4) & 15];
    id[SESSION_ID_LENGTH] = '\0';
}

/* ---- Copies ---- */

static bool tell(struct session *session, const struct session_copy *copy, enum session_event event,
                 GBytes **result) {
    return copy->keeper->handle(copy->keeper->arg, event, session,
                                event == SESSION_LOAD ? session->attributes : NULL, result);
}

static struct session_copy *copy_of(const struct session *session,
                                    const struct session_keeper *keeper) {
    for (const GSList *link = session->copies; link; link = link->next)
        if (((struct session_copy *)link->data)->keeper == keeper)
            return link->data;
    return NULL;
}

static struct session_copy *add_copy(struct session *session, struct session_keeper *keeper) {
    struct session_copy *copy = g_new0(struct session_copy, 1);
    copy->keeper = keeper;
    session->copies = g_slist_prepend(session->copies, copy);
    return copy;
}

static void remove_copy(struct session *session, struct session_copy *copy,
                        enum session_event event) {
    session->copies = g_slist_remove(session->copies, copy);
    tell(session, copy, event, NULL);
    g_free(copy);
}

static uint64_t digest_of(GBytes *bytes) {
    struct str text = {0};
    text.data = bytes ? g_bytes_get_data(bytes, &text.len) : NULL;
    return str_hash(text);
}

/* Takes a copy's attributes if they have changed. App code runs, and may end the session. */
static void collect(struct session *session, struct session_keeper *keeper,
                    enum session_event event) {
    g_autoptr(GBytes) attributes = NULL;
    struct session_copy *copy = copy_of(session, keeper);
    if (!copy || !tell(session, copy, event, &attributes) || !attributes ||
        !(copy = copy_of(session, keeper)) || digest_of(attributes) == copy->digest)
        return;
    copy->digest = digest_of(attributes);
    copy->revision = ++session->revision;
    g_bytes_unref(session->attributes);
    session->attributes = g_steal_pointer(&attributes);
    session->is_unsaved = true;
}

/* The keeper whose copy may hold changes that nobody has collected, as it is the only one. */
static struct session_keeper *sole_keeper(const struct session *session) {
    const struct session_copy *copy = session->copies ? session->copies->data : NULL;
    return copy && !session->copies->next && !session->is_shared &&
                   copy->revision == session->revision
               ? copy->keeper
               : NULL;
}

/* Gives the keeper a copy of the latest revision. */
static bool lend(struct session *session, struct session_keeper *keeper) {
    struct session_copy *copy = copy_of(session, keeper);
    if (copy && copy->revision == session->revision)
        return true;
    if (!copy && sole_keeper(session))
        collect(session, sole_keeper(session), SESSION_SAVE);
    if (session->state == SESSION_GONE)
        return false;
    if (!copy)
        copy = add_copy(session, keeper);
    copy->revision = session->revision;
    copy->digest = digest_of(session->attributes);
    return tell(session, copy, SESSION_LOAD, NULL);
}

/* `event` says whether the session is over, or only leaves this host. */
static void finish(struct session *session, enum session_event event) {
    if (session->state != SESSION_LIVE)
        return;
    session->state = SESSION_ENDING;
    while (session->copies)
        remove_copy(session, session->copies->data, event);
    session->state = SESSION_GONE;
    session_store_remove(session);
}

/* Listeners hear of the end even if no request has used the session since a redeploy. */
static void expire(struct session *session, struct session_keeper *keeper) {
    bool heard = session->copies != NULL;
    if (keeper)
        heard = lend(session, keeper);
    finish(session, heard ? SESSION_ENDED : SESSION_DROPPED);
}

/* ---- Use by requests ---- */

static bool is_due(const struct session *session) {
    return !session->requests && session_deadline(session) <= session_now();
}

static struct session *enter(struct session *session) {
    session->requests++;
    session->is_new = false;
    session->last_accessed = session->accessed;
    session->accessed = session->idle_since = session_now();
    return session;
}

void session_leave(struct session *session) {
    session->idle_since = session_now();
    session->requests--;
    if (session->state == SESSION_LIVE)
        session_store_watch(session);
    session_unref(session);
}

static bool start_session(struct session *session, struct session_keeper *keeper,
                          struct error *err) {
    HOLD(session);
    session->requests = 1;
    session->is_new = true;
    session->timeout = (int)CLAMP((int64_t)keeper->app->session.timeout_minutes * 60, -1, INT_MAX);
    session->is_shared = session_store_redis(keeper->store, keeper->app);
    if (!session->is_shared || shared_save(session, err))
        return true;
    finish(session, SESSION_DROPPED);
    return false;
}

struct session *session_create(struct session_keeper *keeper, struct error *err) {
    char id[SESSION_ID_LENGTH + 1];
    make_id(id);
    int64_t limit = keeper->app->spec.settings->max_sessions;
    struct session *session = session_store_add(keeper->store, id, limit);
    if (!session)
        error_set(err, "the app has reached its limit of %" PRId64 " sessions", limit);
    else if (!start_session(session, keeper, err))
        g_clear_pointer(&session, session_unref);
    return session;
}

void session_announce(struct session *session, struct session_keeper *keeper) {
    HOLD(session);
    if (!keeper->detached && session->state == SESSION_LIVE)
        tell(session, add_copy(session, keeper), SESSION_CREATED, NULL);
}

static bool admit(struct session *session, struct session_keeper *keeper, const char *id,
                  struct error *err) {
    HOLD(session);
    if (session->state != SESSION_LIVE || keeper->detached || strcmp(session->id, id) != 0)
        return false;
    enum shared_state state = session->is_shared ? shared_fetch(session, true, err)
                              : is_due(session)  ? SHARED_EXPIRED
                                                 : SHARED_LIVE;
    if (state == SHARED_EXPIRED)
        expire(session, keeper);
    else if (state == SHARED_MISSING || (state == SHARED_UNAVAILABLE && !session->shared_revision))
        finish(session, SESSION_DROPPED);
    if (state != SHARED_LIVE)
        return false;
    enter(session);
    if (lend(session, keeper))
        return true;
    session->requests--;
    finish(session, SESSION_DROPPED);
    return false;
}

struct session *session_open(struct session_keeper *keeper, const char *id, struct error *err) {
    struct session *session = session_store_redis(keeper->store, keeper->app)
                                  ? session_store_add(keeper->store, id, 0)
                                  : session_store_find(keeper->store, id);
    if (session && (session->state != SESSION_LIVE || !admit(session, keeper, id, err)))
        g_clear_pointer(&session, session_unref);
    return session;
}

struct session *session_peek(struct session_store *store, const char *id) {
    struct session *session = session_store_find(store, id);
    if (session && is_due(session))
        g_clear_pointer(&session, session_unref);
    return session ? enter(session) : NULL;
}

bool session_save(struct session *session, struct session_keeper *keeper, struct error *err) {
    HOLD(session);
    if (session->is_shared || (session->copies && session->copies->next))
        collect(session, keeper, SESSION_SAVE);
    return !session->is_shared || !session->is_unsaved || session->state != SESSION_LIVE ||
           shared_save(session, err);
}

bool session_change_id(struct session *session, struct error *err) {
    HOLD(session);
    char id[SESSION_ID_LENGTH + 1];
    make_id(id);
    if (session->state != SESSION_LIVE)
        return error_set(err, "the session has ended");
    if (session->is_shared && !shared_rename(session, id, err))
        return false;
    session_store_rename(session, id);
    /* By place, since a listener may end the session and free the list. */
    const struct session_copy *copy;
    for (unsigned i = 0; (copy = g_slist_nth_data(session->copies, i)); i++)
        tell(session, copy, SESSION_RENAMED, NULL);
    return true;
}

bool session_invalidate(struct session *session, struct error *err) {
    HOLD(session);
    if (session->state == SESSION_LIVE && session->is_shared && !shared_remove(session, err))
        return false;
    finish(session, SESSION_ENDED);
    return true;
}

void session_expire_if_due(struct session *session) {
    HOLD(session);
    if (session->state != SESSION_LIVE || session->requests)
        return;
    struct error ignored = {0};
    enum shared_state state = !is_due(session)     ? SHARED_LIVE
                              : session->is_shared ? shared_fetch(session, false, &ignored)
                                                   : SHARED_EXPIRED;
    struct session_keeper *keeper = session_keeper_find(session->store, NULL);
    if (state == SHARED_EXPIRED)
        expire(session, keeper);
    else if (state == SHARED_LIVE)
        session_store_watch(session);
    else
        finish(session, SESSION_DROPPED);
    session_keeper_unref(keeper);
}

void session_part_from(struct session *session, struct session_keeper *keeper, bool for_good) {
    HOLD(session);
    if (session->state != SESSION_LIVE)
        return;
    if (for_good && !session->is_shared) {
        expire(session, keeper);
        return;
    }
    if (sole_keeper(session) == keeper)
        collect(session, keeper, SESSION_PUT_BY);
    struct session_copy *copy = copy_of(session, keeper);
    if (copy)
        remove_copy(session, copy, SESSION_DROPPED);
}

/* ---- Fields ---- */

void session_set_timeout(struct session *session, int seconds) {
    session->timeout = seconds;
    session->is_unsaved = true;
    session_store_watch(session);
}

bool session_is_gone(struct session *session) {
    if (session->state == SESSION_LIVE)
        return false;
    if (!g_rec_mutex_trylock(&session->busy))
        return true;
    bool gone = session->state == SESSION_GONE;
    g_rec_mutex_unlock(&session->busy);
    return gone;
}

void session_get_id(struct session *session, char id[SESSION_ID_LENGTH + 1]) {
    HOLD(session);
    memcpy(id, session->id, sizeof session->id);
}

const char *session_get_user(struct session *session, const char **auth_type) {
    HOLD(session);
    *auth_type = session->auth_type;
    return session->user;
}

void session_set_user(struct session *session, const char *user, const char *auth_type) {
    HOLD(session);
    session->user = g_intern_string(user);
    session->auth_type = g_intern_string(auth_type);
    session->is_unsaved = true;
}

void session_set_saved_request(struct session *session, GBytes *request) {
    HOLD(session);
    g_bytes_unref(session->saved_request);
    session->saved_request = request;
    session->is_unsaved = true;
}

GBytes *session_get_saved_request(struct session *session) {
    HOLD(session);
    return session->saved_request ? g_bytes_ref(session->saved_request) : NULL;
}
