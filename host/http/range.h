/* range.h: the Range header (RFC 9110, 14.2). A pure function. */
#pragma once

#include "hostel/str.h"

enum { HTTP_MAX_RANGES = 64 };

struct http_range {
    int64_t start;
    int64_t length; /* at least 1 */
};

struct http_ranges {
    struct http_range items[HTTP_MAX_RANGES];
    size_t count;
};

enum range_result {
    RANGE_WHOLE,         /* no header, another unit or an empty file: send a 200 */
    RANGE_PARTS,         /* send a 206 */
    RANGE_UNSATISFIABLE, /* malformed, past the end, overlapping or too many: send a 416 */
};

enum range_result http_ranges_parse(struct str header, int64_t size, struct http_ranges *ranges);
