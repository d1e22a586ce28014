/* libraries.h: the loaders of the Java libraries that the host keeps out of apps' sight. Each is
 * built at first need and then kept. Needs no JVM. Safe on any thread. */
#pragma once

#include <stdbool.h>

#include "hostel/error.h"

struct loader;

enum host_library {
    LIBRARY_JASPER_JAKARTA,
    LIBRARY_JASPER_JAVAX,
    LIBRARY_POOL, /* HikariCP */
    LIBRARY_COUNT,
};

/* Borrowed. Its parent is the system loader of the first app that was lent to. */
struct loader *libraries_loader(enum host_library library, struct error *err);

/* Lets an app's loader, before it is shared, fall back on what code in a WAR expects of a
 * container: an EL implementation, the runtime of precompiled pages, and the JNDI factory. */
void libraries_lend(struct loader *app, bool javax);
