/* labels.h: the names that Tomcat's tools give to versions, as in shop##2. hostel runs one version
 * of an app, so a command that names another must not touch it. Safe on any thread. */
#pragma once

#include "admin/call.h"

/* Labels the version that the app runs now, until the host stops or another version takes over. */
void label_set(const struct call *call, struct app *app, const char *text);

/* "" if it has none. It lasts as long as the call. */
const char *label_of(const struct call *call, struct app *app);
