/* inference.h: the state that type inference keeps for each instruction. The arrays in a state are
 * never changed, only replaced, so neighbours share them. */
#pragma once

#include "verify/verifier.h"

/* The subroutines that are running, outermost first. Each is a record of `stride` words: its
 * offset, then a bit for each local that has been used since it was called. */
struct calls {
    uint32_t *records;
    size_t count;
};

struct state {
    struct frame frame;
    struct calls calls;
};

struct node {
    struct state state;
    uint32_t offset;
    uint32_t returned_by; /* of a jsr: the node of the ret that comes back to it, plus one */
    uint32_t callers;     /* of a subroutine's start: the node of a jsr to it, plus one */
    uint32_t next_caller; /* of a jsr: the next in that list */
    bool reached, changed;
};

struct inference {
    struct verifier *v;
    struct node *nodes;
    uint16_t *node_at; /* by offset */
    size_t stride;
    uint32_t *touched;
    bool changed;
};

/* merge.c: widens the state at a node so that it covers `incoming` too. */
bool merge_into(struct inference *flow, struct node *node, const struct state *incoming);

/* dead_calls.c: the last check, once the states are stable. */
bool check_dead_calls(struct inference *flow);

/* A copy with room for `capacity` words. */
uint32_t *words_copy(struct verifier *v, const uint32_t *words, size_t count, size_t capacity);
