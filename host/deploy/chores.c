#include "deploy/chores.h"

#include <fcntl.h>
#include <unistd.h>

enum { CHECK_DELAY_MS = 500, FLUSH_DELAY_S = 10 };

static void check(void *instance, void *unused) {
    (void)unused;
    instance_check(instance, CHECK_PACE_IDLE);
    instance_unref(instance);
}

static gboolean queue_check(void *instance) {
    static GThreadPool *checker;
    if (!checker)
        checker = g_thread_pool_new(check, NULL, 1, false, NULL);
    g_thread_pool_push(checker, instance, NULL);
    return G_SOURCE_REMOVE;
}

void chores_check_later(struct instance *instance) {
    if (instance->app->settings->check != CHECK_OFF)
        g_timeout_add(CHECK_DELAY_MS, queue_check, instance_ref(instance));
}

static GMutex flush_lock;
static GHashTable *unflushed; /* a reference to each app, and the id of its newest version */

static void record_flush(void *key, void *newest, void *unused) {
    (void)unused;
    struct app *app = key;
    g_autoptr(GMutexLocker) claim = g_mutex_locker_new(&app->claim);
    if (app->removed)
        return;
    for (size_t i = 0; i < app->versions.kept->len; i++) {
        struct version *version = &g_array_index(app->versions.kept, struct version, i);
        version->flushed |= version->id <= (int64_t)GPOINTER_TO_SIZE(newest);
    }
    versions_save(&app->versions);
}

/* One syncfs serves all the apps, and is far cheaper than an fsync for each of their files. */
static void *flush(void *arg) {
    const struct deployer *deployer = arg;
    g_mutex_lock(&flush_lock);
    g_autoptr(GHashTable) apps = g_steal_pointer(&unflushed);
    g_mutex_unlock(&flush_lock);
    int fd = open(deployer->work->apps, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return NULL;
    if (syncfs(fd) == 0)
        g_hash_table_foreach(apps, record_flush, NULL);
    close(fd);
    return NULL;
}

static gboolean start_flush(void *deployer) {
    g_thread_unref(g_thread_new("hostel-flush", flush, deployer));
    return G_SOURCE_REMOVE;
}

void chores_flush_later(struct app *app) {
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&flush_lock);
    if (!unflushed) {
        unflushed = g_hash_table_new_full(NULL, NULL, (GDestroyNotify)app_unref, NULL);
        g_timeout_add_seconds(FLUSH_DELAY_S, start_flush, app->deployer);
    }
    g_hash_table_insert(unflushed, app_ref(app), GSIZE_TO_POINTER(app->versions.last_id));
}
