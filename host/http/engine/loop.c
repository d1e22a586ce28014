#include "http/engine/loop.h"

#include <poll.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "http/engine/admission.h"
#include "http/engine/connection.h"
#include "http/engine/deadlines.h"
#include "http/engine/meter.h"
#include "http/engine/protocol.h"
#include "http/engine/response.h"

enum {
    LONGEST_TURN = MILLISECOND,
    LONGEST_GATHERING = 100 * MILLISECOND,
    MOST_SPARES = 256,
    DRAIN_CHECK = 10 * MILLISECOND,
};

static pthread_mutex_t all_loops_lock = PTHREAD_MUTEX_INITIALIZER;
static GSList *all_loops;

static _Thread_local struct {
    struct loop *loop;
    uint64_t turn;
} this_thread;

static bool end_turn(struct loop *loop, uint64_t turn) {
    uint_fast64_t expected = turn;
    return atomic_compare_exchange_strong(&loop->turn, &expected, turn + 1);
}

void loop_let_go(void) {
    struct loop *loop = g_steal_pointer(&this_thread.loop);
    if (loop && end_turn(loop, this_thread.turn))
        pool_submit_first(&loop->job);
}

static void wake_watchdog(struct loop *loop) {
    if (loop->watched || atomic_exchange(&loop->watched, true))
        return;
    site_ref(loop->site);
    timer_start(&loop->watchdog, clock_now() + LONGEST_TURN);
}

/* Looks in for as long as turns are taken, and then sleeps. */
static void watch_over(void *arg) {
    struct loop *loop = arg;
    uint64_t turn = loop->turn;
    bool same = turn == loop->turn_last_seen;
    loop->turn_last_seen = turn;
    if (same && turn % 2 && end_turn(loop, turn))
        pool_submit_first(&loop->job);
    loop->watched = false;
    if (!same || loop->turn != turn)
        wake_watchdog(loop);
    site_unref(loop->site);
}

struct exchange *loop_new_exchange(struct loop *loop, struct connection *connection) {
    GList *spare = g_queue_pop_head_link(&loop->spares);
    return exchange_new(connection, spare ? spare->data : NULL);
}

void loop_release_exchange(struct loop *loop, struct exchange *exchange) {
    if (loop->spares.length == MOST_SPARES)
        exchange_unref(exchange);
    else if (exchange_recycle(exchange))
        g_queue_push_head_link(&loop->spares, &exchange->wire.link);
}

void loop_publish_soon(struct loop *loop, struct exchange *exchange) {
    if (exchange->wire.unpublished)
        return;
    if (!loop->unpublished)
        loop->publish_due = loop->now + MILLISECOND;
    exchange->wire.unpublished = true;
    loop->unpublished = g_slist_prepend(loop->unpublished, exchange_ref(exchange));
}

static void publish_and_unref(void *arg) {
    struct exchange *exchange = arg;
    exchange->wire.unpublished = false;
    exchange_lock(exchange);
    exchange_publish(exchange);
    exchange_unref(exchange);
}

static bool deserves_turn(const struct loop *loop, const struct exchange *exchange) {
    return exchange->wire.body_read && lane_is_quick(exchange->lane, exchange->route, loop->now);
}

static void give_to_worker(struct exchange *exchange) {
    if (exchange_admit(exchange))
        pool_submit(&exchange->job);
}

void loop_gather(struct loop *loop, struct exchange *exchange) {
    exchange->wire.gathering = true;
    g_queue_push_tail_link(&loop->gathering, &exchange->wire.link);
}

void loop_stop_gathering(struct loop *loop, struct exchange *exchange) {
    if (exchange->wire.gathering)
        g_queue_unlink(&loop->gathering, &exchange->wire.link);
    exchange->wire.gathering = false;
}

static int64_t gathering_due(const struct loop *loop) {
    const struct exchange *oldest = loop->gathering.head ? loop->gathering.head->data : NULL;
    return oldest ? oldest->arrived + LONGEST_GATHERING : NEVER;
}

void loop_dispatch(struct loop *loop, struct exchange *exchange) {
    loop_stop_gathering(loop, exchange);
    exchange->wire.dispatched = true;
    if (exchange->wire.body_read && !deserves_turn(loop, exchange)) {
        give_to_worker(exchange);
        return;
    }
    /* A body that is still to be read may well be complete by the end of this run. */
    exchange->wire.ready = true;
    g_queue_push_tail_link(&loop->ready, &exchange_ref(exchange)->wire.link);
}

