/* parallel.h: spreads independent items of work over the cores. */
#pragma once

#include <stddef.h>

/* How many threads parallel_for uses at most: the cores that this process may run on. */
size_t parallel_width(void);

/* Calls `work` once for each item below `count`, and returns when all are done. The caller takes
 * part. `worker` is below parallel_width() and picks per-thread state, such as an arena. */
void parallel_for(size_t count, void (*work)(size_t item, size_t worker, void *arg), void *arg);
