/* version.h: OSGi versions ("1.2.3.qualifier") and ranges ("[1.2,2)", or "1.2" for 1.2 and up). */
#pragma once

#include "hostel/arena.h"
#include "hostel/error.h"

/* All zeros is 0.0.0. The qualifier points into the text that was parsed. */
struct version {
    uint32_t numbers[3];
    struct str qualifier;
};

/* All zeros holds every version. */
struct range {
    struct version low, high;
    bool excludes_low, has_high, excludes_high;
};

bool version_parse(struct str text, struct version *out, struct error *err);

/* The leading numbers of any version, such as Maven's "31.1-jre". NULL gives 0.0.0. */
struct version version_guess(const char *text);

int version_compare(const struct version *a, const struct version *b);
const char *version_text(struct arena *arena, const struct version *version);

bool version_parse_range(struct str text, struct range *out, struct error *err);
bool version_in_range(const struct version *version, const struct range *range);
const char *version_range_text(struct arena *arena, const struct range *range);
