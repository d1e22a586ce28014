/* The servlet annotations. Those that declare something are rewritten as the descriptor elements
 * that say the same, so that one set of merge rules serves both. */
#include <inttypes.h>

#include "log/log.h"
#include "webapp/registry.h"
#include "webapp/scan/scan.h"

enum { SUPERCLASS_LIMIT = 256 };

/* What follows "<namespace><package>" in a type's name, or NULL. */
static const char *within(const char *type, enum servlet_namespace namespace, const char *package) {
    const char *prefix = webapp_namespace_name(namespace);
    size_t length = strlen(prefix);
    return strncmp(type, prefix, length) == 0 && g_str_has_prefix(type + length, package)
               ? type + length + strlen(package)
               : NULL;
}

unsigned annotations_namespaces(const struct scanned_class *type) {
    static const char *const declaring[] = {"WebServlet", "WebFilter", "WebListener", NULL};
    unsigned namespaces = 0;
    NAMES_EACH (annotation, type->annotations) {
        for (int namespace = NAMESPACE_JAKARTA; namespace <= NAMESPACE_JAVAX; namespace ++) {
            const char *name = within(annotation, namespace, "/servlet/annotation/");
            if (name && g_strv_contains(declaring, name))
                namespaces |= 1u << namespace;
        }
    }
    return namespaces;
}

static bool skim_entry(struct arena *arena, const struct entry *entry, struct class_skim *skim) {
    struct bytes bytes;
    struct error ignored = {0}; /* loading the class will report it */
    return entry && entry_read(entry, arena, &bytes, &ignored) &&
           class_skim(arena, bytes, skim, &ignored);
}

static const struct annotation *annotation_in(const struct webapp *app, struct arena *arena,
                                              const struct class_skim *skim, const char *package,
                                              const char *simple_name) {
    struct error ignored = {0};
    for (const struct annotation_use *use = skim->annotations; use; use = use->next) {
        const char *name = within(arena_cstr(arena, use->type), app->namespace, package);
        if (use->target == ANNOTATED_CLASS && g_strcmp0(name, simple_name) == 0)
            return annotation_read(arena, skim, use, &ignored);
    }
    return NULL;
}

const struct annotation *annotation_on(const struct webapp *app, struct arena *arena,
                                       const struct entry *entry, const char *simple_name) {
    struct class_skim skim;
    return skim_entry(arena, entry, &skim)
               ? annotation_in(app, arena, &skim, "/servlet/annotation/", simple_name)
               : NULL;
}

static const char *text_of(const struct annotation *annotation, const char *name, char tag,
                           const char *fallback) {
    const struct annotation_value *value =
        annotation ? annotation_get(annotation, name, tag) : NULL;
    return value && *value->text ? value->text : fallback;
}

static int64_t number_of(const struct annotation *annotation, const char *name, char tag,
                         int64_t fallback) {
    const struct annotation_value *value = annotation_get(annotation, name, tag);
    return value ? value->integer : fallback;
}

/* The items of an array element that have this tag: texts, or nested annotations. */
static GPtrArray *items_of(struct arena *arena, const struct annotation *annotation,
                           const char *name, char tag) {
    GPtrArray *items = ARENA_OWN(arena, g_ptr_array_new(), g_ptr_array_unref);
    const struct annotation_value *array =
        annotation ? annotation_get(annotation, name, '[') : NULL;
    for (size_t i = 0; array && i < array->count; i++)
        if (array->items[i].tag == tag)
            g_ptr_array_add(items, tag == '@' ? (void *)array->items[i].annotation
                                              : (void *)array->items[i].text);
    return items;
}

static void add_each(struct arena *arena, struct xml_node *parent, const char *element,
                     const GPtrArray *texts) {
    for (size_t i = 0; i < texts->len; i++)
        xml_add(arena, parent, element, texts->pdata[i]);
}

