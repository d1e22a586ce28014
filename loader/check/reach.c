/* Walks the call graph from the app's code, strongest paths first. A virtual call goes to the
 * classes that the walk has seen made (rapid type analysis), and is no stronger than the making.
 * Handlers differ in what they catch, so there is one walk for each kind of error that is reached.
 */
#include "check/survey.h"

struct root {
    struct node *node;
    enum reach reach;
};

struct walk {
    struct survey *survey;
    GArray *roots;
    GPtrArray *queues[REACH_NONE];
    struct arena *lists;
    uint8_t number;
    enum link_error error;
    bool own_code_only;
};

static bool is_reached(const struct walk *walk, const struct node *node) {
    return node->walk == walk->number;
}

static void offer(struct walk *walk, struct node *node, enum reach reach, const struct node *via,
                  uint16_t offset) {
    if (!node || (is_reached(walk, node) && (node->settled || node->reach <= reach)))
        return;
    node->walk = walk->number;
    node->settled = false;
    node->reach = reach;
    node->via = via;
    node->via_offset = offset;
    g_ptr_array_add(walk->queues[reach], node);
}

static struct class_state *lists_of(struct walk *walk, struct link_class *class) {
    struct class_state *state = survey_state(&walk->survey->linker, class);
    if (state->walk != walk->number) {
        state->walk = walk->number;
        state->instances = state->calls = NULL;
    }
    return state;
}

static void push(struct walk *walk, struct node_list **list, struct node *node) {
    struct node_list *item = arena_buffer(walk->lists, sizeof *item);
    *item = (struct node_list){node, *list};
    *list = item;
}

static void dispatch(struct walk *walk, const struct node *call, const struct node *instance) {
    offer(walk, graph_dispatch(walk->survey, instance, call->holder, call->method),
          MAX(call->reach, instance->reach), call, 0);
}

static void settle_call(struct walk *walk, struct node *call) {
    struct class_state *state = lists_of(walk, call->class);
    push(walk, &state->calls, call);
    for (const struct node_list *item = state->instances; item; item = item->next)
        dispatch(walk, call, item->node);
}

static void settle_instance(struct walk *walk, struct node *instance) {
    for (struct supertype_walk up = {.start = instance->class}; link_next_supertype(&up);) {
        struct class_state *state = lists_of(walk, up.current);
        push(walk, &state->instances, instance);
        for (const struct node_list *item = state->calls; item; item = item->next)
            dispatch(walk, item->node, instance);
    }
}

static void settle(struct walk *walk, struct node *node) {
    node->settled = true;
    if (node->kind == NODE_CALL) {
        settle_call(walk, node);
        return;
    }
    if (node->kind == NODE_SITE ||
        (walk->own_code_only && !survey_is_own(walk->survey, node->class)))
        return;
    graph_build_edges(walk->survey, node);
    for (const struct edge *edge = node->edges; edge != node->edges + node->edge_count; edge++) {
        bool caught = edge->guard.caught & ERROR_BIT(walk->error);
        offer(walk, edge->to, caught ? REACH_GUARDED : MAX(node->reach, edge->guard.reach), node,
              edge->offset);
    }
    if (node->kind == NODE_INSTANCE)
        settle_instance(walk, node);
}

static void drain(struct walk *walk) {
    for (enum reach reach = 0; reach < REACH_NONE; reach++) {
        GPtrArray *queue = walk->queues[reach];
        for (size_t i = 0; i < queue->len && !survey_cancelled(walk->survey); i++) {
            struct node *node = queue->pdata[i];
            if (!node->settled)
                settle(walk, node);
        }
        g_ptr_array_set_size(queue, 0);
    }
}

static void walk_from_roots(struct walk *walk) {
    walk->number++;
    arena_reset(walk->lists);
    for (size_t i = 0; i < walk->roots->len; i++) {
        struct root root = g_array_index(walk->roots, struct root, i);
        offer(walk, root.node, root.reach, NULL, 0);
    }
    drain(walk);
}

static void add_root(struct walk *walk, struct node *node, enum reach reach) {
    struct root root = {node, reach};
    g_array_append_val(walk->roots, root);
}

/* Keeps the candidates that neither the roots nor an earlier candidate reach, last first. */
static void keep_unreached(struct walk *walk, GPtrArray *candidates) {
    walk_from_roots(walk);
    size_t kept = 0;
    for (size_t i = 0; i < candidates->len; i++) {
        struct node *node = candidates->pdata[i];
        if (is_reached(walk, node))
            continue;
        candidates->pdata[kept++] = node;
        offer(walk, node, REACH_DIRECT, NULL, 0);
        drain(walk);
    }
    g_ptr_array_set_size(candidates, (int)kept);
    for (size_t i = 0; i < kept / 2; i++) {
        void *first = candidates->pdata[i];
        candidates->pdata[i] = candidates->pdata[kept - 1 - i];
        candidates->pdata[kept - 1 - i] = first;
    }
}

