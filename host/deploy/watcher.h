/* watcher.h: follows the drop folder with inotify and a poller, and has each app synced once its
 * changes have settled. It runs on GLib's default main context; call it on that context's thread.
 */
#pragma once

#include "deploy/deployer.h"

struct watcher;

/* Lists the apps that are there, whose requests wait from now on. */
struct watcher *watcher_new(struct deployer *deployer, struct error *err);

/* Deploys them side by side. `ready` is called on the main context when each has had its try. */
void watcher_start(struct watcher *watcher, GSourceFunc ready, void *arg);

/* Looks at every app again, for edits deep in a folder on a file system that reports none. */
void watcher_rescan(struct watcher *watcher);
