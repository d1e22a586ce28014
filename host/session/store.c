/* The table of sessions, its keepers, and the thread that expires them. */
#include "session/redis.h"
#include "session/session.h"

enum { SWEEP_INTERVAL = 1000 }; /* milliseconds between sweeps, at least */

struct session_store {
    char *name;
    const struct config *config;
    GMutex lock;
    GHashTable *sessions; /* by id; holds references */
    GPtrArray *keepers;   /* oldest first */
    struct redis *redis;
    bool closed, freeing;
    GThread *reaper;
    GCond sooner;
    _Atomic int64_t next_due;
    _Atomic size_t count;
};

struct session_store *session_store_new(const char *app_name, const struct config *config) {
    struct session_store *store = g_new0(struct session_store, 1);
    store->name = g_strdup(app_name);
    store->config = config;
    store->sessions = g_hash_table_new(g_str_hash, g_str_equal);
    store->keepers = g_ptr_array_new();
    store->next_due = INT64_MAX;
    return store;
}

void session_store_close(struct session_store *store) {
    g_mutex_lock(&store->lock);
    store->closed = true;
    g_mutex_unlock(&store->lock);
}

size_t session_store_count(struct session_store *store) {
    return store->count;
}

const char *session_store_name(const struct session_store *store) {
    return store->name;
}

/* References to the sessions that are due by `time`. Under the lock. */
static GPtrArray *sessions_due(struct session_store *store, int64_t time, int64_t *next_due) {
    GPtrArray *due = g_ptr_array_new_with_free_func((GDestroyNotify)session_unref);
    GHashTableIter each;
    g_hash_table_iter_init(&each, store->sessions);
    for (void *session; g_hash_table_iter_next(&each, NULL, &session);) {
        int64_t deadline = session_deadline(session);
        if (deadline <= time)
            g_ptr_array_add(due, session_ref(session));
        else if (next_due)
            *next_due = MIN(*next_due, deadline);
    }
    return due;
}

static void sweep(struct session_store *store) {
    int64_t next_due = INT64_MAX;
    store->next_due = INT64_MAX; /* first, so that a watch during the walk waits for the lock */
    g_autoptr(GPtrArray) due = sessions_due(store, session_now(), &next_due);
    store->next_due = next_due;
    g_mutex_unlock(&store->lock);
    for (size_t i = 0; i < due->len; i++)
        session_expire_if_due(due->pdata[i]);
    g_mutex_lock(&store->lock);
}

static void *reap(void *arg) {
    struct session_store *store = arg;
    int64_t last_sweep = 0;
    g_mutex_lock(&store->lock);
    while (!store->freeing) {
        int64_t now = session_now();
        int64_t wake = MAX(store->next_due, MIN(last_sweep, now) + SWEEP_INTERVAL);
        if (wake == INT64_MAX) {
            g_cond_wait(&store->sooner, &store->lock);
        } else if (wake > now) {
            g_cond_wait_until(&store->sooner, &store->lock,
                              g_get_monotonic_time() + (wake - now) * 1000);
        } else {
            sweep(store);
            last_sweep = session_now();
        }
    }
    g_mutex_unlock(&store->lock);
    return NULL;
}

void session_store_watch(struct session *session) {
    struct session_store *store = session->store;
    int64_t deadline = session_deadline(session);
    if (deadline >= store->next_due)
        return;
    g_mutex_lock(&store->lock);
    store->next_due = MIN(store->next_due, deadline);
    if (!store->reaper)
        store->reaper = g_thread_new("hostel-sessions", reap, store);
    g_cond_signal(&store->sooner);
    g_mutex_unlock(&store->lock);
}

