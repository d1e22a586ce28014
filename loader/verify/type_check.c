/* Type checking (JVMS 4.10.1): one pass, in which each jump must fit the frame that the
 * StackMapTable declares for its target. */
#include "classfile/reader.h"
#include "verify/verifier.h"

static bool check_local_scopes(struct verifier *v) {
    struct local_rows rows = local_rows_of(v->file, v->code, STR("LocalVariableTable"));
    for (struct local_row local; local_rows_next(&rows, &local);) {
        size_t end = (size_t)local.start + local.length;
        if (!code_starts_instruction(v, local.start) ||
            (end < v->code->bytecode.len && !code_starts_instruction(v, (int64_t)end)))
            return verifier_malformed(
                v, "a local variable's scope, %u to %zu, splits an instruction", local.start, end);
    }
    return true;
}

static bool slot_mismatch(struct verifier *v, const char *area, size_t slot, vtype found,
                          vtype expected, size_t offset) {
    const char *place =
        arena_printf(v->arena, "in %s %zu for the frame at offset %zu", area, slot, offset);
    return verifier_mismatch(v, type_show(v, v->arena, expected), place, found);
}

static bool match(struct verifier *v, const struct frame *from, const struct mapped_frame *target) {
    const struct frame *to = &target->frame;
    if (from->stack_count != to->stack_count)
        return verifier_fail(v,
                             "expected %u slots on the stack for the frame at offset %u, found %u",
                             to->stack_count, target->offset, from->stack_count);
    for (size_t i = 0; i < to->local_count; i++) {
        vtype type = i < from->local_count ? from->locals[i] : TYPE_TOP;
        if (!type_fits(v, type, to->locals[i]))
            return slot_mismatch(v, "local", i, type, to->locals[i], target->offset);
    }
    for (size_t i = 0; i < to->stack_count; i++)
        if (!type_fits(v, from->stack[i], to->stack[i]))
            return slot_mismatch(v, "stack slot", i, from->stack[i], to->stack[i], target->offset);
    if (from->flags & ~to->flags)
        return verifier_fail(v, "the frame at offset %u forgets that this is uninitialized",
                             target->offset);
    return verifier_spend(v, to->local_count + to->stack_count + 8);
}

static bool jump(struct verifier *v, const struct stack_map *map, const struct frame *from,
                 uint32_t offset) {
    size_t low = 0;
    for (size_t high = map->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (map->frames[middle].offset < offset)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == map->count || map->frames[low].offset != offset)
        return verifier_fail(v, "StackMapTable has no frame for its target, offset %u", offset);
    return match(v, from, &map->frames[low]);
}

static bool jump_to_handlers(struct verifier *v, const struct stack_map *map, unsigned flags) {
    const struct code *code = v->code;
    for (size_t i = 0; i < code->handler_count; i++) {
        const struct exception_handler *handler = &code->handlers[i];
        if (v->at->offset < handler->start || v->at->offset >= handler->end)
            continue;
        vtype thrown = type_caught(v, handler);
        struct frame frame = {v->frame.locals, &thrown, v->frame.local_count, 1, flags};
        if (!jump(v, map, &frame, handler->handler))
            return false;
    }
    return verifier_spend(v, code->handler_count);
}

static bool jump_to_targets(struct verifier *v, const struct stack_map *map,
                            const struct instruction *in) {
    for (size_t i = 0; i < in->case_count; i++)
        if (!jump(v, map, &v->frame, (uint32_t)bytecode_case(in, i).target))
            return false;
    return jump(v, map, &v->frame, (uint32_t)in->target);
}

/* A handler may be entered on either side of a constructor's work. If that constructor is super(),
 * it must cope with a `this` that is still unfinished. */
static bool step_over_constructor(struct verifier *v, const struct stack_map *map,
                                  const struct instruction *in) {
    unsigned flags = v->frame.flags;
    if (!execute(v, in))
        return false;
    bool built_this = v->constructed == TYPE_UNINITIALIZED_THIS;
    return jump_to_handlers(v, map, flags | (built_this ? THIS_UNINITIALIZED : 0));
}

static bool step(struct verifier *v, const struct stack_map *map, const struct instruction *in) {
    if (v->recorded && !verifier_record(v, in->offset, &v->frame))
        return false;
    if (!code_check_operands(v, in))
        return false;
    /* Handlers see only the locals, so a match holds until those change. */
    if (v->code->handler_count) {
        if ((v->locals_changed || v->marks[in->offset] & STARTS_TRY) &&
            !jump_to_handlers(v, map, v->frame.flags))
            return false;
        v->locals_changed = false;
        if (calls_constructor(v, in))
            return step_over_constructor(v, map, in);
    }
    enum flow flow = bytecode_opcodes[in->opcode].flow;
    return execute(v, in) && (flow == FLOW_NEXT || flow == FLOW_END || jump_to_targets(v, map, in));
}

bool check_types(struct verifier *v) {
    struct stack_map map;
    if (!check_local_scopes(v) || !stack_map_read(v, &map))
        return false;
    struct instruction *in = &v->instruction;
    v->at = in;
    size_t next_frame = 0;
    bool falls_through = true;
    for (size_t at = 0; bytecode_decode(v->code->bytecode, at, in); at += in->length) {
        if (next_frame < map.count && map.frames[next_frame].offset == at) {
            if (falls_through && !match(v, &v->frame, &map.frames[next_frame]))
                return false;
            frame_adopt(v, &map.frames[next_frame++].frame);
            v->locals_changed = true;
        } else if (!falls_through) {
            return verifier_fail(v, "StackMapTable has no frame here, after a jump or return");
        }
        if (!step(v, &map, in) || !verifier_spend(v, 1))
            return false;
        falls_through = bytecode_opcodes[in->opcode].flow <= FLOW_BRANCH;
    }
    return !falls_through || verifier_fail(v, "execution runs off the end of the code");
}
