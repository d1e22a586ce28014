#include "context/fields.h"

#include <stdlib.h>

#include "context/injection.h"
#include "context/naming.h"
#include "context/taglibs.h"
#include "webapp/registry.h"
#include "webapp/resources.h"

enum field_type { TEXT, NUMBER, FLAG, TEXTS, PARAMS, COMPUTED };

struct field {
    const char *name;
    enum field_type type;
    size_t list;   /* where the app keeps the list that `index` picks from; 0 for the app itself */
    size_t offset; /* within the owner */
    bool (*compute)(struct field_query *query);
};

static bool add(struct field_query *query, const char *text) {
    g_ptr_array_add(query->answer, (char *)text);
    return text != NULL;
}

static bool add_all(struct field_query *query, GPtrArray *texts) {
    if (texts)
        g_ptr_array_extend(query->answer, texts, NULL, NULL);
    return texts != NULL;
}

static bool add_names(struct field_query *query, const GPtrArray *components) {
    for (size_t i = 0; i < components->len; i++)
        add(query, ((const struct component *)components->pdata[i])->name);
    return true;
}

static bool servlet_names(struct field_query *query) {
    return add_names(query, query->app->servlets);
}

static bool filter_names(struct field_query *query) {
    return add_names(query, query->app->filters);
}

/* Frameworks such as Spring Security look up the class of every registration. */
static bool servlet_class(struct field_query *query) {
    const struct servlet_def *servlet = query->app->servlets->pdata[query->index];
    if (servlet->kind == SERVLET_DEFAULT)
        return add(query, arena_printf(query->arena, "hostel.%s.DefaultServlet",
                                       webapp_namespace_name(query->app->namespace)));
    return add(query, servlet->kind == SERVLET_JSP ? "org.apache.jasper.servlet.JspServlet"
                                                   : servlet->component.class_name);
}

static bool servlet_patterns(struct field_query *query) {
    const GPtrArray *mappings = query->app->servlet_mappings;
    for (size_t i = 0; i < mappings->len; i++) {
        const struct servlet_mapping *mapping = mappings->pdata[i];
        if (mapping->servlet->component.index == query->index)
            add(query, mapping->pattern);
    }
    return true;
}

static bool constrained_patterns(struct field_query *query) {
    servlet_patterns(query);
    for (guint i = query->answer->len; i-- > 0;)
        if (!webapp_pattern_is_constrained(query->app, query->answer->pdata[i]))
            g_ptr_array_remove_index(query->answer, i);
    return true;
}

static bool filter_targets(struct field_query *query, bool patterns) {
    const GPtrArray *mappings = query->app->filter_mappings;
    for (size_t i = 0; i < mappings->len; i++) {
        const struct filter_mapping *mapping = mappings->pdata[i];
        const char *target = patterns ? mapping->pattern : mapping->servlet_name;
        if (target && mapping->filter->component.index == query->index)
            add(query, target);
    }
    return true;
}

static bool filter_patterns(struct field_query *query) {
    return filter_targets(query, true);
}

static bool filter_servlets(struct field_query *query) {
    return filter_targets(query, false);
}

static bool jsp_group_count(struct field_query *query) {
    return add(query, arena_printf(query->arena, "%u", query->app->jsp_groups->len));
}

static bool server_info(struct field_query *query) {
    return add(query, "hostel/" HOSTEL_VERSION);
}

static bool mime_type(struct field_query *query) {
    return add(query, webapp_mime_type(query->app, str_from(query->argument)));
}

static bool resource_url(struct field_query *query) {
    return add(query, webapp_resource_url(query->app, query->arena, str_from(query->argument)));
}

static bool resource_paths(struct field_query *query) {
    return add_all(query,
                   webapp_resource_paths(query->app, query->arena, str_from(query->argument)));
}

static bool real_path(struct field_query *query) {
    return add(query, webapp_real_path(query->app, query->arena, str_from(query->argument)));
}

static bool jar_taglibs(struct field_query *query) {
    taglibs_describe_packed(query->app, query->arena, query->answer);
    return true;
}

static bool naming_entry(struct field_query *query) {
    return naming_describe(query->app, query->index, query->arena, query->answer);
}

static bool injections(struct field_query *query) {
    return injection_describe(query->app, query->argument, query->arena, query->answer);
}

#define IN_APP(member) 0, offsetof(struct webapp, member), NULL
#define IN_ITEM(list, type, member) offsetof(struct webapp, list), offsetof(type, member), NULL
#define IN_SERVLET(member) IN_ITEM(servlets, struct servlet_def, member)
#define IN_FILTER(member) IN_ITEM(filters, struct filter_def, component.member)
#define IN_JSP_GROUP(member) IN_ITEM(jsp_groups, struct jsp_property_group, member)