void session_store_free(struct session_store *store) {
    if (!store)
        return;
    g_mutex_lock(&store->lock);
    store->freeing = true;
    g_cond_signal(&store->sooner);
    g_mutex_unlock(&store->lock);
    if (store->reaper)
        g_thread_join(store->reaper);
    g_list_free_full(g_hash_table_get_values(store->sessions), (GDestroyNotify)session_unref);
    g_hash_table_unref(store->sessions);
    g_ptr_array_unref(store->keepers);
    redis_free(store->redis);
    g_cond_clear(&store->sooner);
    g_mutex_clear(&store->lock);
    g_free(store->name);
    g_free(store);
}

struct session *session_store_find(struct session_store *store, const char *id) {
    g_mutex_lock(&store->lock);
    struct session *session = g_hash_table_lookup(store->sessions, id);
    if (session)
        session_ref(session);
    g_mutex_unlock(&store->lock);
    return session;
}

struct session *session_store_add(struct session_store *store, const char *id, int64_t limit) {
    g_mutex_lock(&store->lock);
    struct session *session = g_hash_table_lookup(store->sessions, id);
    if (!session && (limit <= 0 || (int64_t)store->count < limit)) {
        session = session_new(store, id);
        g_hash_table_insert(store->sessions, session->id, session);
        store->count++;
    }
    if (session)
        session_ref(session);
    g_mutex_unlock(&store->lock);
    return session;
}

void session_store_rename(struct session *session, const char *id) {
    struct session_store *store = session->store;
    g_mutex_lock(&store->lock);
    g_hash_table_remove(store->sessions, session->id);
    g_strlcpy(session->id, id, sizeof session->id);
    g_hash_table_insert(store->sessions, session->id, session);
    g_mutex_unlock(&store->lock);
}

void session_store_remove(struct session *session) {
    struct session_store *store = session->store;
    g_mutex_lock(&store->lock);
    g_hash_table_remove(store->sessions, session->id);
    store->count--;
    g_mutex_unlock(&store->lock);
    session_unref(session);
}

static bool uses_redis(const struct session_store *store, const struct webapp *app) {
    return store->config->session_store && (!app || app->distributable);
}

struct redis *session_store_redis(struct session_store *store, const struct webapp *app) {
    return uses_redis(store, app) ? store->redis : NULL;
}

struct session_keeper *session_keeper_attach(struct session_store *store, const struct webapp *app,
                                             session_handler *handle, void *arg,
                                             struct error *err) {
    g_autoptr(GMutexLocker) held G_GNUC_UNUSED = g_mutex_locker_new(&store->lock);
    if (uses_redis(store, app) && !store->redis &&
        !(store->redis = redis_new(store->config->session_store, store->name, err)))
        return NULL;
    struct session_keeper *keeper = g_atomic_rc_box_new0(struct session_keeper);
    *keeper = (struct session_keeper){store, app, handle, arg, false};
    g_ptr_array_add(store->keepers, keeper);
    store->closed = false;
    return keeper;
}

void session_keeper_detach(struct session_keeper *keeper) {
    struct session_store *store = keeper->store;
    g_mutex_lock(&store->lock);
    keeper->detached = true;
    g_ptr_array_remove(store->keepers, keeper);
    bool for_good = store->closed && !store->keepers->len;
    g_autoptr(GPtrArray) sessions = sessions_due(store, INT64_MAX, NULL);
    g_mutex_unlock(&store->lock);
    for (size_t i = 0; i < sessions->len; i++)
        session_part_from(sessions->pdata[i], keeper, for_good);
    session_keeper_unref(keeper);
}

struct session_keeper *session_keeper_find(struct session_store *store, const struct webapp *app) {
    g_autoptr(GMutexLocker) held G_GNUC_UNUSED = g_mutex_locker_new(&store->lock);
    for (size_t i = store->keepers->len; i-- > 0;) {
        struct session_keeper *keeper = store->keepers->pdata[i];
        if (!app || keeper->app == app)
            return g_atomic_rc_box_acquire(keeper);
    }
    return NULL;
}

void session_keeper_unref(struct session_keeper *keeper) {
    if (keeper)
        g_atomic_rc_box_release(keeper);
}
