/* Servlets, filters, their mappings, and the JSP configuration. */
#include "webapp/descriptor/merge.h"

/* Reads what servlets and filters share, and returns the scope of their settings. */
static const char *read_component(struct merge *merge, const struct xml_node *node,
                                  struct component *component) {
    const char *scope = arena_printf(merge->scratch, "%s %s:", node->name, component->name);
    const char *param_scope = arena_printf(merge->scratch, "%s init-param", scope);
    g_hash_table_remove(merge->unproven, component);
    merge_flag(merge, scope, node, "async-supported", &component->async_supported);
    XML_EACH (param, node, "init-param")
        merge_param(merge, param_scope, component->params, param, "param-name", "param-value");
    return scope;
}

static void read_multipart(struct merge *merge, const char *scope, const struct xml_node *node,
                           struct servlet_def *servlet) {
    struct multipart_config *config =
        servlet->multipart ? servlet->multipart : webapp_enable_multipart(merge->app, servlet);
    merge_text(merge, scope, node, "location", &config->location);
    merge_size(merge, scope, node, "max-file-size", &config->max_file_size);
    merge_size(merge, scope, node, "max-request-size", &config->max_request_size);
    merge_size(merge, scope, node, "file-size-threshold", &config->file_size_threshold);
}

void read_servlet(struct merge *merge, const struct xml_node *node) {
    struct servlet_def *servlet =
        webapp_declare_servlet(merge->app, merge_required(merge, node, "servlet-name"));
    const char *scope = read_component(merge, node, &servlet->component);
    const char *class_name = NULL, *jsp_file = NULL;
    merge_text(merge, scope, node, "servlet-class", &class_name);
    merge_text(merge, scope, node, "jsp-file", &jsp_file);
    if (class_name || jsp_file)
        webapp_implement_servlet(merge->app, servlet, class_name, merge_path(merge, jsp_file));
    if (g_strcmp0(xml_text(node, "load-on-startup"), "") == 0 &&
        merge_offer(merge, scope, "load-on-startup", xml_child(node, "load-on-startup")))
        servlet->load_on_startup = 0;
    merge_int(merge, scope, node, "load-on-startup", &servlet->load_on_startup);
    bool enabled = !servlet->disabled;
    merge_flag(merge, scope, node, "enabled", &enabled);
    servlet->disabled = !enabled;
    merge_text(merge, scope, xml_child(node, "run-as"), "role-name", &servlet->run_as);
    XML_EACH (reference, node, "security-role-ref")
        if (xml_child(reference, "role-link"))
            merge_param(merge, arena_printf(merge->scratch, "%s security-role-ref", scope),
                        servlet->role_refs, reference, "role-name", "role-link");
    if (xml_child(node, "multipart-config"))
        read_multipart(merge, scope, xml_child(node, "multipart-config"), servlet);
}

void read_filter(struct merge *merge, const struct xml_node *node) {
    struct filter_def *filter =
        webapp_declare_filter(merge->app, merge_required(merge, node, "filter-name"));
    merge_text(merge, read_component(merge, node, &filter->component), node, "filter-class",
               &filter->component.class_name);
}

/* The mappings of fragments add up, but those of web.xml replace theirs, and any descriptor's
 * replace an annotation's. */
static bool is_outranked(struct merge *merge, const char *scope, const char *name) {
    const struct descriptor *first = merge_claim(merge, scope, name)->by;
    return first != merge->current && (first->is_main || merge->current->is_annotation);
}

/* A later descriptor may yet declare what this one maps. */
static void expect_declaration(struct merge *merge, const struct xml_node *node,
                               struct component *component) {
    g_hash_table_insert(
        merge->unproven, component,
        arena_printf(merge->scratch, "%s: line %u: <%s> names '%s', which is not declared",
                     merge->current->source, node->line, node->name, component->name));
}

