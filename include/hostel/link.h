/* link.h: resolution (JVMS 5.4.3), access control (5.4.4), selection (5.4.6) and loader constraints
 * (5.3.4) with no JVM, deciding as HotSpot does. Classes come from a class table, and so through
 * loader_find_class. Threads may share the table and its classes, each with a `struct linker` of
 * its own, but one thread at a time resolves the constants of any one class. */
#pragma once

#include "hostel/bytecode.h"
#include "hostel/class_table.h"

/* Results live in `arena` and are shared through the table: free the arenas of all of a table's
 * linkers together. The linkers take the `user` slot of the table's classes. */
struct linker {
    struct class_table *table;
    struct arena *arena;
    const char *const *exports;  /* "module/a.b", opened by JVM options; NULL-ended, or NULL */
    struct recent_class *recent; /* link_load's notes; starts as NULL */
};

enum link_error {
    LINK_NO_CLASS_DEF,
    LINK_NO_SUCH_METHOD,
    LINK_NO_SUCH_FIELD,
    LINK_ILLEGAL_ACCESS,
    LINK_INSTANTIATION,
    LINK_ABSTRACT_METHOD,
    LINK_INCOMPATIBLE_CHANGE,
    LINK_UNSUPPORTED_VERSION,
    LINK_CLASS_FORMAT,
    LINK_CIRCULARITY,
    LINK_VERIFY,
    LINK_CONSTRAINT,
    LINK_BOOTSTRAP,
    LINK_PROHIBITED, /* a class in java.*, which a ClassLoader refuses to define */
    LINK_ERROR_COUNT
};

/* The simple name of what the JVM throws, such as "NoSuchMethodError". */
const char *link_error_name(enum link_error error);

struct link_fault {
    enum link_error error;
    const char *target; /* "a.B", "a.B.count" or "a.B.size(int)" */
    const char *message;
    struct str subject; /* the class that is absent, or whose chosen copy does not fit */
    bool absent;
    const struct entry *referrer;    /* a class that its supertype `subject` keeps from loading */
    const struct loader *loaders[2]; /* of a constraint: those whose copies of `subject` differ */
    uint16_t constant;               /* the class or member reference that failed, or 0 */
};

/* A class's fields or methods, by a hash of name and descriptor. */
struct member_index {
    const struct member *members;
    const uint32_t *hashes; /* of each member */
    const uint16_t *slots;  /* a member's position plus one, or 0 */
    uint32_t mask;
};

struct link_class {
    const struct loaded_class *loaded;
    const struct classfile *file;
    struct link_class *super;
    struct link_class **interfaces; /* all of them; those not inherited from `super` come first */
    uint32_t interface_count, own_interface_count;
    struct member_index fields, methods;
    const struct resolution **resolved; /* by constant; made at first need */
    void *user;                         /* the caller's */
};

struct resolution {
    const struct link_fault *fault; /* if set, the rest may not be */
    struct link_class *class;       /* as named; Object for an array's member; or an element type */
    struct link_class *holder;      /* declares the member */
    const struct member *member;
};

/* The class that `loader` gets for a name (not an array), or the fault. */
struct resolution link_load(struct linker *linker, const struct loader *loader, struct str name);

/* For a class from class_table_define. */
struct link_class *link_class_of(struct linker *linker, struct loaded_class *loaded);

bool link_is_subtype(const struct link_class *class, const struct link_class *ancestor);

/* Resolves any constant of `from`, once. A method handle gives the member behind it, and a call
 * site or dynamic constant its bootstrap method. A number or a string gives nothing. */
const struct resolution *link_resolve(struct linker *linker, struct link_class *from,
                                      uint16_t constant);

/* Resolves a class or member reference as if its class were `candidate`. */
struct resolution link_resolve_against(struct linker *linker, struct link_class *from,
                                       uint16_t constant, struct link_class *candidate);

/* An instruction, or a method handle that stands for one. */
struct link_use {
    struct link_class *from;
    const struct member *method; /* that holds the instruction; NULL for a handle */
    enum opcode opcode;
    uint16_t constant;
};

/* The fault of the resolution, else the instruction's own linking exception (JVMS 6.5), or NULL. */
const struct link_fault *link_check_use(struct linker *linker, struct link_use use,
                                        const struct resolution *resolved);

/* The instruction that a kind of method handle behaves as. */
enum opcode link_handle_opcode(enum handle_kind kind);

/* The method that a virtual call of `holder`'s `method` runs on an instance of `receiver`. */
struct resolution link_select(struct linker *linker, struct link_class *receiver,
                              struct link_class *holder, const struct member *method);

/* The loader constraints that the class's overriding methods impose when it is linked. */
const struct link_fault *link_check_overrides(struct linker *linker, struct link_class *class);
