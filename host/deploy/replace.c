#include "deploy/replace.h"

#include "deploy/chores.h"
#include "log/log.h"
#include "session/store.h"

static bool passes_strict_check(struct instance *fresh, struct error *err) {
    if (fresh->app->settings->check != CHECK_STRICT)
        return true;
    app_set_activity(fresh->app, "checking");
    const struct check_report *report = instance_check(fresh, CHECK_PACE_FULL);
    return report->errors == 0 || error_set(err, "check is strict, and it found %s:\n%s",
                                            report->summary, report->first_errors);
}

/* A start that fails for a wrong jar says little by itself. */
static void add_link_errors(struct instance *failed, struct error *err) {
    const struct check_report *report =
        failed->app->deployer->closing ? NULL : instance_check(failed, CHECK_PACE_FULL);
    if (report && report->errors > 0)
        error_set(err, "%s\nThe link check may explain it:\n%s", err->message,
                  report->first_errors);
}

static bool start(struct instance *fresh, struct error *err) {
    struct app *app = fresh->app;
    app_set_activity(app, "starting");
    if (!instance_start(fresh, err))
        return false;
    http_lane_release(app->lane);
    app_set_running(app, instance_ref(fresh));
    log_info(app->name, "started at %s/ in %.0f ms", app->context_path,
             (double)fresh->start_took / 1000);
    chores_check_later(fresh);
    return true;
}

static void stop_running(struct app *app) {
    http_lane_set_handler(app->lane, NULL, NULL);
    if (!app->running)
        return;
    app_set_activity(app, "stopping");
    instance_stop(app->running);
    app_set_running(app, NULL);
    log_info(app->name, "stopped");
}

/* A context cannot start twice, so the old version is opened anew from its files. */
static void bring_back(const struct instance *old) {
    struct app *app = old->app;
    struct error err;
    log_info(app->name, "going back to the version that ran before");
    struct instance *again = instance_open(app, &old->version, old->webapp->spec.root, &err);
    if (!again || !start(again, &err))
        log_error(app->name, "that did not start either: %s", err.message);
    instance_unref(again);
}

static bool switch_with_pause(struct instance *fresh, struct instance *old, struct error *err) {
    struct app *app = fresh->app;
    http_lane_hold(app->lane);
    stop_running(app);
    router_set(app->deployer->router, app->context_path, app->lane);
    if (start(fresh, err))
        return true;
    bool same_folder = old && old->version.id == 0 && fresh->version.id == 0;
    if (old && !same_folder && !app->deployer->closing)
        bring_back(old);
    return false;
}

static bool switch_with_overlap(struct instance *fresh, struct instance *old, struct error *err) {
    if (!start(fresh, err))
        return false;
    app_set_activity(fresh->app, "stopping");
    instance_stop(old);
    return true;
}

bool app_replace(struct app *app, const struct version *version, const char *folder,
                 struct error *err) {
    app_set_activity(app, "scanning");
    g_autofree char *root = version->id ? version_root(&app->versions, version) : g_strdup(folder);
    struct instance *fresh = instance_open(app, version, root, err);
    bool ok = fresh && passes_strict_check(fresh, err);
    if (ok) {
        struct instance *old = app->running ? instance_ref(app->running) : NULL;
        ok = old && app->settings->redeploy == REDEPLOY_OVERLAP
                 ? switch_with_overlap(fresh, old, err)
                 : switch_with_pause(fresh, old, err);
        instance_unref(old);
        if (!ok)
            add_link_errors(fresh, err);
    }
    instance_unref(fresh);
    return ok;
}

void app_halt(struct app *app) {
    http_lane_release(app->lane);
    stop_running(app);
}

void app_take_out(struct app *app) {
    session_store_close(app->sessions);
    router_set(app->deployer->router, app->context_path, NULL);
    app_halt(app);
    if (app->present) {
        log_info(app->name, "undeployed");
        log_forget(app->name);
    }
    app->present = false;
    app->awaits_bundle = false;
}

bool app_prepare(struct app *app, const char *archive, enum app_kind kind, bool move,
                 struct version *out, struct error *err) {
    app_set_activity(app, "unpacking");
    return versions_prepare(&app->versions, archive, kind, move, &app->deployer->config->limits,
                            out, err);
}

bool app_record(struct app *app, bool ok, const struct error *err) {
    if (!ok)
        log_error(app->name, "not deployed: %s", err->message);
    app_set_error(app, ok ? NULL : err->message);
    return ok;
}

void app_commit(struct app *app, const struct version *version) {
    versions_commit(&app->versions, version, app->settings->versions_kept);
    if (version->id != 0 && !version->flushed)
        chores_flush_later(app);
}

bool app_run_version(struct app *app, struct version version, struct error *err) {
    if (!app_replace(app, &version, NULL, err))
        return false;
    app_commit(app, &version);
    return true;
}
