#include "security/basic.h"

#include "security/login.h"

struct str basic_credentials(struct exchange *exchange) {
    struct str header = exchange_header(exchange, STR("Authorization"));
    if (!str_equal_nocase(str_split(&header, ' '), STR("Basic")) || str_trim(header).len < 2)
        return (struct str){0};
    char *decoded = arena_cstr(exchange_arena(exchange), str_trim(header));
    gsize length;
    g_base64_decode_inplace(decoded, &length);
    return (struct str){decoded, length};
}

struct security_verdict basic_authenticate(struct caller *caller) {
    struct exchange *exchange = caller->visit->exchange;
    struct arena *arena = exchange_arena(exchange);
    struct str password = login_text(arena, basic_credentials(exchange));
    struct str name = str_split(&password, ':');
    if (password.data && login_with_password(caller, name, password))
        return (struct security_verdict){.action = SECURITY_PROCEED};
    if (caller->visit->unavailable)
        return verdict_error(503);
    const char *realm = caller->visit->app->login.realm;
    g_autoptr(GString) challenge = g_string_new(realm ? realm : "Authentication required");
    g_string_replace(challenge, "\\", "\\\\", 0);
    g_string_replace(challenge, "\"", "\\\"", 0);
    g_string_append(g_string_prepend(challenge, "Basic realm=\""), "\", charset=UTF-8");
    exchange_set_header(exchange, STR("WWW-Authenticate"), str_from(challenge->str));
    return verdict_error(401);
}
