/* replace.h: changes which version of an app serves, with no request lost. The caller has claimed
 * the app, and records the outcome on disk. */
#pragma once

#include "deploy/app.h"

/* Makes `version` the one that runs; for a folder app, `folder` is where it lies. On failure the
 * version that ran before, if any, runs on or is started again. */
bool app_replace(struct app *app, const struct version *version, const char *folder,
                 struct error *err);

/* Stops what runs, after which the app's requests get a 503. */
void app_halt(struct app *app);
