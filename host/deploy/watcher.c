#include "deploy/watcher.h"

#include <errno.h>
#include <glib-unix.h>
#include <stdalign.h>
#include <sys/inotify.h>

#include "deploy/follow.h"
#include "deploy/names.h"
#include "deploy/poller.h"
#include "deploy/rewiring.h"
#include "deploy/stamp.h"
#include "hostel/files.h"
#include "log/log.h"

/* How long after its last event an app is looked at. */
enum {
    AFTER_CLOSE_MS = 20,
    AFTER_REMOVAL_MS = 300, /* so that `rm` and then `cp` is a replacement */
    AFTER_FOLDER_EDIT_MS = 400,
    AFTER_HALF_COPY_MS = 500,
    AFTER_WRITE_MS = 5000, /* only if the writer never closes the file */
};

#define EVENTS                                                                                     \
    (IN_CREATE | IN_MODIFY | IN_ATTRIB | IN_CLOSE_WRITE | IN_DELETE | IN_MOVE | IN_ONLYDIR |       \
     IN_EXCL_UNLINK)

struct watcher {
    struct deployer *deployer;
    int inotify;
    int base_watch, webapps_watch, bundles_watch;
    GHashTable *folders; /* watch descriptor to struct watched_folder */
    GHashTable *timers;  /* app name to struct timer */
    GThreadPool *workers;
    GPtrArray *first_apps;
    atomic_size_t first_syncs_left;
    GSourceFunc ready;
    void *ready_arg;
};

/* A folder inside a folder app. */
struct watched_folder {
    char *top; /* the app's folder, by its name in the drop folder */
    char *relative;
};

struct timer {
    struct watcher *watcher;
    char *app;
    guint source;
    bool writing;
    bool first;
};

static void free_watched_folder(void *data) {
    struct watched_folder *folder = data;
    g_free(folder->top);
    g_free(folder->relative);
    g_free(folder);
}

static struct timer *timer_new(struct watcher *watcher, const char *app) {
    struct timer *timer = g_new(struct timer, 1);
    *timer = (struct timer){.watcher = watcher, .app = g_strdup(app)};
    return timer;
}

static void timer_free(void *data) {
    struct timer *timer = data;
    g_free(timer->app);
    g_free(timer);
}

static gboolean on_settled(void *data) {
    struct timer *timer = data;
    g_hash_table_remove(timer->watcher->timers, timer->app);
    g_thread_pool_push(timer->watcher->workers, timer, NULL);
    return G_SOURCE_REMOVE;
}

static struct timer *sync_after(struct watcher *watcher, const char *app, guint milliseconds) {
    struct timer *timer = g_hash_table_lookup(watcher->timers, app);
    if (timer) {
        g_source_remove(timer->source);
    } else {
        timer = timer_new(watcher, app);
        g_hash_table_insert(watcher->timers, timer->app, timer);
    }
    timer->source = g_timeout_add(milliseconds, on_settled, timer);
    return timer;
}

static gboolean look_again(void *data) {
    const struct timer *done = data;
    if (!g_hash_table_contains(done->watcher->timers, done->app))
        sync_after(done->watcher, done->app, AFTER_HALF_COPY_MS);
    return G_SOURCE_REMOVE;
}

/* A name that is no app, such as that of a copy's temporary file, is not listed even briefly. */
static bool sync_app(struct deployer *deployer, const struct timer *timer) {
    struct app *app = deployer_claim(deployer, timer->app, drop_has(deployer->webapps, timer->app));
    if (!app)
        return true;
    bool settled =
        deployer->closing || follow_drop(app, timer->first ? FOLLOW_AT_ONCE : FOLLOW_WHEN_QUIET);
    deployer_release(app);
    return settled;
}

static void sync_on_worker(void *data, void *arg) {
    struct timer *timer = data;
    struct watcher *watcher = arg;
    bool settled = sync_app(watcher->deployer, timer);
    if (timer->first && --watcher->first_syncs_left == 0)
        g_idle_add(watcher->ready, watcher->ready_arg);
    if (settled)
        timer_free(timer);
    else
        g_idle_add_full(G_PRIORITY_DEFAULT, look_again, timer, timer_free);
}

static int add_watch(struct watcher *watcher, const char *path, uint32_t events) {
    int descriptor = inotify_add_watch(watcher->inotify, path, events);
    if (descriptor < 0 && errno != ENOENT && errno != ENOTDIR)
        log_warning(NULL, "changes in %s will be missed until a SIGHUP: %s", path,
                    errno == ENOSPC ? "fs.inotify.max_user_watches is used up" : g_strerror(errno));
    return descriptor;
}

struct folder_app {
    struct watcher *watcher;
    const char *top;
    const char *root;
};

