/* Paths, forms, fields, cookies, dates, ranges and the error page. */
#include "http/cookie.h"
#include "http/date.h"
#include "http/range.h"
#include "http/status.h"
#include "http/uri.h"
#include "rig.h"

static const char *canonical(const char *raw) {
    struct str path;
    return uri_canonical_path(test_arena(), str_from(raw), &path) ? "refused" : path.data;
}

static const char *joined(struct http_fields fields) {
    const char *text = "";
    for (size_t i = 0; i < fields.count; i++)
        text = arena_printf(test_arena(), "%s[%.*s|%.*s]", text, STR_ARG(fields.items[i].name),
                            STR_ARG(fields.items[i].value));
    return text;
}

/* Up to `most` of the pieces, which are separated by spaces. */
static struct str random_text(GRand *random, const char *start, const char *pieces, int most) {
    g_auto(GStrv) choices = g_strsplit(pieces, " ", -1);
    g_autoptr(GString) text = g_string_new(start);
    for (int count = g_rand_int_range(random, 0, most + 1); count--;)
        g_string_append(text, choices[g_rand_int_range(random, 0, (int)g_strv_length(choices))]);
    return arena_copy(test_arena(), str_from(text->str));
}

Test(uri, paths_are_made_canonical) {
    static const char *const rows[][2] = {
        {"/", "/"},
        {"//", "/"},
        {"/a/./b//c/", "/a/b/c/"},
        {"/a/b/..", "/a"},
        {"/a/b/../", "/a/"},
        {"/a/b/.", "/a/b"},
        {"/a//../b", "/b"},
        {"/a/..", "/"},
        {"/a;x=1/b;y/;z", "/a/b/"},
        {"/;x", "/"},
        {"/a%3Bb", "/a;b"},
        {"/a+b%20%252F", "/a+b %2F"},
        {"/%E2%82%AC", "/€"},
        {"/.../..a", "/.../..a"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        cr_expect_str_eq(canonical(rows[i][0]), rows[i][1]);
}

Test(uri, suspicious_paths_are_refused) {
    g_auto(GStrv) paths =
        g_strsplit("a /.. /a/../../b /a%2Fb /a;%2f/b /a\\b /a%5Cb /a%00 /a%7F /% "
                   "/%4 /%zz /%2e/a /a/.%2E /a/..;/b /.; /;/a /a#b /%C0%AE /%E2%82",
                   " ", -1);
    for (char **path = paths; *path; path++)
        cr_expect_str_eq(canonical(*path), "refused", "%s", *path);
}

Test(uri, a_canonical_path_is_plain_and_survives_encoding) {
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    int accepted = 0;
    for (int i = 0; i < 20000; i++) {
        struct str raw = random_text(random, "/", "/ / / . .. a b ; %2e %25 %3B %3F %C3%A9 % +", 9);
        struct str path, normal;
        if (uri_canonical_path(test_arena(), raw, &path))
            continue;
        accepted++;
        const char *padded = arena_printf(test_arena(), "%s/", path.data);
        if (strstr(path.data, "//") || strstr(padded, "/./") || strstr(padded, "/../") ||
            strcmp(canonical(uri_encode_path(test_arena(), path).data), path.data) != 0 ||
            !uri_normalize_path(test_arena(), path, &normal) || !str_equal(normal, path))
            cr_assert_fail("%s gave %s", raw.data, path.data);
    }
    cr_assert_gt(accepted, 5000);
}

Test(uri, path_parameters_are_found) {
    ASSERT_TEXT(uri_path_parameter(STR("/a;id=1/b;x;id=2;y=3"), STR("id")), "2");
    ASSERT_TEXT(uri_path_parameter(STR("/id=1;pid=2;id"), STR("id")), "(absent)");
}

Test(form, pairs_are_decoded_and_bad_ones_reported) {
    struct http_fields pairs;
    cr_assert_eq(form_parse(test_arena(), STR("a=1&&b=&c&d=x+y%26=&"), 4, &pairs), FORM_OK);
    cr_assert_str_eq(joined(pairs), "[a|1][b|][c|][d|x y&=]");
    cr_assert_eq(form_parse(test_arena(), STR("a=%&=1&b=2"), 9, &pairs), FORM_MALFORMED);
    cr_assert_str_eq(joined(pairs), "[b|2]");
    cr_assert_eq(form_parse(test_arena(), STR("a&b&c"), 2, &pairs), FORM_TOO_MANY);
    cr_assert_str_eq(joined(pairs), "[a|][b|]");
    cr_assert_eq(form_parse(test_arena(), (struct str){0}, 2, &pairs), FORM_OK);
    cr_assert_eq(pairs.count, 0);
}

Test(form, any_bytes_survive_encoding) {
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    for (int i = 0; i < 2000; i++) {
        uint8_t bytes[12];
        for (size_t j = 0; j < sizeof bytes; j++)
            bytes[j] = (uint8_t)g_rand_int(random);
        g_autofree char *encoded = g_uri_escape_bytes(bytes, sizeof bytes, NULL);
        struct http_fields pairs;
        form_parse(test_arena(), str_from(arena_printf(test_arena(), "k=%s", encoded)), 1, &pairs);
        if (pairs.count != 1 || !str_equal(pairs.items[0].value, (struct str){(char *)bytes, 12}))
            cr_assert_fail("%s", encoded);
    }
}

Test(fields, media_types_and_parameters) {
    struct arena *arena = test_arena();
    struct str value = STR("Text/HTML ; note=\"a;\\\"b\\c\"; CharSet = utf-8");
    ASSERT_TEXT(http_media_type(value), "Text/HTML");
    ASSERT_TEXT(http_parameter(arena, value, STR("charset")), "utf-8");
    ASSERT_TEXT(http_parameter(arena, value, STR("note")), "a;\"b\\c");
    ASSERT_TEXT(http_parameter(arena, value, STR("set")), "(absent)");
    ASSERT_TEXT(http_without_parameter(arena, value, STR("note")), "Text/HTML;CharSet = utf-8");
}

Test(fields, preferences_come_best_first) {
    struct str *items;
    struct str value = STR("en;q=0.5, fr-CA,, it;q=0, es;q=x, de; q=0.8, nl, pl;q=nan");
    cr_assert_eq(http_preferences(test_arena(), value, &items), 4);
    const char *expected[] = {"fr-CA", "nl", "de", "en"};
    for (size_t i = 0; i < 4; i++)
        ASSERT_TEXT(items[i], expected[i]);
}

Test(fields, numbers_are_digits_that_fit) {
    int64_t number;
    cr_assert(http_parse_number(STR("9223372036854775807"), &number) && number == INT64_MAX);
    cr_assert_not(http_parse_number(STR("9223372036854775808"), &number));
    cr_assert_not(http_parse_number(STR("-1"), &number));
    cr_assert_not(http_parse_number(STR(""), &number));
}

Test(cookie, all_headers_are_read_and_bad_cookies_skipped) {
    struct http_field headers[] = {
        {STR("Cookie"), STR("a=1; t=YQ==;q=\"x\"; bad name=2; =3; bare")},
        {STR("Other"), STR("no=1")},
        {STR("cookie"), STR("json={\"a\": 1, \"b\": 2}; a=2")}};
    cr_assert_str_eq(joined(cookies_parse(test_arena(), (struct http_fields){headers, 3})),
                     "[a|1][t|YQ==][q|\"x\"][bare|][json|{\"a\": 1, \"b\": 2}][a|2]");
}

Test(cookie, is_written_with_its_attributes_and_can_add_no_others) {
    struct http_field list[] = {
        {STR("Max-Age"), STR("0")}, {STR("Path"), STR("/a")}, {STR("Secure"), STR("")}};
    struct http_fields attributes = {list, 3};
    struct str header;
    struct error err = {0};
    cr_assert(cookie_format(test_arena(), STR("a"), STR("b"), attributes, &header, &err));
    ASSERT_TEXT(header, "a=b; Max-Age=0; Expires=Thu, 01 Jan 1970 00:00:10 GMT; Path=/a; Secure");
    list[0].value = STR("-1");
    cr_assert(cookie_format(test_arena(), STR("a"), STR("\"b\""), attributes, &header, &err));
    ASSERT_TEXT(header, "a=\"b\"; Path=/a; Secure");
    cr_assert_not(cookie_format(test_arena(), STR("a"), STR("b;c"), attributes, &header, &err));
    cr_assert_not_null(strstr(err.message, "[59]"));
    cr_assert_not(cookie_format(test_arena(), STR("a=b"), STR("c"), attributes, &header, &err));
    list[1].value = STR("/; Domain=other");
    cr_assert_not(cookie_format(test_arena(), STR("a"), STR("b"), attributes, &header, &err));
}

Test(date, all_three_forms_are_read) {
    const char *good[] = {"Sun, 09 Sep 2001 01:46:40 GMT", "Sunday, 09-Sep-01 01:46:40 GMT",
                          "Sun Sep  9 01:46:40 2001", "Sun, 9 Sep 2001 03:46:40 +0200"};
    const char *bad[] = {"", "yesterday", "Sat, 31 Feb 2001 01:46:40 GMT",
                         "Sun, 09 Sep 2001 01:46:40 GMT and more"};
    int64_t seconds;
    for (size_t i = 0; i < 4; i++) {
        cr_expect(http_date_parse(str_from(good[i]), &seconds) && seconds == 1000000000, "%zu", i);
        cr_expect_not(http_date_parse(str_from(bad[i]), &seconds), "%zu", i);
    }
}

Test(date, survives_being_written_and_read) {
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    char text[HTTP_DATE_SIZE];
    for (int i = 0; i < 5000; i++) {
        int64_t seconds = (int64_t)g_rand_double_range(random, -6e10, 2.5e11), back;
        if (!http_date_parse(http_date_format(seconds, text), &back) || back != seconds)
            cr_assert_fail("%s", text);
    }
    ASSERT_TEXT(http_date_format(INT64_MAX, text), "Fri, 31 Dec 9999 23:59:59 GMT");
}

static const char *ranges_of(const char *header, int64_t size) {
    struct http_ranges ranges;
    enum range_result result = http_ranges_parse(str_from(header), size, &ranges);
    const char *text = result == RANGE_WHOLE ? "whole" : result == RANGE_PARTS ? "" : "416";
    for (size_t i = 0; result == RANGE_PARTS && i < ranges.count; i++)
        text = arena_printf(test_arena(), "%s[%jd+%jd]", text, ranges.items[i].start,
                            ranges.items[i].length);
    return text;
}

Test(range, is_clipped_skipped_or_refused) {
    static const char *const rows[][2] = {
        {"bytes=2-5", "[2+4]"},  {"bytes=8-99", "[8+2]"},   {"Bytes=-3, 0-0", "[7+3][0+1]"},
        {"bytes=-99", "[0+10]"}, {"bytes=50-,9-", "[9+1]"}, {"lines=1-2", "whole"},
        {"bytes=10-", "416"},    {"bytes=5-2", "416"},      {"bytes=0-5,5-6", "416"},
        {"bytes=-", "416"},      {"bytes=-0", "416"},       {NULL, "whole"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        cr_expect_str_eq(ranges_of(rows[i][0], 10), rows[i][1], "row %zu", i);
    cr_expect_str_eq(ranges_of("bytes=0-,-1", 0), "whole");
}

Test(range, never_leaves_the_file) {
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    int accepted = 0;
    for (int i = 0; i < 20000; i++) {
        struct str header = random_text(random, "bytes=", "- - , 0 1 7 9223372036854775807", 7);
        struct http_ranges ranges;
        if (http_ranges_parse(header, 50, &ranges) != RANGE_PARTS)
            continue;
        accepted++;
        for (struct http_range *range = ranges.items; ranges.count--; range++)
            if (range->start < 0 || range->length < 1 || range->start + range->length > 50)
                cr_assert_fail("%s", header.data);
    }
    cr_assert_gt(accepted, 500);
}

Test(status, the_error_page_keeps_text_as_text) {
    const char *page = http_error_page(test_arena(), 404, STR("<script>\xff\0&")).data;
    cr_assert_not_null(strstr(page, "<h1>404 Not Found</h1>"));
    cr_assert_not_null(strstr(page, "<p>&lt;script&gt;\uFFFD\uFFFD&amp;</p>"));
}