/* `kind` is "servlet" or "filter". Returns the element that declares it, or NULL after a fault. */
static struct xml_node *write_component(struct arena *arena, struct xml_node *root,
                                        const struct annotation *annotation, const char *kind,
                                        const char *class_name, struct error *err) {
    bool is_servlet = strcmp(kind, "servlet") == 0;
    const char *name = text_of(annotation, is_servlet ? "name" : "filterName", 's', class_name);
    const char *name_element = arena_printf(arena, "%s-name", kind);
    struct xml_node *node = xml_add(arena, root, kind, NULL);
    xml_add(arena, node, name_element, name);
    xml_add(arena, node, arena_printf(arena, "%s-class", kind), class_name);
    if (number_of(annotation, "asyncSupported", 'Z', false))
        xml_add(arena, node, "async-supported", "true");
    GPtrArray *params = items_of(arena, annotation, "initParams", '@');
    for (size_t i = 0; i < params->len; i++) {
        struct xml_node *param = xml_add(arena, node, "init-param", NULL);
        xml_add(arena, param, "param-name", text_of(params->pdata[i], "name", 's', NULL));
        xml_add(arena, param, "param-value", text_of(params->pdata[i], "value", 's', NULL));
    }

    GPtrArray *values = items_of(arena, annotation, "value", 's');
    GPtrArray *patterns = items_of(arena, annotation, "urlPatterns", 's');
    GPtrArray *servlets = items_of(arena, annotation, "servletNames", 's');
    if (values->len && patterns->len) {
        error_set(err, "%s: the annotation may give value or urlPatterns, not both", class_name);
        return NULL;
    }
    if (values->len || patterns->len || servlets->len) {
        struct xml_node *mapping =
            xml_add(arena, root, arena_printf(arena, "%s-mapping", kind), NULL);
        xml_add(arena, mapping, name_element, name);
        add_each(arena, mapping, "url-pattern", values->len ? values : patterns);
        add_each(arena, mapping, "servlet-name", servlets);
        add_each(arena, mapping, "dispatcher", items_of(arena, annotation, "dispatcherTypes", 'e'));
    }
    return node;
}

static bool merge_class(struct scan *scan, const struct scanned_class *type, struct merge *merge,
                        struct error *err) {
    struct arena *arena = scan->arena;
    const char *class_name = classfile_show_class(arena, str_from(type->name));
    struct xml_node *root = xml_add(arena, NULL, "annotations", NULL), *node;
    const struct annotation *annotation;
    if ((annotation = annotation_on(scan->app, arena, type->entry, "WebServlet"))) {
        if (!(node = write_component(arena, root, annotation, "servlet", class_name, err)))
            return false;
        xml_add(arena, node, "load-on-startup",
                arena_printf(arena, "%" PRId64, number_of(annotation, "loadOnStartup", 'I', -1)));
    }
    if ((annotation = annotation_on(scan->app, arena, type->entry, "WebFilter")) &&
        !write_component(arena, root, annotation, "filter", class_name, err))
        return false;
    if (annotation_on(scan->app, arena, type->entry, "WebListener"))
        xml_add(arena, xml_add(arena, root, "listener", NULL), "listener-class", class_name);

    struct descriptor *descriptor = ARENA_NEW(arena, struct descriptor);
    *descriptor = (struct descriptor){
        .source = arena_printf(arena, "the annotation on %s", class_name),
        .root = root,
        .is_main = type->entry->source->position == 0,
        .is_annotation = true,
    };
    return merge_descriptor(merge, descriptor, err);
}

static int by_name(const void *a, const void *b) {
    return strcmp((*(struct scanned_class *const *)a)->name,
                  (*(struct scanned_class *const *)b)->name);
}

/* The host has the WebSocket API but no server for it, so an endpoint would fail in silence. */
static void warn_of_unserved_endpoint(struct scan *scan, const struct scanned_class *type) {
    NAMES_EACH (annotation, type->annotations)
        if (g_str_has_suffix(annotation, "/websocket/server/ServerEndpoint") &&
            !scan_find(scan, "org/glassfish/tyrus/servlet/TyrusServletContainerInitializer"))
            log_warning(scan->app->spec.name,
                        "the WebSocket endpoint %s is not served: add tyrus-container-servlet and "
                        "its dependencies to WEB-INF/lib or the host's lib folder",
                        classfile_show_class(scan->arena, str_from(type->name)));
}

bool annotations_merge(struct scan *scan, size_t source_index, struct merge *merge,
                       struct error *err) {
    GPtrArray *classes = scan_classes(scan, source_index);
    g_autoptr(GPtrArray) annotated = g_ptr_array_new();
    for (size_t i = 0; i < classes->len; i++) {
        struct scanned_class *type = classes->pdata[i];
        warn_of_unserved_endpoint(scan, type);
        unsigned namespaces = annotations_namespaces(type);
        if (namespaces & 1u << scan->app->namespace)
            g_ptr_array_add(annotated, type);
        else if (namespaces)
            log_warning(scan->app->spec.name, "%s in %s is left out: it is for %s.servlet",
                        classfile_show_class(scan->arena, str_from(type->name)),
                        type->entry->source->name, webapp_namespace_name(!scan->app->namespace));
    }
    g_ptr_array_sort(annotated, by_name); /* so that filters run in the same order everywhere */
    for (size_t i = 0; i < annotated->len; i++)
        if (!merge_class(scan, annotated->pdata[i], merge, err))
            return false;
    return true;
}

