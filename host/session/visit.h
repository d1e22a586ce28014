/* visit.h: one request's dealings with its session. Nothing is looked up until it is asked for.
 * A visit is used by one thread at a time, like its exchange. Java reaches it through the class
 * Sessions, by its address. */
#pragma once

#include "session/store.h"
#include "webapp/webapp.h"

struct exchange;
struct session;

struct session_visit {
    struct session_store *store;
    const struct webapp *app;
    struct exchange *exchange;

    /* The rest starts zeroed. */
    bool looked_up;
    struct str requested_id;
    bool id_from_url;
    struct session *session;
    struct session_keeper *keeper;
    const char *cookie; /* the Set-Cookie value that this request was given */
    bool unavailable;   /* a session was needed and none could be had: the error to send is 503 */
};

/* The request's live session, made if need be and `create` is set. NULL if there is none, or with
 * `unavailable` and `err` set if the store is down or full. */
struct session *session_visit_get(struct session_visit *visit, bool create, struct error *err);

/* Gives the request's session a new id. */
bool session_visit_change_id(struct session_visit *visit, struct error *err);

/* Sets the session cookie again, if this request was given one, after its headers were reset. */
void session_visit_restore_cookie(struct session_visit *visit);

/* Writes a changed session to Redis; otherwise costs nothing. Call it before the last byte of the
 * reply leaves. False means that it was not stored: send 503 if the reply is not yet committed. */
bool session_visit_save(struct session_visit *visit);

/* Saves what has changed since, and lets go of the session. Once for each request, while the
 * exchange is still valid. It marks the session as used even if the app never asked for it. */
void session_visit_end(struct session_visit *visit);

/* The id that the client sent, if any; and whether it names the request's live session. */
struct str session_visit_requested_id(struct session_visit *visit);
bool session_visit_requested_id_is_valid(struct session_visit *visit);

/* Adds the session id to a URL of this app, unless the client is known to take cookies. */
struct str session_visit_encode_url(struct session_visit *visit, struct str url);
