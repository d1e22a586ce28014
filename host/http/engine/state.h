/* state.h: the inside of an exchange, which its loop and its handler's threads share.
 *
 * Each side changes the state under the lock and leaves through exchange_publish, which wakes
 * whoever can now go on: a blocked thread, a callback, or the suspended connection. Nobody
 * signals anybody directly, so no wake-up can be missed.
 *
 * Locks are taken in this order: exchange, lane, pool, timers. */
#pragma once

#include <microhttpd.h>
#include <stdatomic.h>

#include "http/engine/pool.h"
#include "http/engine/timer.h"
#include "http/lane.h"

/* How much of a body, in either direction, may wait in memory for the other side. */
enum { BODY_WINDOW = 256 * 1024 };

/* A handler that keeps up with an upload earns a wider window, and so is woken less often. */
enum { WIDEST_UPLOAD_WINDOW = 4 * BODY_WINDOW };

#define CLIENT_LEFT ((struct http_failure){400, "The client closed the connection."})
#define CLIENT_STALLED ((struct http_failure){408, "The client was silent or slow for too long."})
#define BODY_TOO_LARGE ((struct http_failure){413, "The body is larger than limits.body_size."})

static inline void reference_add(atomic_int *count) {
    atomic_fetch_add_explicit(count, 1, memory_order_relaxed);
}

/* True if it was the last. */
static inline bool reference_drop(atomic_int *count) {
    return atomic_fetch_sub_explicit(count, 1, memory_order_acq_rel) == 1;
}

/* The request's body, on its way from the loop to the handler. */
struct inflow {
    GString *bytes;
    size_t taken;
    size_t window;
    /* What follows those bytes, if the handler had to be let on with its reply. -1 if none. */
    int spool;
    int64_t spool_size;
    int64_t spool_taken;
    bool complete;
    bool replaced; /* the client's bytes are not wanted */
    struct arena *trailer_arena;
    struct http_fields trailers;
};

/* The reply, on its way from the handler to the loop. */
struct outflow {
    int status;
    struct http_fields headers;
    size_t header_room;
    struct http_fields trailers;
    size_t trailer_room;
    int64_t length;
    int64_t written;
    size_t buffer_size;
    GString *bytes;
    struct bytes borrowed; /* in place of `bytes` */
    int file;              /* likewise; -1 if none */
    int64_t file_offset;
    struct gzip *gzip;
    bool varies;          /* by Accept-Encoding */
    bool stands_for_gzip; /* a 304 whose 200 would be compressed */
    bool chunked;
    bool nonblocking;
    bool committed;
    bool due; /* the loop should send what there is */
    bool ended;
    bool aborted;
    bool upgrade;
};

/* What only the thread that runs the loop touches, without the lock. */
struct wire {
    struct str target;
    bool head_read;
    bool body_read;
    bool dispatched;
    bool gathering; /* the handler waits for a small body */
    bool ready;     /* in the loop's queue */
    bool unpublished;
    bool held_back; /* the last bytes offered were left with the library */
    bool answered;
    bool close_after;
    int64_t received;
    int64_t discarded;
    int64_t body_wait;
    size_t head_room; /* what the library has left for the reply's headers */
    struct MHD_Response *stream;
    GString *sending; /* swapped with the outflow's bytes when it has all been sent */
    size_t sending_at;
    int status;
    int64_t sent;
    struct job release;
    GList link; /* in the loop's gathering queue, ready queue or spares */
};

enum suspension { SUSPENDED_NOT, SUSPENDED_FOR_ROOM, SUSPENDED_FOR_REPLY };

struct callback {
    exchange_callback *run;
    void *arg;
};

struct exchange {
    struct arena *arena;
    atomic_int references;

    /* Fixed before a handler sees the exchange. */
    struct connection *connection;
    uint64_t number;
    int64_t arrived;
    struct http_request request;
    struct http_request as_sent;
    struct str authority; /* the host asked for */
    struct http_lane *lane;
    unsigned route;
    struct job job;

    const struct http_origin *origin;

    /* Under the lane's lock. */
    GList lane_link;
    http_handler *handler;
    void *handler_arg;

    struct wire wire;
    atomic_bool endless; /* see http_lane_break_endless */

    pthread_mutex_t lock;
    pthread_cond_t changed;
    int waiters;
    bool attached; /* the connection is open and this is its request */
    enum suspension suspended;
    struct exchange *next_resumed;
    struct http_failure failure;
    struct inflow in;
    struct outflow out;
    struct tunnel *tunnel;
    struct str user;

    bool begun;
    bool detached;
    bool finished;
    bool busy; /* the job is queued or running */
    int uses;  /* one each for not finished, busy and every task; any of them hold one reference */
    GQueue posted;
    struct callback on_broken, on_readable, on_writable, on_time;
    int64_t time_due;
    bool time_up;
    struct timer timer;
};

/* ---- exchange.c ---- */

/* `spare` is NULL or comes from exchange_recycle. */
struct exchange *exchange_new(struct connection *connection, struct exchange *spare);

/* Like exchange_unref, but after the last reference returns true and keeps the memory. */
bool exchange_recycle(struct exchange *exchange);
void exchange_free_spare(void *spare);

static inline void exchange_lock(struct exchange *exchange) {
    pthread_mutex_lock(&exchange->lock);
}

/* Only if nothing has changed that another side waits for. */
static inline void exchange_unlock(struct exchange *exchange) {
    pthread_mutex_unlock(&exchange->lock);
}

/* Unlocks, and wakes those who can go on. */
void exchange_publish(struct exchange *exchange);

/* With the lock: waits until `ready`, giving the lock up meanwhile. */
void exchange_await(struct exchange *exchange, bool (*ready)(const struct exchange *));

/* Without the lock: makes reads and writes fail, and has the connection closed. */
void exchange_break(struct exchange *exchange, struct http_failure failure);

/* ---- inflow.c, with the lock ---- */

bool inflow_is_readable(const struct exchange *exchange);

/* Whether inflow_put should be called: there is room, or the bytes can be spooled or dropped. */
bool inflow_is_open(const struct exchange *exchange);
bool inflow_is_unwanted(const struct exchange *exchange);

/* False if the disk failed. */
bool inflow_put(struct exchange *exchange, struct bytes data);

/* ---- outflow.c, with the lock ---- */

bool outflow_is_writable(const struct exchange *exchange);
bool outflow_has_body(const struct exchange *exchange);
void outflow_end(struct exchange *exchange);

/* ---- reply_head.c, with the lock ---- */

void reply_head_remove(struct outflow *out, struct str name);

/* ---- running.c ---- */

/* Hands the exchange to its lane, or answers 503. True if the caller got a slot, and must call
 * exchange_run or submit the exchange's job. */
bool exchange_admit(struct exchange *exchange);

/* Runs the handler or the callbacks that are due. Returns the job that inherits the slot. */
struct job *exchange_run(struct exchange *exchange);

/* With the lock: whether the caller must pass the exchange's job to lane_schedule. */
bool exchange_claim_callbacks(struct exchange *exchange);
