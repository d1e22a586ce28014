/* counters.h: what is counted for each app, as one table that the API and the metrics both read. */
#pragma once

#include "admin/call.h"

enum counter {
    COUNTER_REQUESTS,
    COUNTER_ERRORS,
    COUNTER_REJECTED,
    COUNTER_CPU,
    COUNTER_ALLOCATED,
    COUNTER_ACTIVE,
    COUNTER_QUEUED,
    COUNTER_THREADS,
    COUNTER_SESSIONS,
    COUNTER_CLASSES,
    COUNTER_KINDS,
};

struct counter_kind {
    const char *key;    /* in the API */
    const char *metric; /* one that ends in _total only rises */
    const char *help;
};

extern const struct counter_kind counter_kinds[COUNTER_KINDS];

struct counters {
    double values[COUNTER_KINDS];
    struct http_lane_stats lane; /* for its latencies */
};

/* `threads` is from usage_threads, which is taken once for all apps. */
struct counters counters_read(struct app *app, const struct instance *running, GHashTable *threads);
