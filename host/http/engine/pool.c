#include "http/engine/pool.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>

#include "http/engine/meter.h"
#include "http/engine/timer.h"
#include "log/log.h"

enum {
    STACK_SIZE = 1536 * 1024, /* Java's 1 MB and room for C; below a huge page */
    RETIRE_AFTER = 30 * SECOND,
    RETRY_AFTER = 100 * MILLISECOND,
};

struct worker {
    GList link; /* in the idle stack */
    bool idle;
    sem_t wake;
    struct job *job;
    unsigned generation;
};

static void retry_growth(void *unused);

static struct {
    pthread_mutex_t lock;
    GQueue idle; /* the thread that worked last comes first, so that the others can retire */
    GQueue backlog;
    bool growing; /* a thread is being made; it makes the next, which spares the submitter */
    bool exhausted;
    struct timer retry;
    atomic_uint generation;
} pool = {.lock = PTHREAD_MUTEX_INITIALIZER, .retry = {.fire = retry_growth}};

static _Thread_local struct worker self;

static void *work(void *unused);

static int start_thread(void) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_t thread;
    int failure = pthread_create(&thread, &attributes, work, NULL);
    pthread_attr_destroy(&attributes);
    return failure;
}

static void grow_and_unlock(void) {
    bool grow = pool.backlog.length && !pool.growing;
    pool.growing |= grow;
    pthread_mutex_unlock(&pool.lock);
    int failure = grow ? start_thread() : 0;
    if (!failure)
        return;
    pthread_mutex_lock(&pool.lock);
    if (!pool.exhausted)
        log_warning(NULL, "requests wait, since no thread can be made: %s", g_strerror(failure));
    pool.exhausted = true;
    pthread_mutex_unlock(&pool.lock);
    timer_start(&pool.retry, clock_now() + RETRY_AFTER);
}

static void retry_growth(void *unused G_GNUC_UNUSED) {
    pthread_mutex_lock(&pool.lock);
    pool.growing = false;
    grow_and_unlock();
}

bool pool_thread_is_stale(void) {
    return self.generation != atomic_load_explicit(&pool.generation, memory_order_relaxed);
}

static bool is_woken_within(int64_t duration) {
    struct timespec until = clock_timespec(clock_now() + duration);
    while (sem_clockwait(&self.wake, CLOCK_MONOTONIC, &until) != 0)
        if (errno != EINTR)
            return false;
    return true;
}

static void wait_for_job(void) {
    if (is_woken_within(METER_DELAY))
        return;
    meter_settle();
    for (bool retired = false; !retired && !is_woken_within(RETIRE_AFTER);) {
        pthread_mutex_lock(&pool.lock);
        retired = self.idle; /* otherwise it has just been picked, and the wake-up is coming */
        if (retired)
            g_queue_unlink(&pool.idle, &self.link);
        pthread_mutex_unlock(&pool.lock);
    }
}

/* Called with the lock, which it gives up. Leaves self.job NULL if the thread should end. */
static void take_job(void) {
    bool stale = pool_thread_is_stale(), idle = !stale && !pool.backlog.length;
    self.idle = idle;
    if (idle)
        g_queue_push_head_link(&pool.idle, &self.link);
    else if (!stale)
        self.job = g_queue_pop_head_link(&pool.backlog)->data;
    grow_and_unlock();
    if (idle)
        wait_for_job();
}

static void *work(void *unused G_GNUC_UNUSED) {
    pthread_setname_np(pthread_self(), "hostel-http");
    self.link.data = &self;
    sem_init(&self.wake, 0, 0);
    pthread_mutex_lock(&pool.lock);
    self.generation = pool.generation;
    pool.growing = false;
    for (take_job(); self.job; take_job()) {
        while (self.job) {
            struct job *job = g_steal_pointer(&self.job);
            job->run(job->arg);
        }
        pthread_mutex_lock(&pool.lock);
    }
    meter_settle();
    return NULL;
}

/* The caller must wake it. */
static struct worker *pick_idle_worker(struct job *job) {
    if (!pool.idle.length)
        return NULL;
    struct worker *worker = g_queue_pop_head_link(&pool.idle)->data;
    worker->idle = false;
    worker->job = job;
    return worker;
}

static void submit(struct job *job, void (*push)(GQueue *, GList *)) {
    pthread_mutex_lock(&pool.lock);
    struct worker *worker = pick_idle_worker(job);
    if (!worker)
        push(&pool.backlog, &job->link);
    grow_and_unlock();
    if (worker)
        sem_post(&worker->wake);
}

void pool_submit(struct job *job) {
    submit(job, g_queue_push_tail_link);
}

void pool_submit_first(struct job *job) {
    submit(job, g_queue_push_head_link);
}

void pool_continue(struct job *job) {
    if (pool_thread_is_stale())
        pool_submit(job);
    else
        self.job = job;
}

void pool_renew(void) {
    pthread_mutex_lock(&pool.lock);
    pool.generation++;
    for (struct worker *worker; (worker = pick_idle_worker(NULL));)
        sem_post(&worker->wake);
    pthread_mutex_unlock(&pool.lock);
}
