/* pool.h: the threads of the whole process, which run event loops and handlers alike. A job never
 * waits for another to end: threads are made as needed, and retire when idle. Safe on any thread.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Part of its owner, so that submitting it allocates nothing. In one queue at a time. */
struct job {
    GList link;
    void (*run)(void *arg);
    void *arg;
};

static inline void job_init(struct job *job, void (*run)(void *), void *arg) {
    *job = (struct job){{.data = job}, run, arg};
}

void pool_submit(struct job *job);

/* Ahead of the jobs that wait for a thread to be made. */
void pool_submit_first(struct job *job);

/* From a job that is about to return: has this thread run `job` next. */
void pool_continue(struct job *job);

/* Makes all present threads stale. A stale thread takes no further job. */
void pool_renew(void);
bool pool_thread_is_stale(void);
