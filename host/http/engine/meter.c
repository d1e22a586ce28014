#include "http/engine/meter.h"

#include <stdatomic.h>
#include <time.h>

#include "http/engine/admission.h"

enum { MOST_SHARES = 16, SETTLE_AFTER = 5 * MILLISECOND };

struct share {
    struct http_lane *lane;
    int64_t duration;
};

static _Thread_local struct {
    struct share shares[MOST_SHARES];
    size_t count;
    int64_t duration;
    int64_t cpu; /* the readings at the last settlement */
    uint64_t allocated;
} meter;

typedef uint64_t allocation_meter(void);
static allocation_meter *_Atomic read_allocated;

void http_threads_set_allocation_meter(allocation_meter *reader) {
    read_allocated = reader;
}

void meter_note_run(struct http_lane *lane, int64_t duration) {
    size_t i = 0;
    while (i < meter.count && meter.shares[i].lane != lane)
        i++;
    if (i == meter.count)
        meter.shares[meter.count++] = (struct share){http_lane_ref(lane), 0};
    meter.shares[i].duration += MAX(duration, 1);
    meter.duration += MAX(duration, 1);
    if (meter.count == MOST_SHARES || meter.duration >= SETTLE_AFTER)
        meter_settle();
}

bool meter_is_settled(void) {
    return meter.count == 0;
}

static int64_t cpu_since_last_time(void) {
    struct timespec clock;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &clock);
    int64_t before = meter.cpu;
    meter.cpu = clock.tv_sec * SECOND + clock.tv_nsec / 1000;
    return meter.cpu - before;
}

static uint64_t allocated_since_last_time(void) {
    allocation_meter *reader = read_allocated;
    uint64_t before = meter.allocated;
    meter.allocated = reader ? reader() : 0;
    return meter.allocated > before ? meter.allocated - before : 0;
}

static int shortest_first(const void *left, const void *right) {
    const struct share *a = left, *b = right;
    return (a->duration > b->duration) - (a->duration < b->duration);
}

void meter_settle(void) {
    if (!meter.count)
        return;
    int64_t used = cpu_since_last_time();
    int64_t total = CLAMP(used, 1, meter.duration), left = total;
    double allocated = (double)allocated_since_last_time();
    /* If the thread slept, it did so in the longest share, which therefore gets what is left. */
    qsort(meter.shares, meter.count, sizeof *meter.shares, shortest_first);
    for (size_t i = 0; i < meter.count; i++) {
        int64_t cpu = MIN(meter.shares[i].duration, left);
        left -= cpu;
        lane_charge(meter.shares[i].lane, cpu, (uint64_t)(allocated * cpu / total));
        http_lane_unref(meter.shares[i].lane);
    }
    meter.count = 0;
    meter.duration = 0;
}
