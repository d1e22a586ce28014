#include "session/redis.h"

#include <fcntl.h>
#include <glib.h>

#include "log/log.h"

enum { DEFAULT_PORT = 6379, TIMEOUT_SECONDS = 2, IDLE_KEPT = 16, PROBE_PAUSE = 200 * 1000 };

struct redis {
    GUri *url;
    const char *app;
    GMutex lock;
    GQueue idle; /* redisContext */
    bool is_down;
    int64_t next_probe; /* monotonic */
};

static const char *database_of(GUri *url) {
    const char *path = g_uri_get_path(url);
    return *path == '/' ? path + 1 : path;
}

struct redis *redis_new(const char *url, const char *app, struct error *err) {
    g_autoptr(GUri) parsed = g_uri_parse(url, G_URI_FLAGS_HAS_PASSWORD, NULL);
    if (!parsed || strcmp(g_uri_get_scheme(parsed), "redis") != 0 || !g_uri_get_host(parsed) ||
        !*g_uri_get_host(parsed) ||
        database_of(parsed)[strspn(database_of(parsed), "0123456789")]) {
        error_set(err,
                  "the session store must be redis://[[user]:password@]host[:port][/database]");
        return NULL;
    }
    struct redis *redis = g_new0(struct redis, 1);
    redis->url = g_steal_pointer(&parsed);
    redis->app = app;
    return redis;
}

void redis_free(struct redis *redis) {
    if (!redis)
        return;
    g_queue_clear_full(&redis->idle, (GDestroyNotify)redisFree);
    g_uri_unref(redis->url);
    g_mutex_clear(&redis->lock);
    g_free(redis);
}

static redisReply *send_words(redisContext *connection, const struct str *words, size_t count,
                              struct error *err) {
    const char *data[REDIS_WORD_LIMIT];
    size_t lengths[REDIS_WORD_LIMIT];
    for (size_t i = 0; i < count; i++) {
        data[i] = words[i].data;
        lengths[i] = words[i].len;
    }
    redisReply *reply = redisCommandArgv(connection, (int)count, data, lengths);
    if (reply && reply->type != REDIS_REPLY_ERROR)
        return reply;
    error_set(err, "%s", reply ? reply->str : connection->errstr);
    freeReplyObject(reply);
    return NULL;
}

static bool introduce(GUri *url, redisContext *connection, struct error *err) {
    const char *user = g_uri_get_user(url), *password = g_uri_get_password(url);
    bool is_named = user && *user;
    const struct str steps[][3] = {
        {STR("AUTH"), str_from(is_named ? user : password), str_from(is_named ? password : NULL)},
        {STR("SELECT"), str_from(database_of(url))}};
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
        if (!steps[i][1].len)
            continue;
        redisReply *reply = send_words(connection, steps[i], steps[i][2].data ? 3 : 2, err);
        if (!reply)
            return false;
        freeReplyObject(reply);
    }
    return true;
}

static redisContext *open_connection(GUri *url, struct error *err) {
    const struct timeval timeout = {.tv_sec = TIMEOUT_SECONDS};
    int port = g_uri_get_port(url);
    redisContext *connection =
        redisConnectWithTimeout(g_uri_get_host(url), port > 0 ? port : DEFAULT_PORT, timeout);
    if (!connection || connection->err || redisSetTimeout(connection, timeout) != REDIS_OK)
        error_set(err, "%s", connection ? connection->errstr : "out of memory");
    else if (fcntl(connection->fd, F_SETFD, FD_CLOEXEC) == 0 && introduce(url, connection, err))
        return connection;
    redisFree(connection);
    return NULL;
}

/* False while the server is down and this call is not the probe. */
static bool check_out(struct redis *redis, redisContext **connection) {
    g_autoptr(GMutexLocker) held G_GNUC_UNUSED = g_mutex_locker_new(&redis->lock);
    if (redis->is_down) {
        if (g_get_monotonic_time() < redis->next_probe)
            return false;
        redis->next_probe = INT64_MAX;
    }
    *connection = g_queue_pop_head(&redis->idle);
    return true;
}

static void check_in(struct redis *redis, redisContext *connection, const struct error *fault) {
    g_autoptr(GMutexLocker) held G_GNUC_UNUSED = g_mutex_locker_new(&redis->lock);
    if (fault && !redis->is_down)
        log_error(redis->app, "the session store at %s is down: %s", g_uri_get_host(redis->url),
                  fault->message);
    if (!fault && redis->is_down)
        log_info(redis->app, "the session store is back");
    redis->is_down = fault;
    redis->next_probe = g_get_monotonic_time() + PROBE_PAUSE;
    if (fault)
        g_queue_clear_full(&redis->idle, (GDestroyNotify)redisFree);
    if (!fault && redis->idle.length < IDLE_KEPT)
        g_queue_push_head(&redis->idle, connection);
    else
        redisFree(connection);
}

redisReply *redis_call(struct redis *redis, const struct str *words, size_t count,
                       struct error *err) {
    redisContext *connection;
    redisReply *reply = NULL;
    if (check_out(redis, &connection)) {
        struct error fault = {0};
        int64_t began = g_get_monotonic_time();
        if (connection)
            reply = send_words(connection, words, count, &fault);
        /* A kept connection that fails at once was closed while idle. The scripts can be repeated.
         */
        if (!reply && g_get_monotonic_time() - began < G_USEC_PER_SEC) {
            redisFree(connection);
            if ((connection = open_connection(redis->url, &fault)))
                reply = send_words(connection, words, count, &fault);
        }
        check_in(redis, connection, reply ? NULL : &fault);
    }
    if (!reply)
        error_set(err, "the session store is unavailable; try again shortly");
    return reply;
}