void read_servlet_mapping(struct merge *merge, const struct xml_node *node) {
    const char *name = merge_required(merge, node, "servlet-name");
    struct servlet_def *servlet = webapp_find_servlet(merge->app, str_from(name));
    if (!servlet) {
        servlet = webapp_declare_servlet(merge->app, name);
        expect_declaration(merge, node, &servlet->component);
    }
    if (is_outranked(merge, node->name, name))
        return;
    XML_EACH (element, node, "url-pattern") {
        const char *pattern = merge_pattern(merge, element);
        bool taken_by_main = merge_claim(merge, element->name, pattern)->by->is_main;
        struct error fault = {0};
        if ((merge->current->is_main || !taken_by_main) &&
            !webapp_add_servlet_mapping(merge->app, servlet, pattern, &fault))
            merge_fail(merge, element, "%s", fault.message);
    }
}

static unsigned read_dispatchers(struct merge *merge, const struct xml_node *node) {
    static const char *const names[] = {"FORWARD", "INCLUDE", "REQUEST", "ASYNC", "ERROR"};
    unsigned dispatchers = 0;
    XML_EACH (element, node, "dispatcher") {
        size_t type = 0;
        while (type < G_N_ELEMENTS(names) && g_ascii_strcasecmp(element->text, names[type]) != 0)
            type++;
        if (type == G_N_ELEMENTS(names))
            merge_fail(merge, element,
                       "<dispatcher> must be REQUEST, FORWARD, INCLUDE, ERROR or ASYNC, not '%s'",
                       element->text);
        dispatchers |= 1u << type;
    }
    return dispatchers;
}

void read_filter_mapping(struct merge *merge, const struct xml_node *node) {
    const char *name = merge_required(merge, node, "filter-name");
    struct filter_def *filter = webapp_find_filter(merge->app, str_from(name));
    if (!filter) {
        filter = webapp_declare_filter(merge->app, name);
        expect_declaration(merge, node, &filter->component);
    }
    if (is_outranked(merge, node->name, name))
        return;
    if (!xml_child(node, "url-pattern") && !xml_child(node, "servlet-name"))
        merge_fail(merge, node, "<filter-mapping> needs a <url-pattern> or a <servlet-name>");
    unsigned dispatchers = read_dispatchers(merge, node);
    for (const struct xml_node *target = node->children; target; target = target->next) {
        struct filter_mapping mapping = {.filter = filter, .dispatchers = dispatchers};
        if (strcmp(target->name, "servlet-name") == 0)
            mapping.servlet_name = target->text;
        else if (strcmp(target->name, "url-pattern") == 0)
            mapping.pattern = strcmp(target->text, "*") == 0 ? "*" : merge_pattern(merge, target);
        else
            continue;
        struct error fault = {0};
        if (!webapp_add_filter_mapping(merge->app, mapping, true, &fault))
            merge_fail(merge, target, "%s", fault.message);
    }
}

void read_taglib(struct merge *merge, const struct xml_node *node) {
    merge_required(merge, node, "taglib-location");
    merge_param(merge, node->name, merge->app->taglibs, node, "taglib-uri", "taglib-location");
}

static void read_property_group(struct merge *merge, const struct xml_node *node) {
    struct webapp *app = merge->app;
    struct jsp_property_group *group = ARENA_NEW(app->arena, struct jsp_property_group);
    *group = (struct jsp_property_group){webapp_new_list(app), webapp_new_list(app),
                                         webapp_new_list(app), webapp_new_list(app)};
    for (const struct xml_node *child = node->children; child; child = child->next) {
        if (strcmp(child->name, "url-pattern") == 0)
            g_ptr_array_add(group->patterns, arena_strdup(app->arena, child->text));
        else if (strcmp(child->name, "include-prelude") == 0)
            g_ptr_array_add(group->preludes, arena_strdup(app->arena, child->text));
        else if (strcmp(child->name, "include-coda") == 0)
            g_ptr_array_add(group->codas, arena_strdup(app->arena, child->text));
        else
            webapp_append_param(app, group->settings, child->name, child->text);
    }
    g_ptr_array_add(app->jsp_groups, group);
}

void read_jsp_config(struct merge *merge, const struct xml_node *node) {
    XML_EACH (taglib, node, "taglib")
        read_taglib(merge, taglib);
    XML_EACH (group, node, "jsp-property-group")
        read_property_group(merge, group);
}
