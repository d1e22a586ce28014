/* report.h: a check's findings as JSON, which is also the form in which they are cached, and as
 * text. All of its strings are valid UTF-8 with no control characters. */
#pragma once

#include <stdio.h>

#include "check/check.h"
#include "hostel/check.h"

enum { REPORT_FINDINGS_LIMIT = 5000 }; /* those listed; the counts cover all */

json_t *report_to_json(const struct findings *findings);

/* NULL if the JSON, which it does not keep, is not a report. */
struct check_report *report_new(const json_t *json, bool cached);

/* Errors in full and warnings in brief; or, with `all`, everything in full. */
void report_print(FILE *out, const struct check_report *report, bool all);
