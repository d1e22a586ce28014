#include "deploy/follow.h"

#include "deploy/replace.h"
#include "deploy/stamp.h"
#include "hostel/archive.h"
#include "hostel/bundle.h"
#include "hostel/files.h"
#include "log/log.h"

enum {
    COPY_PAUSE_US = 2 * G_USEC_PER_SEC,
    FILLING_PAUSE_US = 300 * 1000,
    LONGEST_FILLING_US = 60 * G_USEC_PER_SEC, /* something else may write there for ever */
};

/* What the app writes as it starts must not reload it, so the folder is stamped again after. */
static bool run_folder(struct app *app, struct error *err) {
    const struct version folder = {.kind = APP_FOLDER, .deployed = g_get_real_time()};
    int64_t code_changed = app->seen.changed;
    uint64_t stamp_before = app->seen.stamp;
    bool ok = app_replace(app, &folder, app->seen.path, err);
    if (ok)
        app_commit(app, &folder);
    drop_restamp(&app->seen);
    if (!ok || app->seen.changed != code_changed)
        app->seen.stamp = stamp_before; /* it may still be being copied, so look again */
    return ok;
}

/* The current version, if the dropped archive is the same one. */
static struct version *current_if_dropped(struct app *app) {
    struct version *current = versions_find(&app->versions, app->versions.current);
    if (!current || current->kind != app->seen.kind)
        return NULL;
    g_autofree char *copy = version_archive(&app->versions, current);
    return current->stamp == app->seen.stamp || files_equal(copy, app->seen.path) ? current : NULL;
}

static bool run_archive(struct app *app, const struct version *known, struct error *err) {
    struct version version = known ? *known : (struct version){0};
    if (!known && !app_prepare(app, app->seen.path, app->seen.kind, false, &version, err))
        return false;
    version.stamp = app->seen.stamp;
    bool ok = app_run_version(app, version, err);
    if (!ok)
        versions_discard(&app->versions, &version);
    return ok;
}

/* When the dropped archive cannot serve and nothing else does, as after a restart. */
static void fall_back(struct app *app) {
    const struct version *current = versions_find(&app->versions, app->versions.current);
    struct error err;
    if (!current || app->running || app->versions.stopped || app->deployer->closing)
        return;
    log_info(app->name, "going back to version %" G_GINT64_FORMAT, current->id);
    if (!app_run_version(app, *current, &err))
        log_error(app->name, "that did not start either: %s", err.message);
}

/* A missing class is only a hint, which is not worth pausing a version that runs. */
static bool lacks_bundle(const struct app *app, const struct error *err) {
    bool lacks_class = strstr(err->message, "NoClassDefFoundError") ||
                       strstr(err->message, "ClassNotFoundException");
    return strstr(err->message, BUNDLES_UNRESOLVED) ||
           (lacks_class && (!app->running || app->settings->redeploy == REDEPLOY_OVERLAP));
}

/* Runs what was last seen in the drop folder. `known` is the result of current_if_dropped. */
static bool run_dropped(struct app *app, const struct version *known, struct error *err) {
    bool had_none = !app->running;
    bool ok = app->seen.kind == APP_FOLDER ? run_folder(app, err) : run_archive(app, known, err);
    app_record(app, ok, err);
    if (!ok && !known && had_none && app->seen.kind != APP_FOLDER)
        fall_back(app);
    app->awaits_bundle = !ok && lacks_bundle(app, err);
    return ok;
}

/* Takes `drop` over. */
static void follow_change(struct app *app, struct drop *drop) {
    bool first_look = app->seen.path == NULL;
    bool touched = drop->modified != app->seen.modified;
    drop_clear(&app->seen);
    app->seen = *drop;
    *drop = (struct drop){0};
    const struct version *known = current_if_dropped(app);
    bool same_folder = app->seen.kind == APP_FOLDER && app->versions.current == 0;
    struct error err;
    if (app->versions.stopped && (same_folder || (known && (first_look || !touched))))
        log_info(app->name, "left stopped");
    else if (!known || !app->running || touched)
        run_dropped(app, known, &err);
}

/* A copy may end with files that the stamp does not cover, and a start that missed them would
 * never be repeated. Once the app runs, changes to such files may be its own. */
static bool is_being_filled(struct app *app, const char *folder) {
    int64_t now = g_get_monotonic_time();
    if (!app->filling_since)
        app->filling_since = now;
    return !app->running && now - app->filling_since < LONGEST_FILLING_US &&
           stamp_changed_since(folder, g_get_real_time() - FILLING_PAUSE_US);
}

static bool seems_half_copied(struct app *app, const struct drop *drop, enum follow_pace pace) {
    if (drop->kind == APP_FOLDER)
        return pace == FOLLOW_WHEN_QUIET && is_being_filled(app, drop->path);
    return llabs(g_get_real_time() - drop->changed) < COPY_PAUSE_US &&
           !archive_is_complete(drop->path);
}

bool follow_drop(struct app *app, enum follow_pace pace) {
    struct drop drop;
    struct error err;
    bool settled = true;
    if (!drop_find(app->deployer->webapps, app->name, &drop, &err)) {
        app->present = true; /* for all that is known, so its versions stay */
        app_record(app, false, &err);
    } else if (!drop.path) {
        app_take_out(app);
    } else if (drop.stamp != app->seen.stamp) {
        app->present = true;
        settled = !seems_half_copied(app, &drop, pace);
        if (settled)
            follow_change(app, &drop);
        else
            fall_back(app);
    }
    if (settled)
        app->filling_since = 0;
    drop_clear(&drop);
    return settled;
}

bool follow_again(struct app *app, struct error *err) {
    if (!app->seen.path)
        return error_set(err, "it is still being copied");
    drop_restamp(&app->seen);
    app->versions.stopped = false;
    versions_save(&app->versions);
    return run_dropped(app, current_if_dropped(app), err);
}
