#include "security/security.h"

#include "http/exchange.h"
#include "http/uri.h"
#include "log/log.h"
#include "security/constraints.h"
#include "security/login.h"
#include "security/password.h"
#include "session/session.h"

static const struct security_verdict proceed = {.action = SECURITY_PROCEED};

static bool logs_in_by(const struct webapp *app, const char *method) {
    return g_strcmp0(app->login.method, method) == 0;
}

static void identify(struct caller *caller, const struct user_settings *user,
                     const char *auth_type) {
    caller->identified = true;
    caller->user = user;
    caller->auth_type = user ? auth_type : NULL;
    if (user)
        exchange_set_user(caller->visit->exchange, str_from(user->name));
}

const struct user_settings *security_user(struct caller *caller) {
    const struct config *config = caller->visit->app->spec.config;
    if (caller->identified || !config->users.count)
        return caller->user;
    struct error ignored = {0};
    struct session *session = session_visit_get(caller->visit, false, &ignored);
    const char *auth_type = NULL;
    const char *name = session ? session_get_user(session, &auth_type) : NULL;
    identify(caller, name ? users_find(config, str_from(name)) : NULL, auth_type);
    return caller->user;
}

bool security_in_role(struct caller *caller, const struct servlet_def *servlet, struct str role) {
    if (!role.data || str_equal(role, STR("*")) || !security_user(caller))
        return false;
    const char *link = servlet
                           ? params_get(servlet->role_refs,
                                        arena_cstr(exchange_arena(caller->visit->exchange), role))
                           : NULL;
    return user_has_role(caller->visit->app, caller->user, link ? str_from(link) : role);
}

struct str login_text(struct arena *arena, struct str text) {
    if (!text.data || g_utf8_validate_len(text.data, text.len, NULL))
        return text;
    gsize length = 0;
    char *utf8 = g_convert(text.data, (gssize)text.len, "UTF-8", "ISO-8859-1", NULL, &length, NULL);
    return (struct str){arena_own(arena, utf8, g_free), length};
}

bool login_with_password(struct caller *caller, struct str name, struct str password) {
    struct session_visit *visit = caller->visit;
    const struct webapp *app = visit->app;
    const struct user_settings *user = users_check(app->spec.config, name, password);
    if (!user) {
        /* A name that is nobody's may be a password typed into the wrong field. */
        const struct user_settings *named = users_find(app->spec.config, name);
        log_warning(app->spec.name, "a login as %s from %s failed",
                    named ? named->name : "an unknown user",
                    exchange_origin(visit->exchange)->remote_address);
        return false;
    }
    struct error ignored = {0};
    const char *auth_type = app->login.method ? app->login.method : "NONE";
    bool had_session = session_visit_get(visit, false, &ignored);
    if (had_session && !session_visit_change_id(visit, &ignored))
        return false;
    struct session *session = session_visit_get(visit, logs_in_by(app, "FORM"), &ignored);
    if (visit->unavailable)
        return false;
    if (session)
        session_set_user(session, user->name, auth_type);
    identify(caller, user, auth_type);
    return true;
}

bool security_login(struct caller *caller, struct str name, struct str password,
                    struct error *err) {
    if (security_user(caller))
        return error_set(err, "a user is logged in already");
    return login_with_password(caller, name, password) ||
           error_set(err, caller->visit->unavailable ? "no session can be had for the login"
                                                     : "the name or the password is wrong");
}

void security_logout(struct caller *caller) {
    struct error ignored = {0};
    struct session *session = session_visit_get(caller->visit, false, &ignored);
    if (session)
        session_set_user(session, NULL, NULL);
    identify(caller, NULL, NULL);
}

struct security_verdict security_authenticate(struct caller *caller) {
    const struct webapp *app = caller->visit->app;
    if (security_user(caller))
        return proceed;
    if (caller->visit->unavailable)
        return verdict_error(503);
    if (logs_in_by(app, "BASIC"))
        return basic_authenticate(caller);
    return logs_in_by(app, "FORM") ? form_ask(caller) : verdict_error(403);
}

static struct requirement require(const struct caller *caller, struct str path) {
    return constraints_require(caller->visit->app, path,
                               exchange_request(caller->visit->exchange)->method, caller->user);
}

/* Only a proxy on the standard port tells where TLS is to be had. One that names no scheme may
 * be ending TLS itself, and a redirect would loop. */
static struct security_verdict send_to_tls(struct exchange *exchange) {
    enum { PLAIN_PORT = 80 };
    const struct http_origin *origin = exchange_origin(exchange);
    const struct http_request *request = exchange_request(exchange);
    if (!origin->scheme_is_forwarded || origin->server_port != PLAIN_PORT ||
        (request->known_method != HTTP_GET && request->known_method != HTTP_HEAD))
        return verdict_error(403);
    struct arena *arena = exchange_arena(exchange);
    struct str target = uri_target(arena, request->path, request->query);
    exchange_set_status(exchange, 302);
    exchange_set_header(
        exchange, STR("Location"),
        str_from(arena_printf(arena, "https://%s%.*s", origin->server_name, STR_ARG(target))));
    return (struct security_verdict){.action = SECURITY_ANSWERED};
}

static struct security_verdict enforce(struct caller *caller, struct str path) {
    struct exchange *exchange = caller->visit->exchange;
    struct requirement requirement = require(caller, path);
    if (requirement.denied)
        return verdict_error(403);
    if (requirement.needs_tls && !exchange_origin(exchange)->secure)
        return send_to_tls(exchange);
    if (!requirement.needs_user)
        return proceed;
    struct security_verdict verdict = security_authenticate(caller);
    if (verdict.action != SECURITY_PROCEED)
        return verdict;
    exchange_set_header(exchange, STR("Cache-Control"), STR("private"));
    return require(caller, path).permitted ? proceed : verdict_error(403);
}

struct security_verdict security_check(struct caller *caller, struct str path,
                                       const struct mapping *mapping) {
    const struct webapp *app = caller->visit->app;
    bool has_form = logs_in_by(app, "FORM");
    if (has_form && str_ends_with(path, STR("/j_security_check")))
        return require(caller, path).needs_tls && !exchange_origin(caller->visit->exchange)->secure
                   ? verdict_error(403)
                   : form_submit(caller);
    if (!app->constraints->len)
        return proceed;
    if (has_form && require(caller, mapping->path).is_guarded)
        form_resume(caller);
    struct security_verdict verdict = enforce(caller, mapping->path);
    /* A constraint on a folder's own URL holds for its welcome file too. */
    if (verdict.action == SECURITY_PROCEED && path.len != mapping->path.len &&
        require(caller, path).is_exact)
        verdict = enforce(caller, path);
    return verdict;
}
