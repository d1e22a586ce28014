/* solver.h: chooses a candidate for each need of some drafts, and of all that they come to reach.
 *
 * It starts from the best candidates. Each conflict names the needs of which one must give way,
 * and the search tries those in turn, skipping any that a later failure did not depend on. It is
 * complete, and no need could have a better candidate without another having a worse. The problem
 * is NP-hard, so the work is bounded, in steps: the result is then the same on every machine. */
#pragma once

#include "bundle/wiring.h"

enum { SOLVER_STEPS = 2000000 };

struct solver {
    GPtrArray *roots;
    int64_t steps_left; /* one check is made however few are left */

    /* After a failure. */
    GString *explanation;    /* of the conflict among the best candidates */
    GPtrArray *first_blamed; /* the needs in that conflict */
    GHashTable *cause;       /* the needs that the failure as a whole depends on */
    bool gave_up;
};

typedef struct solver solver_t;
solver_t solver_for(struct wiring *root);
void solver_clear(solver_t *solver);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(solver_t, solver_clear)

/* Settled drafts and frozen needs keep their choices. A failure leaves all choices as they were. */
bool solver_run(struct solver *solver);

void need_choose(struct need *need, size_t choice);
