/* follow.h: keeps an app in line with what the drop folder has under its name. For the holder of
 * the app's claim. A failure is logged, and shows in the app's status. */
#pragma once

#include "deploy/app.h"

/* Whether a folder app that does not run first waits for a pause in the changes to its files. */
enum follow_pace { FOLLOW_AT_ONCE, FOLLOW_WHEN_QUIET };

/* Deploys, replaces or undeploys the app. Returns false if it seems half copied, and should be
 * looked at again in a moment. */
bool follow_drop(struct app *app, enum follow_pace pace);

/* Runs what was last seen there, even if it has not changed or the app was stopped. */
bool follow_again(struct app *app, struct error *err);
