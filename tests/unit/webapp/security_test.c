#include "app.h"
#include "security/constraints.h"
#include "security/password.h"

#define CONSTRAINT(pattern, methods, access)                                                       \
    "<security-constraint><web-resource-collection><url-pattern>" pattern "</url-pattern>" methods \
    "</web-resource-collection>" access "</security-constraint>"
#define ROLE(name) "<auth-constraint><role-name>" name "</role-name></auth-constraint>"
#define NOBODY "<auth-constraint/>"
#define TLS                                                                                        \
    "<user-data-constraint><transport-guarantee>CONFIDENTIAL</transport-guarantee>"                \
    "</user-data-constraint>"
#define ONLY(method) "<http-method>" method "</http-method>"

/* What a user with this one role meets. */
static const char *meets(const struct webapp *app, const char *method, const char *path,
                         const char *role) {
    const struct user_settings user = {.name = "ann", .roles = {&role, 1}};
    struct requirement found = constraints_require(app, str_from(path), str_from(method), &user);
    const char *access = found.denied        ? "denied"
                         : !found.needs_user ? "open"
                         : found.permitted   ? "permitted"
                                             : "forbidden";
    return arena_printf(test_arena(), "%s%s", access, found.needs_tls ? " tls" : "");
}

Test(constraints, combine_as_the_spec_says) {
    struct webapp *app = app_open(
        WEB_APP(CONSTRAINT("/both/*", "", ROLE("a") TLS) CONSTRAINT("/both/*", "", ROLE("b") TLS)
                    CONSTRAINT("/open/*", "", ROLE("a") TLS) CONSTRAINT("/open/*", "", "")
                        CONSTRAINT("/shut/*", "", "") CONSTRAINT("/shut/*", "", NOBODY)));
    cr_assert_str_eq(meets(app, "GET", "/both/x", "a"), "permitted tls");
    cr_assert_str_eq(meets(app, "GET", "/both", "b"), "permitted tls");
    cr_assert_str_eq(meets(app, "GET", "/both/x", "c"), "forbidden tls");
    cr_assert_str_eq(meets(app, "GET", "/open/x", "c"), "open");
    cr_assert_str_eq(meets(app, "GET", "/shut/x", "a"), "denied");
    cr_assert_str_eq(meets(app, "GET", "/bothersome", "c"), "open");
}

Test(constraints, go_by_the_best_pattern_alone) {
    struct webapp *app = app_open(WEB_APP(CONSTRAINT("/", "", NOBODY) CONSTRAINT(
        "*.do", "", ROLE("a")) CONSTRAINT("/p/*", "", "") CONSTRAINT("", "", "")));
    cr_assert_str_eq(meets(app, "GET", "/x", "a"), "denied");
    cr_assert_str_eq(meets(app, "GET", "/x.do", "a"), "permitted");
    cr_assert_str_eq(meets(app, "GET", "/p/x.do", "b"), "open");
    cr_assert_str_eq(meets(app, "GET", "/", "b"), "open");
}

#define BY_METHOD                                                                                  \
    CONSTRAINT("/a", ONLY("get"), ROLE("a"))                                                       \
    CONSTRAINT("/b", "<http-method-omission>GET</http-method-omission>", ROLE("a"))

Test(constraints, leave_uncovered_methods_open_unless_told_to_deny_them) {
    struct webapp *app = app_open(WEB_APP(BY_METHOD));
    cr_assert_str_eq(meets(app, "GET", "/a", "b"), "forbidden");
    cr_assert_str_eq(meets(app, "PUT", "/a", "b"), "open");
    cr_assert_str_eq(meets(app, "GET", "/b", "b"), "open");
    cr_assert_str_eq(meets(app, "PUT", "/b", "b"), "forbidden");
    app = app_open(WEB_APP(BY_METHOD "<deny-uncovered-http-methods/>"));
    cr_assert_str_eq(meets(app, "PUT", "/a", "a"), "denied");
    cr_assert_str_eq(meets(app, "GET", "/b", "a"), "denied");
    cr_assert_str_eq(meets(app, "PUT", "/c", "a"), "open");
}

Test(constraints, know_any_role_from_any_user) {
    struct webapp *app = app_open(WEB_APP(CONSTRAINT("/role", "", ROLE("*")) CONSTRAINT(
        "/user", "", ROLE("**")) "<security-role><role-name>a</role-name></security-role>"));
    cr_assert_str_eq(meets(app, "GET", "/role", "a"), "permitted");
    cr_assert_str_eq(meets(app, "GET", "/role", "undeclared"), "forbidden");
    cr_assert_str_eq(meets(app, "GET", "/user", "undeclared"), "permitted");
}

Test(passwords, match_only_their_own_user_before_and_after_being_remembered) {
    struct error err = {0};
    g_autofree char *hash = password_hash("sésame", &err);
    cr_assert_not_null(hash, "%s", err.message);
    struct user_settings users[] = {{"ann", hash, {0}}, {"bob", "!", {0}}, {"cy", "", {0}}};
    struct config config = {.users = {users, G_N_ELEMENTS(users)}};
    for (int round = 0; round < 2; round++) {
        cr_assert_null(users_check(&config, STR("ann"), STR("sésam")));
        cr_assert_null(users_check(&config, STR("ann"), STR("sésame\0more")));
        cr_assert_null(users_check(&config, STR("ann"), str_from(hash)));
        cr_assert_null(users_check(&config, STR("nobody"), STR("sésame")));
        cr_assert_null(users_check(&config, STR("bob"), STR("!")));
        cr_assert_null(users_check(&config, STR("cy"), STR("")));
        cr_assert_eq(users_check(&config, STR("ann"), STR("sésame")), &users[0]);
    }
}

Test(constraints, hold_when_a_pattern_is_padded_with_no_break_spaces) {
    struct webapp *app = app_open(WEB_APP(CONSTRAINT("\u00a0/a/*\u00a0 ", "", NOBODY)));
    cr_assert_str_eq(meets(app, "GET", "/a/x", "a"), "denied");
}

Test(constraints, take_a_slash_for_the_root_itself_even_beside_a_prefix) {
    struct webapp *app = app_open(WEB_APP(CONSTRAINT("/", "", ROLE("a")) CONSTRAINT("/*", "", "")));
    cr_assert_str_eq(meets(app, "GET", "/", "b"), "forbidden");
    cr_assert_str_eq(meets(app, "GET", "/x", "b"), "open");
}
