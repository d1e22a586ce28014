/* jar.h: the file behind a bundle, and the sources that its Bundle-ClassPath selects. */
#pragma once

#include "bundle/description.h"

/* Works on a private copy under `store`, unless that is NULL, so that the file may be overwritten
 * or removed while its classes are in use. The copy goes with the last reference. */
struct bundle *bundle_read_jar(const char *path, const char *store, struct loader *common,
                               struct error *err);

/* A loader over the bundle's class path, then that of each fragment. It has no wiring yet. */
struct loader *bundle_new_loader(const struct bundle *bundle, const GPtrArray *fragments,
                                 struct loader *common, struct error *err);
