/* After verification HotSpot maps the references in each method that has subroutines. That pass
 * takes every subroutine to return and every handler to be entered, so it can follow a ret back to
 * a jsr that never runs. If the stack there has another height, the class fails to link. */
#include "verify/inference.h"
#include "verify/metadata.h"

static void note(GArray *todo, bool *live, size_t offset) {
    if (!live[offset])
        g_array_append_val(todo, offset);
    live[offset] = true;
}

/* For each offset, whether that pass takes it to be live; or, if not `with_dead`, whether it really
 * runs with no exception thrown. */
static const bool *find_live(const struct inference *state, bool with_dead) {
    struct verifier *v = state->v;
    const struct code *code = v->code;
    bool *live = arena_alloc(v->method_arena, code->bytecode.len + 1);
    g_autoptr(GArray) todo = g_array_new(false, false, sizeof(size_t));
    note(todo, live, 0);
    for (size_t i = 0; with_dead && i < code->handler_count; i++)
        note(todo, live, code->handlers[i].handler);
    for (size_t i = 0; i < todo->len; i++) {
        struct instruction in;
        if (!bytecode_decode(code->bytecode, g_array_index(todo, size_t, i), &in))
            continue;
        if (!with_dead && !state->nodes[state->node_at[in.offset]].reached)
            continue;
        enum flow flow = bytecode_opcodes[in.opcode].flow;
        if (flow <= FLOW_BRANCH)
            note(todo, live, in.offset + in.length);
        if (flow == FLOW_BRANCH || flow == FLOW_JUMP)
            note(todo, live, (size_t)in.target);
        for (size_t j = 0; j < in.case_count; j++)
            note(todo, live, (size_t)bytecode_case(&in, j).target);
    }
    return live;
}

bool check_dead_calls(struct inference *flow) {
    struct verifier *v = flow->v;
    const bool *live = NULL, *normal = NULL;
    for (const struct node *jsr = flow->nodes; jsr < flow->nodes + v->instruction_count; jsr++) {
        if (jsr->reached || !jsr->returned_by || !jsr[1].reached)
            continue;
        unsigned expected = jsr[1].state.frame.stack_count;
        unsigned found = flow->nodes[jsr->returned_by - 1].state.frame.stack_count;
        if (expected == found)
            continue;
        live = live ? live : find_live(flow, true);
        normal = normal ? normal : find_live(flow, false);
        /* The pass enters a handler only from code that can throw, so a ret there may not run. */
        if (!live[jsr->offset] || !normal[flow->nodes[jsr->returned_by - 1].offset])
            continue;
        bytecode_decode(v->code->bytecode, jsr->offset, &v->instruction);
        v->fault = fault_new(v->faults, STAGE_BYTECODE, "LinkageError",
                             "%s: expected %u slots on the stack once it returns, found %u",
                             verifier_place(v), expected, found);
        return false;
    }
    return true;
}
