/* Tomcat's META-INF/context.xml: what of it has a meaning here. */
#include "log/log.h"
#include "webapp/descriptor/descriptor.h"
#include "webapp/registry.h"

#define SOURCE "META-INF/context.xml"

static bool attribute_is(const struct xml_node *node, const char *name, struct str value) {
    return node && str_equal_nocase(str_trim(str_from(xml_attribute(node, name))), value);
}

bool context_xml_wants_parent_first(const struct xml_node *root) {
    return attribute_is(xml_child(root, "Loader"), "delegate", STR("true"));
}

static void apply_attributes(struct webapp *app, const struct xml_node *root) {
    struct session_config *session = &app->session;
    for (const char **pair = root->attributes; *pair; pair += 2) {
        const char *name = pair[0], *value = arena_strdup(app->arena, pair[1]);
        if (strcmp(name, "sessionCookieName") == 0)
            session->cookie_name = value;
        else if (strcmp(name, "sessionCookiePath") == 0)
            session->cookie_path = value;
        else if (strcmp(name, "sessionCookieDomain") == 0)
            session->cookie_domain = value;
        else if (strcmp(name, "useHttpOnly") == 0)
            session->cookie_http_only = !attribute_is(root, name, STR("false"));
        else if (strcmp(name, "cookies") == 0)
            session->tracking &= attribute_is(root, name, STR("false")) ? ~TRACK_COOKIE : ~0;
        else if (strcmp(name, "allowCasualMultipartParsing") == 0)
            app->all_take_parts = attribute_is(root, name, STR("true"));
        else
            log_info(app->spec.name, SOURCE ": the attribute %s is not honoured", name);
    }
}

/* "override" says whether web.xml may override this file, which by default it may. */
static bool outranks_web_xml(const struct xml_node *node) {
    return attribute_is(node, "override", STR("false"));
}

static void apply_parameter(struct webapp *app, const struct xml_node *node, const char *name) {
    const char *value = xml_attribute(node, "value");
    if (outranks_web_xml(node) || !params_get(app->params, name))
        webapp_set_param(app, app->params, name, value ? value : "");
}

static void apply_environment(struct webapp *app, const struct xml_node *node, const char *name) {
    struct naming_entry *entry = webapp_bind_naming_entry(app, NAMING_ENV_ENTRY, name);
    if (!entry->value || outranks_web_xml(node))
        entry->value = arena_strdup(app->arena, xml_attribute(node, "value"));
    if (!entry->type)
        entry->type = arena_strdup(app->arena, xml_attribute(node, "type"));
}

static void apply_resource(struct webapp *app, const struct xml_node *node, const char *name) {
    struct naming_entry *entry = webapp_bind_naming_entry(app, NAMING_RESOURCE, name);
    for (const char **pair = node->attributes; *pair; pair += 2) {
        if (strcmp(pair[0], "type") == 0)
            entry->type = arena_strdup(app->arena, pair[1]);
        else if (strcmp(pair[0], "name") != 0)
            webapp_append_param(app, entry->attributes, pair[0], pair[1]);
    }
}

/* A valve may turn requests away, so only those known not to can be left out. */
static bool is_harmless_valve(const char *class_name) {
    static const char *const harmless[] = {
        "AccessLogValve",     "ErrorReportValve",          "RemoteIpValve",
        "SSLValve",           "StuckThreadDetectionValve", "CrawlerSessionManagerValve",
        "PersistentValve",    "HealthCheckValve",          "LoadBalancerDrainingValve",
        "BasicAuthenticator", "FormAuthenticator",         "NonLoginAuthenticator"};
    for (size_t i = 0; i < G_N_ELEMENTS(harmless); i++)
        if (g_str_has_prefix(class_name, "org.apache.catalina.") &&
            g_str_has_suffix(class_name, harmless[i]))
            return true;
    return false;
}

static bool apply_element(struct webapp *app, const struct xml_node *node, struct error *err) {
    static const struct {
        const char *name;
        void (*apply)(struct webapp *, const struct xml_node *, const char *);
    } named[] = {{"Parameter", apply_parameter},
                 {"Environment", apply_environment},
                 {"Resource", apply_resource}};
    for (size_t i = 0; i < G_N_ELEMENTS(named); i++) {
        if (strcmp(node->name, named[i].name) != 0)
            continue;
        if (!xml_attribute(node, "name"))
            return error_set(err, "<%s> needs a name", node->name);
        named[i].apply(app, node, xml_attribute(node, "name"));
        return true;
    }
    const char *class_name = xml_attribute(node, "className");
    const char *same_site = xml_attribute(node, "sameSiteCookies");
    if (g_ascii_strcasecmp(node->name, "Valve") == 0 &&
        !(class_name && is_harmless_valve(class_name)))
        return error_set(err,
                         "the valve %s may restrict access, and hostel runs no valves; restrict "
                         "it with a filter or at the proxy, then remove the element",
                         class_name ? class_name : "here");
    if (strcmp(node->name, "CookieProcessor") == 0 && same_site)
        webapp_add_param(app, app->session.cookie_attributes, "SameSite", same_site);
    else if (strcmp(node->name, "Loader") != 0 || class_name)
        log_warning(app->spec.name, SOURCE ": line %u: <%s%s%s> is not honoured", node->line,
                    node->name, class_name ? " " : "", class_name ? class_name : "");
    return true;
}

bool context_xml_apply(struct webapp *app, const struct xml_node *root, struct error *err) {
    if (strcmp(root->name, "Context") != 0)
        return error_set(err, SOURCE ": line %u: the root must be <Context>, not <%s>", root->line,
                         root->name);
    apply_attributes(app, root);
    for (const struct xml_node *node = root->children; node; node = node->next)
        if (!apply_element(app, node, err))
            return error_prefix(err, SOURCE ": line %u", node->line);
    return true;
}
