/* zip_view.h: an archive as libzip sees it. A libzip handle is large and needs a lock, so one is
 * opened for a single job, on one thread: to list the entries, or to stream a huge one. */
#pragma once

#include <zip.h>

#include "archive/layout.h"

struct zip_view {
    zip_t *zip;
    struct bytes directory;
    struct input *input;
    struct layout layout;
    uint64_t position; /* counted from layout.start */
    zip_error_t error;
};

/* The view must not move while it is open. Until it is closed, the times that libzip reports on
 * this thread are wall-clock times, counted as if they were UTC. */
bool zip_view_open(struct zip_view *view, struct input *input, struct layout layout,
                   struct error *err);
void zip_view_close(struct zip_view *view);
