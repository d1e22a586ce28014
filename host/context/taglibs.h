/* taglibs.h: finds an app's tag library descriptors through its loaders' indexes, so that no jar
 * is searched and Jasper need not start to learn of their listeners. No JNI. */
#pragma once

#include "webapp/webapp.h"

/* For each descriptor under META-INF on the app's class path, adds to `answer` the URL of its jar
 * (or its own, in a folder), that URL's path in the app or NULL, and its name in the jar or NULL.
 */
void taglibs_describe_packed(const struct webapp *app, struct arena *arena, GPtrArray *answer);

/* Adds to `listeners` the classes that any of the app's descriptors name and that the app does not
 * declare itself, once each. */
bool taglibs_find_listeners(const struct webapp *app, struct arena *arena, GPtrArray *listeners,
                            struct error *err);
