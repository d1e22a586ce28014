#include "admin/counters.h"

#include "jvm/census.h"
#include "jvm/usage.h"
#include "session/store.h"

const struct counter_kind counter_kinds[COUNTER_KINDS] = {
    [COUNTER_REQUESTS] = {"requests", "hostel_requests_total", "Requests that have ended."},
    [COUNTER_ERRORS] = {"errors", "hostel_request_errors_total",
                        "Requests that ended with a status of 500 or more."},
    [COUNTER_REJECTED] = {"rejected", "hostel_requests_rejected_total",
                          "Requests refused by the app's caps."},
    [COUNTER_CPU] = {"cpu_seconds", "hostel_request_cpu_seconds_total", "CPU time of requests."},
    [COUNTER_ALLOCATED] = {"allocated_bytes", "hostel_request_allocated_bytes_total",
                           "Heap that requests allocated."},
    [COUNTER_ACTIVE] = {"active", "hostel_requests_active",
                        "Requests that have begun and not ended."},
    [COUNTER_QUEUED] = {"queued", "hostel_requests_queued", "Requests that wait to begin."},
    [COUNTER_THREADS] = {"threads", "hostel_app_threads",
                         "Threads that the app started, or that serve it now."},
    [COUNTER_SESSIONS] = {"sessions", "hostel_sessions", "Sessions that this host holds."},
    [COUNTER_CLASSES] = {"classes", "hostel_app_classes",
                         "Classes that the app's loader has defined."},
};

struct counters counters_read(struct app *app, const struct instance *running,
                              GHashTable *threads) {
    struct http_lane_stats lane = http_lane_stats(app->lane);
    const struct usage_threads *own = g_hash_table_lookup(threads, app->name);
    return (struct counters){
        .lane = lane,
        .values = {
            [COUNTER_REQUESTS] = (double)lane.requests,
            [COUNTER_ERRORS] = (double)lane.errors,
            [COUNTER_REJECTED] = (double)lane.rejected,
            [COUNTER_CPU] = (double)lane.cpu_microseconds / G_USEC_PER_SEC,
            [COUNTER_ALLOCATED] = (double)lane.allocated_bytes,
            [COUNTER_ACTIVE] = (double)lane.active,
            [COUNTER_QUEUED] = (double)lane.queued,
            [COUNTER_THREADS] = (double)(lane.threads + (own ? own->count : 0)),
            [COUNTER_SESSIONS] = (double)session_store_count(app->sessions),
            [COUNTER_CLASSES] = running ? (double)census_classes(running->webapp->loader) : 0,
        }};
}
