/* space.h: whether a wiring's class space is consistent. If a package that it gets "uses" another,
 * and it sees that other package too, both must see it from the same bundle. */
#pragma once

#include "bundle/wiring.h"

struct conflict {
    GPtrArray *blamed;    /* receives the needs of which one must change, the nearest first */
    GString *explanation; /* receives both chains, unless it is NULL */
    int64_t steps;        /* counts the work done */
};

bool space_is_consistent(struct wiring *wiring, struct conflict *conflict);
