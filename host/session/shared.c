/* A session in Redis is a hash under hostel:<app>:<id>. Each operation is one script, so it takes
 * one round trip and no two hosts interleave. */
#include <inttypes.h>

#include "session/redis.h"
#include "session/session.h"

/* Created, user, how they logged in, the saved request, the attributes. Little-endian. */
#define STATE_TYPE "(xmsmsayay)"

/* A record outlives its session by two minutes, for a host to claim it and tell the listeners. */
#define SET_LIFETIME                                                                               \
    "if timeout > 0 then redis.call('EXPIRE', KEYS[1], timeout + 120) "                            \
    "else redis.call('PERSIST', KEYS[1]) end "

/* The revision in hand, the time, whether it is an access. */
static const char fetch_script[] =
    "local found = redis.call('HMGET', KEYS[1], 'revision', 'accessed', 'timeout') "
    "if not found[1] then return {} end "
    "local timeout = tonumber(found[3]) "
    "local expired = timeout > 0 and ARGV[2] - found[2] >= timeout * 1000 "
    "local state = found[1] ~= ARGV[1] and redis.call('HGET', KEYS[1], 'state') or '' "
    "if expired then redis.call('DEL', KEYS[1]) "
    "elseif ARGV[3] == '1' then redis.call('HSET', KEYS[1], 'accessed', ARGV[2]) " SET_LIFETIME
    "end "
    "return {expired and '1' or '0', found[1], found[2], found[3], state}";

/* The revision in hand (0 for a new session), the new one, the time, the timeout, the state. */
static const char save_script[] =
    "if ARGV[1] ~= '0' and redis.call('EXISTS', KEYS[1]) == 0 then return {} end "
    "local timeout = tonumber(ARGV[4]) "
    "redis.call('HSET', KEYS[1], 'revision', ARGV[2], 'accessed', ARGV[3], 'timeout', ARGV[4], "
    "'state', ARGV[5]) " SET_LIFETIME "return {}";

static const char rename_script[] =
    "if redis.call('EXISTS', KEYS[1]) == 1 then redis.call('RENAME', KEYS[1], KEYS[2]) end "
    "return {}";

static const char remove_script[] = "redis.call('DEL', KEYS[1]) return {}";

G_DEFINE_AUTOPTR_CLEANUP_FUNC(redisReply, freeReplyObject)

static redisReply *run(struct session *session, const char *script, const char *other_id,
                       const int64_t *numbers, size_t count, GVariant *state, struct error *err) {
    struct arena *arena = arena_new();
    const char *app = session_store_name(session->store);
    struct str words[REDIS_WORD_LIMIT] = {STR("EVAL"), str_from(script),
                                          str_from(other_id ? "2" : "1")};
    size_t length = 3;
    words[length++] = str_from(arena_printf(arena, "hostel:%s:%s", app, session->id));
    if (other_id)
        words[length++] = str_from(arena_printf(arena, "hostel:%s:%s", app, other_id));
    for (size_t i = 0; i < count; i++)
        words[length++] = str_from(arena_printf(arena, "%" PRId64, numbers[i]));
    if (state)
        words[length++] = (struct str){g_variant_get_data(state), g_variant_get_size(state)};
    redisReply *reply = redis_call(session_store_redis(session->store, NULL), words, length, err);
    arena_free(arena);
    return reply;
}

static GVariant *from_bytes(GBytes *bytes) {
    return bytes ? g_variant_new_from_bytes(G_VARIANT_TYPE_BYTESTRING, bytes, true)
                 : g_variant_new_array(G_VARIANT_TYPE_BYTE, NULL, 0);
}

static void replace_bytes(GBytes **field, GVariant *value) {
    g_bytes_unref(*field);
    *field = g_variant_get_size(value) ? g_variant_get_data_as_bytes(value) : NULL;
}

static void take_state(struct session *session, const redisReply *text) {
    g_autoptr(GBytes) bytes = g_bytes_new(text->str, text->len);
    g_autoptr(GVariant) state =
        g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE(STATE_TYPE), bytes, false));
    g_autoptr(GVariant) request = NULL;
    g_autoptr(GVariant) attributes = NULL;
    const char *user, *auth_type;
    gint64 created;
    g_variant_get(state, "(xm&sm&s@ay@ay)", &created, &user, &auth_type, &request, &attributes);
    session->created = GINT64_FROM_LE(created);
    session->user = g_intern_string(user);
    session->auth_type = g_intern_string(auth_type);
    replace_bytes(&session->saved_request, request);
    replace_bytes(&session->attributes, attributes);
    session->revision++;
    session->is_unsaved = false;
}

enum shared_state shared_fetch(struct session *session, bool is_access, struct error *err) {
    enum { EXPIRED, REVISION, ACCESSED, TIMEOUT, STATE, FIELDS };
    const int64_t arguments[] = {session->shared_revision, session_now(), is_access};
    g_autoptr(redisReply) reply =
        run(session, fetch_script, NULL, arguments, G_N_ELEMENTS(arguments), NULL, err);
    if (!reply)
        return SHARED_UNAVAILABLE;
    if (reply->elements != FIELDS)
        return SHARED_MISSING;
    int64_t numbers[FIELDS];
    for (size_t i = 0; i < FIELDS; i++) {
        if (reply->element[i]->type != REDIS_REPLY_STRING)
            return SHARED_MISSING;
        numbers[i] = g_ascii_strtoll(reply->element[i]->str, NULL, 10);
    }
    session->accessed = session->idle_since = numbers[ACCESSED];
    if (numbers[REVISION] != session->shared_revision) {
        session->shared_revision = numbers[REVISION];
        session->timeout = (int)numbers[TIMEOUT];
        take_state(session, reply->element[STATE]);
    }
    return numbers[EXPIRED] ? SHARED_EXPIRED : SHARED_LIVE;
}

bool shared_save(struct session *session, struct error *err) {
    int64_t revision = (int64_t)(g_random_int() >> 1) << 32 | g_random_int() | 1;
    session->is_unsaved = false;
    const int64_t arguments[] = {session->shared_revision, revision, session_now(),
                                 session->timeout};
    g_autoptr(GVariant) state = g_variant_ref_sink(g_variant_new(
        "(xmsms@ay@ay)", GINT64_TO_LE(session->created), session->user, session->auth_type,
        from_bytes(session->saved_request), from_bytes(session->attributes)));
    g_autoptr(redisReply) reply =
        run(session, save_script, NULL, arguments, G_N_ELEMENTS(arguments), state, err);
    /* After a failure no record has this revision, so the next request starts from Redis's. */
    if (!reply)
        session->is_unsaved = true;
    session->shared_revision = revision;
    return reply;
}

bool shared_rename(struct session *session, const char *id, struct error *err) {
    g_autoptr(redisReply) reply = run(session, rename_script, id, NULL, 0, NULL, err);
    return reply;
}

bool shared_remove(struct session *session, struct error *err) {
    g_autoptr(redisReply) reply = run(session, remove_script, NULL, NULL, 0, NULL, err);
    return reply;
}
