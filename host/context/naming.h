/* naming.h: what an app finds under java:comp/env, from its descriptors and from hostel.yaml, with
 * data sources put in HikariCP's terms. No JNI. */
#pragma once

#include "webapp/webapp.h"

/* Adds the entry at `index` to `answer`, or returns false past the last. An entry that comes later
 * replaces an earlier one of the same name. Each is its kind, its name, its type, and then:
 *   "value"   the text
 *   "link"    the name that it stands for
 *   "pool"    pairs of HikariCP's property names and values
 *   "object"  pairs of attributes for the factory that one of them names
 *   "none"    nothing: it only refers to what is bound elsewhere */
bool naming_describe(const struct webapp *app, size_t index, struct arena *arena,
                     GPtrArray *answer);
