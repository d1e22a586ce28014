#include "http/engine/timer.h"

#include <errno.h>
#include <time.h>

static struct {
    pthread_mutex_t lock;
    pthread_cond_t sooner;
    GSequence *waiting;
    int64_t sleeps_until; /* 0 while the thread is awake */
} timers = {.lock = PTHREAD_MUTEX_INITIALIZER, .sooner = PTHREAD_COND_INITIALIZER};

int64_t clock_after(int64_t milliseconds) {
    return milliseconds > NEVER / SECOND ? NEVER : clock_now() + MAX(milliseconds, 0) * MILLISECOND;
}

bool clock_wait(pthread_cond_t *condition, pthread_mutex_t *lock, int64_t deadline) {
    if (deadline == NEVER)
        return pthread_cond_wait(condition, lock) == 0;
    struct timespec until = clock_timespec(deadline);
    return pthread_cond_clockwait(condition, lock, CLOCK_MONOTONIC, &until) != ETIMEDOUT;
}

static bool unqueue(struct timer *timer) {
    if (!timer->slot)
        return false;
    g_sequence_remove(g_steal_pointer(&timer->slot));
    return true;
}

static void *fire_timers(void *unused G_GNUC_UNUSED) {
    pthread_mutex_lock(&timers.lock);
    for (;;) {
        GSequenceIter *first = g_sequence_get_begin_iter(timers.waiting);
        struct timer *timer = g_sequence_iter_is_end(first) ? NULL : g_sequence_get(first);
        if (!timer || timer->due > clock_now()) {
            timers.sleeps_until = timer ? timer->due : NEVER;
            clock_wait(&timers.sooner, &timers.lock, timers.sleeps_until);
            timers.sleeps_until = 0;
            continue;
        }
        unqueue(timer);
        pthread_mutex_unlock(&timers.lock);
        timer->fire(timer->arg);
        pthread_mutex_lock(&timers.lock);
    }
    return NULL;
}

static int by_due(const void *left, const void *right, void *unused G_GNUC_UNUSED) {
    const struct timer *a = left, *b = right;
    return (a->due > b->due) - (a->due < b->due);
}

bool timer_start(struct timer *timer, int64_t due) {
    pthread_mutex_lock(&timers.lock);
    if (!timers.waiting) {
        timers.waiting = g_sequence_new(NULL);
        g_thread_unref(g_thread_new("hostel-timers", fire_timers, NULL));
    }
    bool was_waiting = unqueue(timer);
    timer->due = due;
    timer->slot = g_sequence_insert_sorted(timers.waiting, timer, by_due, NULL);
    bool sooner = due < timers.sleeps_until;
    pthread_mutex_unlock(&timers.lock);
    if (sooner)
        pthread_cond_signal(&timers.sooner);
    return was_waiting;
}

bool timer_cancel(struct timer *timer) {
    pthread_mutex_lock(&timers.lock);
    bool was_waiting = unqueue(timer);
    pthread_mutex_unlock(&timers.lock);
    return was_waiting;
}
