/* The nodes of the call graph, and the edges of those that stand for classes. A node's edges are
 * worked out at its first visit. */
#include "check/builder.h"

struct node *graph_new_node(struct survey *survey, struct node fields) {
    struct node *node = ARENA_NEW(survey->linker.arena, struct node);
    *node = fields;
    return node;
}

struct node *graph_class_node(struct survey *survey, struct link_class *class,
                              enum node_kind kind) {
    if (survey_is_opaque(survey, class))
        return NULL;
    struct node **node = &survey_state(&survey->linker, class)->class_nodes[kind];
    if (!*node)
        *node = graph_new_node(survey, (struct node){.kind = kind, .class = class});
    return *node;
}

struct node *graph_method_node(struct survey *survey, struct link_class *class,
                               const struct member *method) {
    struct class_state *state = survey_state(&survey->linker, class);
    if (!state->method_nodes)
        state->method_nodes =
            ARENA_ARRAY(survey->linker.arena, struct node *, class->file->method_count);
    struct node **node = &state->method_nodes[method - class->file->methods];
    if (!*node)
        *node = graph_new_node(
            survey, (struct node){.kind = NODE_METHOD, .class = class, .method = method});
    return *node;
}

struct node *graph_code_node(struct survey *survey, struct link_class *class,
                             const struct member *method) {
    return method && method->code && !survey_is_opaque(survey, class)
               ? graph_method_node(survey, class, method)
               : NULL;
}

struct node *graph_dispatch(struct survey *survey, const struct node *instance,
                            struct link_class *holder, const struct member *method) {
    struct link_class *receiver = instance->class;
    struct site *gaps = instance->gaps ? instance->gaps : survey_visit(survey, receiver)->gaps;
    for (struct site *gap = gaps; gap; gap = gap->next)
        if (str_equal(gap->node.method->name, method->name) &&
            str_equal(gap->node.method->descriptor, method->descriptor))
            return &gap->node;
    struct link_class *rival;
    struct resolution selected = link_find_selected(receiver, holder, method, &rival);
    return graph_code_node(survey, selected.holder, selected.member);
}

void graph_add_edge(struct builder *b, struct node *to, enum reach at_best) {
    struct edge edge = {to, {b->guard.caught, MAX(b->guard.reach, at_best)}, b->offset};
    if (to)
        g_array_append_val(b->edges, edge);
}

void graph_note_used(struct survey *survey, struct link_class *class) {
    if (survey_state(&survey->linker, class)->used)
        return;
    for (struct supertype_walk walk = {.start = class}; link_next_supertype(&walk);)
        survey_state(&survey->linker, walk.current)->used = true;
}

void graph_add_class_edge(struct builder *b, struct link_class *class, enum node_kind kind,
                          enum reach at_best) {
    if (kind != NODE_OWN || survey_is_own(b->survey, class))
        graph_add_edge(b, graph_class_node(b->survey, class, kind), at_best);
}

static bool has_instance_code(const struct classfile *file) {
    for (size_t i = 0; i < file->method_count; i++)
        if (file->methods[i].code && !(file->methods[i].flags & ACC_STATIC))
            return true;
    return false;
}

/* JVMS 5.5 */
static void add_initialization(struct builder *b) {
    struct link_class *class = b->class;
    struct site *link_site = survey_visit(b->survey, class)->link_site;
    graph_add_edge(b, link_site ? &link_site->node : NULL, REACH_DIRECT);
    if (!link_is_interface(class)) {
        graph_add_class_edge(b, class->super, NODE_INIT, REACH_DIRECT);
        for (size_t i = 0; i < class->own_interface_count; i++)
            if (has_instance_code(class->interfaces[i]->file))
                graph_add_class_edge(b, class->interfaces[i], NODE_INIT, REACH_DIRECT);
    }
    graph_add_edge(b, graph_code_node(b->survey, class, link_initializer(class)), REACH_DIRECT);
}

/* The methods that the JDK or the container may call on an instance. */
static void add_callbacks(struct builder *b, const struct node *instance, enum reach at_best) {
    bool is_entry_point = instance->kind == NODE_ENTRY;
    for (struct supertype_walk walk = {.start = b->class}; link_next_supertype(&walk);) {
        const struct classfile *file = walk.current->file;
        if (!survey_is_opaque(b->survey, walk.current) ||
            (is_entry_point && walk.current->loaded->module))
            continue;
        for (size_t i = 0; i < file->method_count; i++) {
            const struct member *method = &file->methods[i];
            if (!link_is_virtual(method) || method->flags & ACC_FINAL ||
                (b->own && !is_entry_point &&
                 graph_method_node(b->survey, walk.current, method)->called))
                continue;
            struct node *target = graph_dispatch(b->survey, instance, walk.current, method);
            if (target && (is_entry_point || target->kind == NODE_METHOD))
                graph_add_edge(b, target, at_best);
        }
    }
}

