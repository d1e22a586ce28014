#include "deploy/rewiring.h"

#include "bundles/folder.h"
#include "deploy/app.h"
#include "deploy/operations.h"
#include "jvm/runtime.h"

/* So that jars which are copied together, or `rm` and then `cp`, are one change. */
enum { SETTLE_MS = 300 };

static struct deployer *host;
static GThreadPool *updater; /* of one thread */
static GThreadPool *restarters;
static guint timer; /* on the main context */

struct restart {
    struct app *app;
    bool is_outdated;
};

static void restart_app(void *data, void *unused G_GNUC_UNUSED) {
    g_autofree struct restart *restart = data;
    deploy_rewire(host, restart->app->name, restart->is_outdated);
    app_unref(restart->app);
}

/* Any other app may have failed for want of a bundle, or be about to. */
static void update(void *job G_GNUC_UNUSED, void *unused G_GNUC_UNUSED) {
    g_autoptr(GPtrArray) rewired = g_ptr_array_new_with_free_func(g_free);
    if (host->closing || !bundle_folder_update(host->runtime->bundles, rewired))
        return;
    g_autoptr(GPtrArray) apps = deployer_apps(host);
    for (size_t i = 0; i < apps->len; i++) {
        struct app *app = apps->pdata[i];
        struct restart *restart = g_new(struct restart, 1);
        *restart = (struct restart){
            app_ref(app), g_ptr_array_find_with_equal_func(rewired, app->name, g_str_equal, NULL)};
        g_thread_pool_push(restarters, restart, NULL);
    }
}

void rewiring_start(struct deployer *deployer) {
    host = deployer;
    updater = g_thread_pool_new(update, NULL, 1, false, NULL);
    restarters = g_thread_pool_new(restart_app, NULL, -1, false, NULL);
    bundle_folder_update(host->runtime->bundles, NULL);
}

static gboolean on_settled(void *unused G_GNUC_UNUSED) {
    timer = 0;
    g_thread_pool_push(updater, host, NULL);
    return G_SOURCE_REMOVE;
}

static gboolean restart_timer(void *unused G_GNUC_UNUSED) {
    g_clear_handle_id(&timer, g_source_remove);
    timer = g_timeout_add(SETTLE_MS, on_settled, NULL);
    return G_SOURCE_REMOVE;
}

void rewiring_schedule(void) {
    g_idle_add(restart_timer, NULL);
}
