/* bounded.h: runs app code that may hang. Each job has a thread of its own, so a hang costs one
 * thread, and whatever the code leaves in thread-locals ends with it. Safe on any thread. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct bounded_job {
    const char *thread_name; /* at most 15 bytes */
    void (*work)(void *arg);
    void (*late)(void *arg); /* after `work`, on its thread, only if the wait was given up */
    void *arg;
    int64_t milliseconds;
    bool yields_to_shutdown;
};

/* False if the work is not done in time. Its Java thread is then interrupted and left to it. */
bool bounded_run(struct bounded_job job);

/* Jobs that yield to shutdown, running or yet to run, have only this long from now. */
void bounded_hurry(int64_t milliseconds);
