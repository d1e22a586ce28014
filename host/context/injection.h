/* injection.h: tells which classes need injection or life-cycle calls, so that the rest, which is
 * nearly all, are never put through reflection. No JNI. */
#pragma once

#include "webapp/webapp.h"

/* False if `class_name` itself, leaving its superclasses aside, surely needs nothing. Otherwise
 * adds to `answer` what descriptors say of it: its post-construct method, its pre-destroy method
 * (each may be NULL), then a member and a JNDI name for each injection target. */
bool injection_describe(const struct webapp *app, const char *class_name, struct arena *arena,
                        GPtrArray *answer);
