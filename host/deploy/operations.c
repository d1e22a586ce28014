#include "deploy/operations.h"

#include <unistd.h>

#include "deploy/chores.h"
#include "deploy/names.h"
#include "deploy/replace.h"
#include "hostel/archive.h"
#include "hostel/bundle.h"
#include "hostel/files.h"
#include "log/log.h"
#include "session/store.h"

enum { COPY_PAUSE_US = 2 * G_USEC_PER_SEC };

static bool record(struct app *app, bool ok, const struct error *err) {
    if (!ok)
        log_error(app->name, "not deployed: %s", err->message);
    app_set_error(app, ok ? NULL : err->message);
    return ok;
}

static void commit(struct app *app, const struct version *version) {
    versions_commit(&app->versions, version, app->settings->versions_kept);
    if (version->id != 0 && !version->flushed)
        chores_flush_later(app);
}

static bool run_version(struct app *app, struct version version, struct error *err) {
    if (!app_replace(app, &version, NULL, err))
        return false;
    commit(app, &version);
    return true;
}

/* What the app writes as it starts must not reload it, so the folder is stamped again after. */
static bool run_folder(struct app *app, struct error *err) {
    const struct version folder = {.kind = APP_FOLDER, .deployed = g_get_real_time()};
    int64_t code_changed = app->seen.changed;
    uint64_t stamp_before = app->seen.stamp;
    bool ok = app_replace(app, &folder, app->seen.path, err);
    if (ok)
        commit(app, &folder);
    drop_restamp(&app->seen);
    if (!ok || app->seen.changed != code_changed)
        app->seen.stamp = stamp_before; /* it may still be being copied, so look again */
    return ok;
}

static bool prepare(struct app *app, const char *archive, enum app_kind kind, bool move,
                    struct version *out, struct error *err) {
    app_set_activity(app, "unpacking");
    return versions_prepare(&app->versions, archive, kind, move, &app->deployer->config->limits,
                            out, err);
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
    if (!known && !prepare(app, app->seen.path, app->seen.kind, false, &version, err))
        return false;
    version.stamp = app->seen.stamp;
    bool ok = run_version(app, version, err);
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
    if (!run_version(app, *current, &err))
        log_error(app->name, "that did not start either: %s", err.message);
}

/* Runs what was last seen in the drop folder. `known` is the result of current_if_dropped. */
static bool run_dropped(struct app *app, const struct version *known, struct error *err) {
    bool had_none = !app->running;
    bool ok = app->seen.kind == APP_FOLDER ? run_folder(app, err) : run_archive(app, known, err);
    record(app, ok, err);
    if (!ok && !known && had_none && app->seen.kind != APP_FOLDER)
        fall_back(app);
    return ok;
}

static void take_out(struct app *app) {
    session_store_close(app->sessions);
    router_set(app->deployer->router, app->context_path, NULL);
    app_halt(app);
    if (app->present) {
        log_info(app->name, "undeployed");
        log_forget(app->name);
    }
    app->present = false;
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

static bool seems_half_copied(const struct drop *drop) {
    return drop->kind != APP_FOLDER && llabs(g_get_real_time() - drop->changed) < COPY_PAUSE_US &&
           !archive_is_complete(drop->path);
}

static bool sync_claimed(struct app *app) {
    struct drop drop;
    struct error err;
    bool settled = true;
    if (!drop_find(app->deployer->webapps, app->name, &drop, &err)) {
        app->present = true; /* for all that is known, so its versions stay */
        record(app, false, &err);
    } else if (!drop.path) {
        take_out(app);
    } else if (drop.stamp != app->seen.stamp) {
        app->present = true;
        settled = !seems_half_copied(&drop);
        if (settled)
            follow_change(app, &drop);
        else
            fall_back(app);
    }
    drop_clear(&drop);
    return settled;
}

bool deploy_sync(struct deployer *deployer, const char *name) {
    struct app *app = deployer_claim(deployer, name, true);
    bool settled = deployer->closing || sync_claimed(app);
    deployer_release(app);
    return settled;
}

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
        sync_claimed(app);
        return false;
    }
    app->seen = published;
    app->present = true;
    version.stamp = published.stamp;
    commit(app, &version);
    return true;
}

/* A jar has classes and no WEB-INF. All else is a WAR, which may hold only static files. */
static bool detect_kind(const char *path, enum app_kind *kind, struct error *err) {
    struct archive *archive = archive_open(path, err);
    if (!archive)
        return error_rename(err, path, "the upload");
    size_t count;
    const struct archive_entry *entries = archive_entries(archive, &count);
    bool has_web_inf = false;
    bool has_jar_content = false;
    for (size_t i = 0; i < count; i++) {
        has_web_inf |= str_starts_with(entries[i].name, STR("WEB-INF/"));
        has_jar_content |= str_ends_with(entries[i].name, STR(".class")) ||
                           str_starts_with(entries[i].name, STR("META-INF/resources/"));
    }
    archive_unref(archive);
    *kind = has_jar_content && !has_web_inf ? APP_JAR : APP_WAR;
    return count > 0 || error_set(err, "the archive is empty");
}

struct request {
    const char *archive;
    int64_t id;
    bool is_outdated;
};

static bool upload(struct app *app, struct request request, struct error *err) {
    enum app_kind kind = APP_WAR;
    struct version version;
    if (!detect_kind(request.archive, &kind, err) ||
        !prepare(app, request.archive, kind, true, &version, err))
        return record(app, false, err);
    bool ok = run_and_publish(app, version, err);
    if (!ok)
        versions_discard(&app->versions, &version);
    return record(app, ok, err);
}

static bool undeploy(struct app *app, struct request request, struct error *err) {
    (void)request;
    if (!drop_retire(app->deployer->webapps, app->name, err))
        return false;
    take_out(app);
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
        return run_version(app, app->running->version, err) || record(app, false, err);
    if (!app->seen.path)
        return error_set(err, "its archive is still being copied");
    drop_restamp(&app->seen);
    app->versions.stopped = false;
    versions_save(&app->versions);
    return run_dropped(app, current_if_dropped(app), err);
}

static bool start(struct app *app, struct request request, struct error *err) {
    return app->running || reload(app, request, err);
}

static bool rewire(struct app *app, struct request request, struct error *err) {
    bool is_waiting = !app->running && !app->versions.stopped && app->error &&
                      strstr(app->error, BUNDLES_UNRESOLVED);
    if (!is_waiting && !(app->running && request.is_outdated))
        return true;
    log_info(app->name, "its bundles have changed");
    return reload(app, request, err);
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
    return record(app, run_and_publish(app, *target, err), err);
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
