/* class_table.h: the loading phase (JVMS 5.3) with no JVM. A table finds a class through
 * loader_find_class, parses it, loads its supertypes, runs the metadata stage (circularity, kinds
 * of supertypes, access, final and sealed classes, final methods) and remembers the outcome, good
 * or bad. Any number of threads may use one table at once. Classes live as long as their table. */
#pragma once

#include <stdatomic.h>

#include "hostel/classfile.h"

struct entry;
struct loader;
struct class_table;

enum { CLASS_HIERARCHY_DEPTH_LIMIT = 2000 };

struct loaded_class {
    const struct classfile *file;
    struct loaded_class *super;       /* NULL for java/lang/Object */
    struct loaded_class **interfaces; /* file->interface_count of them */
    const struct loader *loader;      /* the defining loader */
    const struct entry *entry;        /* NULL for the JDK's classes and for class_table_define */
    const char *module;               /* NULL for an unnamed module */
    bool exported;                    /* false in a package that its module keeps to itself */
    unsigned depth;                   /* of its longest chain of supertypes */
    struct class_table *table;        /* where the classes that it names are loaded */
    void *_Atomic user;               /* for the table's owner; starts as NULL */
};

enum verify_stage { STAGE_FORMAT, STAGE_METADATA, STAGE_BYTECODE };

/* Why a class cannot be loaded or does not verify. */
struct class_fault {
    enum verify_stage stage;
    const char *kind; /* the simple name of the Java error */
    const char *message;
    struct str absent; /* if the cause is a class that is nowhere, its name; else data is NULL */
};

/* `release` is that of the JDK at the top of the loaders, which must outlive the table. */
struct class_table *class_table_new(int release);
void class_table_free(struct class_table *table);

/* The class that `loader` gets for a name (not an array). Otherwise NULL, with `*fault` set to a
 * record that the table owns. `fault` may be NULL. */
struct loaded_class *class_table_load(struct class_table *table, const struct loader *loader,
                                      struct str name, const struct class_fault **fault);

/* Loads these bytes as if they were `loader`'s copy of their class: for shadowed copies and loose
 * files. The table is left as it was. The result has a table of its own, in which its subclasses
 * descend from it. All of that, and any fault, lives in `arena`. */
struct loaded_class *class_table_define(struct class_table *table, struct arena *arena,
                                        const struct loader *loader, struct bytes bytes,
                                        const struct class_fault **fault);

/* The same for bytes that the table would find itself. Cheaper: the result shares its table. */
struct loaded_class *class_table_define_own(struct class_table *table, struct arena *arena,
                                            const struct loader *loader, struct bytes bytes,
                                            const struct class_fault **fault);

/* A table for judging files apart from any app. `find` takes the place of delegation, and all that
 * is not the JDK's counts as defined by the loader that is asked. A class in one of the JDK's
 * packages counts as part of that module, as with --patch-module. Parsed files and the JDK's
 * classes are shared with `base`, which must outlive the view. */
struct class_table *class_table_view(struct class_table *base,
                                     const struct entry *(*find)(void *arg, struct str name),
                                     void *arg);

/* The same package name, and the same loader or named module. */
bool class_same_package(const struct loaded_class *a, const struct loaded_class *b);

/* Whether `ancestor` is the class itself or one of its superclasses. */
bool class_extends(const struct loaded_class *class, const struct loaded_class *ancestor);
