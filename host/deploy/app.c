#include "deploy/app.h"

#include "deploy/names.h"
#include "session/store.h"

struct app *app_new(struct deployer *deployer, const char *name) {
    struct app *app = g_atomic_rc_box_new0(struct app);
    app->deployer = deployer;
    app->name = g_strdup(name);
    app->context_path = app_context_path(name);
    app->settings = config_app(deployer->config, name);
    app->lane = http_lane_new(name, app->settings->max_threads, app->settings->max_queued);
    app->sessions = session_store_new(name, deployer->config);
    app->published_versions = g_array_new(false, false, sizeof(struct version));
    g_mutex_init(&app->claim);
    g_mutex_init(&app->lock);
    return app;
}

struct app *app_ref(struct app *app) {
    return g_atomic_rc_box_acquire(app);
}

static void clear_app(void *data) {
    struct app *app = data;
    session_store_free(app->sessions);
    http_lane_unref(app->lane);
    versions_clear(&app->versions);
    drop_clear(&app->seen);
    g_array_unref(app->published_versions);
    g_mutex_clear(&app->claim);
    g_mutex_clear(&app->lock);
    g_free(app->error);
    g_free(app->context_path);
    g_free(app->name);
}

void app_unref(struct app *app) {
    if (app)
        g_atomic_rc_box_release_full(app, clear_app);
}

static const char *state_of(const struct app *app) {
    if (app->running)
        return "running";
    if (app->activity)
        return "starting";
    if (app->stopped)
        return "stopped";
    return app->error ? "failed" : "waiting";
}

struct app_status app_status(struct app *app, struct arena *arena) {
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&app->lock);
    GArray *versions = ARENA_OWN(arena, g_array_copy(app->published_versions), g_array_unref);
    return (struct app_status){
        .state = state_of(app),
        .activity = app->activity,
        .error = arena_strdup(arena, app->error),
        .running =
            app->running ? ARENA_OWN(arena, instance_ref(app->running), instance_unref) : NULL,
        .versions = (const struct version *)versions->data,
        .version_count = versions->len,
    };
}

void app_set_activity(struct app *app, const char *activity) {
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&app->lock);
    app->activity = activity;
}

void app_set_error(struct app *app, const char *error) {
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&app->lock);
    g_free(app->error);
    app->error = error ? g_utf8_make_valid(error, -1) : NULL;
}

void app_set_running(struct app *app, struct instance *running) {
    g_mutex_lock(&app->lock);
    struct instance *before = app->running;
    app->running = running;
    g_mutex_unlock(&app->lock);
    instance_unref(before);
}

void app_settle(struct app *app) {
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&app->lock);
    app->activity = NULL;
    app->stopped = app->versions.stopped;
    g_array_unref(app->published_versions);
    app->published_versions = g_array_copy(app->versions.kept);
}
