/* file.h: an app's static files, ready to send. Small ones are kept in memory, and each use checks
 * that the file on disk is still the same. Safe on any thread. */
#pragma once

#include "http/date.h"
#include "webapp/webapp.h"

struct static_file {
    struct str path; /* normalised */
    int64_t size;
    int64_t modified;         /* seconds since the epoch */
    const char *content_type; /* NULL if unknown */
    char etag[48];
    char last_modified[HTTP_DATE_SIZE];
    const uint8_t *content; /* NULL if it is large, and to be read from `fd` at an offset */
    int fd;
};

enum static_lookup { STATIC_FOUND, STATIC_FOLDER, STATIC_MISSING, STATIC_UNREADABLE };

/* The file lasts as long as the arena. It is as the disk had it at some moment after `asked_at`
 * (monotonic; 0 for now), so requests that arrive together share one look at the disk. */
enum static_lookup static_file_open(const struct webapp *app, struct arena *arena, struct str path,
                                    int64_t asked_at, const struct static_file **file);
