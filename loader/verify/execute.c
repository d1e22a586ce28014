/* What an instruction does to the frame. Its operands have been checked. Regular opcodes are rows
 * of opcodes.def; fields and calls are in members.c. */
#include "verify/verifier.h"

#define ON_STACK "on the stack"

/* The letters of opcodes.def that stand for one type. */
static const vtype letter_types[128] = {
    ['I'] = TYPE_INT,
    ['J'] = TYPE_LONG,
    ['F'] = TYPE_FLOAT,
    ['D'] = TYPE_DOUBLE,
    ['N'] = TYPE_NULL,
    ['O'] = TYPE_OBJECT,
    ['T'] = TYPE_THROWABLE,
    ['i'] = TYPE_INT + ONE_DIMENSION,
    ['j'] = TYPE_LONG + ONE_DIMENSION,
    ['f'] = TYPE_FLOAT + ONE_DIMENSION,
    ['d'] = TYPE_DOUBLE + ONE_DIMENSION,
    ['a'] = TYPE_OBJECT + ONE_DIMENSION,
    ['b'] = TYPE_BYTE + ONE_DIMENSION,
    ['c'] = TYPE_CHAR + ONE_DIMENSION,
    ['s'] = TYPE_SHORT + ONE_DIMENSION,
    ['z'] = TYPE_BOOLEAN + ONE_DIMENSION,
};

void frame_begin(struct verifier *v) {
    const struct signature *signature = signature_of(v, v->method->descriptor_index);
    size_t slots = (size_t)v->code->max_locals + v->code->max_stack;
    vtype *locals = arena_buffer(v->method_arena, slots * sizeof *locals);
    struct frame *frame = &v->frame;
    *frame = (struct frame){.locals = locals, .stack = locals + v->code->max_locals};
    if (str_equal(v->method->name, STR("<init>")) && v->this_type != TYPE_OBJECT)
        frame->flags = THIS_UNINITIALIZED;
    if (!(v->method->flags & ACC_STATIC))
        locals[frame->local_count++] = frame->flags ? TYPE_UNINITIALIZED_THIS : v->this_type;
    memcpy(locals + frame->local_count, signature->slots, signature->slot_count * sizeof *locals);
    frame->local_count += signature->slot_count;
    v->result = signature->result;
}

void frame_adopt(struct verifier *v, const struct frame *frame) {
    for (size_t i = 0; i < frame->local_count; i++)
        v->frame.locals[i] = frame->locals[i];
    for (size_t i = 0; i < frame->stack_count; i++)
        v->frame.stack[i] = frame->stack[i];
    v->frame.local_count = frame->local_count;
    v->frame.stack_count = frame->stack_count;
    v->frame.flags = frame->flags;
    v->steps_left -= frame->local_count + frame->stack_count;
}

static bool make_room(struct verifier *v, size_t slots) {
    return v->frame.stack_count + slots <= v->code->max_stack ||
           verifier_fail(v, "the stack overflows max_stack, which is %u", v->code->max_stack);
}

bool frame_push(struct verifier *v, vtype type) {
    if (!make_room(v, 1 + type_is_wide(type)))
        return false;
    v->frame.stack[v->frame.stack_count++] = type;
    if (type_is_wide(type))
        v->frame.stack[v->frame.stack_count++] = type_half(type);
    return true;
}

bool frame_peek(struct verifier *v, vtype *out) {
    *out = v->frame.stack_count ? v->frame.stack[v->frame.stack_count - 1] : TYPE_TOP;
    return v->frame.stack_count ||
           verifier_fail(v, "expected a value " ON_STACK ", found it empty");
}

static bool pop_failed(struct verifier *v, vtype expected) {
    const char *name = type_show(v, v->arena, expected);
    if (!v->frame.stack_count)
        return verifier_fail(v, "expected %s " ON_STACK ", found it empty", name);
    return verifier_mismatch(v, name, ON_STACK, v->frame.stack[v->frame.stack_count - 1]);
}

