/* deployer.h: the apps of one base, by name. It lasts as long as the process, since app code that
 * hangs may outlive every stop. Safe on any thread. operations.h has what can be done to an app. */
#pragma once

#include <glib.h>
#include <stdatomic.h>

#include "config/config.h"
#include "deploy/router.h"
#include "deploy/workdir.h"

struct app;
struct runtime;

struct deployer {
    const struct config *config;
    const struct runtime *runtime;
    const struct workdir *work;
    char *webapps;
    struct router *router;
    atomic_bool closing; /* no more changes are taken */
    atomic_bool drained; /* requests have had their time to end */

    GMutex lock;
    GHashTable *apps;
};

/* Borrows its arguments for good. */
struct deployer *deployer_new(const struct config *config, const struct runtime *runtime,
                              const struct workdir *work);

/* A reference, or NULL. */
struct app *deployer_find(struct deployer *deployer, const char *name);

/* References to all apps, in name order. The caller unreferences the array. */
GPtrArray *deployer_apps(struct deployer *deployer);

/* At start, before any claim: lists an app, whose requests wait for its first claim to end. */
void deployer_expect(struct deployer *deployer, const char *name);

/* Waits for the sole right to change an app, which is how changes to one name are put in order.
 * NULL if there is no such app, unless `create`. */
struct app *deployer_claim(struct deployer *deployer, const char *name, bool create);

/* Ends the claim, and lets held requests go on. An app that has nothing in the drop folder and is
 * not running leaves the list. */
void deployer_release(struct app *app);
