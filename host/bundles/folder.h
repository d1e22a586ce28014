/* folder.h: the base's bundles/ folder as the host uses it (docs/bundles.md). */
#pragma once

#include "config/config.h"
#include "hostel/bundle.h"

/* Reads the folder in place and needs no JVM: for `hostel check`. */
struct bundles *bundle_folder_read(const struct config *config, struct loader *common,
                                   struct error *err);

/* For `serve`: works on copies in `store`, and releases the Java loaders of retired bundles.
 * It starts empty. `retry` is as in struct bundles_spec. */
struct bundles *bundle_folder_open(const struct config *config, struct loader *common,
                                   const char *store, void (*retry)(void));

/* bundles_update, with what it changed or refused written to the log. Returns whether any app may
 * have to act: false if it was refused, or changed nothing. */
bool bundle_folder_update(struct bundles *bundles, GPtrArray *rewired);
