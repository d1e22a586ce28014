/* linking.h: what the files of resolution share. */
#pragma once

#include "hostel/link.h"
#include "hostel/loader.h"

#define LINK_LAMBDA_FACTORY "java/lang/invoke/LambdaMetafactory"

struct member_key {
    struct str name, descriptor;
    uint32_t hash;
};

struct member_key member_key_make(struct str name, struct str descriptor);
struct member_key member_key_of(const struct member_index *index, const struct member *member);
const struct member *member_index_find(const struct member_index *index, struct member_key key);

static inline const struct member *link_initializer(const struct link_class *class) {
    return member_index_find(&class->methods, member_key_make(STR("<clinit>"), STR("()V")));
}

static inline bool link_is_interface(const struct link_class *class) {
    return class->file->flags & ACC_INTERFACE;
}

/* Whether a method takes part in overriding. */
static inline bool link_is_virtual(const struct member *method) {
    return !(method->flags & (ACC_STATIC | ACC_PRIVATE)) && method->name.data[0] != '<';
}

/* The class, its superclasses and its interfaces, in that order: for (...; next_supertype(&w);) */
struct supertype_walk {
    struct link_class *start, *current;
    uint32_t interfaces_done;
};

bool link_next_supertype(struct supertype_walk *walk);

/* link_load with the table's own fault, which is set only on failure. */
struct link_class *link_try_load(struct linker *linker, const struct loader *loader,
                                 struct str name, const struct class_fault **cause);

/* "a.B", in the linker's arena. */
char *link_show(struct linker *linker, const struct link_class *class);

/* A fault about the class `target.owner`, or about its member if `target.name` is set. */
struct link_fault *link_fault_new(struct linker *linker, enum link_error error,
                                  struct member_ref target, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

/* The error that a class_fault names. */
enum link_error link_error_of(const struct class_fault *fault);

/* Each returns NULL if all is well. `named` is the class in the reference. */
struct link_fault *link_check_class_access(struct linker *linker, const struct link_class *from,
                                           const struct link_class *class);
struct link_fault *link_check_member_access(struct linker *linker, struct link_class *from,
                                            const struct resolution *resolved);

/* That `user` and `holder` get the same class for each name in the descriptor of `member`. */
struct link_fault *link_check_constraints(struct linker *linker, const struct link_class *user,
                                          const struct link_class *holder,
                                          const struct member *member);

/* The maximally specific superinterface method (JVMS 5.4.3.3), one with code if there is any.
 * Sets `*rival` to the holder of a second one with code, or to NULL. */
struct resolution link_find_in_interfaces(struct link_class *class, struct member_key key,
                                          struct link_class **rival);

/* link_select with no judgement: the member may be abstract, or NULL. */
struct resolution link_find_selected(struct link_class *receiver, struct link_class *holder,
                                     const struct member *method, struct link_class **rival);

static inline struct member_ref link_member_ref(const struct link_class *class,
                                                const struct member *member) {
    return (struct member_ref){class->file->name, member->name, member->descriptor};
}

/* Takes the next class name, if any is left, off the front of a field or method descriptor. */
bool link_next_class_name(struct str *descriptor, struct str *name);
