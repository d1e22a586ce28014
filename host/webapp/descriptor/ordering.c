/* The order of an app's fragments (Servlet 6.1, 8.2.2). */
#include "webapp/descriptor/descriptor.h"

enum side { BEFORE_OTHERS, AMONG_OTHERS, AFTER_OTHERS };

struct vertex {
    struct fragment *fragment;
    GPtrArray *earlier, *later; /* struct vertex */
    enum side side;
    enum { UNSEEN, OPEN, PLACED } state;
};

static const char *name_of(const struct fragment *fragment) {
    return xml_text(fragment->descriptor.root, "name");
}

static bool is_named(const struct fragment *fragment, const char *name) {
    return strcmp(name_of(fragment) ? name_of(fragment) : fragment->jar_name, name) == 0;
}

static bool is_listed(const struct xml_node *ordering, const struct fragment *fragment) {
    XML_EACH (name, ordering, "name")
        if (is_named(fragment, name->text))
            return true;
    return false;
}

static void order_absolutely(GPtrArray *fragments, const struct xml_node *ordering) {
    g_autoptr(GPtrArray) unplaced = g_ptr_array_copy(fragments, NULL, NULL);
    g_ptr_array_set_size(fragments, 0);
    for (const struct xml_node *step = ordering->children; step; step = step->next) {
        bool takes_others = strcmp(step->name, "others") == 0;
        for (size_t i = 0; i < unplaced->len; i++) {
            struct fragment *fragment = unplaced->pdata[i];
            if (fragment &&
                (takes_others ? !is_listed(ordering, fragment) : is_named(fragment, step->text))) {
                g_ptr_array_add(fragments, fragment);
                unplaced->pdata[i] = NULL;
            }
        }
    }
}

static void link_vertices(struct vertex *first, struct vertex *second) {
    if (first && second) {
        g_ptr_array_add(first->later, second);
        g_ptr_array_add(second->earlier, first);
    }
}

static bool read_relations(struct vertex *vertex, GHashTable *by_name, struct error *err) {
    const struct descriptor *descriptor = &vertex->fragment->descriptor;
    const struct xml_node *ordering = xml_child(descriptor->root, "ordering");
    const struct xml_node *before = xml_child(ordering, "before");
    const struct xml_node *after = xml_child(ordering, "after");
    XML_EACH (name, before, "name")
        link_vertices(vertex, g_hash_table_lookup(by_name, name->text));
    XML_EACH (name, after, "name")
        link_vertices(g_hash_table_lookup(by_name, name->text), vertex);
    if (xml_child(before, "others") && xml_child(after, "others"))
        return error_set(err, "%s: line %u: a fragment cannot come both before and after <others/>",
                         descriptor->source, ordering->line);
    vertex->side = xml_child(before, "others")  ? BEFORE_OTHERS
                   : xml_child(after, "others") ? AFTER_OTHERS
                                                : AMONG_OTHERS;
    return true;
}

/* What must follow a fragment that comes after the others does so too. */
static void push_back(struct vertex *vertex) {
    vertex->side = AFTER_OTHERS;
    for (size_t i = 0; i < vertex->later->len; i++)
        if (((struct vertex *)vertex->later->pdata[i])->side != AFTER_OTHERS)
            push_back(vertex->later->pdata[i]);
}

/* Places what must precede a fragment, then the fragment. */
static bool place(struct vertex *vertex, GPtrArray *order, struct error *err) {
    if (vertex->state == OPEN)
        return error_set(err,
                         "the <ordering> of the web fragments is circular at %s; choose an order "
                         "with <absolute-ordering> in web.xml",
                         vertex->fragment->jar_name);
    if (vertex->state == PLACED)
        return true;
    vertex->state = OPEN;
    for (size_t i = 0; i < vertex->earlier->len; i++)
        if (!place(vertex->earlier->pdata[i], order, err))
            return false;
    vertex->state = PLACED;
    g_ptr_array_add(order, vertex->fragment);
    return true;
}

static bool order_relatively(GPtrArray *fragments, struct arena *arena, struct error *err) {
    size_t count = fragments->len;
    struct vertex *vertices = ARENA_ARRAY(arena, struct vertex, count);
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < count; i++) {
        vertices[i].fragment = fragments->pdata[i];
        vertices[i].earlier = ARENA_OWN(arena, g_ptr_array_new(), g_ptr_array_unref);
        vertices[i].later = ARENA_OWN(arena, g_ptr_array_new(), g_ptr_array_unref);
        const char *name = name_of(vertices[i].fragment);
        const struct vertex *twin = name ? g_hash_table_lookup(by_name, name) : NULL;
        if (twin)
            return error_set(err,
                             "%s and %s both hold the web fragment '%s'; remove one of them, or "
                             "choose an order with <absolute-ordering> in web.xml",
                             twin->fragment->jar_name, vertices[i].fragment->jar_name, name);
        if (name)
            g_hash_table_insert(by_name, (void *)name, &vertices[i]);
    }
    for (size_t i = 0; i < count; i++)
        if (!read_relations(&vertices[i], by_name, err))
            return false;
    for (size_t i = 0; i < count; i++)
        if (vertices[i].side == AFTER_OTHERS)
            push_back(&vertices[i]);
    g_ptr_array_set_size(fragments, 0);
    for (enum side side = BEFORE_OTHERS; side <= AFTER_OTHERS; side++)
        for (size_t i = 0; i < count; i++)
            if (vertices[i].side == side && !place(&vertices[i], fragments, err))
                return false;
    return true;
}

bool fragments_order(GPtrArray *fragments, const struct xml_node *web_xml, bool *declared,
                     struct error *err) {
    const struct xml_node *absolute = xml_child(web_xml, "absolute-ordering");
    *declared = absolute;
    if (absolute) {
        order_absolutely(fragments, absolute);
        return true;
    }
    for (size_t i = 0; i < fragments->len; i++)
        if (xml_child(((struct fragment *)fragments->pdata[i])->descriptor.root, "ordering"))
            *declared = true;
    struct arena *arena = arena_new();
    bool ordered = order_relatively(fragments, arena, err);
    arena_free(arena);
    return ordered;
}
