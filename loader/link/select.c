/* Overriding (JVMS 5.4.5) and method selection (5.4.6). */
#include "link/linking.h"

static const struct member *find_virtual(const struct link_class *class, struct member_key key) {
    const struct member *method = member_index_find(&class->methods, key);
    return method && link_is_virtual(method) ? method : NULL;
}

static bool is_most_specific(const struct link_class *class, const struct link_class *interface,
                             struct member_key key) {
    for (size_t i = 0; i < class->interface_count; i++) {
        const struct link_class *other = class->interfaces[i];
        if (other != interface && find_virtual(other, key) && link_is_subtype(other, interface))
            return false;
    }
    return true;
}

struct resolution link_find_in_interfaces(struct link_class *class, struct member_key key,
                                          struct link_class **rival) {
    struct resolution found = {.class = class};
    *rival = NULL;
    for (size_t i = 0; i < class->interface_count; i++) {
        struct link_class *interface = class->interfaces[i];
        const struct member *method = find_virtual(interface, key);
        if (!method || (found.member && !method->code) || !is_most_specific(class, interface, key))
            continue;
        if (found.member && found.member->code) {
            *rival = interface;
            break;
        }
        found.holder = interface;
        found.member = method;
    }
    return found;
}

/* Whether `class`'s method of this key overrides that of `holder`. A package-private method is
 * also overridden from another package, by way of a wider method in its own. */
static bool can_override(const struct link_class *class, const struct link_class *holder,
                         const struct member *method, struct member_key key) {
    if ((method->flags & (ACC_PUBLIC | ACC_PROTECTED)) ||
        class_same_package(class->loaded, holder->loaded))
        return true;
    for (const struct link_class *step = class->super; step && step != holder; step = step->super) {
        const struct member *between = find_virtual(step, key);
        if (between && (between->flags & (ACC_PUBLIC | ACC_PROTECTED)) &&
            class_same_package(step->loaded, holder->loaded))
            return true;
    }
    return false;
}

struct resolution link_find_selected(struct link_class *receiver, struct link_class *holder,
                                     const struct member *method, struct link_class **rival) {
    *rival = NULL;
    if (method->flags & ACC_PRIVATE)
        return (struct resolution){NULL, receiver, holder, method};
    struct member_key key = member_key_of(&holder->methods, method);
    for (struct link_class *class = receiver; class; class = class->super) {
        const struct member *own = find_virtual(class, key);
        if (own && can_override(class, holder, method, key))
            return (struct resolution){NULL, receiver, class, own};
    }
    return link_find_in_interfaces(receiver, key, rival);
}

struct resolution link_select(struct linker *linker, struct link_class *receiver,
                              struct link_class *holder, const struct member *method) {
    struct link_class *rival;
    struct resolution selected = link_find_selected(receiver, holder, method, &rival);
    bool runs = selected.member && !(selected.member->flags & ACC_ABSTRACT);
    bool hidden = selected.member && link_is_interface(holder) && (method->flags & ACC_PUBLIC) &&
                  !(selected.member->flags & ACC_PUBLIC);
    if (runs && !rival && !hidden)
        return selected;
    struct member_ref target = link_member_ref(holder, method);
    const char *shown = classfile_show_member(linker->arena, target);
    const char *name = link_show(linker, receiver);
    if (rival)
        selected.fault =
            link_fault_new(linker, LINK_INCOMPATIBLE_CHANGE, target,
                           "%s inherits conflicting default methods for %s, from %s and %s", name,
                           shown, link_show(linker, selected.holder), link_show(linker, rival));
    else if (hidden)
        selected.fault =
            link_fault_new(linker, LINK_ILLEGAL_ACCESS, target,
                           "%s implements %s, but not as a public method", name, shown);
    else
        selected.fault = link_fault_new(linker, LINK_ABSTRACT_METHOD, target,
                                        "%s does not implement %s", name, shown);
    return selected;
}

/* Calls of `ancestor`'s methods may arrive in methods that another loader defined. */
static const struct link_fault *check_inherited(struct linker *linker, struct link_class *class,
                                                struct link_class *ancestor) {
    bool is_interface = link_is_interface(ancestor);
    for (size_t i = 0; i < ancestor->file->method_count; i++) {
        const struct member *method = &ancestor->file->methods[i];
        if (!link_is_virtual(method))
            continue;
        struct link_class *rival;
        struct resolution selected = link_find_selected(class, ancestor, method, &rival);
        if (!selected.member || (is_interface ? !selected.member->code : selected.holder != class))
            continue;
        const struct link_fault *fault =
            link_check_constraints(linker, selected.holder, ancestor, method);
        if (fault)
            return fault;
    }
    return NULL;
}

const struct link_fault *link_check_overrides(struct linker *linker, struct link_class *class) {
    if (link_is_interface(class))
        return NULL;
    /* Every loader takes the JDK's classes from the JDK, so its signatures bind nobody. */
    bool mixed = false;
    for (struct supertype_walk walk = {.start = class}; link_next_supertype(&walk);)
        mixed |=
            !walk.current->loaded->module && walk.current->loaded->loader != class->loaded->loader;
    for (struct supertype_walk walk = {.start = class}; mixed && link_next_supertype(&walk);) {
        if (walk.current == class || walk.current->loaded->module)
            continue;
        const struct link_fault *fault = check_inherited(linker, class, walk.current);
        if (fault)
            return fault;
    }
    return NULL;
}