/* The app's classes and methods, with their edges built so that it is known which are called. */
static GPtrArray *list_own_nodes(struct survey *survey) {
    GPtrArray *nodes = g_ptr_array_new();
    GPtrArray *methods = g_ptr_array_new();
    for (size_t i = 0; i < survey->unit_count && !survey_cancelled(survey); i++) {
        const struct unit *unit = &survey->units[i];
        if (unit->entry->source != survey->spec->own_code || !unit->wins)
            continue;
        g_ptr_array_add(nodes, unit->class ? graph_class_node(survey, unit->class, NODE_OWN)
                                           : &unit->load_site->node);
        for (size_t k = 0; unit->class && k < unit->class->file->method_count; k++) {
            const struct member *method = &unit->class->file->methods[k];
            if (!method->code)
                continue;
            g_ptr_array_add(methods, graph_method_node(survey, unit->class, method));
            graph_build_edges(survey, methods->pdata[methods->len - 1]);
        }
    }
    g_ptr_array_extend_and_steal(nodes, methods);
    return nodes;
}

/* All of the app's code counts as running, but a part that other parts lead to is no root: the
 * guards on the way to it must count. Sifting forwards and then backwards leaves only nodes that
 * nothing outside their own cycle leads to. */
static void choose_roots(struct walk *walk) {
    struct survey *survey = walk->survey;
    const struct entry_point *entry_points = survey->spec->entry_points;
    g_autoptr(GPtrArray) own = list_own_nodes(survey);
    for (size_t i = 0; i < survey->spec->entry_point_count; i++)
        if (!entry_points[i].tentative)
            add_root(walk, graph_entry_node(survey, &entry_points[i]), REACH_DIRECT);
    walk->own_code_only = true;
    keep_unreached(walk, own);
    keep_unreached(walk, own);
    walk->own_code_only = false;
    for (size_t i = 0; i < own->len; i++)
        add_root(walk, own->pdata[i], REACH_DIRECT);

    for (size_t i = 0; i < survey->spec->entry_point_count; i++)
        if (entry_points[i].tentative)
            add_root(walk, graph_entry_node(survey, &entry_points[i]), REACH_INDIRECT);
    g_autoptr(GPtrArray) configured = spring_roots(survey);
    for (size_t i = 0; i < configured->len; i++)
        add_root(walk, configured->pdata[i], REACH_INDIRECT);
    GHashTableIter services;
    g_hash_table_iter_init(&services, survey->services);
    for (GPtrArray *providers; g_hash_table_iter_next(&services, NULL, (void **)&providers);)
        for (size_t i = 0; i < providers->len; i++)
            add_root(walk, providers->pdata[i], REACH_INDIRECT);
}

/* Of a very long path, the start and the end say enough. */
enum { PATH_HALF = 20 };

static void keep_path(struct survey *survey, struct site *site) {
    g_autoptr(GArray) steps = g_array_new(false, false, sizeof(struct step));
    site->reach = site->node.reach;
    int offset = -1;
    for (const struct node *node = &site->node; node; node = node->via) {
        struct step step = {node, offset};
        if (node->kind == NODE_METHOD || node->entry_point)
            g_array_append_val(steps, step);
        offset = node->via_offset;
    }
    if (steps->len > 2 * PATH_HALF + 1) {
        g_array_remove_range(steps, PATH_HALF, steps->len - 2 * PATH_HALF - 1);
        g_array_index(steps, struct step, PATH_HALF).node = NULL;
    }
    struct step *path = ARENA_ARRAY(survey->linker.arena, struct step, steps->len);
    for (size_t i = 0; i < steps->len; i++)
        path[i] = g_array_index(steps, struct step, steps->len - 1 - i);
    site->path = path;
    site->path_length = steps->len;
}

void reach_sites(struct survey *survey) {
    struct arena *arena = survey->linker.arena;
    struct walk walk = {
        .survey = survey,
        .roots = ARENA_OWN(arena, g_array_new(false, false, sizeof(struct root)), g_array_unref),
        .lists = ARENA_OWN(arena, arena_new(), arena_free),
    };
    for (enum reach reach = 0; reach < REACH_NONE; reach++)
        walk.queues[reach] = ARENA_OWN(arena, g_ptr_array_new(), g_ptr_array_unref);
    graph_open(survey);
    providers_find(survey);
    choose_roots(&walk);
    /* Every walk reaches the same nodes, only at different strengths. So the first one shows which
     * others are needed. */
    error_set_t wanted = ERROR_BIT(0);
    for (walk.error = 0; walk.error < LINK_ERROR_COUNT; walk.error++) {
        if (!(wanted & ERROR_BIT(walk.error)))
            continue;
        walk_from_roots(&walk);
        for (size_t i = 0; i < survey->sites->len; i++) {
            struct site *site = survey->sites->pdata[i];
            if (!is_reached(&walk, &site->node))
                continue;
            wanted |= ERROR_BIT(site->fault->error);
            if (site->fault->error == walk.error)
                keep_path(survey, site);
        }
    }
}
