#include "webapp/registry.h"

enum { DEFAULT_SESSION_MINUTES = 30 };

GPtrArray *webapp_new_list(struct webapp *app) {
    return ARENA_OWN(app->arena, g_ptr_array_new(), g_ptr_array_unref);
}

static GHashTable *new_index(struct webapp *app) {
    return ARENA_OWN(app->arena, g_hash_table_new(str_key_hash, str_key_equal), g_hash_table_unref);
}

static void index_put(struct webapp *app, GHashTable *index, const char *name, void *value) {
    struct str *key = ARENA_NEW(app->arena, struct str);
    *key = str_from(name);
    g_hash_table_insert(index, key, value);
}

static void add_built_in_servlet(struct webapp *app, const char *name, enum servlet_kind kind) {
    struct servlet_def *servlet = webapp_declare_servlet(app, name);
    servlet->kind = kind;
    servlet->built_in = true;
}

struct webapp *webapp_new(const struct webapp_spec *spec) {
    struct arena *arena = arena_new();
    struct webapp *app = ARENA_NEW(arena, struct webapp);
    app->arena = arena;
    app->spec = *spec;
    const char **texts[] = {&app->spec.name, &app->spec.context_path, &app->spec.root,
                            &app->spec.temp_dir, &app->spec.cache_dir};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        *texts[i] = arena_strdup(arena, *texts[i]);
    GPtrArray **lists[] = {&app->params,           &app->initializers,
                           &app->listeners,        &app->servlets,
                           &app->filters,          &app->servlet_mappings,
                           &app->filter_mappings,  &app->welcome_files,
                           &app->error_pages,      &app->mime_types,
                           &app->locale_encodings, &app->session.cookie_attributes,
                           &app->constraints,      &app->roles,
                           &app->taglibs,          &app->jsp_groups,
                           &app->naming,           &app->post_construct,
                           &app->pre_destroy,      &app->resource_jars};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        *lists[i] = webapp_new_list(app);
    app->servlets_by_name = new_index(app);
    app->filters_by_name = new_index(app);
    app->mappings_by_pattern = new_index(app);
    app->session.timeout_minutes = DEFAULT_SESSION_MINUTES;
    app->session.tracking = TRACK_COOKIE | TRACK_URL;
    app->session.cookie_http_only = true;
    app->session.cookie_max_age = -1;
    add_built_in_servlet(app, "default", SERVLET_DEFAULT);
    add_built_in_servlet(app, "jsp", SERVLET_JSP);
    webapp_add_built_in_mapping(app, "default", "/");
    webapp_add_built_in_mapping(app, "jsp", "*.jsp");
    webapp_add_built_in_mapping(app, "jsp", "*.jspx");
    return app;
}

void webapp_free(struct webapp *app) {
    if (!app)
        return;
    g_clear_pointer(&app->jar_folders, g_hash_table_unref);
    arena_free(app->arena);
}

static struct param *find_param(const GPtrArray *params, const char *name) {
    for (size_t i = 0; i < params->len; i++)
        if (strcmp(((struct param *)params->pdata[i])->name, name) == 0)
            return params->pdata[i];
    return NULL;
}

const char *params_get(const GPtrArray *params, const char *name) {
    const struct param *param = find_param(params, name);
    return param ? param->value : NULL;
}

struct param *webapp_append_param(struct webapp *app, GPtrArray *params, const char *name,
                                  const char *value) {
    struct param *param = ARENA_NEW(app->arena, struct param);
    *param = (struct param){arena_strdup(app->arena, name), arena_strdup(app->arena, value)};
    g_ptr_array_add(params, param);
    return param;
}

bool webapp_add_param(struct webapp *app, GPtrArray *params, const char *name, const char *value) {
    return !find_param(params, name) && webapp_append_param(app, params, name, value);
}

void webapp_set_param(struct webapp *app, GPtrArray *params, const char *name, const char *value) {
    struct param *param = find_param(params, name);
    if (!value)
        g_ptr_array_remove(params, param);
    else if (param)
        param->value = arena_strdup(app->arena, value);
    else
        webapp_append_param(app, params, name, value);
}

void webapp_add_text(struct webapp *app, GPtrArray *list, const char *text) {
    if (!g_ptr_array_find_with_equal_func(list, text, g_str_equal, NULL))
        g_ptr_array_add(list, arena_strdup(app->arena, text));
}

struct servlet_def *webapp_find_servlet(const struct webapp *app, struct str name) {
    return g_hash_table_lookup(app->servlets_by_name, &name);
}

