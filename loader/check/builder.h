/* builder.h: what graph.c and calls.c share to work out a node's edges. */
#pragma once

#include "check/survey.h"

/* Collects the edges of one node. */
struct builder {
    struct survey *survey;
    GArray *edges;
    struct link_class *class; /* whose code this is */
    struct guard guard;       /* of the instruction at hand */
    uint16_t offset;
    bool own;
};

struct node *graph_new_node(struct survey *survey, struct node fields);

/* NULL unless the method has code that the check looks into. */
struct node *graph_code_node(struct survey *survey, struct link_class *class,
                             const struct member *method);

/* `to` may be NULL. The edge is no stronger than `at_best`, nor than the builder's guard. */
void graph_add_edge(struct builder *b, struct node *to, enum reach at_best);
void graph_add_class_edge(struct builder *b, struct link_class *class, enum node_kind kind,
                          enum reach at_best);
void graph_add_code(struct builder *b, const struct member *method);

/* Notes that the JVM loads the class, and so its supertypes. */
void graph_note_used(struct survey *survey, struct link_class *class);
