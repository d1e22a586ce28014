/* class_cache.h: class-data sharing archives, from which the JVM maps classes already parsed and
 * verified. The build makes one for the facade; a running host makes one under work/ that adds its
 * apps' classes, for its next start. An archive is named after all that it depends on, so a stale
 * one is never offered, and the JVM checks each app class against the bytes that its loader gives.
 * Archives are made by a `java -Xshare:dump` process, which runs no app code. */
#pragma once

#include <glib.h>

#include "hostel/error.h"

struct runtime;

/* Makes the facade's archive in the folder of jars, unless it is there. */
bool class_cache_make_facade(const struct runtime *runtime, struct error *err);

/* Before the boot: adds the options that use the best archive. `folder` may be NULL. */
void class_cache_open(const char *jdk_home, const GPtrArray *user_options, const char *folder,
                      GPtrArray *options);

/* Says that a class was loaded. Once loading has been quiet for a while, a new archive is made in
 * the background if enough is missing from the old. Safe on any thread, and cheap. */
void class_cache_notice(void);

/* Abandons an archive that is being made. */
void class_cache_stop(void);
