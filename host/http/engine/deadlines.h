/* deadlines.h: ends the connections of clients that send too slowly or have left in mid-request.
 * The library itself notices only silence. For the loop's thread. */
#pragma once

#include "http/engine/loop.h"

/* A request or connection has begun, so a sweep will be needed. */
void deadlines_note_activity(struct loop *loop);

/* Sets loop->sweep_due for the next. */
void deadlines_sweep(struct loop *loop);
