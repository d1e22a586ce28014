/* Where paths meet (JVMS 4.10.2.2). As in HotSpot, slots are left alone while they cover what comes
 * in; once one does not, the others are joined too, which turns an interface into Object. */
#include "verify/inference.h"

uint32_t *words_copy(struct verifier *v, const uint32_t *words, size_t count, size_t capacity) {
    uint32_t *copy = verifier_buffer(v, capacity * sizeof *copy);
    return count ? memcpy(copy, words, count * sizeof *copy) : copy;
}

static bool merge_stack(struct verifier *v, struct node *node, const struct frame *incoming) {
    struct frame *frame = &node->state.frame;
    size_t count = frame->stack_count;
    if (incoming->stack_count != count)
        return verifier_fail(v, "expected %zu slots on the stack at offset %u, found %u", count,
                             node->offset, incoming->stack_count);
    size_t uncovered = count;
    while (uncovered && type_fits(v, incoming->stack[uncovered - 1], frame->stack[uncovered - 1]))
        uncovered--;
    if (!uncovered)
        return true;
    vtype *merged = verifier_buffer(v, count * sizeof *merged);
    for (size_t i = count; i--;) {
        merged[i] = type_merge(v, incoming->stack[i], frame->stack[i]);
        if (merged[i] == TYPE_TOP)
            return verifier_mismatch(
                v, type_show(v, v->arena, frame->stack[i]),
                arena_printf(v->arena, "in stack slot %zu at offset %u", i, node->offset),
                incoming->stack[i]);
    }
    frame->stack = merged;
    node->changed = true;
    return true;
}

static void merge_locals(struct verifier *v, struct node *node, const struct frame *incoming) {
    struct frame *frame = &node->state.frame;
    if (incoming->local_count < frame->local_count) {
        frame->local_count = incoming->local_count;
        node->changed = true;
    }
    if (frame->locals == incoming->locals)
        return;
    size_t count = frame->local_count, covered = 0;
    v->steps_left -= (int64_t)count;
    while (covered < count && type_fits(v, incoming->locals[covered], frame->locals[covered]))
        covered++;
    if (covered == count)
        return;
    vtype *merged = words_copy(v, frame->locals, covered, count);
    for (size_t i = covered; i < count; i++)
        merged[i] = type_merge(v, incoming->locals[i], frame->locals[i]);
    while (count && merged[count - 1] == TYPE_TOP)
        count--;
    frame->locals = merged;
    frame->local_count = (uint32_t)count;
    node->changed = true;
}

/* Keeps the subroutines that are running on both paths, with the locals used on either. */
static void merge_calls(struct inference *flow, struct node *node, struct calls incoming) {
    struct calls *present = &node->state.calls;
    if (!present->count ||
        (present->records == incoming.records && present->count <= incoming.count))
        return;
    size_t stride = flow->stride, next = 0, words = present->count * stride;
    flow->v->steps_left -= (int64_t)(words + present->count * incoming.count);
    g_autofree uint32_t *merged = g_new(uint32_t, words);
    size_t kept = 0, count = 0;
    for (const uint32_t *call = present->records; call < present->records + words; call += stride) {
        size_t i = next;
        while (i < incoming.count && incoming.records[i * stride] != call[0])
            i++;
        if (i == incoming.count)
            continue;
        for (size_t word = 0; word < stride; word++)
            merged[kept++] = call[word] | incoming.records[i * stride + word];
        next = i + 1;
        count++;
    }
    if (kept == words && memcmp(merged, present->records, words * sizeof *merged) == 0)
        return;
    *present = (struct calls){words_copy(flow->v, merged, kept, kept), count};
    node->changed = true;
}

bool merge_into(struct inference *flow, struct node *node, const struct state *incoming) {
    struct verifier *v = flow->v;
    if (!node->reached) {
        node->state = *incoming;
        node->reached = node->changed = true;
    } else {
        if (!merge_stack(v, node, &incoming->frame))
            return false;
        merge_locals(v, node, &incoming->frame);
        merge_calls(flow, node, incoming->calls);
        node->changed |= incoming->frame.flags & ~node->state.frame.flags;
        node->state.frame.flags |= incoming->frame.flags;
    }
    flow->changed |= node->changed;
    return verifier_spend(v, incoming->frame.stack_count + 8);
}
