/* Type inference (JVMS 4.10.2): sweeps the code until no instruction's state changes. Its joins
 * depend on their order, so it keeps a state at every instruction and sweeps as HotSpot does. */
#include "verify/inference.h"

static bool is_jsr(const struct instruction *in) {
    return in->opcode == OP_JSR || in->opcode == OP_JSR_W;
}

static struct node *node_at(const struct inference *flow, size_t offset) {
    return &flow->nodes[flow->node_at[offset]];
}

static uint32_t link_to(const struct inference *flow, const struct node *node) {
    return (uint32_t)(node - flow->nodes) + 1;
}

static bool make_nodes(struct inference *flow) {
    struct verifier *v = flow->v;
    struct bytes code = v->code->bytecode;
    flow->nodes = ARENA_ARRAY(v->method_arena, struct node, v->instruction_count);
    flow->node_at = arena_buffer(v->method_arena, code.len * sizeof *flow->node_at);
    for (size_t at = 0, count = 0; at < code.len; at++)
        if (v->marks[at] & STARTS_INSTRUCTION) {
            flow->nodes[count].offset = (uint32_t)at;
            flow->node_at[at] = (uint16_t)count++;
        }
    struct instruction *in = &v->instruction;
    for (size_t at = 0; bytecode_decode(code, at, in); at += in->length) {
        if (!code_check_operands(v, in) || !verifier_spend(v, 1))
            return false;
        if (is_jsr(in)) {
            struct node *subroutine = node_at(flow, (size_t)in->target);
            node_at(flow, at)->next_caller = subroutine->callers;
            subroutine->callers = link_to(flow, node_at(flow, at));
        }
    }
    return true;
}

static vtype *without_new_objects(struct verifier *v, vtype *slots, size_t count) {
    vtype *cleaned = slots;
    v->steps_left -= (int64_t)count;
    for (size_t i = 0; i < count; i++) {
        if (type_kind(slots[i]) != TYPE_UNINITIALIZED)
            continue;
        if (cleaned == slots)
            cleaned = words_copy(v, slots, count, count);
        cleaned[i] = TYPE_TOP;
    }
    return cleaned;
}

/* An object under construction may not enter or leave a subroutine. */
static void drop_new_objects(struct verifier *v, struct frame *frame) {
    frame->locals = without_new_objects(v, frame->locals, frame->local_count);
    frame->stack = without_new_objects(v, frame->stack, frame->stack_count);
}

static void note_touched_locals(struct inference *flow, struct calls *calls) {
    size_t words = calls->count * flow->stride;
    const uint32_t *shared = calls->records;
    flow->v->steps_left -= (int64_t)words;
    for (size_t i = 0; i < words; i++) {
        uint32_t bits = i % flow->stride ? flow->touched[i % flow->stride - 1] : 0;
        if (!(bits & ~calls->records[i]))
            continue;
        if (calls->records == shared)
            calls->records = words_copy(flow->v, shared, words, words);
        calls->records[i] |= bits;
    }
}

/* Runs the instruction on a node's state, and gives the state after it. */
static bool advance(struct inference *flow, const struct node *node, struct state *after) {
    struct verifier *v = flow->v;
    *after = node->state;
    frame_adopt(v, &after->frame);
    v->locals_changed = false;
    v->touched = NULL;
    if (after->calls.count)
        v->touched = memset(flow->touched, 0, flow->stride * sizeof *flow->touched);
    if (!execute(v, v->at))
        return false;
    const struct frame *now = &v->frame;
    vtype *locals = after->frame.locals;
    after->frame = *now;
    after->frame.stack = words_copy(v, now->stack, now->stack_count, now->stack_count);
    after->frame.locals =
        v->locals_changed ? words_copy(v, now->locals, now->local_count, now->local_count) : locals;
    note_touched_locals(flow, &after->calls);
    return true;
}

static bool throw_to(struct inference *flow, const struct exception_handler *handler,
                     struct state state) {
    struct verifier *v = flow->v;
    struct node *target = node_at(flow, handler->handler);
    vtype thrown = type_caught(v, handler);
    state.frame.stack = target->reached ? &thrown : words_copy(v, &thrown, 1, 1);
    state.frame.stack_count = 1;
    if (is_jsr(v->at) || v->at->opcode == OP_RET)
        drop_new_objects(v, &state.frame);
    return merge_into(flow, target, &state);
}

/* A handler may be entered on either side of a constructor's work. */
static bool flow_to_handlers(struct inference *flow, const struct node *node, struct state after) {
    struct verifier *v = flow->v;
    bool constructs = calls_constructor(v, v->at);
    if (constructs && v->constructed == TYPE_UNINITIALIZED_THIS)
        after.frame.flags |= CANNOT_RETURN;
    for (size_t i = v->code->handler_count; i--;) {
        const struct exception_handler *handler = &v->code->handlers[i];
        if (node->offset < handler->start || node->offset >= handler->end)
            continue;
        if (!throw_to(flow, handler, node->state) ||
            (constructs && !throw_to(flow, handler, after)))
            return false;
    }
    return verifier_spend(v, v->code->handler_count);
}

static bool has_next(struct inference *flow, const struct node *node) {
    return link_to(flow, node) < flow->v->instruction_count ||
           verifier_fail(flow->v, "execution runs off the end of the code");
}

