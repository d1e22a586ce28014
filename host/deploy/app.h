/* app.h: all that belongs to one app's name and outlives its versions. Reference-counted.
 * Whoever has claimed the app (deployer.h) may change it; any thread may ask for its status. */
#pragma once

#include "deploy/deployer.h"
#include "deploy/instance.h"
#include "hostel/arena.h"

struct app {
    /* These never change. */
    struct deployer *deployer;
    char *name;
    char *context_path;
    const struct app_settings *settings;
    struct http_lane *lane;
    struct session_store *sessions;

    /* These belong to whoever holds `claim`. */
    GMutex claim;
    bool removed;
    bool present;       /* in the drop folder, as far as is known */
    bool loaded;        /* `versions` has been read */
    bool awaits_bundle; /* what was dropped did not start, and a bundle might mend that */
    struct versions versions;
    struct drop seen;      /* the last state of its file or folder that was acted on */
    int64_t filling_since; /* when it was first seen to be still arriving, or 0 */

    /* These are written under `claim` and `lock`, and read under either. */
    GMutex lock;
    struct instance *running;
    const char *activity;
    char *error;
    bool stopped;
    GArray *published_versions;
};

struct app *app_new(struct deployer *deployer, const char *name);
struct app *app_ref(struct app *app);
void app_unref(struct app *app); /* NULL is fine */

struct app_status {
    const char *state;    /* "waiting", "starting", "running", "stopped" or "failed" */
    const char *activity; /* "unpacking", "scanning", "checking", "starting", "stopping"; or NULL */
    const char *error;    /* why its last deploy failed, even if an older version runs; or NULL */
    struct instance *running;       /* or NULL */
    const struct version *versions; /* oldest first */
    size_t version_count;
};

/* Never waits for a deploy. All that it points to lasts as long as `arena`. */
struct app_status app_status(struct app *app, struct arena *arena);

/* For the holder of the claim. `activity` is static; `running` is a reference, taken over. */
void app_set_activity(struct app *app, const char *activity);
void app_set_error(struct app *app, const char *error);
void app_set_running(struct app *app, struct instance *running);

/* Ends the activity, and shows `versions` as they are now. */
void app_settle(struct app *app);
