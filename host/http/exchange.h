/* exchange.h: one request and its reply, used through plain blocking calls.
 *
 * The server owns an exchange and lends it to a lane's handler. When the handler returns, the
 * reply is ended and the exchange is gone, unless it was detached. Text that is passed in is
 * copied. A client that leaves shows as failing reads and writes, never as a dangling pointer.
 *
 * One thread at a time may use the arena and the reply's head; another may read the body while
 * one writes. The calls under "Later" are safe on any thread. */
#pragma once

#include <sys/types.h>

#include "config/config.h"
#include "http/fields.h"

struct exchange;

/* ---- The request ---- */

enum http_method { HTTP_GET, HTTP_HEAD, HTTP_POST, HTTP_PUT, HTTP_DELETE, HTTP_OTHER_METHOD };

/* All its texts end in NUL. */
struct http_request {
    enum http_method known_method;
    struct str method;
    struct str protocol; /* "HTTP/1.1" */
    struct str uri;      /* the path as sent, with its escapes and path parameters */
    struct str query;    /* as sent; data is NULL if there was no "?" */
    struct str path;     /* canonical: see uri_canonical_path */
    struct http_fields headers;
    int64_t content_length; /* -1 if none was sent */
    bool has_body;          /* chunked, or a length above 0 */
};

struct tls_facts {
    const char *cipher;
    const char *protocol; /* as Java names it: "TLSv1.3" */
    int key_bits;
    char session_id[65]; /* in hex */
};

/* Who asked and for what host, as told by a trusted proxy if there is one. */
struct http_origin {
    bool secure;
    bool scheme_is_forwarded; /* a trusted proxy named it */
    const char *scheme;
    const char *server_name; /* an IPv6 address is in brackets */
    int server_port;
    const char *remote_address;
    int remote_port;
    const char *local_address;
    int local_port;
    const struct tls_facts *tls; /* NULL unless this connection itself is TLS */
    uint64_t connection_id;
    uint64_t request_number; /* on that connection, from 1 */
};

const struct http_request *exchange_request(const struct exchange *exchange);

/* The first request header with this name. Absent: data is NULL. */
struct str exchange_header(const struct exchange *exchange, struct str name);

/* Worked out in the arena at the first call. */
const struct http_origin *exchange_origin(struct exchange *exchange);

/* Freed, with its clean-ups, on any thread once the exchange is gone and its reply has left. */
struct arena *exchange_arena(struct exchange *exchange);

/* When its head had been read, by g_get_monotonic_time; so after the client sent it. */
int64_t exchange_arrived(const struct exchange *exchange);

const struct limit_settings *exchange_limits(const struct exchange *exchange);

/* Names the authenticated user for the access log. */
void exchange_set_user(struct exchange *exchange, struct str name);

/* Turns the request into one that was saved earlier, as after a login form. Call it before the
 * body is read. `content_type` may be absent. */
void exchange_replace_request(struct exchange *exchange, struct str method, struct str content_type,
                              struct bytes body);

/* ---- Its body ---- */

/* Waits for at least one byte. Returns 0 at the end and -1 on failure (see exchange_failure). */
ssize_t exchange_read(struct exchange *exchange, void *buffer, size_t size);

/* Reads the rest into the arena, with a NUL after it. Returns 0, or the status to answer with:
 * 413 if it is longer than `limit`, else that of exchange_failure. */
int exchange_read_all(struct exchange *exchange, size_t limit, struct bytes *body);

/* How many bytes can be read without waiting. */
size_t exchange_available(struct exchange *exchange);

/* Whether all of the body has been read. */
bool exchange_read_finished(struct exchange *exchange);

/* The request's trailers: none until the body has been read to its end. */
struct http_fields exchange_trailers(struct exchange *exchange);

struct http_failure {
    int status; /* 0 if nothing failed; 400 the client left, 408 it stalled, 413, 500 disk */
    const char *reason;
};

/* Why a read or write failed. */
struct http_failure exchange_failure(struct exchange *exchange);

/* ---- The reply's head. Changes after the commit are ignored. ---- */

void exchange_set_status(struct exchange *exchange, int status); /* 200 at first */
int exchange_status(const struct exchange *exchange);

/* A name that is no token is dropped, and control characters in a value become spaces.
 * Content-Length is the same as exchange_set_length; Transfer-Encoding is the server's to send. */
void exchange_add_header(struct exchange *exchange, struct str name, struct str value);
void exchange_set_header(struct exchange *exchange, struct str name, struct str value);
void exchange_remove_header(struct exchange *exchange, struct str name);

