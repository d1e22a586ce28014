/* loop.h: one event loop, which drives a libmicrohttpd daemon and runs quick handlers itself.
 *
 * A loop is a job that passes from thread to thread. Between two runs of the library its thread
 * takes a turn in a handler. If that blocks, or is still running a millisecond later, the loop
 * goes on in another thread and the first carries on as a plain worker.
 *
 * Unless marked, fields and functions are for the thread that has the loop. */
#pragma once

#include <semaphore.h>

#include "http/engine/site.h"
#include "http/engine/state.h"

/* A descriptor that the loop waits on besides the library's. Edge-triggered. */
struct watch {
    int fd;
    void (*ready)(struct watch *watch);
};

enum loop_order { LOOP_SERVE, LOOP_DRAIN, LOOP_STOP };

struct loop {
    struct site *site;
    struct MHD_Daemon *daemon;
    int listener; /* -1 once closed */
    int library_epoll;
    int epoll;
    struct watch bell;
    size_t watches;
    struct job job;
    int64_t now;
    int64_t watches_due;
    int64_t sweep_due;
    int64_t last_sweep;
    GQueue connections;
    GQueue lingering;
    GQueue gathering;
    GQueue ready; /* exchanges that wait for their turn, each with a reference */
    GQueue spares;
    GSList *unpublished; /* exchanges, each with a reference */
    int64_t publish_due;
    struct exchange *in_turn;

    /* Any thread. */
    atomic_uint_fast64_t turn; /* odd during a turn; whoever makes it even has the loop */
    atomic_bool watched;
    uint64_t turn_last_seen; /* the watchdog's */
    struct timer watchdog;
    struct exchange *_Atomic resumed; /* a stack */
    atomic_bool sleeping;
    _Atomic enum loop_order order;
    atomic_bool drained;
    sem_t stopped;
};

/* Any thread. The loop takes over `listener`, even on failure, and lives in the site's arena. */
struct loop *loop_start(struct site *site, int listener, size_t connection_limit,
                        struct error *err);
void loop_drain(struct loop *loop);
void loop_stop(struct loop *loop); /* waits */

/* Any thread: has the exchange's suspended connection resumed. Call the first with the exchange's
 * lock, and then the second. No thread but the loop's ever calls the library. */
void loop_resume(struct loop *loop, struct exchange *exchange);
void loop_wake(struct loop *loop);

/* Any thread, before it blocks: if it is in a turn, the loop goes on without it. */
void loop_let_go(void);

/* Has the exchange's handler run, here or on a worker. */
void loop_dispatch(struct loop *loop, struct exchange *exchange);

/* Dispatches the exchange in a moment, unless that is done sooner or it is taken back. */
void loop_gather(struct loop *loop, struct exchange *exchange);
void loop_stop_gathering(struct loop *loop, struct exchange *exchange);

/* Has exchange_publish called before the loop sleeps, and within a millisecond. */
void loop_publish_soon(struct loop *loop, struct exchange *exchange);

void loop_watch(struct loop *loop, struct watch *watch);
void loop_unwatch(struct loop *loop, struct watch *watch);

struct exchange *loop_new_exchange(struct loop *loop, struct connection *connection);

/* exchange_unref, keeping the memory for the next request. */
void loop_release_exchange(struct loop *loop, struct exchange *exchange);
