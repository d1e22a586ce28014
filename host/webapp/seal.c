/* The end of registration. */
#include "log/log.h"
#include "webapp/mapping.h"
#include "webapp/registry.h"
#include "webapp/scan/scan.h"

static bool check_complete(const struct webapp *app, struct error *err) {
    for (size_t i = 0; i < app->servlets->len; i++) {
        const struct servlet_def *servlet = app->servlets->pdata[i];
        if (servlet->kind == SERVLET_CLASS && !servlet->component.class_name && !servlet->disabled)
            return error_set(err, "the servlet '%s' has no class", servlet->component.name);
    }
    for (size_t i = 0; i < app->filters->len; i++) {
        const struct component *filter = app->filters->pdata[i];
        if (!filter->class_name)
            return error_set(err, "the filter '%s' has no class", filter->name);
    }
    return true;
}

/* What a property group covers is a JSP page (Jakarta Pages 4.0, 3.3). */
static void map_jsp_groups(struct webapp *app) {
    struct error ignored = {0};
    for (size_t i = 0; i < app->jsp_groups->len; i++) {
        const GPtrArray *patterns =
            ((struct jsp_property_group *)app->jsp_groups->pdata[i])->patterns;
        for (size_t k = 0; k < patterns->len; k++)
            if (webapp_check_pattern(patterns->pdata[k], &ignored))
                webapp_add_built_in_mapping(app, "jsp", patterns->pdata[k]);
    }
}

/* An @HttpConstraint that asks for nothing leaves its methods uncovered rather than opening them
 * (Servlet 6.1, 13.4.1). */
static bool is_a_constraint(const struct access_rule *rule) {
    return rule->needs_role || rule->confidential || (rule->methods->len && !rule->omits);
}

static void add_servlet_constraints(struct webapp *app) {
    for (size_t i = 0; i < app->servlet_mappings->len; i++) {
        const struct servlet_mapping *mapping = app->servlet_mappings->pdata[i];
        const struct servlet_security *security = mapping->servlet->security;
        if (!security || webapp_pattern_is_constrained(app, mapping->pattern))
            continue;
        for (size_t k = 0; k < security->rules->len; k++)
            if (is_a_constraint(security->rules->pdata[k]))
                webapp_add_constraint(app, mapping->pattern, security->rules->pdata[k]);
    }
}

/* A role that a constraint names counts as declared, as in Tomcat. */
static bool declare_constraint_roles(struct webapp *app) {
    bool any = false;
    for (size_t i = 0; i < app->constraints->len; i++) {
        const GPtrArray *roles = ((struct constraint *)app->constraints->pdata[i])->rule->roles;
        any = any || roles->len;
        for (size_t k = 0; k < roles->len; k++)
            if (strcmp(roles->pdata[k], "*") != 0 && strcmp(roles->pdata[k], "**") != 0)
                webapp_add_text(app, app->roles, roles->pdata[k]);
    }
    return any;
}

static void warn_of_closed_doors(const struct webapp *app) {
    const char *method = app->login.method;
    if (g_strcmp0(method, "BASIC") != 0 && g_strcmp0(method, "FORM") != 0)
        log_warning(app->spec.name,
                    "pages that need a role answer 403 until the app logs a user in: its "
                    "<auth-method> is %s, and hostel has BASIC and FORM",
                    method ? method : "missing");
    else if (!app->spec.config->users.count)
        log_warning(app->spec.name, "some pages need a login, but hostel.yaml lists no users");
}

/* Those that come with every copy of Tomcat's own web.xml pass in silence. */
static void warn_of_static_options(const struct webapp *app, const struct servlet_def *servlet) {
    static const char *const honoured[] = {"listings=true", "listings=false", "readonly=true",
                                           "dirallowed=false", NULL};
    for (size_t i = 0; i < servlet->component.params->len; i++) {
        const struct param *param = servlet->component.params->pdata[i];
        g_autofree char *given = g_strconcat(param->name, "=", param->value, NULL);
        g_autofree char *folded = g_ascii_strdown(given, -1);
        if (strcmp(param->name, "debug") != 0 && !g_strv_contains(honoured, folded))
            log_warning(app->spec.name, "the init parameter %s of the servlet '%s' is not honoured",
                        given, servlet->component.name);
    }
}

bool webapp_seal(struct webapp *app, struct error *err) {
    if (!check_complete(app, err))
        return false;
    for (size_t i = 0; i < app->servlets->len; i++) {
        struct servlet_def *servlet = app->servlets->pdata[i];
        if (servlet->component.class_name)
            annotations_apply_to_servlet(app, servlet);
        if (servlet->kind == SERVLET_DEFAULT)
            warn_of_static_options(app, servlet);
    }
    map_jsp_groups(app);
    add_servlet_constraints(app);
    if (declare_constraint_roles(app))
        warn_of_closed_doors(app);
    app->routes = routes_build(app);
    app->sealed = true;
    return true;
}