struct filter_def *webapp_find_filter(const struct webapp *app, struct str name) {
    return g_hash_table_lookup(app->filters_by_name, &name);
}

static void enlist(struct webapp *app, struct component *component, const char *name,
                   GPtrArray *list, GHashTable *index) {
    component->index = list->len;
    component->name = arena_strdup(app->arena, name);
    component->params = webapp_new_list(app);
    g_ptr_array_add(list, component);
    index_put(app, index, component->name, component);
}

struct servlet_def *webapp_declare_servlet(struct webapp *app, const char *name) {
    struct servlet_def *servlet = webapp_find_servlet(app, str_from(name));
    if (!servlet) {
        servlet = ARENA_NEW(app->arena, struct servlet_def);
        servlet->load_on_startup = -1;
        servlet->role_refs = webapp_new_list(app);
        enlist(app, &servlet->component, name, app->servlets, app->servlets_by_name);
    }
    return servlet;
}

struct filter_def *webapp_declare_filter(struct webapp *app, const char *name) {
    struct filter_def *filter = webapp_find_filter(app, str_from(name));
    if (!filter) {
        filter = ARENA_NEW(app->arena, struct filter_def);
        enlist(app, &filter->component, name, app->filters, app->filters_by_name);
    }
    return filter;
}

/* Apps name other containers' classes to configure or remap the built-in servlets. */
static enum servlet_kind kind_of_class(const char *class_name) {
    if (!class_name || strcmp(class_name, "org.apache.jasper.servlet.JspServlet") == 0)
        return SERVLET_JSP;
    if (strcmp(class_name, "org.apache.catalina.servlets.DefaultServlet") == 0 ||
        (g_str_has_prefix(class_name, "org.eclipse.jetty.") &&
         g_str_has_suffix(class_name, ".servlet.DefaultServlet")))
        return SERVLET_DEFAULT;
    return SERVLET_CLASS;
}

void webapp_implement_servlet(struct webapp *app, struct servlet_def *servlet,
                              const char *class_name, const char *jsp_file) {
    servlet->built_in = false;
    servlet->kind = kind_of_class(class_name);
    servlet->component.class_name =
        servlet->kind == SERVLET_CLASS ? arena_strdup(app->arena, class_name) : NULL;
    servlet->jsp_file = arena_strdup(app->arena, jsp_file);
}

struct servlet_def *webapp_add_servlet(struct webapp *app, const char *name, const char *class_name,
                                       const char *jsp_file) {
    struct servlet_def *servlet = webapp_declare_servlet(app, name);
    if (!servlet->built_in && (servlet->kind != SERVLET_CLASS || servlet->component.class_name))
        return NULL;
    webapp_implement_servlet(app, servlet, class_name, jsp_file);
    servlet->from_code = true;
    return servlet;
}

struct filter_def *webapp_add_filter(struct webapp *app, const char *name, const char *class_name) {
    struct filter_def *filter = webapp_declare_filter(app, name);
    if (filter->component.class_name)
        return NULL;
    filter->component.class_name = arena_strdup(app->arena, class_name);
    return filter;
}

struct multipart_config *webapp_enable_multipart(struct webapp *app, struct servlet_def *servlet) {
    servlet->multipart = ARENA_NEW(app->arena, struct multipart_config);
    *servlet->multipart = (struct multipart_config){"", -1, -1, 0};
    return servlet->multipart;
}

bool webapp_check_pattern(const char *pattern, struct error *err) {
    bool is_extension = g_str_has_prefix(pattern, "*.") && !strchr(pattern, '/');
    bool is_path = *pattern == '/' && !strstr(pattern, "*.");
    if ((!*pattern || is_extension || is_path) && !strpbrk(pattern, "\r\n"))
        return true;
    return error_set(err, "'%s' is not a URL pattern; use /exact, /prefix/*, *.extension or /",
                     pattern);
}

static struct servlet_mapping *find_mapping(const struct webapp *app, const char *pattern) {
    struct str key = str_from(pattern);
    return g_hash_table_lookup(app->mappings_by_pattern, &key);
}

static struct servlet_mapping *add_mapping(struct webapp *app, const char *pattern) {
    struct servlet_mapping *mapping = ARENA_NEW(app->arena, struct servlet_mapping);
    mapping->pattern = arena_strdup(app->arena, pattern);
    g_ptr_array_add(app->servlet_mappings, mapping);
    index_put(app, app->mappings_by_pattern, mapping->pattern, mapping);
    return mapping;
}

