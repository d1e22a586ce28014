/* session.h: one session, and the versions of its app that work on it.
 *
 * C has the id, the times and the login. Attributes are Java objects, so each version of the app
 * (a keeper) has a copy of its own. While one copy is all there is, nothing is serialized. When a
 * version stops, two overlap or Redis is used, the attributes also exist as bytes under a revision,
 * and a copy of another revision is loaded afresh before use. The last write wins.
 *
 * `busy` is held across every change of state, calls to keepers and Redis included, and is taken
 * before the store's lock. Atomic fields may be read without it. */
#pragma once

#include "session/store.h"
#include "webapp/webapp.h"

enum { SESSION_ID_LENGTH = 32 };

struct session;

/* The same numbers are in Sessions.java. */
enum session_event {
    SESSION_CREATED,
    SESSION_LOAD,    /* take these attributes, making the copy if need be */
    SESSION_SAVE,    /* give the attributes, or NULL if they cannot have changed */
    SESSION_PUT_BY,  /* the same for the last time */
    SESSION_RENAMED, /* the id has changed */
    SESSION_ENDED,   /* tell the listeners, and forget the copy */
    SESSION_DROPPED, /* it lives on elsewhere: unbind what was not carried, forget the copy */
};

/* Returns false if a load fails. `result` is set by the two events that give attributes. */
typedef bool session_handler(void *arg, enum session_event event, struct session *session,
                             GBytes *attributes, GBytes **result);

struct session_keeper {
    struct session_store *store;
    const struct webapp *app;
    session_handler *handle;
    void *arg;
    _Atomic bool detached;
};

struct session_copy {
    struct session_keeper *keeper;
    uint64_t revision;
    uint64_t digest; /* of the attributes as this copy last gave or took them */
};

enum session_state { SESSION_LIVE, SESSION_ENDING, SESSION_GONE };

struct session {
    struct session_store *store;
    GRecMutex busy;
    char id[SESSION_ID_LENGTH + 1]; /* changes under both locks */
    _Atomic enum session_state state;
    _Atomic int requests;                             /* that are using it, so it cannot expire */
    _Atomic int timeout;                              /* seconds; 0 or less: never */
    _Atomic bool is_new;                              /* the client has not yet come back with it */
    _Atomic int64_t created, accessed, last_accessed; /* milliseconds since the epoch */
    _Atomic int64_t idle_since;

    const char *user, *auth_type; /* interned */
    GBytes *saved_request;        /* of a form login */
    GBytes *attributes;
    uint64_t revision;
    GSList *copies; /* struct session_copy */

    bool is_shared;          /* it is in Redis */
    _Atomic bool is_unsaved; /* Redis lacks a change */
    int64_t shared_revision; /* 0 until it has been saved or fetched */
};

/* ---- store.c ---- */

/* Lets a version work on the sessions. Fails if it needs Redis and the URL is bad. */
struct session_keeper *session_keeper_attach(struct session_store *store, const struct webapp *app,
                                             session_handler *handle, void *arg, struct error *err);

/* Puts its copies by, or ends them if the store is closed. Its handler is not called afterwards. */
void session_keeper_detach(struct session_keeper *keeper);

/* A reference to the keeper of `app`, or with no `app` to the newest. NULL if there is none. */
struct session_keeper *session_keeper_find(struct session_store *store, const struct webapp *app);
void session_keeper_unref(struct session_keeper *keeper);

/* The connection for an app that keeps its sessions in Redis, else NULL. */
struct redis *session_store_redis(struct session_store *store, const struct webapp *app);

/* A reference to the session with this id, or NULL. */
struct session *session_store_find(struct session_store *store, const char *id);

/* A reference to the session with this id, made blank if it is missing. With `limit` above 0, NULL
 * if that would make more than so many. */
struct session *session_store_add(struct session_store *store, const char *id, int64_t limit);

void session_store_rename(struct session *session, const char *id);
void session_store_remove(struct session *session);

/* Has the session looked at when it is next due to expire. */
void session_store_watch(struct session *session);

const char *session_store_name(const struct session_store *store);

/* ---- session.c ---- */

int64_t session_now(void);
struct session *session_new(struct session_store *store, const char *id);
struct session *session_ref(struct session *session);
void session_unref(struct session *session);

/* When it expires if it stays idle; INT64_MAX for never. */
int64_t session_deadline(const struct session *session);

/* Each of the next three returns a session that the caller is using, until session_leave. */

struct session *session_create(struct session_keeper *keeper, struct error *err);

/* NULL with an empty message in `err` if there is no such session. */
struct session *session_open(struct session_keeper *keeper, const char *id, struct error *err);

/* Notes an access without involving a keeper or Redis. */
struct session *session_peek(struct session_store *store, const char *id);

void session_leave(struct session *session);

/* Makes the first copy of a created session, which tells the listeners. */
void session_announce(struct session *session, struct session_keeper *keeper);

/* Passes a keeper's changes on to the other copies and to Redis. */
bool session_save(struct session *session, struct session_keeper *keeper, struct error *err);

bool session_change_id(struct session *session, struct error *err);
bool session_invalidate(struct session *session, struct error *err);
void session_expire_if_due(struct session *session);
void session_part_from(struct session *session, struct session_keeper *keeper, bool for_good);
void session_set_timeout(struct session *session, int seconds);

/* While it is ending, it lives on only for the thread that tells the listeners. Others do not wait
 * for those, which may want a lock that the caller holds. */
bool session_is_gone(struct session *session);

void session_get_id(struct session *session, char id[SESSION_ID_LENGTH + 1]);
const char *session_get_user(struct session *session, const char **auth_type);
void session_set_user(struct session *session, const char *user, const char *auth_type);

/* Takes over `request`, which may be NULL. The getter gives a reference, or NULL. */
void session_set_saved_request(struct session *session, GBytes *request);
GBytes *session_get_saved_request(struct session *session);

/* ---- shared.c: the record in Redis. The caller holds `busy`. ---- */

enum shared_state { SHARED_LIVE, SHARED_EXPIRED, SHARED_MISSING, SHARED_UNAVAILABLE };

/* Brings the session up to date. An expired record is removed, and only one host sees it so. */
enum shared_state shared_fetch(struct session *session, bool is_access, struct error *err);

/* A record that another host has removed stays removed. */
bool shared_save(struct session *session, struct error *err);
bool shared_rename(struct session *session, const char *id, struct error *err);
bool shared_remove(struct session *session, struct error *err);
