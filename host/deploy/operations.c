#include "deploy/operations.h"

#include <unistd.h>

#include "deploy/follow.h"
#include "deploy/names.h"
#include "deploy/replace.h"
#include "deploy/shape.h"
#include "log/log.h"
#include "session/store.h"

/* The copy is staged first, so that a full disk fails the deploy before anything has changed. */
static bool run_and_publish(struct app *app, struct version version, struct error *err) {
    const char *webapps = app->deployer->webapps;
    g_autofree char *archive = version_archive(&app->versions, &version);
    g_autofree char *staged = drop_stage(webapps, archive, err);
    struct drop published;
    if (!staged)
        return false;
    if (!app_replace(app, &version, NULL, err)) {
        unlink(staged);
        return false;
    }
    bool ok = drop_publish(webapps, app->name, version.kind, staged, &published, err);
    drop_clear(&app->seen);
    if (!ok) { /* what serves must be what a restart would serve */
        unlink(staged);
        app_halt(app);
        follow_drop(app, FOLLOW_AT_ONCE);
        return false;
    }
    app->seen = published;
    app->present = true;
    app->awaits_bundle = false;
    version.stamp = published.stamp;
    app_commit(app, &version);
    return true;
}

struct request {
    const char *archive;
    int64_t id;
    bool is_outdated;
};

static bool upload(struct app *app, struct request request, struct error *err) {
    enum app_kind kind = APP_WAR;
    struct version version;
    if (!shape_detect_kind(request.archive, &kind, err) ||
        !app_prepare(app, request.archive, kind, true, &version, err))
        return app_record(app, false, err);
    bool ok = run_and_publish(app, version, err);
    if (!ok)
        versions_discard(&app->versions, &version);
    return app_record(app, ok, err);
}

static bool undeploy(struct app *app, struct request request, struct error *err) {
    (void)request;
    if (!drop_retire(app->deployer->webapps, app->name, err))
        return false;
    app_take_out(app);
    return true;
}

static bool stop(struct app *app, struct request request, struct error *err) {
    (void)request;
    app_halt(app);
    app->versions.stopped = true;
    return versions_save(&app->versions) ||
           error_set(err, "it has stopped, but will run after a restart: work/ cannot be written");
}

static bool reload(struct app *app, struct request request, struct error *err) {
    (void)request;
    if (app->running && app->running->version.id != 0)
        return app_run_version(app, app->running->version, err) || app_record(app, false, err);
    return follow_again(app, err);
}

static bool start(struct app *app, struct request request, struct error *err) {
    return app->running || reload(app, request, err);
}

/* An older version may run while a newer waits. If that fails again, the older is still rewired. */
static bool rewire(struct app *app, struct request request, struct error *err) {
    bool is_waiting = app->awaits_bundle && !app->versions.stopped;
    if (!is_waiting && !(app->running && request.is_outdated))
        return true;
    log_info(app->name, "its bundles have changed");
    if (is_waiting && follow_again(app, err))
        return true;
    if (!app->running || !request.is_outdated)
        return false;
    bool ok = reload(app, request, err);
    app->awaits_bundle |= !app->running; /* this change brought it down, so the next may mend it */
    return ok;
}

static bool roll_back(struct app *app, struct request request, struct error *err) {
    const struct versions *versions = &app->versions;
    const struct version *target = versions_find(versions, request.id);
    for (size_t i = 0; request.id == 0 && i < versions->kept->len; i++) {
        const struct version *kept = &g_array_index(versions->kept, struct version, i);
        if (kept->id < versions->current || versions->current == 0)
            target = kept;
    }
    if (!target)
        return request.id ? error_set(err, "version %" G_GINT64_FORMAT " is not kept", request.id)
                          : error_set(err, "no earlier version is kept");
    return app_record(app, run_and_publish(app, *target, err), err);
}

static enum deploy_result perform(struct deployer *deployer, const char *name,
                                  bool (*operation)(struct app *, struct request, struct error *),
                                  struct request request, struct error *err) {
    struct app *app = deployer_claim(deployer, name, request.archive != NULL);
    if (!app) {
        error_set(err, "there is no app named %s", name);
        return DEPLOY_UNKNOWN;
    }
    bool ok = deployer->closing ? error_set(err, "the host is shutting down")
                                : operation(app, request, err);
    deployer_release(app);
    return ok ? DEPLOY_DONE : DEPLOY_REFUSED;
}

enum deploy_result deploy_upload(struct deployer *deployer, const char *name, const char *archive,
                                 struct error *err) {
    enum deploy_result result =
        app_name_check(name, err)
            ? perform(deployer, name, upload, (struct request){.archive = archive}, err)
            : DEPLOY_REFUSED;
    unlink(archive);
    return result;
}

enum deploy_result deploy_remove(struct deployer *deployer, const char *name, struct error *err) {
    return perform(deployer, name, undeploy, (struct request){0}, err);
}

enum deploy_result deploy_stop(struct deployer *deployer, const char *name, struct error *err) {
    return perform(deployer, name, stop, (struct request){0}, err);
}

enum deploy_result deploy_start(struct deployer *deployer, const char *name, struct error *err) {
    return perform(deployer, name, start, (struct request){0}, err);
}

enum deploy_result deploy_reload(struct deployer *deployer, const char *name, struct error *err) {
    return perform(deployer, name, reload, (struct request){0}, err);
}

void deploy_rewire(struct deployer *deployer, const char *name, bool is_outdated) {
    struct error logged;
    perform(deployer, name, rewire, (struct request){.is_outdated = is_outdated}, &logged);
}

enum deploy_result deploy_roll_back(struct deployer *deployer, const char *name, int64_t id,
                                    struct error *err) {
    return perform(deployer, name, roll_back, (struct request){.id = id}, err);
}

static void stop_for_good(void *data, void *unused) {
    (void)unused;
    const struct app *listed = data;
    struct app *app = deployer_claim(listed->deployer, listed->name, false);
    if (!app)
        return;
    session_store_close(app->sessions);
    app_halt(app);
    deployer_release(app);
}

void deploy_stop_all(struct deployer *deployer) {
    g_autoptr(GPtrArray) apps = deployer_apps(deployer);
    GThreadPool *stoppers = g_thread_pool_new(stop_for_good, NULL, -1, false, NULL);
    for (size_t i = 0; i < apps->len; i++)
        g_thread_pool_push(stoppers, apps->pdata[i], NULL);
    g_thread_pool_free(stoppers, false, true);
}
