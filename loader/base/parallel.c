#include "hostel/parallel.h"

#include <glib.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

enum { WIDEST = 32 };

struct job {
    void (*work)(size_t item, size_t worker, void *arg);
    void *arg;
    size_t count;
    atomic_size_t next_item;
    atomic_size_t next_worker;
};

size_t parallel_width(void) {
    static gsize width;
    if (g_once_init_enter(&width)) {
        cpu_set_t cores;
        int count = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : WIDEST;
        g_once_init_leave(&width, (gsize)MIN(count, WIDEST));
    }
    return width;
}

static void *take_items(void *arg) {
    struct job *job = arg;
    size_t worker = job->next_worker++;
    for (size_t item; (item = job->next_item++) < job->count;)
        job->work(item, worker, job->arg);
    return NULL;
}

void parallel_for(size_t count, void (*work)(size_t item, size_t worker, void *arg), void *arg) {
    struct job job = {.work = work, .arg = arg, .count = count};
    pthread_t threads[WIDEST];
    size_t wanted = MIN(count, parallel_width());
    size_t started = 0;
    while (started + 1 < wanted && pthread_create(&threads[started], NULL, take_items, &job) == 0)
        started++;
    take_items(&job);
    while (started > 0)
        pthread_join(threads[--started], NULL);
}