/* False if the loop went on in another thread meanwhile. */
static bool take_turn(struct loop *loop, struct exchange *exchange) {
    loop->in_turn = exchange;
    uint64_t turn = ++loop->turn;
    wake_watchdog(loop);
    this_thread.loop = loop;
    this_thread.turn = turn;
    struct job *next = exchange_run(exchange);
    this_thread.loop = NULL;
    bool kept = end_turn(loop, turn);
    if (next)
        (kept ? pool_submit : pool_continue)(next);
    if (!kept)
        return false;
    loop->in_turn = NULL;
    loop->now = clock_now();
    response_queue_early(exchange);
    return true;
}

/* Stops after a millisecond, so that the replies so far can leave. */
static bool serve_ready(struct loop *loop) {
    int64_t until = loop->now + LONGEST_TURN;
    while (loop->ready.length && loop->now < until && !pool_thread_is_stale()) {
        struct exchange *exchange = g_queue_pop_head_link(&loop->ready)->data;
        exchange->wire.ready = false;
        if (!deserves_turn(loop, exchange))
            give_to_worker(exchange);
        else if (exchange_admit(exchange) && !take_turn(loop, exchange))
            return false;
        loop_release_exchange(loop, exchange);
    }
    return true;
}

static void add_to_epoll(struct loop *loop, struct watch *watch, uint32_t events) {
    struct epoll_event event = {events | EPOLLET, {.ptr = watch}};
    epoll_ctl(loop->epoll, EPOLL_CTL_ADD, watch->fd, &event);
}

void loop_watch(struct loop *loop, struct watch *watch) {
    add_to_epoll(loop, watch, EPOLLIN | EPOLLOUT | EPOLLRDHUP);
    loop->watches++;
}

void loop_unwatch(struct loop *loop, struct watch *watch) {
    epoll_ctl(loop->epoll, EPOLL_CTL_DEL, watch->fd, NULL);
    loop->watches--;
}

static void serve_watches(struct loop *loop) {
    struct epoll_event events[128];
    int count = epoll_wait(loop->epoll, events, G_N_ELEMENTS(events), 0);
    for (int i = 0; i < count; i++) {
        struct watch *watch = events[i].data.ptr;
        if (watch->ready)
            watch->ready(watch);
    }
    loop->watches_due = loop->now + MILLISECOND;
}

static void ring(struct loop *loop) {
    eventfd_write(loop->bell.fd, 1);
}

void loop_resume(struct loop *loop, struct exchange *exchange) {
    exchange->next_resumed = loop->resumed;
    while (!atomic_compare_exchange_weak(&loop->resumed, &exchange->next_resumed, exchange))
        continue;
}

void loop_wake(struct loop *loop) {
    if (loop->sleeping && atomic_exchange(&loop->sleeping, false))
        ring(loop);
}

static void resume_connections(struct loop *loop) {
    struct exchange *exchange = loop->resumed ? atomic_exchange(&loop->resumed, NULL) : NULL;
    for (; exchange; exchange = exchange->next_resumed)
        MHD_resume_connection(exchange->connection->handle);
}

/* In milliseconds, as poll takes them. */
static int time_to_sleep(struct loop *loop) {
    MHD_UNSIGNED_LONG_LONG library = INT_MAX;
    if (loop->ready.length || loop->order == LOOP_STOP || pool_thread_is_stale() ||
        (MHD_get_timeout(loop->daemon, &library) == MHD_YES && !library))
        return 0;
    int64_t sleep = MIN(loop->sweep_due, gathering_due(loop)) - loop->now;
    if (!meter_is_settled())
        sleep = MIN(sleep, METER_DELAY);
    if (loop->order == LOOP_DRAIN)
        sleep = MIN(sleep, DRAIN_CHECK);
    return (int)CLAMP(sleep / MILLISECOND + 1, 0, (int64_t)MIN(library, INT_MAX));
}

/* The library is never left to wait by itself: when it gets exactly as many events as its array
 * holds, it waits for more before it serves them. */
static void await_events(struct loop *loop) {
    int timeout = time_to_sleep(loop);
    struct pollfd sources[] = {{loop->library_epoll, POLLIN, 0}, {loop->epoll, POLLIN, 0}};
    if (loop->unpublished && (timeout || loop->now >= loop->publish_due))
        g_clear_slist(&loop->unpublished, publish_and_unref);
    if (timeout) {
        loop->sleeping = true;
        if (!loop->resumed && poll(sources, G_N_ELEMENTS(sources), timeout) == 0)
            meter_settle();
        loop->sleeping = false;
        loop->now = clock_now();
    }
    if (sources[1].revents || (!timeout && loop->watches && loop->now >= loop->watches_due))
        serve_watches(loop);
}

