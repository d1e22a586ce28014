/* log.h: the host's log on standard error, with the recent lines of each app kept for the admin
 * API. Safe on any thread. Control characters are escaped and the further lines of a message are
 * indented, so no text can pass for a record of its own. */
#pragma once

#include <stdint.h>

#include "hostel/str.h"

enum log_level { LOG_LEVEL_INFO, LOG_LEVEL_WARNING, LOG_LEVEL_ERROR };

/* `app` is an app's name, or NULL for the host itself. */
void log_text(enum log_level level, const char *app, struct str text);
void log_format(enum log_level level, const char *app, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#define log_info(app, ...) log_format(LOG_LEVEL_INFO, app, __VA_ARGS__)
#define log_warning(app, ...) log_format(LOG_LEVEL_WARNING, app, __VA_ARGS__)
#define log_error(app, ...) log_format(LOG_LEVEL_ERROR, app, __VA_ARGS__)

const char *log_level_name(enum log_level level);

struct log_record {
    uint64_t serial; /* rises through the host's life */
    int64_t time;    /* microseconds since the epoch */
    enum log_level level;
    const char *text; /* valid UTF-8 */
};

/* Visits an app's recent records, oldest first. `visit` must not log. */
void log_recent(const char *app, void (*visit)(const struct log_record *, void *arg), void *arg);

/* Drops the records kept for an app that is gone. */
void log_forget(const char *app);
