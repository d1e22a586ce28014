/* inputs.h: what `hostel verify` is given, opened up into single classes, each with the tables in
 * which the classes that it needs are found. Nothing changes once it is open. */
#pragma once

#include "hostel/class_table.h"
#include "hostel/loader.h"

/* A jar, a WAR or a folder. Its classes see the JDK, each other, and the class path. */
struct unit {
    struct inputs *inputs;
    const char *source; /* the path as given */
    char *path;
    bool is_folder, is_webapp;
    struct loader *loader;
    char *failure; /* why it cannot be opened */
    struct class_table *alone;
    struct class_table *among_others; /* sees the other units last; NULL if there are none */
};

struct input {
    const char *source;
    const struct unit *unit;   /* NULL for a loose file */
    const struct entry *entry; /* NULL for that, and for a unit that cannot be opened */
};

struct inputs {
    struct loader *class_path;
    struct loader *servlet_api; /* NULL unless there is a webapp */
    struct class_table *shared;
    struct unit loose; /* only its `alone` table serves */
    GPtrArray *units;
    GArray *classes;        /* of struct input */
    GHashTable *first_copy; /* of each class in the units, by name */
    struct arena *arena;
};

/* The class path under the JDK that JAVA_HOME or the PATH names. `class_path` may be NULL. */
struct loader *inputs_open_class_path(const char *class_path, struct error *err);

/* Fails if a path is missing. The paths, which end in NULL, must outlive the result. */
struct inputs *inputs_open(char *const *paths, const char *class_path, struct error *err);
void inputs_free(struct inputs *inputs);

/* The copy of a class that a unit's `alone` table takes, or NULL. */
const struct entry *unit_find(void *unit, struct str name);

/* Where the input lies inside its source, or NULL if it is the source itself. */
const char *input_inner_path(const struct input *input, struct arena *arena);
