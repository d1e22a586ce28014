/* check.h: the link check of one version of an app (docs/link-check.md). Needs no JVM.
 * A job holds the app's loader and copies of all else that it needs, so it may outlive the webapp.
 * It reads the app's files, though: cancel it before they are removed. */
#pragma once

#include <jansson.h>

#include "webapp/webapp.h"

struct check_job;

/* Never changes, so any thread may read it. */
struct check_report {
    size_t errors, warnings, infos;
    bool cached;              /* it was read from the cache */
    const char *summary;      /* one line: "2 errors, 14 warnings and 3 notes in 12040 classes" */
    const char *first_errors; /* a line for each of the first few errors; "" if there are none */
};

enum check_pace {
    CHECK_PACE_FULL, /* on all cores: someone is waiting */
    CHECK_PACE_IDLE, /* on one thread of its own, at the lowest priority */
};

/* Quick. Call it before the app starts or after it is sealed, not while it is being edited. After
 * the seal, the servlets, filters and listeners that code registered count as entry points too. */
struct check_job *check_job_new(const struct webapp *app);

/* Blocks. Results are kept in `cache_dir`, which all apps may share, under a hash of the app's
 * content, the loaders above it, the JDK and the settings; NULL keeps none. The folder is made when
 * needed and pruned of old results. The working memory is given back to the system. Returns NULL
 * with `err` set only if the job was cancelled. */
struct check_report *check_job_run(struct check_job *job, const char *cache_dir,
                                   enum check_pace pace, struct error *err);

/* From any thread, at any time before the job is freed. A run then returns soon. */
void check_job_cancel(struct check_job *job);

/* Not during a run. NULL is fine. */
void check_job_free(struct check_job *job);

void check_report_free(struct check_report *report); /* NULL is fine */

/* A new object for the caller: {"classes", "errors", "warnings", "infos", "findings": [...]}. */
json_t *check_report_json(const struct check_report *report);
