/* The input is web.xml, then context.xml, then any number of fragments, divided by form feeds. */
#include "webapp/descriptor/descriptor.h"
#include "webapp/mapping.h"
#include "webapp/registry.h"

static const struct xml_node *parse_next(struct arena *arena, struct str *rest) {
    static const char *options[] = {"-Dname=value"};
    struct error err = {0};
    struct str part = rest->data ? str_split(rest, '\f') : STR("");
    return xml_parse(arena, bytes_from_str(part), (struct text_list){options, 1}, &err);
}

static bool assemble(struct webapp *app, struct arena *arena, struct str rest) {
    struct error err = {0};
    struct descriptor web_xml = {"web.xml", parse_next(arena, &rest), .is_main = true};
    const struct xml_node *context_xml = parse_next(arena, &rest);
    g_autoptr(GPtrArray) fragments = g_ptr_array_new();
    while (rest.data) {
        struct fragment *fragment = ARENA_NEW(arena, struct fragment);
        fragment->jar_name = arena_printf(arena, "%u.jar", fragments->len);
        fragment->descriptor.source = fragment->jar_name;
        fragment->descriptor.root = parse_next(arena, &rest);
        g_ptr_array_add(fragments, fragment);
    }
    struct merge *merge = merge_new(app, arena);
    bool declared;
    bool fine = fragments_order(fragments, web_xml.root, &declared, &err) &&
                (!web_xml.root || merge_descriptor(merge, &web_xml, &err));
    for (size_t i = 0; fine && i < fragments->len; i++) {
        const struct fragment *fragment = fragments->pdata[i];
        fine = !fragment->descriptor.root || merge_descriptor(merge, &fragment->descriptor, &err);
    }
    return fine && merge_finish(merge, &err) &&
           (!context_xml || context_xml_apply(app, context_xml, &err));
}

static void map_own_patterns(struct webapp *app, struct arena *arena) {
    app->is_jar = true; /* so that no file is looked for */
    app->routes = routes_build(app);
    for (size_t i = 0; i < app->servlet_mappings->len; i++) {
        const struct servlet_mapping *declared = app->servlet_mappings->pdata[i];
        struct str path = str_from(*declared->pattern == '/' ? declared->pattern : "/a.b");
        struct mapping mapping;
        webapp_map(app, arena, path, &mapping);
        webapp_filter_chain(app, arena, DISPATCH_REQUEST, mapping.path, mapping.servlet);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct webapp *app = webapp_new(&(struct webapp_spec){.name = "fuzz"});
    struct arena *arena = arena_new();
    bool assembled = assemble(app, arena, str_from_bytes((struct bytes){data, size}));
    arena_free(arena); /* first, to show that the app keeps nothing of it */
    arena = arena_new();
    if (assembled)
        map_own_patterns(app, arena);
    arena_free(arena);
    webapp_free(app);
    return 0;
}
