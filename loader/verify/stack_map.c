/* Expands a StackMapTable (JVMS 4.7.4) into whole frames. Frames share their locals. */
#include "classfile/reader.h"
#include "verify/verifier.h"

enum frame_form {
    SAME_WITH_ITEM = 64,
    RESERVED = 128,
    SAME_WITH_ITEM_EXTENDED = 247,
    SAME_EXTENDED = 251, /* the three below it chop, and the three above append */
    FULL = 255,
};

enum { ITEM_CLASS = 7, ITEM_UNINITIALIZED = 8 };

/* A table that cannot even be read denies a version 50 class its second chance. */
static bool unreadable(struct verifier *v, const char *why) {
    v->fault_is_final = true;
    return verifier_malformed(v, "StackMapTable %s", why);
}

static bool read_type(struct verifier *v, struct reader *in, vtype *out) {
    static const vtype plain[] = {
        TYPE_TOP, TYPE_INT, TYPE_FLOAT, TYPE_DOUBLE, TYPE_LONG, TYPE_NULL, TYPE_UNINITIALIZED_THIS};
    unsigned item = read_u1(in);
    size_t operand = item == ITEM_CLASS || item == ITEM_UNINITIALIZED ? read_u2(in) : 0;
    if (in->overrun)
        return unreadable(v, "is truncated");
    if (item > ITEM_UNINITIALIZED)
        return unreadable(v, "holds an unknown kind of type");
    if (item == ITEM_CLASS && classfile_tag(v->file, operand) != CONSTANT_CLASS)
        return unreadable(v, "gives a type by a constant that is not a Class");
    if (item == ITEM_UNINITIALIZED &&
        (operand >= v->code->bytecode.len || !(v->marks[operand] & STARTS_NEW)))
        return verifier_malformed(v, "StackMapTable expects a new at offset %zu", operand);
    *out = item < ITEM_CLASS    ? plain[item]
           : item == ITEM_CLASS ? type_of_class(v, operand)
                                : type_of(TYPE_UNINITIALIZED, operand);
    return true;
}

/* Replaces the slots by a copy with `more` values after them. */
static bool append_types(struct verifier *v, struct reader *in, size_t more, vtype **slots,
                         uint32_t *count) {
    vtype *grown = verifier_buffer(v, (*count + 2 * more) * sizeof *grown);
    for (size_t i = 0; i < *count; i++)
        grown[i] = (*slots)[i];
    *slots = grown;
    while (more--) {
        vtype type = TYPE_TOP;
        /* HotSpot reads the whole list even after a fault, and so may come to a final one. */
        if (!read_type(v, in, &type) && v->fault_is_final)
            return false;
        grown[(*count)++] = type;
        if (type_is_wide(type))
            grown[(*count)++] = type_half(type);
    }
    return !v->fault;
}

static bool within(struct verifier *v, size_t slots, unsigned limit, const char *name) {
    return slots <= limit ||
           verifier_malformed(v, "a frame in StackMapTable has %zu slots, but %s is %u", slots,
                              name, limit);
}

static bool change_locals(struct verifier *v, struct reader *in, unsigned form,
                          struct frame *frame) {
    for (unsigned chops = form; chops < SAME_EXTENDED; chops++) {
        if (!frame->local_count)
            return verifier_malformed(v, "a frame in StackMapTable drops more locals than it has");
        frame->local_count -= 1 + type_is_half(frame->locals[frame->local_count - 1]);
    }
    if (form == FULL)
        frame->local_count = 0;
    if (form > SAME_EXTENDED &&
        !append_types(v, in, form == FULL ? read_u2(in) : form - SAME_EXTENDED, &frame->locals,
                      &frame->local_count))
        return false;
    frame->flags = 0;
    for (size_t i = 0; i < frame->local_count; i++)
        if (frame->locals[i] == TYPE_UNINITIALIZED_THIS)
            frame->flags = THIS_UNINITIALIZED;
    return verifier_spend(v, frame->local_count) &&
           within(v, frame->local_count, v->code->max_locals, "max_locals");
}

/* `mapped` comes in as the frame before, with the first offset at which this one may lie. */
static bool read_frame(struct verifier *v, struct reader *in, struct mapped_frame *mapped) {
    struct frame *frame = &mapped->frame;
    unsigned form = read_u1(in);
    mapped->offset += form < RESERVED ? form % SAME_WITH_ITEM : read_u2(in);
    if (in->overrun)
        return unreadable(v, "is truncated");
    if (form >= RESERVED && form < SAME_WITH_ITEM_EXTENDED)
        return unreadable(v, "holds a reserved kind of frame");
    if (form > SAME_WITH_ITEM_EXTENDED && form != SAME_EXTENDED &&
        !change_locals(v, in, form, frame))
        return false;
    size_t items =
        form == FULL ? read_u2(in) : form >= SAME_WITH_ITEM && form <= SAME_WITH_ITEM_EXTENDED;
    if (in->overrun)
        return unreadable(v, "is truncated");
    frame->stack_count = 0;
    if (items && !append_types(v, in, items, &frame->stack, &frame->stack_count))
        return false;
    return within(v, frame->stack_count, v->code->max_stack, "max_stack") &&
           (code_starts_instruction(v, mapped->offset) ||
            verifier_fail(v, "StackMapTable has a frame at offset %u, where no instruction starts",
                          mapped->offset));
}

bool stack_map_read(struct verifier *v, struct stack_map *out) {
    *out = (struct stack_map){0};
    if (!v->code->stack_map.data)
        return true;
    struct reader in = reader_over(v->code->stack_map);
    size_t count = read_u2(&in);
    if (in.overrun)
        return unreadable(v, "is truncated");
    if (!count && v->file->release >= 25)
        return true; /* whatever follows */
    out->frames = verifier_buffer(v, MIN(count, reader_left(&in)) * sizeof *out->frames);
    struct mapped_frame next = {0, v->frame};
    append_types(v, &in, 0, &next.frame.locals, &next.frame.local_count);
    for (; out->count < count; next.offset++) {
        if (!read_frame(v, &in, &next))
            return false;
        out->frames[out->count++] = next;
    }
    return !reader_left(&in) || unreadable(v, "is longer than its frames");
}
