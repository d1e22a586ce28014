#include "security/constraints.h"

#include "webapp/mapping.h"

static bool lists(const GPtrArray *list, struct str text) {
    for (size_t i = 0; i < list->len; i++)
        if (str_equal(str_from(list->pdata[i]), text))
            return true;
    return false;
}

bool user_has_role(const struct webapp *app, const struct user_settings *user, struct str role) {
    if (str_equal(role, STR("**")) && !lists(app->roles, role))
        return true;
    for (size_t i = 0; i < user->roles.count; i++)
        if (str_equal(str_from(user->roles.items[i]), role))
            return true;
    return false;
}

static bool has_any(const struct webapp *app, const struct user_settings *user,
                    const GPtrArray *roles) {
    for (size_t i = 0; i < roles->len; i++)
        if (user_has_role(app, user, str_from(roles->pdata[i])))
            return true;
    return false;
}

static bool permits(const struct webapp *app, const struct access_rule *rule,
                    const struct user_settings *user) {
    return has_any(app, user, rule->roles) ||
           (lists(rule->roles, STR("*")) && has_any(app, user, app->roles));
}

static bool covers(const struct access_rule *rule, struct str method) {
    return !rule->methods->len || lists(rule->methods, method) != rule->omits;
}

/* As in Tomcat, "/" also names the root itself, and there it outranks any prefix. */
static size_t rank_of(const struct constraint *constraint, struct str path) {
    return path.len == 1 && strcmp(constraint->pattern, "/") == 0
               ? URL_PATTERN_EXACT - 1
               : url_pattern_rank(constraint->pattern, path);
}

struct requirement constraints_require(const struct webapp *app, struct str path, struct str method,
                                       const struct user_settings *user) {
    size_t best = 0;
    for (size_t i = 0; i < app->constraints->len; i++) {
        size_t rank = rank_of(app->constraints->pdata[i], path);
        best = MAX(best, rank);
    }
    /* Rules combine to the most lenient of them, except that one which names no role denies. */
    struct requirement all = {.needs_tls = true, .needs_user = true};
    bool covered = false, guarded = false;
    for (size_t i = 0; best && i < app->constraints->len; i++) {
        const struct constraint *constraint = app->constraints->pdata[i];
        const struct access_rule *rule = constraint->rule;
        if (rank_of(constraint, path) != best)
            continue;
        guarded = guarded || rule->roles->len;
        if (!covers(rule, method))
            continue;
        covered = true;
        all.denied = all.denied || (rule->needs_role && !rule->roles->len);
        all.needs_tls = all.needs_tls && rule->confidential;
        all.needs_user = all.needs_user && rule->needs_role;
        all.permitted = all.permitted || (user && permits(app, rule, user));
    }
    if (!covered)
        all = (struct requirement){.denied = best && app->deny_uncovered_methods};
    all.is_guarded = guarded;
    all.is_exact = best == URL_PATTERN_EXACT;
    return all;
}
