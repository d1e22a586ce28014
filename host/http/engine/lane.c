#include "http/engine/admission.h"

#include "http/engine/state.h"
#include "log/log.h"

enum {
    ROUTES = 128,
    WORTH_A_THREAD = 100, /* microseconds; a worker costs about a tenth of that */
    STALL_PENALTY = 16,
    MOST_PENALTY = 200,
    STALL_MEMORY = 30 * MILLISECOND,
    WARN_EVERY = 60 * SECOND,
};

const int64_t http_latency_bounds[HTTP_LATENCY_BUCKETS] = {
    1000, 5000, 10000, 25000, 50000, 100000, 250000, 500000, 1000000, 2500000, 10000000, INT64_MAX};

struct http_lane {
    atomic_int references;
    char *name;
    int64_t max_threads;
    int64_t max_queued;

    pthread_mutex_t lock;
    pthread_cond_t retired;
    http_handler *handler;
    void *arg;
    bool held;
    int64_t running;
    int64_t held_over; /* what a hold queued, and so does not count against max_queued */
    GQueue waiting;    /* exchanges that have not begun */
    GQueue scheduled;  /* jobs of those that have, which go first */
    GQueue active;
    uint64_t rejected;
    int64_t warn_after;
    int64_t last_stall;

    atomic_uint_fast64_t errors, latency, buckets[HTTP_LATENCY_BUCKETS], cpu, allocated;
    atomic_int_fast64_t slow_until;
    atomic_uchar penalties[ROUTES]; /* quick runs that a route needs to be trusted again */
};

struct http_lane *http_lane_new(const char *name, int64_t max_threads, int64_t max_queued) {
    struct http_lane *lane = g_new(struct http_lane, 1);
    *lane = (struct http_lane){.name = g_strdup(name),
                               .max_threads = MAX(max_threads, 1),
                               .max_queued = max_queued,
                               .lock = PTHREAD_MUTEX_INITIALIZER,
                               .retired = PTHREAD_COND_INITIALIZER,
                               .held = true};
    atomic_init(&lane->references, 1);
    return lane;
}

struct http_lane *http_lane_ref(struct http_lane *lane) {
    reference_add(&lane->references);
    return lane;
}

void http_lane_unref(struct http_lane *lane) {
    if (!lane || !reference_drop(&lane->references))
        return;
    g_free(lane->name);
    g_free(lane);
}

void http_lane_set_handler(struct http_lane *lane, http_handler *handler, void *arg) {
    pthread_mutex_lock(&lane->lock);
    lane->handler = handler;
    lane->arg = arg;
    pthread_mutex_unlock(&lane->lock);
}

static void begin(struct http_lane *lane, struct exchange *exchange) {
    exchange->handler = lane->handler;
    exchange->handler_arg = lane->arg;
    g_queue_push_tail_link(&lane->active, &exchange->lane_link);
}

static struct job *next_job(struct http_lane *lane) {
    if (lane->scheduled.length)
        return g_queue_pop_head_link(&lane->scheduled)->data;
    if (lane->held || !lane->waiting.length)
        return NULL;
    struct exchange *exchange = g_queue_pop_head_link(&lane->waiting)->data;
    lane->held_over -= lane->held_over > 0;
    begin(lane, exchange);
    return &exchange->job;
}

static void fill_slots(struct http_lane *lane) {
    for (struct job *job; lane->running < lane->max_threads && (job = next_job(lane));) {
        lane->running++;
        pool_submit(job);
    }
}

void http_lane_hold(struct http_lane *lane) {
    pthread_mutex_lock(&lane->lock);
    lane->held = true;
    pthread_mutex_unlock(&lane->lock);
}

void http_lane_release(struct http_lane *lane) {
    pthread_mutex_lock(&lane->lock);
    if (lane->held)
        lane->held_over = lane->waiting.length;
    lane->held = false;
    fill_slots(lane);
    pthread_mutex_unlock(&lane->lock);
}

enum admission lane_admit(struct http_lane *lane, struct exchange *exchange) {
    enum admission admission = ADMISSION_REFUSED;
    bool warn = false;
    pthread_mutex_lock(&lane->lock);
    if (!lane->held && lane->running < lane->max_threads) {
        lane->running++;
        begin(lane, exchange);
        admission = ADMISSION_RUN;
    } else if (lane->held || lane->waiting.length - lane->held_over < lane->max_queued) {
        g_queue_push_tail_link(&lane->waiting, &exchange->lane_link);
        admission = ADMISSION_QUEUED;
    } else {
        lane->rejected++;
        warn = exchange->arrived >= lane->warn_after;
        if (warn)
            lane->warn_after = exchange->arrived + WARN_EVERY;
    }
    pthread_mutex_unlock(&lane->lock);
    if (warn)
        log_warning(lane->name,
                    "answering 503: max_threads (%lld) and max_queued (%lld) are both reached",
                    (long long)lane->max_threads, (long long)lane->max_queued);
    return admission;
}

