/* runtime.h: the JDK, hostel's own jars, and the loaders that lie under every app. Needs no JVM.
 * A runtime does not change once it is open, so any thread may read it.
 *
 * The folder of jars is `java`, beside the program:
 *   hostel.jar                                     the facade: hostel.core, .jakarta and .javax
 *   NS/{servlet,jsp,el,annotations,...}-api.jar    NS is jakarta or javax; on the class path
 *   NS/jasper/{facade,jasper,jasper-el,juli,api,util,util-scan}.jar, and ecj.jar
 *   pool/                                          HikariCP and SLF4J */
#pragma once

#include "config/config.h"
#include "hostel/error.h"

struct jdk;
struct loader;

/* Finds a JDK: `configured` (jvm.home, which may be NULL), else JAVA_HOME, else the java on PATH.
 * Returns its real path, for g_free, or NULL with one line in `err`. */
char *runtime_find_jdk(const char *configured, struct error *err);

/* The feature release of the JDK at `home`, such as 17; 0 if it does not say. */
int runtime_jdk_release(const char *home);

/* The path of a file in the folder of jars, such as "ecj.jar", for g_free. */
char *runtime_java_path(const char *name);

/* The system loader's class path: the facade and both namespaces' APIs. For g_strfreev. */
char **runtime_class_path(void);

struct runtime {
    char *jdk_home;
    struct jdk *jdk;
    struct loader *system;   /* the JDK's loaders are above it */
    struct loader *common;   /* over `base`/lib; the parent of apps and bundles */
    struct bundles *bundles; /* set by the command that needs them (bundles/folder.h), and owned */
};

/* Builds the chain JDK, system, common for a base. `serve` calls jvm_start first, so that the two
 * run side by side. */
struct runtime *runtime_open(const struct config *config, struct error *err);
void runtime_close(struct runtime *runtime);
