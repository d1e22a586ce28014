#include "deploy/deployer.h"

#include "deploy/app.h"

struct deployer *deployer_new(const struct config *config, const struct runtime *runtime,
                              const struct workdir *work) {
    struct deployer *deployer = g_new0(struct deployer, 1);
    deployer->config = config;
    deployer->runtime = runtime;
    deployer->work = work;
    deployer->webapps = g_build_filename(config->base, "webapps", NULL);
    deployer->router = router_new();
    deployer->apps =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)app_unref);
    g_mutex_init(&deployer->lock);
    return deployer;
}

static struct app *look_up(struct deployer *deployer, const char *name, bool create) {
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&deployer->lock);
    struct app *app = g_hash_table_lookup(deployer->apps, name);
    if (!app && create) {
        app = app_new(deployer, name);
        g_hash_table_insert(deployer->apps, app->name, app);
    }
    return app ? app_ref(app) : NULL;
}

struct app *deployer_find(struct deployer *deployer, const char *name) {
    return look_up(deployer, name, false);
}

static int compare_apps(const void *a, const void *b) {
    return strcmp((*(struct app *const *)a)->name, (*(struct app *const *)b)->name);
}

GPtrArray *deployer_apps(struct deployer *deployer) {
    GPtrArray *apps = g_ptr_array_new_with_free_func((GDestroyNotify)app_unref);
    g_mutex_lock(&deployer->lock);
    GHashTableIter each;
    g_hash_table_iter_init(&each, deployer->apps);
    for (void *app; g_hash_table_iter_next(&each, NULL, &app);)
        g_ptr_array_add(apps, app_ref(app));
    g_mutex_unlock(&deployer->lock);
    g_ptr_array_sort(apps, compare_apps);
    return apps;
}

void deployer_expect(struct deployer *deployer, const char *name) {
    struct app *app = look_up(deployer, name, true);
    app->present = true;
    router_set(deployer->router, app->context_path, app->lane);
    app_unref(app);
}

struct app *deployer_claim(struct deployer *deployer, const char *name, bool create) {
    for (struct app *app; (app = look_up(deployer, name, create)); app_unref(app)) {
        g_mutex_lock(&app->claim);
        if (!app->removed) {
            if (!app->loaded)
                versions_load(&app->versions, deployer->work->apps, app->name);
            app->loaded = true;
            return app;
        }
        g_mutex_unlock(&app->claim);
    }
    return NULL;
}

void deployer_release(struct app *app) {
    struct deployer *deployer = app->deployer;
    app->removed = !app->present && !app->running;
    /* A failed app keeps its path, so that its requests do not reach the app above it. */
    if (app->removed || app->error)
        router_set(deployer->router, app->context_path, app->removed ? NULL : app->lane);
    if (app->removed) {
        if (!deployer->closing)
            versions_forget(&app->versions);
        g_autoptr(GMutexLocker) held = g_mutex_locker_new(&deployer->lock);
        g_hash_table_remove(deployer->apps, app->name);
    }
    http_lane_release(app->lane);
    app_settle(app);
    g_mutex_unlock(&app->claim);
    app_unref(app);
}
