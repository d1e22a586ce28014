/* Which type may stand for which. HotSpot's two verifiers answer differently in the corners, and
 * load different classes to do so. Neither looks at what a class implements: that is left to the
 * instruction that uses the interface. */
#include "verify/metadata.h"
#include "verify/verifier.h"

const struct loaded_class *type_load(struct verifier *v, vtype type) {
    if (type_dimensions(type))
        return NULL;
    struct class_name *name = &v->names[type_id(type)];
    if (name->was_asked_for)
        return name->class;
    name->was_asked_for = true;
    const struct class_fault *fault = NULL;
    name->class = v->lookup.load(v->lookup.arg, name->text, &fault);
    /* A class that is there but broken settles the matter, as one that is absent does not. */
    if (fault && (!v->load_fault || (v->load_fault->absent.data && !fault->absent.data))) {
        const char *need = arena_printf(v->arena, "%s needs %s", verifier_place(v),
                                        classfile_show_class(v->arena, name->text));
        v->load_fault = fault_through(v->faults, STAGE_BYTECODE, need, fault);
    }
    return name->class;
}

static bool is_interface(const struct loaded_class *class) {
    return class->file->flags & ACC_INTERFACE;
}

const struct loaded_class *superclass_named(struct verifier *v, struct str name) {
    if (v->infers && is_interface(v->class))
        return NULL;
    const struct loaded_class *super = v->class->super;
    for (; super && !str_equal(super->file->name, name); super = super->super)
        v->steps_left--;
    return super;
}

bool lacks_supertypes(const struct loaded_class *class) {
    return !class->super && class->file->super_name.data;
}

/* By name and package, since the class under test may be a second copy of one in the table. */
static bool descends(struct verifier *v, const struct loaded_class *class,
                     const struct loaded_class *ancestor) {
    for (; class; class = class->super, v->steps_left--)
        if (class == ancestor || lacks_supertypes(class) ||
            (str_equal(class->file->name, ancestor->file->name) &&
             class_same_package(class, ancestor)))
            return true;
    return false;
}

static bool holds_arrays(vtype type) {
    return type == TYPE_CLONEABLE || type == TYPE_SERIALIZABLE;
}

/* Type checking (JVMS 4.10.1.2). */
static bool is_assignable(struct verifier *v, vtype from, vtype to) {
    if (from == TYPE_NULL)
        return true;
    if (type_kind(to) != TYPE_CLASS || type_dimensions(from) < type_dimensions(to))
        return false;
    from -= type_dimensions(to) * ONE_DIMENSION;
    to -= type_dimensions(to) * ONE_DIMENSION;
    if (!type_is_object(from))
        return false;
    if (to == TYPE_OBJECT)
        return true;
    const struct loaded_class *target = type_load(v, to);
    if (type_dimensions(from))
        return holds_arrays(to);
    if (!target || is_interface(target))
        return true;
    const struct loaded_class *source = type_load(v, from);
    return !source || descends(v, source, target);
}

/* Type inference (JVMS 4.10.2.2) asks both of its questions through one join. When `assigning`,
 * all that matters is whether the answer is `present`. */

static vtype join_classes(struct verifier *v, vtype incoming, vtype present, bool assigning) {
    if (incoming == present || present == TYPE_OBJECT)
        return present;
    if (incoming == TYPE_OBJECT && !assigning)
        return incoming;
    const struct loaded_class *target = type_load(v, present);
    if (!target)
        return present;
    if (is_interface(target))
        return assigning ? present : TYPE_OBJECT;
    if (incoming == TYPE_OBJECT)
        return incoming;
    const struct loaded_class *source = type_load(v, incoming);
    if (!source || descends(v, source, target))
        return present;
    if (assigning)
        return TYPE_OBJECT;
    while (source && !descends(v, target, source) && v->steps_left >= 0)
        source = source->super;
    if (!source)
        return TYPE_OBJECT;
    vtype common = type_of_name(v, source->file->name);
    struct class_name *name = &v->names[type_id(common)];
    if (!name->was_asked_for)
        *name = (struct class_name){name->text, name->hash, source, true};
    return common;
}

/* An array of primitives is taken for an Object of one dimension less. */
static vtype as_class_array(vtype type) {
    if (type_kind(type) == TYPE_CLASS)
        return type;
    return TYPE_OBJECT + (type_dimensions(type) - 1) * ONE_DIMENSION;
}

static vtype join(struct verifier *v, vtype incoming, vtype present, bool assigning) {
    if (incoming == present)
        return present;
    if (!type_is_object(incoming) || !type_is_object(present))
        return TYPE_TOP;
    if (incoming == TYPE_NULL || present == TYPE_NULL)
        return incoming == TYPE_NULL ? present : incoming;
    if (type_dimensions(incoming) && holds_arrays(present))
        return present;
    if (type_dimensions(present) && holds_arrays(incoming))
        return incoming;
    incoming = as_class_array(incoming);
    present = as_class_array(present);
    vtype flatter = type_dimensions(incoming) < type_dimensions(present) ? incoming : present;
    vtype dimensions = type_dimensions(flatter) * ONE_DIMENSION;
    if (type_dimensions(incoming) == type_dimensions(present))
        return join_classes(v, incoming - dimensions, present - dimensions, assigning) + dimensions;
    return holds_arrays(flatter - dimensions) ? flatter : TYPE_OBJECT + dimensions;
}

bool type_fits_slowly(struct verifier *v, vtype from, vtype to) {
    if (v->infers)
        return join(v, from, to, true) == to;
    return type_is_object(from) && type_is_object(to) && is_assignable(v, from, to);
}

vtype type_merge(struct verifier *v, vtype incoming, vtype present) {
    return join(v, incoming, present, false);
}
