/* timer.h: the engine's clock, in monotonic microseconds, and timers that one thread of their own
 * fires. That thread sleeps while none is set. Safe on any thread. */
#pragma once

#include <glib.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

enum { MILLISECOND = 1000, SECOND = 1000 * MILLISECOND };

#define NEVER INT64_MAX

static inline int64_t clock_now(void) {
    return g_get_monotonic_time();
}

static inline struct timespec clock_timespec(int64_t time) {
    return (struct timespec){time / SECOND, time % SECOND * 1000};
}

/* The time after so many milliseconds, however many they are. */
int64_t clock_after(int64_t milliseconds);

/* pthread_cond_wait, which returns false once `deadline` has passed. */
bool clock_wait(pthread_cond_t *condition, pthread_mutex_t *lock, int64_t deadline);

struct timer {
    void (*fire)(void *arg); /* must not block */
    void *arg;
    int64_t due;
    GSequenceIter *slot;
};

/* Both return whether they took the place of a firing that had not begun. */
bool timer_start(struct timer *timer, int64_t due);
bool timer_cancel(struct timer *timer);
