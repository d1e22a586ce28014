/* chores.h: the work that follows a deploy and that nobody waits for. It is put off by timers on
 * GLib's default main context, so that it does not compete with the app's first requests. */
#pragma once

#include "deploy/app.h"

/* Link-checks the instance with the time that the cores have to spare, one app after another. */
void chores_check_later(struct instance *instance);

/* Flushes the app's unpacked versions to the disk, and records that. */
void chores_flush_later(struct app *app);
