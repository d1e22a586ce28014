/* call.h: one request to the admin port, as its endpoints see it. They run on workers, any number
 * at once, and may block. */
#pragma once

#include "deploy/app.h"
#include "http/server.h"
#include "json/text.h"

struct admin {
    struct deployer *deployer;
    const struct http_server *apps_server;
    struct http_server *server;
    struct http_settings settings;
    struct http_lane *lane;    /* for requests that have shown the token, or need none */
    struct http_lane *waiting; /* for those from an address that has guessed too often */
    struct guard *guard;
    atomic_bool ready;
};

struct call {
    struct admin *admin;
    struct exchange *exchange;
    struct arena *arena;
    const char *name; /* what the route's "*" matched */
    const char *rest; /* what its "**" matched */
};

/* The first query parameter with this name, or NULL. */
const char *call_parameter(const struct call *call, const char *name);

/* The app that the path names, which lasts as long as the call. Else it replies 404. */
struct app *call_app(const struct call *call);

/* Its running instance, likewise. If it has none, it replies 409. */
const struct instance *call_running(const struct call *call);

/* Copies `text`. */
void call_reply_text(const struct call *call, int status, const char *type, const char *text);

/* Takes `body` over. */
void call_reply(const struct call *call, int status, json_t *body);

/* Replies {"error": ...}. */
void call_fail(const struct call *call, int status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Stores the request's body in work/tmp, and returns the path, which lasts as long as the call.
 * On failure `status` says how to reply. */
const char *call_store_body(const struct call *call, int *status, struct error *err);
