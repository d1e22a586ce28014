/* lane.h: one app's way in. A lane admits exchanges up to its caps, answers 503 beyond them, and
 * runs its handler on threads that the whole process shares. Those have large stacks, come and go
 * by themselves, and run thread-specific destructors as they end. Safe on any thread. */
#pragma once

#include "http/exchange.h"

struct http_lane;

/* May block for as long as it likes. */
typedef void http_handler(struct exchange *exchange, void *arg);

/* A new lane is held and has no handler. `name` is copied, for the log. */
struct http_lane *http_lane_new(const char *name, int64_t max_threads, int64_t max_queued);
struct http_lane *http_lane_ref(struct http_lane *lane);
void http_lane_unref(struct http_lane *lane);

/* For exchanges that begin from now on, queued ones included. With no handler they get a 503. */
void http_lane_set_handler(struct http_lane *lane, http_handler *handler, void *arg);

/* A held lane begins no exchange and queues them; those already begun carry on. The queue of a
 * held lane is capped only by the limit on connections. Holds do not nest. Release a lane before
 * its last unref, so that what it has queued is answered. */
void http_lane_hold(struct http_lane *lane);
void http_lane_release(struct http_lane *lane);

/* Waits until every exchange begun with this `arg` is finished, detached ones included, and their
 * callbacks and tasks have returned. Hold the lane or change its handler first. False after
 * `milliseconds`: `arg` is then still in use. */
bool http_lane_drain(struct http_lane *lane, void *arg, int64_t milliseconds);

/* Breaks the connections of those exchanges: their reads and writes fail, and their
 * exchange_when_broken callbacks run. Follow it with another drain. */
void http_lane_break(struct http_lane *lane, void *arg);

/* Breaks only those that have no end to wait for, and whose clients connect again: upgraded
 * connections, and event streams that answer a GET. */
void http_lane_break_endless(struct http_lane *lane, void *arg);

enum { HTTP_LATENCY_BUCKETS = 12 };

/* Upper bounds in microseconds. The last is INT64_MAX. */
extern const int64_t http_latency_bounds[HTTP_LATENCY_BUCKETS];

struct http_lane_stats {
    uint64_t requests;                              /* finished */
    uint64_t errors;                                /* of those, with a status of 500 or more */
    uint64_t rejected;                              /* by the caps; not among the requests */
    uint64_t latency_microseconds;                  /* in all, from the last header to the finish */
    uint64_t latency_buckets[HTTP_LATENCY_BUCKETS]; /* not cumulative */
    uint64_t cpu_microseconds;
    uint64_t allocated_bytes; /* see http_threads_set_allocation_meter */
    int64_t active;           /* begun and not finished */
    int64_t threads;          /* running its code now */
    int64_t queued;
};

struct http_lane_stats http_lane_stats(struct http_lane *lane);

/* Has every thread that has run a handler replaced: idle ones now, busy ones when they are done.
 * A fresh thread holds none of the thread-locals that pin an undeployed app. Does not wait. */
void http_threads_renew(void);

/* `reader` gives the bytes that the calling thread has allocated so far. It is read along with the
 * thread's CPU clock, every few milliseconds of work, and the rise is charged to the lanes. */
void http_threads_set_allocation_meter(uint64_t (*reader)(void));