static void apply_multipart(struct webapp *app, struct servlet_def *servlet,
                            const struct annotation *annotation) {
    struct multipart_config *config = webapp_enable_multipart(app, servlet);
    config->location = arena_strdup(app->arena, text_of(annotation, "location", 's', ""));
    config->max_file_size = number_of(annotation, "maxFileSize", 'J', -1);
    config->max_request_size = number_of(annotation, "maxRequestSize", 'J', -1);
    config->file_size_threshold = number_of(annotation, "fileSizeThreshold", 'I', 0);
}

/* From an @HttpConstraint, which may be NULL, or an @HttpMethodConstraint. */
static struct access_rule *rule_from(struct webapp *app, struct arena *arena,
                                     const struct annotation *constraint, const char *semantic) {
    struct access_rule *rule = webapp_new_rule(app);
    bool denies = strcmp(text_of(constraint, semantic, 'e', ""), "DENY") == 0;
    GPtrArray *roles = items_of(arena, constraint, "rolesAllowed", 's');
    for (size_t i = 0; !denies && i < roles->len; i++)
        webapp_add_text(app, rule->roles, roles->pdata[i]);
    rule->needs_role = denies || roles->len;
    rule->confidential =
        strcmp(text_of(constraint, "transportGuarantee", 'e', "NONE"), "NONE") != 0;
    return rule;
}

static void apply_security(struct webapp *app, struct arena *arena, struct servlet_def *servlet,
                           const struct annotation *annotation) {
    GPtrArray *rules = webapp_reset_servlet_security(app, servlet);
    const struct annotation_value *general = annotation_get(annotation, "value", '@');
    struct access_rule *rest = rule_from(app, arena, general ? general->annotation : NULL, "value");
    rest->omits = true;
    GPtrArray *by_method = items_of(arena, annotation, "httpMethodConstraints", '@');
    for (size_t i = 0; i < by_method->len; i++) {
        const char *method = text_of(by_method->pdata[i], "value", 's', "");
        struct access_rule *rule = rule_from(app, arena, by_method->pdata[i], "emptyRoleSemantic");
        webapp_add_text(app, rule->methods, method);
        webapp_add_text(app, rest->methods, method);
        g_ptr_array_add(rules, rule);
    }
    g_ptr_array_add(rules, rest);
}

static bool skim_class(const struct webapp *app, struct arena *arena, struct str name,
                       struct class_skim *skim) {
    return name.data && !str_starts_with(name, STR("java/")) &&
           !within(arena_cstr(arena, name), app->namespace, "/servlet/") &&
           skim_entry(arena, loader_find_class(app->loader, name, NULL).entry, skim);
}

static void apply_own_annotations(struct webapp *app, struct arena *arena,
                                  struct servlet_def *servlet, const struct class_skim *skim) {
    const struct annotation *multipart =
        annotation_in(app, arena, skim, "/servlet/annotation/", "MultipartConfig");
    if (multipart && !servlet->multipart)
        apply_multipart(app, servlet, multipart);
    GPtrArray *roles =
        items_of(arena, annotation_in(app, arena, skim, "/annotation/security/", "DeclareRoles"),
                 "value", 's');
    for (size_t i = 0; i < roles->len; i++)
        webapp_add_text(app, app->roles, roles->pdata[i]);
    const struct annotation *run_as =
        annotation_in(app, arena, skim, "/annotation/security/", "RunAs");
    if (!servlet->run_as)
        servlet->run_as = arena_strdup(app->arena, text_of(run_as, "value", 's', NULL));
}

void annotations_apply_to_servlet(struct webapp *app, struct servlet_def *servlet) {
    struct arena *arena = arena_new();
    struct class_skim skim;
    bool found = skim_class(app, arena,
                            str_from(internal_name(arena, servlet->component.class_name)), &skim);
    if (found)
        apply_own_annotations(app, arena, servlet, &skim);
    bool open = !servlet->from_instance && (servlet->from_code || !app->metadata_complete);
    /* @ServletSecurity is the only one that is inherited. */
    for (size_t depth = 0; found && open && !servlet->security && depth < SUPERCLASS_LIMIT;
         depth++) {
        const struct annotation *security =
            annotation_in(app, arena, &skim, "/servlet/annotation/", "ServletSecurity");
        if (security)
            apply_security(app, arena, servlet, security);
        found = skim_class(app, arena, skim.super_name, &skim);
    }
    arena_free(arena);
}
