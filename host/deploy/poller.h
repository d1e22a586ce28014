/* poller.h: finds the changes to the drop folder that inotify cannot report: those behind a
 * symbolic link, and those that another machine makes. It runs on GLib's default main context, for
 * as long as the process does. */
#pragma once

/* Gets a name in the folder that has come, gone or changed. */
typedef void poller_callback(const char *name, void *arg);

/* `folder` is borrowed. */
void poller_start(const char *folder, poller_callback *changed, void *arg);
