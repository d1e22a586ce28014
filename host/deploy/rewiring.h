/* rewiring.h: applies changes of bundles/ to the running host, and restarts the apps that they
 * reach. A process has one host, so this keeps no handle. */
#pragma once

#include "deploy/deployer.h"

/* Resolves the bundles that are there. Call it once, before any app starts. */
void rewiring_start(struct deployer *deployer);

/* Has the folder read again once its changes have settled. Safe on any thread. */
void rewiring_schedule(void);