static const struct field fields[] = {
    {"mime type", COMPUTED, .compute = mime_type},
    {"resource url", COMPUTED, .compute = resource_url},
    {"resource paths", COMPUTED, .compute = resource_paths},
    {"real path", COMPUTED, .compute = real_path},
    {"server info", COMPUTED, .compute = server_info},
    {"naming entry", COMPUTED, .compute = naming_entry},
    {"injections", COMPUTED, .compute = injections},

    {"name", TEXT, IN_APP(spec.name)},
    {"context path", TEXT, IN_APP(spec.context_path)},
    {"temp dir", TEXT, IN_APP(spec.temp_dir)},
    {"display name", TEXT, IN_APP(display_name)},
    {"major version", NUMBER, IN_APP(major_version)},
    {"minor version", NUMBER, IN_APP(minor_version)},
    {"metadata complete", FLAG, IN_APP(metadata_complete)},
    {"sealed", FLAG, IN_APP(sealed)},
    {"request encoding", TEXT, IN_APP(request_encoding)},
    {"response encoding", TEXT, IN_APP(response_encoding)},
    {"params", PARAMS, IN_APP(params)},
    {"ordered libs", TEXTS, IN_APP(ordered_libs)},
    {"roles", TEXTS, IN_APP(roles)},

    {"session timeout", NUMBER, IN_APP(session.timeout_minutes)},
    {"session tracking", NUMBER, IN_APP(session.tracking)},
    {"cookie name", TEXT, IN_APP(session.cookie_name)},
    {"cookie domain", TEXT, IN_APP(session.cookie_domain)},
    {"cookie path", TEXT, IN_APP(session.cookie_path)},
    {"cookie comment", TEXT, IN_APP(session.cookie_comment)},
    {"cookie httponly", FLAG, IN_APP(session.cookie_http_only)},
    {"cookie secure", FLAG, IN_APP(session.cookie_secure)},
    {"cookie max-age", NUMBER, IN_APP(session.cookie_max_age)},
    {"cookie attributes", PARAMS, IN_APP(session.cookie_attributes)},

    {"servlet names", COMPUTED, .compute = servlet_names},
    {"servlet name", TEXT, IN_SERVLET(component.name)},
    {"servlet class", COMPUTED, .compute = servlet_class},
    {"servlet params", PARAMS, IN_SERVLET(component.params)},
    {"servlet async", FLAG, IN_SERVLET(component.async_supported)},
    {"servlet kind", NUMBER, IN_SERVLET(kind)},
    {"servlet jsp file", TEXT, IN_SERVLET(jsp_file)},
    {"servlet startup", NUMBER, IN_SERVLET(load_on_startup)},
    {"servlet run as", TEXT, IN_SERVLET(run_as)},
    {"servlet from instance", FLAG, IN_SERVLET(from_instance)},
    {"servlet patterns", COMPUTED, .compute = servlet_patterns},
    {"servlet constrained patterns", COMPUTED, .compute = constrained_patterns},

    {"filter names", COMPUTED, .compute = filter_names},
    {"filter name", TEXT, IN_FILTER(name)},
    {"filter class", TEXT, IN_FILTER(class_name)},
    {"filter params", PARAMS, IN_FILTER(params)},
    {"filter async", FLAG, IN_FILTER(async_supported)},
    {"filter patterns", COMPUTED, .compute = filter_patterns},
    {"filter servlets", COMPUTED, .compute = filter_servlets},

    {"taglibs", PARAMS, IN_APP(taglibs)},
    {"packed taglibs", COMPUTED, .compute = jar_taglibs},
    {"jsp groups", COMPUTED, .compute = jsp_group_count},
    {"jsp patterns", TEXTS, IN_JSP_GROUP(patterns)},
    {"jsp settings", PARAMS, IN_JSP_GROUP(settings)},
    {"jsp preludes", TEXTS, IN_JSP_GROUP(preludes)},
    {"jsp codas", TEXTS, IN_JSP_GROUP(codas)},
};

/* Names and indices come from the facade, so a bad one is our own fault. */
static const struct field *find(const char *name) {
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        if (strcmp(fields[i].name, name) == 0)
            return &fields[i];
    g_error("the model has no field \"%s\"", name);
}

static void *locate(const struct field *field, struct webapp *app, size_t index) {
    char *owner = (char *)app;
    if (field->list) {
        const GPtrArray *list = G_STRUCT_MEMBER(GPtrArray *, app, field->list);
        g_assert(index < list->len);
        owner = list->pdata[index];
    }
    return owner + field->offset;
}

bool field_read(const char *name, struct field_query *query) {
    const struct field *field = find(name);
    void *place = locate(field, query->app, query->index);
    switch (field->type) {
    case TEXT:
        return add(query, *(const char **)place);
    case NUMBER:
        return add(query, arena_printf(query->arena, "%d", *(int *)place));
    case FLAG:
        return add(query, *(bool *)place ? "true" : "false");
    case TEXTS:
        return add_all(query, *(GPtrArray **)place);
    case PARAMS: {
        const GPtrArray *params = *(GPtrArray **)place;
        for (size_t i = 0; i < params->len; i++) {
            const struct param *param = params->pdata[i];
            add(query, param->name);
            add(query, param->value);
        }
        return true;
    }
    default:
        return field->compute(query);
    }
}

void field_write(const char *name, struct webapp *app, size_t index, const char *value) {
    const struct field *field = find(name);
    void *place = locate(field, app, index);
    switch (field->type) {
    case TEXT:
        *(const char **)place = arena_strdup(app->arena, value);
        break;
    case NUMBER:
        *(int *)place = (int)strtol(value, NULL, 10);
        break;
    case FLAG:
        *(bool *)place = strcmp(value, "true") == 0;
        break;
    default:
        g_assert(field->type == TEXTS);
        webapp_add_text(app, *(GPtrArray **)place, value);
    }
}

GPtrArray *field_params(const char *name, struct webapp *app, size_t index) {
    const struct field *field = find(name);
    g_assert(field->type == PARAMS);
    return *(GPtrArray **)locate(field, app, index);
}