/* A long or double is pushed and merged whole, so its second slot vouches for the first. */
bool frame_pop(struct verifier *v, vtype expected) {
    struct frame *frame = &v->frame;
    bool wide = type_is_wide(expected);
    if (frame->stack_count <= wide ||
        !type_fits(v, frame->stack[frame->stack_count - 1], wide ? type_half(expected) : expected))
        return pop_failed(v, expected);
    frame->stack_count -= 1 + wide;
    return true;
}

static bool is_reference(vtype type) {
    return type_is_object(type) || type_is_uninitialized(type);
}

/* A letter that stands for a set of types. */
static bool pop_one_of(struct verifier *v, char letter, vtype *out) {
    if (!frame_peek(v, out))
        return false;
    vtype type = *out;
    const char *expected = "a reference";
    bool fits = is_reference(type);
    if (letter == 'A') {
        fits |= type_kind(type) == TYPE_RETURN_ADDRESS;
    } else if (letter == 'M' && v->infers) {
        expected = "an initialized object";
        fits = type_is_object(type);
    } else if (letter == '[') {
        expected = "an array";
        fits = type == TYPE_NULL || type_dimensions(type);
    }
    v->frame.stack_count -= fits;
    return fits || verifier_mismatch(v, expected, ON_STACK, type);
}

static bool pop_letter(struct verifier *v, char letter) {
    vtype type = letter_types[(uint8_t)letter];
    if (!type)
        return pop_one_of(v, letter, &type);
    const struct frame *frame = &v->frame;
    if (letter == 'b' && frame->stack_count &&
        frame->stack[frame->stack_count - 1] == letter_types['z'])
        type = letter_types['z'];
    return frame_pop(v, type);
}

static vtype local_at(const struct verifier *v, size_t slot) {
    return slot < v->frame.local_count ? v->frame.locals[slot] : TYPE_TOP;
}

static void touch(struct verifier *v, size_t slot, bool wide) {
    for (size_t i = slot; v->touched && i <= slot + wide; i++)
        v->touched[i / 32] |= 1U << i % 32;
}

static bool wrong_local(struct verifier *v, size_t slot, const char *expected) {
    vtype found = local_at(v, slot);
    bool broken =
        type_is_half(found) || (type_is_wide(found) && local_at(v, slot + 1) != type_half(found));
    return verifier_mismatch(v, expected, arena_printf(v->arena, "in local %zu", slot),
                             broken ? TYPE_TOP : found);
}

static bool read_local(struct verifier *v, size_t slot, char letter, vtype *out) {
    vtype type = *out = local_at(v, slot);
    touch(v, slot, type_is_wide(type));
    if (letter == 'A')
        return is_reference(type) || wrong_local(v, slot, "a reference");
    vtype expected = letter_types[(uint8_t)letter];
    return (type == expected &&
            (!type_is_wide(type) || local_at(v, slot + 1) == type_half(type))) ||
           wrong_local(v, slot, type_show(v, v->arena, expected));
}

static bool store_local(struct verifier *v, size_t slot, char letter) {
    vtype type = letter_types[(uint8_t)letter];
    if (!(type ? frame_pop(v, type) : pop_one_of(v, letter, &type)))
        return false;
    struct frame *frame = &v->frame;
    bool wide = type_is_wide(type);
    touch(v, slot, wide);
    if (local_at(v, slot) == type && (!wide || local_at(v, slot + 1) == type_half(type)))
        return true;
    for (; frame->local_count <= slot + wide; v->steps_left--)
        frame->locals[frame->local_count++] = TYPE_TOP;
    /* Inference leaves the other half of an overwritten pair: read_local checks both. */
    if (!v->infers && type_is_half(frame->locals[slot]))
        frame->locals[slot - 1] = TYPE_TOP;
    if (!v->infers && type_is_wide(frame->locals[slot + wide]))
        frame->locals[slot + wide + 1] = TYPE_TOP;
    frame->locals[slot] = type;
    if (wide)
        frame->locals[slot + 1] = type_half(type);
    v->locals_changed = true;
    return true;
}

