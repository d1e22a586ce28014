/* The instructions that name a field or a method. Whether the member exists is for resolution. */
#include "verify/verifier.h"

enum { INTERFACE_METHOD_VERSION = 52, ARGUMENT_LIMIT = 255 };

static const struct constant *name_and_type(const struct verifier *v, size_t index) {
    return &v->file->constants[v->file->constants[index].second];
}

static struct str member_name(const struct verifier *v, size_t index) {
    return classfile_utf8(v->file, name_and_type(v, index)->first);
}

static vtype owner_type(struct verifier *v, size_t index) {
    return type_of_class(v, v->file->constants[index].first);
}

static const char *show_member(struct verifier *v, size_t index) {
    return classfile_show_member(v->arena, classfile_member_ref(v->file, index));
}

bool calls_constructor(const struct verifier *v, const struct instruction *in) {
    return in->opcode == OP_INVOKESPECIAL && member_name(v, in->index).data[0] == '<';
}

static bool is_own_or_super(const struct verifier *v, struct str name) {
    return str_equal(name, v->file->name) || str_equal(name, v->file->super_name);
}

static bool may_call_special(struct verifier *v, size_t index) {
    struct str owner = classfile_member_ref(v->file, index).owner;
    if (lacks_supertypes(v->class))
        return true;
    if (v->infers)
        return str_equal(owner, v->file->name) || superclass_named(v, owner);
    if (is_own_or_super(v, owner))
        return true;
    v->steps_left -= v->file->interface_count;
    for (size_t i = 0; i < v->file->interface_count; i++)
        if (str_equal(owner, v->file->interfaces[i]))
            return true;
    vtype type = owner_type(v, index);
    if (!type_fits(v, v->this_type, type))
        return false;
    /* An indirect superinterface is ruled out: by the constant's tag until Java 25. */
    if (v->file->release < 25)
        return classfile_tag(v->file, index) != CONSTANT_INTERFACE_METHODREF;
    const struct loaded_class *class = type == TYPE_OBJECT ? NULL : type_load(v, type);
    return !class || !(class->file->flags & ACC_INTERFACE);
}

static enum constant_tag tag_for_call(const struct verifier *v, const struct instruction *in) {
    if (in->opcode == OP_INVOKEDYNAMIC)
        return CONSTANT_INVOKE_DYNAMIC;
    bool either = in->opcode != OP_INVOKEVIRTUAL && v->file->major >= INTERFACE_METHOD_VERSION;
    if (in->opcode == OP_INVOKEINTERFACE ||
        (either && classfile_tag(v->file, in->index) == CONSTANT_INTERFACE_METHODREF))
        return CONSTANT_INTERFACE_METHODREF;
    return CONSTANT_METHODREF;
}

bool check_call_operands(struct verifier *v, const struct instruction *in) {
    enum constant_tag expected = tag_for_call(v, in), found = classfile_tag(v->file, in->index);
    if (found != expected)
        return verifier_fail(v, "expected %s as constant #%u, found %s",
                             classfile_tag_name(expected), in->index, classfile_tag_name(found));
    const struct signature *signature = signature_of(v, name_and_type(v, in->index)->second);
    if (in->opcode >= OP_INVOKEINTERFACE) {
        unsigned count = in->opcode == OP_INVOKEINTERFACE ? signature->slot_count + 1 : 0;
        if (in->bytes[3] != count || in->bytes[4])
            return verifier_fail(v, "expected %u and 0 as the last operands, found %u and %u",
                                 count, in->bytes[3], in->bytes[4]);
    }
    struct str name = member_name(v, in->index);
    if (name.data[0] == '<')
        return (in->opcode == OP_INVOKESPECIAL && str_equal(name, STR("<init>")) &&
                !signature->result) ||
               verifier_fail(v, "it cannot call %s", show_member(v, in->index));
    return in->opcode != OP_INVOKESPECIAL || may_call_special(v, in->index) ||
           verifier_fail(v, "%s is not in this class, a superclass or a direct superinterface",
                         show_member(v, in->index));
}

/* Whether a superinterface of `class` declares the field, which hides those of superclasses. */
static bool interface_declares(struct verifier *v, const struct loaded_class *class,
                               struct member_ref field) {
    g_autoptr(GPtrArray) todo = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (;; class = g_ptr_array_steal_index(todo, todo->len - 1)) {
        v->steps_left -= class->file->field_count + 10 * (class->file->interface_count + 1);
        if (classfile_field(class->file, field.name, field.descriptor))
            return true;
        for (size_t i = 0; i < class->file->interface_count; i++)
            if (g_hash_table_add(seen, class->interfaces[i]))
                g_ptr_array_add(todo, class->interfaces[i]);
        if (!todo->len)
            return false;
    }
}

static bool look_up_protection(struct verifier *v, size_t index) {
    struct member_ref ref = classfile_member_ref(v->file, index);
    bool is_field = classfile_tag(v->file, index) == CONSTANT_FIELDREF;
    const struct loaded_class *named = superclass_named(v, ref.owner), *holder = named;
    const struct member *member = NULL;
    for (; holder; holder = holder->super) {
        const struct classfile *file = holder->file;
        v->steps_left -= is_field ? file->field_count : file->method_count;
        member = (is_field ? classfile_field : classfile_method)(file, ref.name, ref.descriptor);
        if (member)
            break;
    }
    if (!member || !(member->flags & ACC_PROTECTED) || class_same_package(holder, v->class))
        return false;
    for (; is_field && !v->infers && named != holder; named = named->super)
        if (interface_declares(v, named, ref))
            return false;
    return true;
}