static void watch_inner_folder(const char *relative, void *arg) {
    const struct folder_app *app = arg;
    g_autofree char *path = g_build_filename(app->root, relative, NULL);
    int descriptor = add_watch(app->watcher, path, EVENTS);
    if (descriptor < 0)
        return;
    struct watched_folder *folder = g_new(struct watched_folder, 1);
    *folder = (struct watched_folder){g_strdup(app->top), g_strdup(relative)};
    g_hash_table_insert(app->watcher->folders, GINT_TO_POINTER(descriptor), folder);
}

/* Does nothing if `top` is no folder. */
static void watch_folder_app(struct watcher *watcher, const char *top, const char *from) {
    g_autofree char *root = g_build_filename(watcher->deployer->webapps, top, NULL);
    stamp_each_folder(root, from, watch_inner_folder, &(struct folder_app){watcher, top, root});
}

static void unwatch_folder_app(struct watcher *watcher, const char *top) {
    GHashTableIter each;
    g_hash_table_iter_init(&each, watcher->folders);
    for (void *descriptor, *folder; g_hash_table_iter_next(&each, &descriptor, &folder);) {
        if (strcmp(((struct watched_folder *)folder)->top, top) == 0) {
            inotify_rm_watch(watcher->inotify, GPOINTER_TO_INT(descriptor));
            g_hash_table_iter_remove(&each);
        }
    }
}

static void watch_folder_apps(struct watcher *watcher) {
    struct error ignored; /* listing the apps reports it */
    g_autoptr(GPtrArray) names = folder_list(watcher->deployer->webapps, &ignored);
    for (size_t i = 0; names && i < names->len; i++) {
        g_autofree char *app = drop_app_name(names->pdata[i]);
        if (app)
            watch_folder_app(watcher, names->pdata[i], "");
    }
}

static void watch_bundles(struct watcher *watcher) {
    g_autofree char *path = g_build_filename(watcher->deployer->config->base, "bundles", NULL);
    watcher->bundles_watch = add_watch(watcher, path, (EVENTS & ~IN_MODIFY) | IN_MOVE_SELF);
}

static void rescan_bundles(struct watcher *watcher) {
    watch_bundles(watcher);
    rewiring_schedule();
}

void watcher_rescan(struct watcher *watcher) {
    struct error err;
    rescan_bundles(watcher);
    watcher->webapps_watch = add_watch(watcher, watcher->deployer->webapps, EVENTS);
    watch_folder_apps(watcher);
    g_autoptr(GPtrArray) dropped = drop_list(watcher->deployer->webapps, &err);
    g_autoptr(GPtrArray) known = deployer_apps(watcher->deployer);
    if (!dropped)
        log_warning(NULL, "%s", err.message);
    for (size_t i = 0; dropped && i < dropped->len; i++)
        sync_after(watcher, dropped->pdata[i], AFTER_FOLDER_EDIT_MS);
    for (size_t i = 0; dropped && i < known->len; i++)
        sync_after(watcher, ((struct app *)known->pdata[i])->name, AFTER_FOLDER_EDIT_MS);
}

static void on_drop_event(struct watcher *watcher, const struct inotify_event *event) {
    g_autofree char *app = drop_app_name(event->name);
    g_autofree char *path = g_build_filename(watcher->deployer->webapps, event->name, NULL);
    struct error why;
    if (!app)
        return;
    if (!app_name_check(app, &why)) {
        if (event->mask & (IN_CREATE | IN_MOVED_TO))
            log_warning(NULL, "ignoring %s: %s", path, why.message);
        return;
    }
    if (event->mask & (IN_DELETE | IN_MOVE))
        unwatch_folder_app(watcher, event->name);
    if (event->mask & (IN_CREATE | IN_MOVED_TO))
        watch_folder_app(watcher, event->name, "");

    const struct timer *pending = g_hash_table_lookup(watcher->timers, app);
    bool writing =
        event->mask & IN_MODIFY || (event->mask & IN_ATTRIB && pending && pending->writing);
    guint delay = writing                                     ? AFTER_WRITE_MS
                  : event->mask & (IN_DELETE | IN_MOVED_FROM) ? AFTER_REMOVAL_MS
                  : event->mask & (IN_CREATE | IN_ATTRIB)     ? AFTER_FOLDER_EDIT_MS
                                                              : AFTER_CLOSE_MS;
    sync_after(watcher, app, delay)->writing = writing;
}

/* A change that inotify has reported as well has had its look, or has one coming. */
static void on_polled_change(const char *top, void *arg) {
    struct watcher *watcher = arg;
    g_autofree char *app = drop_app_name(top);
    if (!app || !app_name_check(app, &(struct error){0}))
        return;
    watch_folder_app(watcher, top, "");
    if (!g_hash_table_contains(watcher->timers, app))
        sync_after(watcher, app, AFTER_FOLDER_EDIT_MS);
}

