/* The static constraints on code (JVMS 4.9.1): those that hold in dead code too. */
#include "classfile/reader.h"
#include "verify/verifier.h"

enum { CLASS_CONSTANT_VERSION = 49, FREE_PADDING_VERSION = 51 };

bool code_mark_instructions(struct verifier *v) {
    struct bytes code = v->code->bytecode;
    uint8_t *marks = v->marks = arena_alloc(v->method_arena, code.len);
    size_t count = 0;
    for (size_t at = 0, length; at < code.len; at += length, count++) {
        uint8_t opcode = code.data[at];
        if (opcode >= OPCODE_COUNT)
            return verifier_fail(v, "illegal opcode 0x%02x at offset %zu", opcode, at);
        marks[at] = opcode == OP_NEW ? STARTS_INSTRUCTION | STARTS_NEW : STARTS_INSTRUCTION;
        length = bytecode_opcodes[opcode].length;
        if (length && length <= code.len - at)
            continue;
        struct instruction in;
        /* HotSpot's type checker takes a last lookupswitch with no cases to be cut short. */
        if (!bytecode_decode(code, at, &in) || (opcode == OP_LOOKUPSWITCH && !v->infers &&
                                                !in.case_count && at + in.length == code.len))
            return verifier_fail(v, "the %s at offset %zu is malformed or cut short",
                                 bytecode_opcodes[opcode].name, at);
        length = in.length;
    }
    v->instruction_count = count;
    return true;
}

bool code_check_handlers(struct verifier *v) {
    const struct code *code = v->code;
    for (size_t i = 0; i < code->handler_count; i++) {
        const struct exception_handler *h = &code->handlers[i];
        if (!code_starts_instruction(v, h->start) || !code_starts_instruction(v, h->handler) ||
            (h->end < code->bytecode.len && !code_starts_instruction(v, h->end)))
            return verifier_malformed(v, "the handler at %u for %u to %u splits an instruction",
                                      h->handler, h->start, h->end);
        if (v->infers && !h->handler)
            return verifier_malformed(v, "a handler cannot be at offset 0");
        if (!code->max_stack)
            return verifier_fail(v, "a handler needs a stack, but max_stack is 0");
        if (!type_fits(v, type_caught(v, h), TYPE_THROWABLE))
            return verifier_mismatch(
                v, "java.lang.Throwable",
                arena_printf(v->arena, "as the catch type of the handler at %u", h->handler),
                type_caught(v, h));
        v->marks[h->start] |= STARTS_TRY;
    }
    return true;
}

static bool wrong_constant(struct verifier *v, size_t index, const char *expected) {
    return verifier_fail(v, "expected %s as constant #%zu, found %s", expected, index,
                         classfile_tag_name(classfile_tag(v->file, index)));
}

static bool check_loaded_constant(struct verifier *v, const struct instruction *in) {
    enum constant_tag tag = classfile_tag(v->file, in->index);
    bool wide = tag == CONSTANT_LONG || tag == CONSTANT_DOUBLE;
    if (tag == CONSTANT_CLASS && v->file->major < CLASS_CONSTANT_VERSION)
        return verifier_fail(v, "loading a Class needs class-file version %d",
                             CLASS_CONSTANT_VERSION);
    if (tag == CONSTANT_DYNAMIC)
        wide = strchr("JD", classfile_member_ref(v->file, in->index).descriptor.data[0]);
    if (in->opcode == OP_LDC2_W)
        return wide || wrong_constant(v, in->index, "a long or double");
    return (constant_is_loadable(tag) && !wide) ||
           wrong_constant(v, in->index, "a value of one slot");
}

static bool check_class_operand(struct verifier *v, const struct instruction *in) {
    if (classfile_tag(v->file, in->index) != CONSTANT_CLASS)
        return wrong_constant(v, in->index, "Class");
    vtype type = type_of_class(v, in->index);
    int dimensions = (int)type_dimensions(type);
    if (in->opcode == OP_NEW && dimensions)
        return verifier_mismatch(v, "a class", "to create", type);
    if (in->opcode == OP_ANEWARRAY && dimensions == DIMENSION_LIMIT)
        return verifier_fail(v, "the array would have over %d dimensions", DIMENSION_LIMIT);
    if (in->opcode == OP_MULTIANEWARRAY && (!in->value || in->value > dimensions))
        return verifier_fail(v, "cannot create %d dimensions of %s", in->value,
                             type_show(v, v->arena, type));
    return true;
}

static bool check_constant(struct verifier *v, const struct instruction *in) {
    if (in->opcode <= OP_LDC2_W)
        return check_loaded_constant(v, in);
    if (in->opcode <= OP_PUTFIELD)
        return classfile_tag(v->file, in->index) == CONSTANT_FIELDREF ||
               wrong_constant(v, in->index, "Fieldref");
    return in->opcode <= OP_INVOKEDYNAMIC ? check_call_operands(v, in) : check_class_operand(v, in);
}

static bool check_target(struct verifier *v, int32_t target) {
    if (code_starts_instruction(v, target))
        return true;
    if (target < 0 || (size_t)target >= v->code->bytecode.len)
        return verifier_fail(v, "it jumps outside the code");
    return verifier_fail(v, "it jumps to offset %d, inside an instruction", target);
}

static bool check_switch(struct verifier *v, const struct instruction *in) {
    for (size_t i = 1; (in->offset + i) % 4; i++)
        if (in->bytes[i] && v->file->major < FREE_PADDING_VERSION)
            return verifier_fail(v, "the padding is not zero");
    for (size_t i = 0; i < in->case_count; i++) {
        struct switch_case branch = bytecode_case(in, i);
        if (i && branch.key <= bytecode_case(in, i - 1).key)
            return verifier_fail(v, "the keys are not in rising order at %d", branch.key);
        if (!check_target(v, branch.target))
            return false;
    }
    return check_target(v, in->target);
}

static bool check_local(struct verifier *v, const struct instruction *in) {
    const struct opcode_info *info = &bytecode_opcodes[in->opcode];
    const char *value = !info->pops ? "I" : *info->pops ? info->pops : info->pushes;
    unsigned last = in->index + (*value == 'J' || *value == 'D');
    return last < v->code->max_locals ||
           verifier_fail(v, "it uses local %u, but max_locals is %u", last, v->code->max_locals);
}

bool code_check_operands(struct verifier *v, const struct instruction *in) {
    switch (bytecode_opcodes[in->opcode].operands) {
    case OPERANDS_CONSTANT:
        return check_constant(v, in);
    case OPERANDS_LOCAL:
    case OPERANDS_IMPLIED_LOCAL:
    case OPERANDS_INCREMENT:
        return check_local(v, in);
    case OPERANDS_BRANCH:
        return check_target(v, in->target);
    case OPERANDS_SWITCH:
        return check_switch(v, in);
    default:
        return in->opcode != OP_NEWARRAY || bytecode_array_element(in) ||
               verifier_fail(v, "%d is no element type", in->value);
    }
}