void lane_schedule(struct http_lane *lane, struct job *job) {
    pthread_mutex_lock(&lane->lock);
    bool has_slot = lane->running < lane->max_threads;
    if (has_slot)
        lane->running++;
    else
        g_queue_push_tail_link(&lane->scheduled, &job->link);
    pthread_mutex_unlock(&lane->lock);
    if (has_slot)
        pool_submit(job);
}

struct job *lane_leave(struct http_lane *lane) {
    pthread_mutex_lock(&lane->lock);
    struct job *next = next_job(lane);
    lane->running -= !next;
    pthread_mutex_unlock(&lane->lock);
    return next;
}

void lane_enlist(struct http_lane *lane, struct exchange *exchange) {
    pthread_mutex_lock(&lane->lock);
    g_queue_push_tail_link(&lane->active, &exchange->lane_link);
    pthread_mutex_unlock(&lane->lock);
}

void lane_retire(struct http_lane *lane, struct exchange *exchange) {
    pthread_mutex_lock(&lane->lock);
    g_queue_unlink(&lane->active, &exchange->lane_link);
    pthread_cond_broadcast(&lane->retired);
    pthread_mutex_unlock(&lane->lock);
}

static GList *next_begun_with(GList *link, const void *arg) {
    while (link && ((struct exchange *)link->data)->handler_arg != arg)
        link = link->next;
    return link;
}

bool http_lane_drain(struct http_lane *lane, void *arg, int64_t milliseconds) {
    int64_t deadline = clock_after(milliseconds);
    pthread_mutex_lock(&lane->lock);
    while (next_begun_with(lane->active.head, arg) && clock_now() < deadline)
        clock_wait(&lane->retired, &lane->lock, deadline);
    bool drained = !next_begun_with(lane->active.head, arg);
    pthread_mutex_unlock(&lane->lock);
    return drained;
}

static void break_exchanges(struct http_lane *lane, void *arg, bool all) {
    g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func((GDestroyNotify)exchange_unref);
    pthread_mutex_lock(&lane->lock);
    for (GList *link = lane->active.head; (link = next_begun_with(link, arg)); link = link->next)
        if (all || ((struct exchange *)link->data)->endless)
            g_ptr_array_add(found, exchange_ref(link->data));
    pthread_mutex_unlock(&lane->lock);
    for (size_t i = 0; i < found->len; i++)
        exchange_break(found->pdata[i], (struct http_failure){503, "the application is stopping"});
}

void http_lane_break(struct http_lane *lane, void *arg) {
    break_exchanges(lane, arg, true);
}

void http_lane_break_endless(struct http_lane *lane, void *arg) {
    break_exchanges(lane, arg, false);
}

void lane_count_reply(struct http_lane *lane, int status, int64_t latency) {
    size_t bucket = 0;
    while (latency > http_latency_bounds[bucket])
        bucket++;
    lane->buckets[bucket]++;
    lane->latency += (uint64_t)latency;
    if (status >= 500)
        lane->errors++;
}

void lane_charge(struct http_lane *lane, int64_t cpu, uint64_t allocated) {
    lane->cpu += (uint64_t)cpu;
    lane->allocated += allocated;
}

struct http_lane_stats http_lane_stats(struct http_lane *lane) {
    struct http_lane_stats stats = {.errors = lane->errors,
                                    .latency_microseconds = lane->latency,
                                    .cpu_microseconds = lane->cpu,
                                    .allocated_bytes = lane->allocated};
    for (size_t i = 0; i < HTTP_LATENCY_BUCKETS; i++)
        stats.requests += stats.latency_buckets[i] = lane->buckets[i];
    pthread_mutex_lock(&lane->lock);
    stats.rejected = lane->rejected;
    stats.active = lane->active.length;
    stats.threads = lane->running;
    stats.queued = lane->waiting.length;
    pthread_mutex_unlock(&lane->lock);
    return stats;
}

bool lane_is_quick(struct http_lane *lane, unsigned route, int64_t now) {
    return !lane->penalties[route % ROUTES] && now >= lane->slow_until;
}

/* Threads may overwrite each other's changes, which only delays the learning. */
static void change_penalty(struct http_lane *lane, unsigned route, int change) {
    atomic_uchar *penalty = &lane->penalties[route % ROUTES];
    int old = *penalty, new = CLAMP(old + change, 0, MOST_PENALTY);
    if (new != old)
        atomic_store_explicit(penalty, new, memory_order_relaxed);
}

void lane_note_run(struct http_lane *lane, unsigned route, int64_t duration) {
    change_penalty(lane, route, duration > WORTH_A_THREAD ? 2 : -1);
}

/* When stalls pile up, the slow requests are on routes not seen yet, so all are kept away. */
void lane_note_stall(struct http_lane *lane, unsigned route, int64_t now) {
    change_penalty(lane, route, STALL_PENALTY);
    pthread_mutex_lock(&lane->lock);
    if (lane->running > 2 && now - lane->last_stall < 2 * STALL_MEMORY)
        lane->slow_until = now + STALL_MEMORY;
    lane->last_stall = now;
    pthread_mutex_unlock(&lane->lock);
}