static void run_library(struct loop *loop) {
    resume_connections(loop);
    MHD_run_wait(loop->daemon, 0);
    loop->now = clock_now();
}

/* Connections that the kernel has accepted are taken in first, or they would be reset. */
static void close_listener(struct loop *loop) {
    if (loop->listener < 0)
        return;
    struct pollfd backlog = {loop->listener, POLLIN, 0};
    for (int round = 0; round < 1000 && poll(&backlog, 1, 0) > 0; round++)
        run_library(loop);
    MHD_quiesce_daemon(loop->daemon);
    close(loop->listener);
    loop->listener = -1;
}

/* With the site's memory, as a handler may ring the bell after the stop. */
static void close_descriptors(void *arg) {
    struct loop *loop = arg;
    close(loop->epoll);
    close(loop->bell.fd);
}

static void shut_down(struct loop *loop) {
    close_listener(loop);
    for (GList *link = loop->connections.head; link; link = link->next)
        connection_break(link->data, (struct http_failure){503, "the server is stopping"});
    resume_connections(loop);
    MHD_stop_daemon(loop->daemon);
    connections_end_lingering(loop, NEVER);
    g_clear_slist(&loop->unpublished, publish_and_unref);
    while (loop->ready.length)
        exchange_unref(g_queue_pop_head_link(&loop->ready)->data);
    while (loop->spares.length)
        exchange_free_spare(g_queue_pop_head_link(&loop->spares)->data);
    sem_post(&loop->stopped);
}

/* False if the loop has left this thread. */
static bool serve(struct loop *loop) {
    while (loop->order != LOOP_STOP) {
        if (pool_thread_is_stale()) {
            pool_submit_first(&loop->job);
            return false;
        }
        run_library(loop);
        while (loop->now >= gathering_due(loop))
            loop_dispatch(loop, loop->gathering.head->data);
        if (loop->now >= loop->sweep_due)
            deadlines_sweep(loop);
        if (loop->order == LOOP_DRAIN) {
            close_listener(loop);
            loop->drained = connections_are_at_rest(loop);
        }
        if (!serve_ready(loop))
            return false;
        await_events(loop);
    }
    return true;
}

static void run(void *arg) {
    struct loop *loop = arg;
    struct site *site = site_ref(loop->site); /* this thread may come back after the stop */
    loop->now = clock_now();
    struct exchange *stalled = g_steal_pointer(&loop->in_turn);
    if (stalled) {
        lane_note_stall(stalled->lane, stalled->route, loop->now);
        loop_release_exchange(loop, stalled);
    }
    if (serve(loop))
        shut_down(loop);
    site_unref(site);
}

struct loop *loop_start(struct site *site, int listener, size_t connection_limit,
                        struct error *err) {
    struct loop *loop = ARENA_NEW(site->arena, struct loop);
    *loop = (struct loop){.site = site,
                          .listener = listener,
                          .epoll = epoll_create1(EPOLL_CLOEXEC),
                          .bell.fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
                          .sweep_due = NEVER,
                          .watchdog = {.fire = watch_over, .arg = loop}};
    arena_own(site->arena, loop, close_descriptors);
    if (loop->epoll >= 0 && loop->bell.fd >= 0)
        loop->daemon = protocol_start_daemon(loop, connection_limit);
    if (!loop->daemon) {
        error_set_errno(err, "cannot start libmicrohttpd");
        close(listener);
        return NULL;
    }
    loop->library_epoll = MHD_get_daemon_info(loop->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;
    add_to_epoll(loop, &loop->bell, EPOLLIN);
    sem_init(&loop->stopped, 0, 0);
    pthread_mutex_lock(&all_loops_lock);
    all_loops = g_slist_prepend(all_loops, loop);
    pthread_mutex_unlock(&all_loops_lock);
    job_init(&loop->job, run, loop);
    pool_submit_first(&loop->job);
    return loop;
}

void loop_drain(struct loop *loop) {
    loop->order = LOOP_DRAIN;
    ring(loop);
}

void loop_stop(struct loop *loop) {
    pthread_mutex_lock(&all_loops_lock);
    all_loops = g_slist_remove(all_loops, loop);
    pthread_mutex_unlock(&all_loops_lock);
    loop->order = LOOP_STOP;
    ring(loop);
    while (sem_wait(&loop->stopped) != 0)
        continue;
}

void http_threads_renew(void) {
    pool_renew();
    pthread_mutex_lock(&all_loops_lock);
    for (GSList *link = all_loops; link; link = link->next)
        ring(link->data);
    pthread_mutex_unlock(&all_loops_lock);
}
