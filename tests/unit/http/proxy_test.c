/* What proxies say, and how the access log writes it. */
#include "http/proxy.h"

#include <jansson.h>

#include "http/access_line.h"
#include "rig.h"

static const char *trusted[] = {"127.0.0.1", "10.0.0.0/9", "fd00::/8"};

TestSuite(proxy, .fini = rig_stop);

static void say_origin(struct exchange *exchange, void *arg UNUSED) {
    const struct http_origin *origin = exchange_origin(exchange);
    say(exchange, arena_printf(exchange_arena(exchange), "%s %s://%s:%d", origin->remote_address,
                               origin->scheme, origin->server_name, origin->server_port));
}

Test(proxy, ranges_hold_the_addresses_that_they_should) {
    struct error err = {0};
    struct proxies *proxies = proxies_new(test_arena(), (struct text_list){trusted, 3}, &err);
    const char *inside[] = {"127.0.0.1", "10.127.255.255", "fd12::1", "::ffff:10.0.0.1"};
    const char *outside[] = {"127.0.0.2", "10.128.0.0", "fe00::1", "here"};
    const char *malformed[] = {"10.0.0.0/33", "10.0.0/8", "proxy.example", "::/"};
    for (size_t i = 0; i < 4; i++) {
        cr_expect(proxies_include(proxies, inside[i]), "%s", inside[i]);
        cr_expect_not(proxies_include(proxies, outside[i]), "%s", outside[i]);
        cr_expect_null(proxies_new(test_arena(), (struct text_list){&malformed[i], 1}, &err));
        cr_expect_not_null(strstr(err.message, malformed[i]));
    }
}

Test(proxy, is_believed_only_as_far_as_it_is_trusted) {
    static const char *const rows[][2] = {
        {"", "127.0.0.1 http://here:80"},
        {"X-Forwarded-For: 192.0.2.1\r\nX-Forwarded-Proto: HTTPS\r\n",
         "192.0.2.1 https://here:443"},
        {"X-Forwarded-For: 192.0.2.66, 192.0.2.1:99\r\nX-Forwarded-For: 10.0.0.1\r\n"
         "X-Forwarded-Proto: http, https, http\r\nX-Forwarded-Host: shop:8443\r\n",
         "192.0.2.1 https://shop:8443"},
        {"X-Forwarded-For: \"192.0.2.66, 2001:db8::1\r\nX-Forwarded-Port: 81\r\n",
         "2001:db8::1 http://here:81"},
        {"X-Forwarded-For: 192.0.2.66, unknown\r\nX-Forwarded-Host: a/b\r\n",
         "127.0.0.1 http://here:80"},
        {"Forwarded: for=192.0.2.66;host=a, For=\"[2001:db8::1]:9\";proto=https;host=shop, "
         "for=10.0.0.1;proto=http\r\n",
         "2001:db8::1 https://shop:443"},
        {"Forwarded: for=192.0.2.66;proto=https\r\nX-Forwarded-For: 192.0.2.1\r\n",
         "192.0.2.1 http://here:80"},
    };
    rig.settings.trusted_proxies = (struct text_list){trusted, 3};
    rig_start(say_origin);
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        ASSERT_TEXT(get_with("/", rows[i][0]).body, rows[i][1]);
    rig_stop();
    rig.settings.trusted_proxies = (struct text_list){trusted + 1, 2};
    struct error err = {0};
    rig.server = rig_try_start(&err);
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        ASSERT_TEXT(get_with("/", rows[i][0]).body, rows[0][1]);
}

Test(access_line, is_in_the_combined_format) {
    g_autoptr(GString) text = g_string_new(NULL);
    access_line_append(text, ACCESS_LOG_COMBINED,
                       &(struct access_line){.time = 1000000000000000,
                                             .address = STR("192.0.2.1"),
                                             .user = STR("ann lee"),
                                             .method = STR("GET"),
                                             .target = STR("/a?\"b"),
                                             .protocol = STR("HTTP/1.1"),
                                             .agent = STR("x y\n\\"),
                                             .status = 200,
                                             .bytes = 5});
    cr_assert_str_eq(text->str, "192.0.2.1 - ann\\x20lee [09/Sep/2001:01:46:40 +0000] "
                                "\"GET /a?\\x22b HTTP/1.1\" 200 5 \"-\" \"x y\\x0a\\x5c\"\n");
}

Test(access_line, in_json_is_one_valid_line_whatever_the_bytes) {
    static const char *const pieces[] = {"\n", "\"", "\\", "é", "\u2028", "😀", "\x1b", "a", "\xff"};
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    for (int i = 0; i < 2000; i++) {
        g_autoptr(GString) agent = g_string_new("a"), text = g_string_new(NULL);
        for (int count = 0; count < 6; count++)
            g_string_append(agent, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
        access_line_append(text, ACCESS_LOG_JSON,
                           &(struct access_line){.agent = str_from(agent->str)});
        json_auto_t *line = json_loads(text->str, 0, NULL);
        const char *read = json_string_value(json_object_get(line, "agent"));
        if (!read || strchr(text->str, '\n') != text->str + text->len - 1 ||
            (!strchr(agent->str, '\xff') && strcmp(read, agent->str) != 0))
            cr_assert_fail("%s", text->str);
    }
}