void webapp_add_built_in_mapping(struct webapp *app, const char *servlet_name,
                                 const char *pattern) {
    if (find_mapping(app, pattern))
        return;
    struct servlet_mapping *mapping = add_mapping(app, pattern);
    mapping->servlet = webapp_find_servlet(app, str_from(servlet_name));
    mapping->built_in = true;
}

struct servlet_def *webapp_pattern_owner(const struct webapp *app, const char *pattern) {
    const struct servlet_mapping *mapping = find_mapping(app, pattern);
    return mapping && !mapping->built_in ? mapping->servlet : NULL;
}

bool webapp_add_servlet_mapping(struct webapp *app, struct servlet_def *servlet,
                                const char *pattern, struct error *err) {
    if (!webapp_check_pattern(pattern, err))
        return false;
    const struct servlet_def *owner = webapp_pattern_owner(app, pattern);
    if (owner && owner != servlet && !owner->disabled && !servlet->disabled)
        return error_set(err, "the servlets '%s' and '%s' are both mapped to '%s'",
                         owner->component.name, servlet->component.name, pattern);
    struct servlet_mapping *mapping = find_mapping(app, pattern);
    if (mapping && servlet->disabled)
        return true;
    if (!mapping)
        mapping = add_mapping(app, pattern);
    mapping->servlet = servlet;
    mapping->built_in = false;
    return true;
}

bool webapp_add_filter_mapping(struct webapp *app, struct filter_mapping mapping, bool match_after,
                               struct error *err) {
    if (g_strcmp0(mapping.pattern, "*") == 0)
        mapping.pattern = "/*";
    if (mapping.pattern && !webapp_check_pattern(mapping.pattern, err))
        return false;
    struct filter_mapping *kept = ARENA_NEW(app->arena, struct filter_mapping);
    *kept =
        (struct filter_mapping){mapping.filter, arena_strdup(app->arena, mapping.pattern),
                                arena_strdup(app->arena, mapping.servlet_name),
                                mapping.dispatchers ? mapping.dispatchers : 1u << DISPATCH_REQUEST};
    g_ptr_array_insert(app->filter_mappings, match_after ? -1 : (int)app->filter_mappings_before++,
                       kept);
    return true;
}

struct access_rule *webapp_new_rule(struct webapp *app) {
    struct access_rule *rule = ARENA_NEW(app->arena, struct access_rule);
    rule->methods = webapp_new_list(app);
    rule->roles = webapp_new_list(app);
    return rule;
}

GPtrArray *webapp_reset_servlet_security(struct webapp *app, struct servlet_def *servlet) {
    servlet->security = ARENA_NEW(app->arena, struct servlet_security);
    return servlet->security->rules = webapp_new_list(app);
}

void webapp_add_constraint(struct webapp *app, const char *pattern,
                           const struct access_rule *rule) {
    struct constraint *constraint = ARENA_NEW(app->arena, struct constraint);
    *constraint = (struct constraint){pattern, rule};
    g_ptr_array_add(app->constraints, constraint);
}

bool webapp_pattern_is_constrained(const struct webapp *app, const char *pattern) {
    for (size_t i = 0; i < app->constraints->len; i++)
        if (strcmp(((struct constraint *)app->constraints->pdata[i])->pattern, pattern) == 0)
            return true;
    return false;
}

const char *naming_relative(const char *name) {
    return g_str_has_prefix(name, "java:comp/env/") ? name + strlen("java:comp/env/") : name;
}

struct naming_entry *webapp_add_naming_entry(struct webapp *app, enum naming_kind kind,
                                             const char *name) {
    struct naming_entry *entry = ARENA_NEW(app->arena, struct naming_entry);
    entry->kind = kind;
    entry->name = arena_strdup(app->arena, naming_relative(name));
    entry->attributes = webapp_new_list(app);
    entry->targets = webapp_new_list(app);
    g_ptr_array_add(app->naming, entry);
    return entry;
}

struct naming_entry *webapp_bind_naming_entry(struct webapp *app, enum naming_kind kind,
                                              const char *name) {
    for (size_t i = 0; i < app->naming->len; i++) {
        struct naming_entry *entry = app->naming->pdata[i];
        if (strcmp(entry->name, naming_relative(name)) == 0) {
            entry->kind = kind;
            return entry;
        }
    }
    return webapp_add_naming_entry(app, kind, name);
}