static void on_folder_event(struct watcher *watcher, const struct watched_folder *folder,
                            const struct inotify_event *event) {
    g_autofree char *top = g_strdup(folder->top); /* watching may replace `folder` */
    g_autofree char *app = drop_app_name(top);
    g_autofree char *relative = g_build_filename(folder->relative, event->name, NULL);
    bool is_folder = event->mask & IN_ISDIR;
    struct error ignored;
    if (!stamp_covers(relative, is_folder) || !app_name_check(app, &ignored))
        return;
    if (is_folder && event->mask & (IN_CREATE | IN_MOVED_TO))
        watch_folder_app(watcher, top, relative);
    sync_after(watcher, app, AFTER_FOLDER_EDIT_MS);
}

static void on_event(struct watcher *watcher, const struct inotify_event *event) {
    const struct watched_folder *folder =
        g_hash_table_lookup(watcher->folders, GINT_TO_POINTER(event->wd));
    if (event->mask & IN_Q_OVERFLOW ||
        (event->wd == watcher->base_watch && event->len && strcmp(event->name, "webapps") == 0))
        watcher_rescan(watcher);
    else if (event->wd == watcher->bundles_watch ||
             (event->wd == watcher->base_watch && event->len &&
              strcmp(event->name, "bundles") == 0))
        rescan_bundles(watcher);
    else if (event->mask & IN_IGNORED)
        g_hash_table_remove(watcher->folders, GINT_TO_POINTER(event->wd));
    else if (event->len && event->wd == watcher->webapps_watch)
        on_drop_event(watcher, event);
    else if (event->len && folder)
        on_folder_event(watcher, folder, event);
}

static gboolean on_readable(int fd, GIOCondition condition, void *arg) {
    (void)condition;
    alignas(struct inotify_event) char buffer[16384];
    ssize_t size = read(fd, buffer, sizeof buffer);
    for (ssize_t at = 0; at < size;) {
        const struct inotify_event *event = (const struct inotify_event *)(buffer + at);
        on_event(arg, event);
        at += (ssize_t)(sizeof *event + event->len);
    }
    return G_SOURCE_CONTINUE;
}

static bool is_dropped(const char *name, void *apps) {
    return g_ptr_array_find_with_equal_func(apps, name, g_str_equal, NULL);
}

struct watcher *watcher_new(struct deployer *deployer, struct error *err) {
    int inotify = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    if (inotify < 0) {
        error_set_errno(err, "cannot watch %s (see fs.inotify.max_user_instances)",
                        deployer->webapps);
        return NULL;
    }
    struct watcher *watcher = g_new0(struct watcher, 1);
    watcher->deployer = deployer;
    watcher->inotify = inotify;
    watcher->folders = g_hash_table_new_full(NULL, NULL, NULL, free_watched_folder);
    watcher->timers = g_hash_table_new(g_str_hash, g_str_equal);
    watcher->workers = g_thread_pool_new(sync_on_worker, watcher, -1, false, NULL);
    watcher->base_watch = add_watch(watcher, deployer->config->base, IN_CREATE | IN_MOVED_TO);
    folder_make(deployer->webapps, err); /* for users to find; a read-only base does without */
    watcher->webapps_watch = add_watch(watcher, deployer->webapps, EVENTS);
    watcher->first_apps = drop_list(deployer->webapps, err);
    if (!watcher->first_apps)
        return NULL;
    for (size_t i = 0; i < watcher->first_apps->len; i++)
        deployer_expect(deployer, watcher->first_apps->pdata[i]);
    watch_bundles(watcher);
    rewiring_start(deployer);
    drop_sweep(deployer->webapps);
    struct error unswept;
    if (!folder_sweep(deployer->work->apps, is_dropped, watcher->first_apps, &unswept))
        log_warning(NULL, "%s", unswept.message);
    return watcher;
}

void watcher_start(struct watcher *watcher, GSourceFunc ready, void *arg) {
    g_autoptr(GPtrArray) apps = g_steal_pointer(&watcher->first_apps);
    watcher->ready = ready;
    watcher->ready_arg = arg;
    watcher->first_syncs_left = apps->len;
    if (apps->len == 0)
        g_idle_add(ready, arg);
    watch_folder_apps(watcher);
    poller_start(watcher->deployer->webapps, on_polled_change, watcher);
    for (size_t i = 0; i < apps->len; i++) {
        struct timer *timer = timer_new(watcher, apps->pdata[i]);
        timer->first = true;
        g_thread_pool_push(watcher->workers, timer, NULL);
    }
    g_unix_fd_add(watcher->inotify, G_IO_IN, on_readable, watcher);
}
