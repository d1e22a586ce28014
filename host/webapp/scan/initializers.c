/* ServletContainerInitializers and their @HandlesTypes (Servlet 6.1, 8.2.4). */
#include "log/log.h"
#include "webapp/registry.h"
#include "webapp/scan/scan.h"

const struct entry *initializers_file(const struct source *source,
                                      enum servlet_namespace namespace) {
    return source_file(source,
                       namespace == NAMESPACE_JAKARTA
                           ? STR("META-INF/services/jakarta.servlet.ServletContainerInitializer")
                           : STR("META-INF/services/javax.servlet.ServletContainerInitializer"));
}

/* A WAR that can also run by itself brings a server along, whose initializers need that server. */
static bool belongs_to_a_server(const char *name) {
    return strcmp(name, "org.apache.tomcat.websocket.server.WsSci") == 0 ||
           strcmp(name, "org.apache.jasper.servlet.JasperInitializer") == 0 ||
           g_str_has_prefix(name, "org.eclipse.jetty.");
}

static bool read_service_file(struct scan *scan, const struct source *source, GHashTable *seen,
                              struct error *err) {
    struct webapp *app = scan->app;
    const struct entry *file = initializers_file(source, app->namespace);
    struct bytes content;
    if (!file && source->loader == app->loader && initializers_file(source, !app->namespace))
        log_warning(app->spec.name, "the initializers of %s are left out: they are for %s.servlet",
                    source->name, webapp_namespace_name(!app->namespace));
    if (!file)
        return true;
    if (!entry_read(file, scan->arena, &content, err))
        return false;
    struct str rest = str_from_bytes(content);
    if (str_starts_with(rest, STR("\xef\xbb\xbf")))
        rest = str_slice(rest, 3, rest.len);
    if (!g_utf8_validate_len(rest.data, rest.len, NULL))
        rest = str_from(
            arena_own(scan->arena, g_utf8_make_valid(rest.data, (gssize)rest.len), g_free));
    rest.data = g_strdelimit(arena_cstr(scan->arena, rest), "\r", '\n');
    while (rest.data) {
        struct str line = str_split(&rest, '\n');
        char *name = arena_cstr(app->arena, str_trim(str_split(&line, '#')));
        if (!*name || !g_hash_table_add(seen, name))
            continue;
        if (belongs_to_a_server(name)) {
            log_info(app->spec.name, "%s in %s is left out: it is part of another server", name,
                     source->name);
            continue;
        }
        struct initializer *initializer = ARENA_NEW(app->arena, struct initializer);
        *initializer = (struct initializer){name, source->name, webapp_new_list(app)};
        g_ptr_array_add(app->initializers, initializer);
    }
    return true;
}

/* The classes that may be handed over, with the edges that lead to them. */
struct hierarchy {
    GHashTable *offered;   /* a set of struct scanned_class */
    GHashTable *subtypes;  /* lists of those, by the name of a direct supertype */
    GHashTable *annotated; /* the same, by the name of an annotation */
};

/* Returns whether it is the first edge from that name. */
static bool add_edge(GHashTable *edges, const char *name, const struct scanned_class *type) {
    GPtrArray *list = g_hash_table_lookup(edges, name);
    if (!list)
        g_hash_table_insert(edges, (void *)name, list = g_ptr_array_new());
    g_ptr_array_add(list, (void *)type);
    return list->len == 1;
}

static GHashTable *new_edges(struct arena *arena) {
    return ARENA_OWN(
        arena,
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref),
        g_hash_table_unref);
}

