/* Security constraints, logins and the session configuration. */
#include "webapp/descriptor/merge.h"

/* A misspelt element in a constraint would leave something open, so it is an error. */
static void allow_only(struct merge *merge, const struct xml_node *node, const char *const *names) {
    for (const struct xml_node *child = node ? node->children : NULL; child; child = child->next)
        if (!g_strv_contains(names, child->name) && strcmp(child->name, "description") != 0 &&
            strcmp(child->name, "display-name") != 0)
            merge_fail(merge, child, "<%s> does not belong in <%s>", child->name, node->name);
}

static bool needs_tls(struct merge *merge, const struct xml_node *node) {
    if (!node)
        return false;
    g_autofree char *word = g_ascii_strup(merge_required(merge, node, "transport-guarantee"), -1);
    if (!g_strv_contains((const char *[]){"NONE", "INTEGRAL", "CONFIDENTIAL", NULL}, word))
        merge_fail(merge, node,
                   "<transport-guarantee> must be NONE, INTEGRAL or CONFIDENTIAL, not '%s'", word);
    return strcmp(word, "NONE") != 0;
}

static void read_collection(struct merge *merge, const struct xml_node *node,
                            const struct access_rule *access) {
    struct webapp *app = merge->app;
    allow_only(merge, node,
               (const char *[]){"web-resource-name", "url-pattern", "http-method",
                                "http-method-omission", NULL});
    struct access_rule *rule = ARENA_NEW(app->arena, struct access_rule);
    *rule = *access;
    rule->methods = webapp_new_list(app);
    rule->omits = xml_child(node, "http-method-omission");
    if (rule->omits && xml_child(node, "http-method"))
        merge_fail(merge, node, "<http-method> and <http-method-omission> cannot be combined");
    const char *listed = rule->omits ? "http-method-omission" : "http-method";
    XML_EACH (method, node, listed)
        g_ptr_array_add(rule->methods,
                        arena_own(app->arena, g_ascii_strup(method->text, -1), g_free));
    XML_EACH (pattern, node, "url-pattern")
        webapp_add_constraint(app, merge_pattern(merge, pattern), rule);
}

void read_security_constraint(struct merge *merge, const struct xml_node *node) {
    allow_only(merge, node,
               (const char *[]){"web-resource-collection", "auth-constraint",
                                "user-data-constraint", NULL});
    struct access_rule *access = webapp_new_rule(merge->app);
    access->confidential = needs_tls(merge, xml_child(node, "user-data-constraint"));
    XML_EACH (auth, node, "auth-constraint") {
        access->needs_role = true;
        XML_EACH (role, auth, "role-name")
            g_ptr_array_add(access->roles, arena_strdup(merge->app->arena, role->text));
    }
    XML_EACH (collection, node, "web-resource-collection")
        read_collection(merge, collection, access);
}

void read_login_config(struct merge *merge, const struct xml_node *node) {
    struct login_config *login = &merge->app->login;
    const struct xml_node *form = xml_child(node, "form-login-config");
    merge_text(merge, node->name, node, "auth-method", &login->method);
    merge_text(merge, node->name, node, "realm-name", &login->realm);
    merge_text(merge, node->name, form, "form-login-page", &login->form_page);
    merge_text(merge, node->name, form, "form-error-page", &login->form_error_page);
    login->form_page = merge_path(merge, login->form_page);
    login->form_error_page = merge_path(merge, login->form_error_page);
    if (login->method)
        login->method = arena_own(merge->app->arena, g_ascii_strup(login->method, -1), g_free);
    if (g_strcmp0(login->method, "FORM") == 0 && !login->form_page)
        merge_fail(merge, node, "FORM login needs a <form-login-page>");
}

static void read_tracking_modes(struct merge *merge, const struct xml_node *node) {
    unsigned tracking = 0;
    XML_EACH (mode, node, "tracking-mode") {
        if (g_ascii_strcasecmp(mode->text, "COOKIE") == 0)
            tracking |= TRACK_COOKIE;
        else if (g_ascii_strcasecmp(mode->text, "URL") == 0)
            tracking |= TRACK_URL;
        else
            merge_fail(merge, mode, "<tracking-mode> must be COOKIE or URL, not '%s'", mode->text);
    }
    if (tracking && merge_claim(merge, node->name, "tracking-mode")->by == merge->current)
        merge->app->session.tracking = tracking;
}

void read_session_config(struct merge *merge, const struct xml_node *node) {
    struct session_config *session = &merge->app->session;
    const struct xml_node *cookie = xml_child(node, "cookie-config");
    const char *scope = "cookie-config";
    merge_int(merge, node->name, node, "session-timeout", &session->timeout_minutes);
    read_tracking_modes(merge, node);
    merge_text(merge, scope, cookie, "name", &session->cookie_name);
    merge_text(merge, scope, cookie, "domain", &session->cookie_domain);
    merge_text(merge, scope, cookie, "path", &session->cookie_path);
    merge_text(merge, scope, cookie, "comment", &session->cookie_comment);
    merge_flag(merge, scope, cookie, "http-only", &session->cookie_http_only);
    merge_flag(merge, scope, cookie, "secure", &session->cookie_secure);
    merge_int(merge, scope, cookie, "max-age", &session->cookie_max_age);
    XML_EACH (attribute, cookie, "attribute")
        merge_param(merge, "cookie attribute", session->cookie_attributes, attribute,
                    "attribute-name", "attribute-value");
}
