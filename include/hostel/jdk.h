/* jdk.h: the classes of a JDK, read from its lib/modules image with no JVM. Opening maps the file
 * and reads one header; all else is found when asked for. Safe on any thread. Whatever it returns
 * lives until jdk_close. Class and package names are written with slashes. */
#pragma once

#include "hostel/arena.h"
#include "hostel/error.h"

struct jdk;

/* Which built-in loader defines a module. */
enum jdk_layer { JDK_BOOTSTRAP, JDK_PLATFORM, JDK_SYSTEM };

struct jdk_module {
    const char *name;
    enum jdk_layer layer;
};

struct jdk_class {
    const struct jdk_module *module; /* NULL if there is no such class */
    uint32_t slot;                   /* unique to the class */
};

struct jdk *jdk_open(const char *home, struct error *err);
void jdk_close(struct jdk *jdk); /* NULL is fine */

const char *jdk_home(const struct jdk *jdk);
int jdk_release(const struct jdk *jdk); /* the feature release, such as 17 */

/* The module that holds a package, or NULL. */
const struct jdk_module *jdk_package_module(const struct jdk *jdk, struct str package);

/* Whether `module` exports `package` to the module named `reader`, or to all if that is NULL. */
bool jdk_exports(const struct jdk *jdk, const struct jdk_module *module, struct str package,
                 const char *reader);

struct jdk_class jdk_find_class(const struct jdk *jdk, struct str name);

/* The bytes point into the image; the arena is used only if the image is compressed. */
bool jdk_read_class(const struct jdk *jdk, struct jdk_class class, struct arena *arena,
                    struct bytes *out, struct error *err);

/* Visits every class but module-info, in no set order. `name` lasts for the call. */
void jdk_each_class(const struct jdk *jdk,
                    void (*visit)(struct str name, struct jdk_class class, void *arg), void *arg);