static void build_hierarchy(struct scan *scan, const GPtrArray *fragments, struct hierarchy *out) {
    *out =
        (struct hierarchy){ARENA_OWN(scan->arena, g_hash_table_new(NULL, NULL), g_hash_table_unref),
                           new_edges(scan->arena), new_edges(scan->arena)};
    scan_sources(scan, fragments);
    GPtrArray *pending = scan_classes(scan, 0);
    for (size_t i = 0; i < fragments->len; i++) {
        size_t index = ((struct fragment *)fragments->pdata[i])->source_index;
        if (index)
            g_ptr_array_extend(pending, scan_classes(scan, index), NULL, NULL);
    }
    for (size_t i = 0; i < pending->len; i++) {
        g_hash_table_add(out->offered, pending->pdata[i]);
        NAMES_EACH (annotation, ((struct scanned_class *)pending->pdata[i])->annotations)
            add_edge(out->annotated, annotation, pending->pdata[i]);
    }
    /* A line of descent may pass through the API, common or an excluded jar. */
    for (size_t i = 0; i < pending->len; i++) {
        const struct scanned_class *type = pending->pdata[i], *super;
        NAMES_EACH (name, type->supertypes)
            if (add_edge(out->subtypes, name, type) && (super = scan_find(scan, name)) &&
                !g_hash_table_contains(out->offered, super))
                g_ptr_array_add(pending, (void *)super);
    }
}

static void follow_edges(GHashTable *edges, const char *name, GHashTable *seen, GPtrArray *found) {
    const GPtrArray *list = g_hash_table_lookup(edges, name);
    for (size_t i = 0; list && i < list->len; i++)
        if (g_hash_table_add(seen, list->pdata[i]))
            g_ptr_array_add(found, list->pdata[i]);
}

static void find_handled(struct webapp *app, const struct hierarchy *hierarchy,
                         const GPtrArray *wanted, struct initializer *initializer) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    for (size_t i = 0; i < wanted->len; i++)
        follow_edges(hierarchy->subtypes, wanted->pdata[i], seen, found);
    for (size_t i = 0; i < found->len; i++)
        follow_edges(hierarchy->subtypes, ((struct scanned_class *)found->pdata[i])->name, seen,
                     found);
    for (size_t i = 0; i < wanted->len; i++)
        follow_edges(hierarchy->annotated, wanted->pdata[i], seen, found);
    for (size_t i = 0; i < found->len; i++) {
        const struct scanned_class *type = found->pdata[i];
        if (g_hash_table_contains(hierarchy->offered, type))
            g_ptr_array_add(initializer->handled,
                            classfile_show_class(app->arena, str_from(type->name)));
    }
}

static GPtrArray *wanted_types(struct scan *scan, const struct initializer *initializer) {
    GPtrArray *wanted = g_ptr_array_new();
    const struct scanned_class *type =
        scan_find(scan, internal_name(scan->arena, initializer->class_name));
    const struct annotation *handles =
        type ? annotation_on(scan->app, scan->arena, type->entry, "HandlesTypes") : NULL;
    const struct annotation_value *types = handles ? annotation_get(handles, "value", '[') : NULL;
    for (size_t i = 0; types && i < types->count; i++) {
        struct str descriptor = str_from(types->items[i].tag == 'c' ? types->items[i].text : NULL);
        if (descriptor.len > 2)
            g_ptr_array_add(wanted,
                            arena_cstr(scan->arena, str_slice(descriptor, 1, descriptor.len - 1)));
    }
    return wanted;
}

bool initializers_find(struct scan *scan, const GPtrArray *fragments, struct error *err) {
    struct webapp *app = scan->app;
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) sources = g_ptr_array_new();
    for (size_t i = 0; i < app->spec.common->source_count; i++)
        g_ptr_array_add(sources, (void *)&app->spec.common->sources[i]);
    g_ptr_array_add(sources, (void *)&app->loader->sources[0]);
    for (size_t i = 0; i < fragments->len; i++) {
        size_t index = ((struct fragment *)fragments->pdata[i])->source_index;
        if (index)
            g_ptr_array_add(sources, (void *)&app->loader->sources[index]);
    }
    for (size_t i = 0; i < sources->len; i++)
        if (!read_service_file(scan, sources->pdata[i], seen, err))
            return false;

    struct hierarchy hierarchy = {0};
    for (size_t i = 0; i < app->initializers->len; i++) {
        g_autoptr(GPtrArray) wanted = wanted_types(scan, app->initializers->pdata[i]);
        if (wanted->len && !hierarchy.offered)
            build_hierarchy(scan, fragments, &hierarchy);
        if (wanted->len)
            find_handled(app, &hierarchy, wanted, app->initializers->pdata[i]);
    }
    return true;
}