static void add_constructors(struct builder *b) {
    const struct classfile *file = b->class->file;
    const struct member *plain =
        member_index_find(&b->class->methods, member_key_make(STR("<init>"), STR("()V")));
    for (const struct member *method = file->methods; method < file->methods + file->method_count;
         method++)
        if (plain ? method == plain : str_equal(method->name, STR("<init>")))
            graph_add_edge(b, graph_code_node(b->survey, b->class, method), REACH_DIRECT);
}

static bool is_called(struct survey *survey, struct link_class *class,
                      const struct member *method) {
    if (!link_is_virtual(method))
        return graph_method_node(survey, class, method)->called;
    struct member_key key = member_key_of(&class->methods, method);
    for (struct supertype_walk walk = {.start = class}; link_next_supertype(&walk);) {
        const struct member *declared = member_index_find(&walk.current->methods, key);
        if (declared && graph_method_node(survey, walk.current, declared)->called)
            return true;
    }
    return false;
}

/* A method that the app calls is as guarded as its callers. Any other is there to be called by a
 * framework, once its class is in use. */
static void add_uncalled(struct builder *b) {
    const struct classfile *file = b->class->file;
    for (size_t i = 0; i < file->method_count; i++)
        if (file->methods[i].code && !is_called(b->survey, b->class, &file->methods[i]))
            graph_add_edge(b, graph_code_node(b->survey, b->class, &file->methods[i]),
                           REACH_DIRECT);
    graph_add_class_edge(b, b->class, NODE_INIT, REACH_DIRECT);
    if (!(file->flags & (ACC_ABSTRACT | ACC_INTERFACE)))
        graph_add_class_edge(b, b->class, NODE_INSTANCE, REACH_DIRECT);
    for (struct supertype_walk walk = {.start = b->class}; link_next_supertype(&walk);)
        graph_add_class_edge(b, walk.current, NODE_OWN, REACH_DIRECT);
}

static void add_edges(struct builder *b, const struct node *node) {
    switch (node->kind) {
    case NODE_METHOD:
        graph_add_code(b, node->method);
        break;
    case NODE_INIT:
        add_initialization(b);
        break;
    case NODE_INSTANCE:
        graph_add_class_edge(b, b->class, NODE_INIT, REACH_DIRECT);
        add_callbacks(b, node, b->own ? REACH_DIRECT : REACH_CONDITIONAL);
        break;
    case NODE_MADE:
        graph_add_class_edge(b, b->class, NODE_OWN, REACH_DIRECT);
        graph_add_class_edge(b, b->class, NODE_INSTANCE, REACH_DIRECT);
        add_constructors(b);
        break;
    case NODE_OWN:
        add_uncalled(b);
        break;
    default:
        graph_add_class_edge(b, b->class, NODE_MADE, REACH_DIRECT);
        add_callbacks(b, node, REACH_DIRECT);
    }
}

void graph_build_edges(struct survey *survey, struct node *node) {
    if (node->built)
        return;
    node->built = true;
    graph_note_used(survey, node->class);
    g_array_set_size(survey->edges, 0);
    struct builder b = {survey, survey->edges, node->class,
                        .own = survey_is_own(survey, node->class)};
    add_edges(&b, node);
    struct bytes edges = {(const uint8_t *)b.edges->data, b.edges->len * sizeof(struct edge)};
    node->edge_count = b.edges->len;
    if (edges.len)
        node->edges = memcpy(arena_buffer(survey->linker.arena, edges.len), edges.data, edges.len);
    arena_reset(survey->scratch);
}

struct node *graph_entry_node(struct survey *survey, const struct entry_point *entry_point) {
    struct resolution loaded = survey_load_named(survey, str_from(entry_point->class_name));
    if (loaded.class)
        return graph_new_node(
            survey,
            (struct node){.kind = NODE_ENTRY, .class = loaded.class, .entry_point = entry_point});
    struct found found = survey_find_named(survey->spec->loader, str_from(entry_point->class_name));
    struct site *site = g_hash_table_lookup(survey->load_sites, found.entry);
    if (!site) {
        site = survey_new_site(&survey->linker, SITE_ENTRY, NULL, loaded.fault);
        g_ptr_array_add(survey->sites, site);
    }
    site->node.entry_point = entry_point;
    return &site->node;
}
