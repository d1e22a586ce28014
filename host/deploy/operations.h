/* operations.h: what an operator can do to an app. Each blocks until it is done, and is safe on any
 * thread; those on one name take turns. A failure is logged, and shows in the app's status. */
#pragma once

#include "deploy/deployer.h"

enum deploy_result {
    DEPLOY_DONE,
    DEPLOY_UNKNOWN, /* there is no such app */
    DEPLOY_REFUSED,
};

/* Deploys a WAR or jar that lies in work/tmp, and takes the file over. It reaches the drop folder
 * only once it serves. */
enum deploy_result deploy_upload(struct deployer *deployer, const char *name, const char *archive,
                                 struct error *err);

/* Stops the app and retires its archive or folder. */
enum deploy_result deploy_remove(struct deployer *deployer, const char *name, struct error *err);

/* A stopped app stays so after a restart, until it is started or gets a new version. */
enum deploy_result deploy_stop(struct deployer *deployer, const char *name, struct error *err);
enum deploy_result deploy_start(struct deployer *deployer, const char *name, struct error *err);

/* Replaces the app with a new run of the same version, or starts it. */
enum deploy_result deploy_reload(struct deployer *deployer, const char *name, struct error *err);

/* After a change of bundles: reloads the app if it runs and `is_outdated`, and starts it if it had
 * failed to resolve. */
void deploy_rewire(struct deployer *deployer, const char *name, bool is_outdated);

/* Goes to a kept version, or with `id` 0 to the one before the current. Its archive goes back into
 * the drop folder. */
enum deploy_result deploy_roll_back(struct deployer *deployer, const char *name, int64_t id,
                                    struct error *err);

/* Stops every app, side by side, as the host shuts down. */
void deploy_stop_all(struct deployer *deployer);
