/* meter.h: charges a thread's CPU time and allocation to the lanes that it worked for. The CPU
 * clock costs a system call, so it is read once for many runs and shared out by their lengths.
 * All state belongs to the calling thread. */
#pragma once

#include "http/engine/timer.h"
#include "http/lane.h"

/* How long a thread with nothing to do may put off meter_settle. */
enum { METER_DELAY = 20 * MILLISECOND };

void meter_note_run(struct http_lane *lane, int64_t duration);
bool meter_is_settled(void);
void meter_settle(void);