static bool call_subroutine(struct inference *flow, const struct node *jsr, struct state state) {
    struct verifier *v = flow->v;
    uint32_t target = (uint32_t)v->at->target;
    size_t words = state.calls.count * flow->stride;
    for (size_t i = 0; i < words; i += flow->stride)
        if (state.calls.records[i] == target)
            return verifier_fail(v, "the subroutine at offset %u calls itself", target);
    uint32_t *records = words_copy(v, state.calls.records, words, words + flow->stride);
    memset(records + words, 0, flow->stride * sizeof *records);
    records[words] = target;
    state.calls = (struct calls){records, state.calls.count + 1};
    drop_new_objects(v, &state.frame);
    /* The locals that the subroutine leaves alone come from here, so its ret must run again. */
    if (jsr->returned_by)
        flow->changed = flow->nodes[jsr->returned_by - 1].changed = true;
    return merge_into(flow, node_at(flow, target), &state);
}

/* The locals that the subroutine used are as it left them, and the rest as they were at the jsr. */
static bool return_to(struct inference *flow, struct node *jsr, size_t subroutine,
                      struct state state) {
    struct verifier *v = flow->v;
    size_t depth = state.calls.count;
    while (depth && state.calls.records[(depth - 1) * flow->stride] != subroutine)
        depth--;
    if (!depth)
        return verifier_fail(
            v, "it returns from the subroutine at offset %zu, which is not running", subroutine);
    state.calls.count = depth - 1;
    const uint32_t *used = state.calls.records + state.calls.count * flow->stride + 1;
    uint32_t count = MAX(state.frame.local_count, jsr->state.frame.local_count);
    vtype *locals = verifier_buffer(v, count * sizeof *locals);
    for (size_t i = 0; i < count; i++) {
        const struct frame *from = used[i / 32] >> i % 32 & 1 ? &state.frame : &jsr->state.frame;
        locals[i] = i < from->local_count ? from->locals[i] : TYPE_TOP;
    }
    state.frame.locals = locals;
    state.frame.local_count = count;
    return merge_into(flow, jsr + 1, &state);
}

static bool leave_subroutine(struct inference *flow, const struct node *ret, struct state state) {
    size_t subroutine = type_id(state.frame.locals[flow->v->at->index]);
    drop_new_objects(flow->v, &state.frame);
    for (uint32_t link = node_at(flow, subroutine)->callers; link;) {
        struct node *jsr = &flow->nodes[link - 1];
        if (!has_next(flow, jsr) || !verifier_spend(flow->v, 1 + state.calls.count))
            return false;
        if (jsr->returned_by && jsr->returned_by != link_to(flow, ret))
            return verifier_fail(flow->v, "the subroutine at offset %zu has more than one ret",
                                 subroutine);
        jsr->returned_by = link_to(flow, ret);
        if (jsr->reached && !return_to(flow, jsr, subroutine, state))
            return false;
        link = jsr->next_caller;
    }
    return true;
}

static bool visit(struct inference *flow, struct node *node) {
    struct verifier *v = flow->v;
    struct instruction *in = &v->instruction;
    bytecode_decode(v->code->bytecode, node->offset, in);
    node->changed = false;
    struct state after;
    if (!advance(flow, node, &after) || !flow_to_handlers(flow, node, after))
        return false;
    if (is_jsr(in))
        return call_subroutine(flow, node, after);
    if (in->opcode == OP_RET)
        return leave_subroutine(flow, node, after);
    enum flow next = bytecode_opcodes[in->opcode].flow;
    if (next <= FLOW_BRANCH && !(has_next(flow, node) && merge_into(flow, node + 1, &after)))
        return false;
    for (size_t i = 0; i < in->case_count; i++)
        if (!merge_into(flow, node_at(flow, (size_t)bytecode_case(in, i).target), &after))
            return false;
    return next == FLOW_NEXT || next == FLOW_END ||
           merge_into(flow, node_at(flow, (size_t)in->target), &after);
}

static bool sweep_until_stable(struct inference *flow) {
    struct verifier *v = flow->v;
    struct state start = {.frame = v->frame};
    size_t count = start.frame.local_count;
    start.frame.locals = words_copy(v, start.frame.locals, count, count);
    merge_into(flow, flow->nodes, &start);
    while (flow->changed) {
        flow->changed = false;
        for (struct node *node = flow->nodes; node < flow->nodes + v->instruction_count; node++)
            if (node->changed && !visit(flow, node))
                return false;
        if (!verifier_spend(v, v->instruction_count))
            return false;
    }
    return true;
}

bool infer_types(struct verifier *v) {
    struct inference flow = {.v = v, .stride = 1 + (v->code->max_locals + 31) / 32};
    flow.touched = verifier_buffer(v, flow.stride * sizeof *flow.touched);
    v->at = &v->instruction;
    bool sound = make_nodes(&flow) && sweep_until_stable(&flow) && check_dead_calls(&flow);
    for (size_t i = 0; v->recorded && i < v->instruction_count; i++)
        if (flow.nodes[i].reached &&
            !verifier_record(v, flow.nodes[i].offset, &flow.nodes[i].state.frame))
            return false;
    return sound;
}
