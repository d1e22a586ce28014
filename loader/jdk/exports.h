/* exports.h: the exports in a module-info class (JVMS 4.7.25), which classfile_parse refuses. */
#pragma once

#include <glib.h>

#include "hostel/arena.h"

/* A set of strings that the arena owns: "a/b" for a package exported to all, and "a/b to.module"
 * for each target of a qualified export. What follows any damage in the file is left out. */
GHashTable *exports_read(struct arena *arena, struct bytes module_info);
