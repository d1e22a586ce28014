#include "http/range.h"

#include <glib.h>

#include "http/fields.h"

/* A range that lies past the end gets a length below 1. False if it is malformed. */
static bool parse_range(struct str text, int64_t size, struct http_range *range) {
    struct str first = str_split(&text, '-');
    int64_t start, last = INT64_MAX;
    if (!text.data || (text.len && !http_parse_number(text, &last)))
        return false;
    if (!first.len) {
        *range = (struct http_range){size - MIN(last, size), MIN(last, size)};
        return text.len > 0;
    }
    if (!http_parse_number(first, &start) || last < start)
        return false;
    *range = (struct http_range){start, MIN(last, size - 1) + 1 - start};
    return true;
}

static bool overlaps(const struct http_ranges *ranges, struct http_range next) {
    for (size_t i = 0; i < ranges->count; i++)
        if (next.start < ranges->items[i].start + ranges->items[i].length &&
            ranges->items[i].start < next.start + next.length)
            return true;
    return false;
}

enum range_result http_ranges_parse(struct str header, int64_t size, struct http_ranges *ranges) {
    ranges->count = 0;
    if (!size || !header.len || !str_equal_nocase(str_trim(str_split(&header, '=')), STR("bytes")))
        return RANGE_WHOLE;
    for (struct str item; http_list_next(&header, ',', &item);) {
        struct http_range range;
        if (!parse_range(item, size, &range))
            return RANGE_UNSATISFIABLE;
        if (range.length < 1)
            continue;
        if (ranges->count == HTTP_MAX_RANGES || overlaps(ranges, range))
            return RANGE_UNSATISFIABLE;
        ranges->items[ranges->count++] = range;
    }
    return ranges->count ? RANGE_PARTS : RANGE_UNSATISFIABLE;
}
