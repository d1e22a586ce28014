#include "http/engine/trim.h"

#include <malloc.h>
#include <stdatomic.h>

#include "http/engine/pool.h"
#include "http/engine/timer.h"

enum { WORTH_A_TRIM = 256 /* connections */, TRIM_DELAY = 3 * SECOND };

static atomic_uint_fast64_t closed;

static void trim(void *unused G_GNUC_UNUSED) {
    closed = 0;
    malloc_trim(0);
}

static void submit_trim(void *unused G_GNUC_UNUSED) {
    static struct job job;
    job_init(&job, trim, NULL);
    pool_submit(&job);
}

void trim_note_close(void) {
    static struct timer timer = {.fire = submit_trim};
    if (++closed == WORTH_A_TRIM)
        timer_start(&timer, clock_now() + TRIM_DELAY);
}
