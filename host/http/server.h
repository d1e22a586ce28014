/* server.h: one listening port with its event loops. A process may run several.
 * One thread controls a server; only http_server_reopen_log is safe alongside. */
#pragma once

#include "hostel/error.h"
#include "http/lane.h"

struct http_server;

/* Called on a loop's thread once the headers are in, so it must not block. It returns a reference
 * that the server takes over (http_lane_ref). It refuses a request by returning NULL: the client
 * gets the reply that the router ended (exchange_send, exchange_send_error), or else a 404, and
 * none of the body is stored. */
typedef struct http_lane *http_router(struct exchange *exchange, void *arg);

/* The server copies what it needs. For the admin port, copy the public port's settings and
 * change the listener, loops and access_log. */
struct http_server_options {
    const struct http_settings *settings;
    const struct limit_settings *limits;
    const char
        *spool_folder; /* for large bodies that a handler answers before reading; made late */
    http_router *router;
    void *router_arg;
};

/* Opens the port and serves on other threads, which inherit the caller's signal mask. */
struct http_server *http_server_start(const struct http_server_options *options, struct error *err);

int http_server_port(const struct http_server *server);
int64_t http_server_connections(const struct http_server *server);

/* For SIGHUP: reopens the access log and rereads the certificate. */
void http_server_reopen_log(struct http_server *server);

/* From now on each reply closes its connection, so that proxies move away. Call it as /readyz
 * turns false. */
void http_server_wind_down(struct http_server *server);

/* Winds down, stops accepting, and waits until the requests in flight have their replies. False
 * if some are left after `milliseconds`. */
bool http_server_drain(struct http_server *server, int64_t milliseconds);

/* Breaks the connections that are left, writes out the access log and frees the server. Handlers
 * that still run may finish later. The router is not called again. */
void http_server_stop(struct http_server *server);
