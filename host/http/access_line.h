/* access_line.h: the text of one line of the access log. Whatever bytes the fields hold, it is one
 * line and they stay inside their quotes. Safe on any thread. */
#pragma once

#include <glib.h>

#include "config/config.h"
#include "hostel/str.h"

struct access_line {
    int64_t time; /* of the arrival, in microseconds since the epoch */
    int64_t duration;
    struct str address, scheme, host, user, method, target, protocol, referrer, agent;
    int status;
    int64_t bytes;
};

void access_line_append(GString *text, enum access_log_format format,
                        const struct access_line *line);