/* Without Content-Length. Valid until the next change. */
struct http_fields exchange_reply_headers(const struct exchange *exchange);

/* Declares the body's length; -1 takes that back. Bytes beyond it are dropped, and a reply that
 * ends short of it closes the connection. A reply that ends uncommitted needs none. */
void exchange_set_length(struct exchange *exchange, int64_t length);

/* ---- The reply's body. HEAD, 204, 205 and 304 replies drop it by themselves. ---- */

/* Bytes gather in a buffer of 8 KB; one more than it holds commits the reply.
 * These wait while the client is behind, and return false once it is gone or the reply ended.
 * A reply that ends right after a flush may still leave in one piece, with a Content-Length. */
bool exchange_write(struct exchange *exchange, const void *data, size_t size);
bool exchange_flush(struct exchange *exchange); /* commits */

bool exchange_committed(const struct exchange *exchange);
int64_t exchange_written(const struct exchange *exchange); /* buffered bytes included */

/* Before the commit: drops the buffered bytes, the status, the length and the headers. */
void exchange_reset(struct exchange *exchange);

/* Has the reply sent in chunks, so that it can end in trailers. False if it is committed, has a
 * declared length or goes to an HTTP/1.0 client. Add the trailers before the reply ends. */
bool exchange_expect_trailers(struct exchange *exchange);
void exchange_add_trailer(struct exchange *exchange, struct str name, struct str value);

/* Ends the reply now, as the handler's return would. The handler may carry on. */
void exchange_end(struct exchange *exchange);
bool exchange_ended(const struct exchange *exchange);

/* Ends the reply by breaking the connection, so that the client sees it is incomplete. */
void exchange_abort(struct exchange *exchange);

/* Each of these sends the rest of the body and ends the reply. With nothing written before, they
 * copy nothing and do not wait for the client. `body` must last as long as the arena (constant,
 * in it, or held by arena_own). The descriptor is the exchange's to close. */
void exchange_send(struct exchange *exchange, struct bytes body);
void exchange_send_file(struct exchange *exchange, int fd, int64_t offset, int64_t length);

/* Replaces the body with the HTML error page and ends the reply. Keeps the headers, except those
 * that describe the old body. A committed reply is aborted. `message` may be NULL. */
void exchange_send_error(struct exchange *exchange, int status, const char *message);

/* ---- Later: exchanges that outlive their handler ---- */

/* Keeps the exchange open after the handler returns, until exchange_finish. */
void exchange_detach(struct exchange *exchange);

/* Ends a detached exchange's reply and gives it up. Call it once, on any thread. Callbacks that
 * have not begun are dropped; from inside a callback or the handler, the exchange lasts until
 * that returns. */
void exchange_finish(struct exchange *exchange);

/* A reference keeps the memory valid after the finish, when reads and writes just fail. */
struct exchange *exchange_ref(struct exchange *exchange);
void exchange_unref(struct exchange *exchange);

/* The callbacks of one exchange run on its lane's workers, one at a time, and only once the
 * handler has returned. They may block. */
typedef void exchange_callback(struct exchange *exchange, void *arg);

void exchange_post(struct exchange *exchange, exchange_callback *callback, void *arg);

/* Each of the next four is called once, and replaces the one set before. NULL cancels. */
void exchange_after(struct exchange *exchange, int64_t milliseconds, exchange_callback *callback,
                    void *arg);
void exchange_when_readable(struct exchange *exchange, exchange_callback *callback, void *arg);
void exchange_when_writable(struct exchange *exchange, exchange_callback *callback, void *arg);

/* When the connection is seen to be lost, or the lane gives up on a drain. */
void exchange_when_broken(struct exchange *exchange, exchange_callback *callback, void *arg);

/* Readable: a read will not wait, as there are bytes, the end or a failure. Writable: the client
 * is not behind, or is gone. */
bool exchange_readable(struct exchange *exchange);
bool exchange_writable(struct exchange *exchange);

/* From now on a write takes all its bytes without waiting; the caller paces itself by
 * exchange_writable. */
void exchange_set_nonblocking(struct exchange *exchange);

/* Runs a task on a worker of the exchange's lane, at once and alongside the callbacks. It always
 * runs, even after the finish, and a drain waits for it. */
void exchange_spawn(struct exchange *exchange, exchange_callback *run, void *arg);

/* Sends a 101 with the headers set so far, and waits until it has left. From then on reads,
 * writes (unbuffered) and the readiness calls work on the bare connection, both ways at once, and
 * ending the reply closes it. False if the reply is committed or the client is gone. */
bool exchange_upgrade(struct exchange *exchange);