bool frame_replace(struct verifier *v, vtype from, vtype to) {
    struct frame *frame = &v->frame;
    for (size_t i = 0; i < frame->local_count; i++)
        if (frame->locals[i] == from) {
            frame->locals[i] = to;
            touch(v, i, false);
            v->locals_changed = true;
        }
    for (size_t i = 0; i < frame->stack_count; i++)
        if (frame->stack[i] == from)
            frame->stack[i] = to;
    return verifier_spend(v, frame->local_count + frame->stack_count);
}

/* pop, dup and swap move the top `moved` slots, past `passed` more, whatever they hold. */
static bool shuffle(struct verifier *v, enum opcode opcode) {
    static const struct {
        uint8_t moved, passed;
    } shapes[] = {{1, 0}, {2, 0}, {1, 0}, {1, 1}, {1, 2}, {2, 0}, {2, 1}, {2, 2}, {1, 1}};
    size_t moved = shapes[opcode - OP_POP].moved, passed = shapes[opcode - OP_POP].passed;
    struct frame *frame = &v->frame;
    if (frame->stack_count < moved + passed)
        return verifier_fail(v, "expected %zu slots " ON_STACK ", found %u", moved + passed,
                             frame->stack_count);
    vtype *base = frame->stack + frame->stack_count - moved - passed;
    if (type_is_half(base[0]) || type_is_half(base[passed]))
        return verifier_mismatch(v, "a value of one slot", ON_STACK,
                                 type_is_half(base[0]) ? base[0] : base[passed]);
    for (size_t i = 0; i < moved + passed; i++)
        if (base[i] == TYPE_TOP && !v->infers)
            return verifier_mismatch(v, "a value", ON_STACK, TYPE_TOP);
    if (opcode <= OP_POP2) {
        frame->stack_count -= moved;
        return true;
    }
    size_t growth = opcode == OP_SWAP ? 0 : moved;
    if (!make_room(v, growth))
        return false;
    vtype top[2] = {base[passed], base[passed + moved - 1]};
    for (size_t i = passed + growth; i--;)
        base[i + moved] = base[i];
    base[0] = top[0];
    base[moved - 1] = top[1];
    frame->stack_count += growth;
    return true;
}

static vtype type_of_constant(struct verifier *v, size_t index) {
    const struct constant *constants = v->file->constants;
    switch (constants[index].tag) {
    case CONSTANT_INTEGER:
        return TYPE_INT;
    case CONSTANT_FLOAT:
        return TYPE_FLOAT;
    case CONSTANT_LONG:
        return TYPE_LONG;
    case CONSTANT_DOUBLE:
        return TYPE_DOUBLE;
    case CONSTANT_STRING:
        return type_of_name(v, STR("java/lang/String"));
    case CONSTANT_CLASS:
        return type_of_name(v, STR("java/lang/Class"));
    case CONSTANT_METHOD_HANDLE:
        return type_of_name(v, STR("java/lang/invoke/MethodHandle"));
    case CONSTANT_METHOD_TYPE:
        return type_of_name(v, STR("java/lang/invoke/MethodType"));
    default:
        return type_of_field(v, constants[constants[index].second].second);
    }
}

static bool load_element(struct verifier *v) {
    vtype array;
    return frame_pop(v, TYPE_INT) && frame_peek(v, &array) && pop_letter(v, 'a') &&
           frame_push(v, array == TYPE_NULL ? array : array - ONE_DIMENSION);
}

