/* instance.h: one run of one version of an app, from opening it to stopping it.
 * It is reference-counted. The thread that deploys the app starts and stops it; others may read
 * its fields, and its webapp once it has started. */
#pragma once

#include "check/check.h"
#include "deploy/versions.h"
#include "http/lane.h"
#include "webapp/webapp.h"

struct app;

struct instance {
    struct app *app; /* a reference */
    struct version version;
    struct webapp *webapp;
    int64_t started;    /* microseconds since the epoch */
    int64_t start_took; /* microseconds, from opening */

    /* Private. */
    int64_t opened;
    struct context *context;
    struct error start_error;
    struct check_job *check;
    struct check_report *_Atomic report;
};

/* Indexes and scans the app at `root`, and runs none of its code. */
struct instance *instance_open(struct app *app, const struct version *version, const char *root,
                               struct error *err);

struct instance *instance_ref(struct instance *instance);
void instance_unref(struct instance *instance); /* NULL is fine */

/* Starts it, within the app's start_timeout, and makes it the handler of the app's lane. */
bool instance_start(struct instance *instance, struct error *err);

/* Lets its requests end, then stops it, each within the app's stop_timeout. The lane must be held,
 * or have another handler. */
void instance_stop(struct instance *instance);

/* Runs the link check unless that is done, and logs its result. One thread at a time. NULL if the
 * instance stopped meanwhile; else borrowed from the instance. */
const struct check_report *instance_check(struct instance *instance, enum check_pace pace);

/* The same result without waiting: NULL until there is one. */
const struct check_report *instance_report(const struct instance *instance);
