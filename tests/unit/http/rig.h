/* rig.h: a real server on loopback with C handlers, and a plain client for it. Criterion runs each
 * test in its own process, so there is one rig. Helpers fail the test if they cannot work. */
#pragma once

#include <criterion/criterion.h>
#include <glib.h>
#include <stdatomic.h>

#include "http/server.h"
#include "support/files.h"

enum { PATIENCE = 90 * 1000 }; /* milliseconds; tests fail by waiting this long */

#define UNUSED G_GNUC_UNUSED

#define WAIT_UNTIL(condition)                                                                      \
    for (int64_t give_up = g_get_monotonic_time() + PATIENCE * 1000; !(condition); g_usleep(1000)) \
    cr_assert_lt(g_get_monotonic_time(), give_up, "gave up waiting for %s", #condition)

#define ASSERT_TEXT(actual, expected) cr_assert_str_eq(text_of(actual), expected)

/* "(absent)" if its data is NULL. */
const char *text_of(struct str text);

/* Change the settings, then call rig_start. Paths under /other go to the neighbour, which says
 * "hello", and the router itself refuses /refused with a 401 and /nowhere with nothing. */
extern struct rig {
    struct http_settings settings;
    struct limit_settings limits;
    int64_t max_threads, max_queued;
    struct http_server *server;
    struct http_lane *lane, *neighbour;
    atomic_int entered; /* calls of gate_pass so far */
} rig;

/* The handler's argument is &rig. */
void rig_start(http_handler *handler);
struct http_server *rig_try_start(struct error *err);
void rig_stop(void);

/* Handlers wait at the gate until the test opens it. */
void gate_pass(void);
void gate_open(void);

void say(struct exchange *exchange, const char *text);
bool path_is(struct exchange *exchange, const char *path);
void say_hello(struct exchange *exchange, void *arg);

/* Bytes that depend on their position in a long body. */
void pattern_fill(char *buffer, size_t size, int64_t offset);
bool pattern_matches(const char *buffer, size_t size, int64_t offset);
struct str pattern(size_t size);

struct client {
    int socket;
    GString *unread;
};

struct reply {
    int status;
    struct http_fields headers;
    struct http_fields trailers;
    struct str body;
};

struct client *client_open(void);
void client_close(struct client *client);
void client_send_bytes(struct client *client, struct str bytes);
void client_send(struct client *client, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Each opens a connection and sends a request's head. `headers` are whole lines. */
struct client *client_ask(const char *method, const char *target, const char *headers);
struct client *client_post(const char *target, int64_t length);

struct str client_read(struct client *client, size_t size);
struct str client_read_chunk(struct client *client);
struct reply client_read_head(struct client *client);
struct reply client_read_reply(struct client *client);

/* All that comes until the server closes. */
struct str client_read_rest(struct client *client);

/* A GET on a connection of its own. */
struct reply get(const char *target);
struct reply get_with(const char *target, const char *headers);

const char *header_of(struct reply reply, const char *name);