static bool leave_method(struct verifier *v, enum opcode opcode) {
    static const vtype returned[] = {TYPE_INT,    TYPE_LONG,   TYPE_FLOAT,
                                     TYPE_DOUBLE, TYPE_OBJECT, TYPE_TOP};
    vtype given = returned[opcode - OP_IRETURN];
    if (given != (type_is_object(v->result) ? TYPE_OBJECT : v->result))
        return verifier_fail(v, "expected a return of %s, found one of %s",
                             v->result ? type_show(v, v->arena, v->result) : "void",
                             given == TYPE_OBJECT ? "a reference"
                             : given              ? type_show(v, v->arena, given)
                                                  : "void");
    if (v->frame.flags & THIS_UNINITIALIZED && str_equal(v->method->name, STR("<init>")))
        return verifier_fail(v, "the constructor returns before it has called super() or this()");
    if (v->frame.flags & CANNOT_RETURN)
        return verifier_fail(v, "the constructor returns after super() or this() has failed");
    return !given || frame_pop(v, v->result);
}

static bool create_object(struct verifier *v, const struct instruction *in) {
    vtype type = type_of(TYPE_UNINITIALIZED, in->offset);
    for (size_t i = 0; v->infers && i < v->frame.stack_count; i++)
        if (v->frame.stack[i] == type)
            return verifier_fail(v, "the last object made here is still uninitialized " ON_STACK);
    return (!v->infers || frame_replace(v, type, TYPE_TOP)) && frame_push(v, type);
}

static bool create_array(struct verifier *v, int sizes, vtype type) {
    while (sizes--)
        if (!frame_pop(v, TYPE_INT))
            return false;
    return frame_push(v, type);
}

static bool use_subroutine(struct verifier *v, const struct instruction *in) {
    if (!v->infers)
        return verifier_fail(v, "subroutines are illegal from class-file version 51");
    if (in->opcode != OP_RET)
        return frame_push(v, type_of(TYPE_RETURN_ADDRESS, (size_t)in->target));
    touch(v, in->index, false);
    return type_kind(local_at(v, in->index)) == TYPE_RETURN_ADDRESS ||
           wrong_local(v, in->index, "a return address");
}

static bool execute_irregular(struct verifier *v, const struct instruction *in) {
    vtype type;
    switch (in->opcode) {
    case OP_LDC ... OP_LDC2_W:
        return frame_push(v, type_of_constant(v, in->index));
    case OP_AALOAD:
        return load_element(v);
    case OP_POP ... OP_SWAP:
        return shuffle(v, in->opcode);
    case OP_IINC:
        return read_local(v, in->index, 'I', &type);
    case OP_IRETURN ... OP_RETURN:
        return leave_method(v, in->opcode);
    case OP_GETSTATIC ... OP_PUTFIELD:
        return execute_field_access(v, in);
    case OP_INVOKEVIRTUAL ... OP_INVOKEDYNAMIC:
        return execute_call(v, in);
    case OP_NEW:
        return create_object(v, in);
    case OP_NEWARRAY:
        return create_array(v, 1,
                            letter_types[(uint8_t)g_ascii_tolower(bytecode_array_element(in))]);
    case OP_ANEWARRAY:
        return create_array(v, 1, type_of_class(v, in->index) + ONE_DIMENSION);
    case OP_MULTIANEWARRAY:
        return create_array(v, in->value, type_of_class(v, in->index));
    case OP_CHECKCAST:
        return frame_pop(v, TYPE_OBJECT) && frame_push(v, type_of_class(v, in->index));
    default:
        return use_subroutine(v, in);
    }
}

bool execute(struct verifier *v, const struct instruction *in) {
    const struct opcode_info *info = &bytecode_opcodes[in->opcode];
    if (!info->pops)
        return execute_irregular(v, in);
    if (info->operands == OPERANDS_LOCAL || info->operands == OPERANDS_IMPLIED_LOCAL) {
        vtype type;
        return *info->pops ? store_local(v, in->index, *info->pops)
                           : read_local(v, in->index, *info->pushes, &type) && frame_push(v, type);
    }
    const char *letter = info->pops;
    while (*letter)
        letter++;
    while (letter > info->pops)
        if (!pop_letter(v, *--letter))
            return false;
    return !*info->pushes || frame_push(v, letter_types[(uint8_t)*info->pushes]);
}
