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

/* Halts it for good, and gives up its path. */
void app_take_out(struct app *app);

/* versions_prepare, shown as the app's activity. */
bool app_prepare(struct app *app, const char *archive, enum app_kind kind, bool move,
                 struct version *out, struct error *err);

/* Lists a version that now runs as the current one. */
void app_commit(struct app *app, const struct version *version);

/* app_replace and app_commit, for an archive's version. */
bool app_run_version(struct app *app, struct version version, struct error *err);

/* Shows a deploy's outcome in the log and in the app's status. Returns `ok`. */
bool app_record(struct app *app, bool ok, const struct error *err);