/* Whether this is a protected member of a superclass in another package (JVMS 4.10.1.8). */
static bool is_protected(struct verifier *v, size_t index) {
    struct constant_note *note = &v->notes[index];
    if (note->protection == PROTECTION_UNKNOWN)
        note->protection = look_up_protection(v, index) ? PROTECTED : UNPROTECTED;
    return note->protection == PROTECTED;
}

static bool check_protected_use(struct verifier *v, size_t index, vtype receiver) {
    if (receiver == v->this_type || !is_protected(v, index))
        return true;
    if (type_dimensions(receiver) && owner_type(v, index) == TYPE_OBJECT &&
        str_equal(member_name(v, index), STR("clone")))
        return true;
    /* Any class passes for an interface, but here Object itself must not. */
    if (receiver != TYPE_OBJECT && type_fits(v, receiver, v->this_type))
        return true;
    return verifier_mismatch(
        v, type_show(v, v->arena, v->this_type),
        arena_printf(v->arena, "as the receiver of the protected %s", show_member(v, index)),
        receiver);
}

static bool pop_receiver(struct verifier *v, size_t index) {
    vtype receiver;
    return frame_peek(v, &receiver) && frame_pop(v, owner_type(v, index)) &&
           check_protected_use(v, index, receiver);
}

/* A constructor may set its own class's fields before it calls super(). */
static bool sets_own_field_early(struct verifier *v, size_t index) {
    const struct frame *frame = &v->frame;
    if (!frame->stack_count || frame->stack[frame->stack_count - 1] != TYPE_UNINITIALIZED_THIS)
        return false;
    struct member_ref ref = classfile_member_ref(v->file, index);
    v->steps_left -= v->file->field_count;
    return owner_type(v, index) == v->this_type &&
           classfile_field(v->file, ref.name, ref.descriptor);
}

bool execute_field_access(struct verifier *v, const struct instruction *in) {
    vtype type = type_of_field(v, name_and_type(v, in->index)->second);
    if (in->opcode == OP_GETSTATIC)
        return frame_push(v, type);
    if (in->opcode == OP_PUTSTATIC)
        return frame_pop(v, type);
    if (!v->infers && type_dimensions(owner_type(v, in->index)))
        return verifier_mismatch(v, "a class", "as the field's owner", owner_type(v, in->index));
    if (in->opcode == OP_GETFIELD)
        return pop_receiver(v, in->index) && frame_push(v, type);
    return frame_pop(v, type) &&
           (sets_own_field_early(v, in->index) ? frame_pop(v, TYPE_UNINITIALIZED_THIS)
                                               : pop_receiver(v, in->index));
}

static bool construct(struct verifier *v, size_t index) {
    vtype object, owner = owner_type(v, index);
    if (!frame_peek(v, &object))
        return false;
    if (!type_is_uninitialized(object))
        return verifier_mismatch(v, "an uninitialized object", "on the stack", object);
    v->frame.stack_count--;
    v->constructed = object;
    if (object == TYPE_UNINITIALIZED_THIS) {
        if (!is_own_or_super(v, classfile_member_ref(v->file, index).owner))
            return verifier_mismatch(v, "this class or its superclass",
                                     "as the constructor's owner", owner);
        v->frame.flags &= ~THIS_UNINITIALIZED;
        return frame_replace(v, object, v->this_type);
    }
    size_t created = bytes_u2(v->code->bytecode.data + type_id(object) + 1);
    if (classfile_tag(v->file, created) != CONSTANT_CLASS || type_of_class(v, created) != owner)
        return verifier_mismatch(
            v, arena_printf(v->arena, "uninitialized %s", type_show(v, v->arena, owner)),
            "on the stack", object);
    if (is_protected(v, index))
        return verifier_fail(v, "%s is protected, and in another package", show_member(v, index));
    return frame_replace(v, object, owner);
}

static bool pop_target(struct verifier *v, const struct instruction *in) {
    switch (in->opcode) {
    case OP_INVOKEVIRTUAL:
        return pop_receiver(v, in->index);
    case OP_INVOKEINTERFACE:
        return frame_pop(v, owner_type(v, in->index));
    case OP_INVOKESPECIAL:
        return calls_constructor(v, in) ? construct(v, in->index) : frame_pop(v, v->this_type);
    default:
        return true;
    }
}

bool execute_call(struct verifier *v, const struct instruction *in) {
    const struct signature *signature = signature_of(v, name_and_type(v, in->index)->second);
    if (v->infers && signature->parameter_count + (in->opcode != OP_INVOKESTATIC) > ARGUMENT_LIMIT)
        return verifier_fail(v, "the call has more than %d arguments", ARGUMENT_LIMIT);
    for (size_t i = signature->slot_count; i--;)
        if (!type_is_half(signature->slots[i]) && !frame_pop(v, signature->slots[i]))
            return false;
    return pop_target(v, in) && (!signature->result || frame_push(v, signature->result));
}
