/* admission.h: a lane as the engine sees it. Running a lane's code takes one of its slots, of
 * which it has `max_threads`. Safe on any thread. */
#pragma once

#include "http/engine/pool.h"
#include "http/lane.h"

enum admission {
    ADMISSION_RUN,    /* the caller has a slot in which to run the exchange */
    ADMISSION_QUEUED, /* the lane will submit the exchange's job */
    ADMISSION_REFUSED,
};

enum admission lane_admit(struct http_lane *lane, struct exchange *exchange);

/* Submits a job of an exchange that has begun, once there is a slot for it. */
void lane_schedule(struct http_lane *lane, struct job *job);

/* Gives up a slot, or returns the job that the caller must pass it to. */
struct job *lane_leave(struct http_lane *lane);

/* A drain waits for an exchange from its admission, or lane_enlist, until lane_retire. */
void lane_enlist(struct http_lane *lane, struct exchange *exchange);
void lane_retire(struct http_lane *lane, struct exchange *exchange);

void lane_count_reply(struct http_lane *lane, int status, int64_t latency);
void lane_charge(struct http_lane *lane, int64_t cpu, uint64_t allocated);

/* Whether a request is likely to be quick enough for a loop's own thread, judging by how the
 * lane's handler did lately on that route, which is a hash of the path. */
bool lane_is_quick(struct http_lane *lane, unsigned route, int64_t now);
void lane_note_run(struct http_lane *lane, unsigned route, int64_t duration);

/* A handler that is still running has cost a loop its thread. */
void lane_note_stall(struct http_lane *lane, unsigned route, int64_t now);
