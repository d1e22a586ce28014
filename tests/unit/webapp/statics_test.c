#include <stdio.h>
#include <unistd.h>
#include <utime.h>

#include "app.h"
#include "statics/file.h"
#include "statics/statics.h"

static struct webapp *app;
static struct static_reply reply;

static void open_digits(void) {
    test_write_text("app/digits.txt", "0123456789");
    app = app_open(WEB_APP(""));
}

TestSuite(statics, .init = open_digits);

/* "status body". */
static const char *answer(struct static_request request) {
    request.method = request.method.data ? request.method : STR("GET");
    request.path = request.path.data ? request.path : STR("/digits.txt");
    static_decide(app, test_arena(), &request, &reply);
    GString *text = g_string_new(NULL);
    char buffer[7];
    for (ssize_t count;
         reply.body && (count = static_body_read(reply.body, buffer, sizeof buffer));) {
        cr_assert_gt(count, 0);
        g_string_append_len(text, buffer, count);
    }
    cr_assert(!reply.body || reply.content_length == (int64_t)text->len);
    g_autofree char *body = g_string_free(text, false);
    return arena_printf(test_arena(), "%d %s", reply.status, body);
}

#define ASK(...) answer((struct static_request){.dispatch = DISPATCH_REQUEST, __VA_ARGS__})
#define GET(text) ASK(.path = STR(text))

static struct str header(const char *name) {
    for (size_t i = 0; i < reply.header_count; i++)
        if (strcmp(reply.headers[i].name, name) == 0)
            return str_from(reply.headers[i].value);
    return (struct str){0};
}

Test(statics, judges_conditions_in_the_order_of_the_rfc) {
    GET("/digits.txt");
    struct str tag = header("ETag"), date = header("Last-Modified");
    struct str weak = str_from(arena_printf(test_arena(), "\"x\", W/%s", tag.data));
    struct str past = STR("Sat, 01 Jan 2000 00:00:00 GMT"), other = STR("\"x\"");
    cr_assert_str_eq(ASK(.conditions[STATIC_IF_NONE_MATCH] = weak), "304 ");
    cr_assert_str_eq(ASK(.conditions[STATIC_IF_MATCH] = weak), "412 ");
    cr_assert_str_eq(ASK(.conditions[STATIC_IF_UNMODIFIED_SINCE] = past), "412 ");
    cr_assert_str_eq(ASK(.conditions[STATIC_IF_MODIFIED_SINCE] = date), "304 ");
    cr_assert_str_eq(ASK(.conditions = {[STATIC_IF_MATCH] = tag,
                                        [STATIC_IF_UNMODIFIED_SINCE] = past,
                                        [STATIC_IF_NONE_MATCH] = other,
                                        [STATIC_IF_MODIFIED_SINCE] = date}),
                     "200 0123456789");
    struct str range = STR("bytes=-2");
    cr_assert_str_eq(ASK(.conditions = {[STATIC_IF_RANGE] = tag, [STATIC_RANGE] = range}),
                     "206 89");
    cr_assert_str_eq(ASK(.conditions = {[STATIC_IF_RANGE] = past, [STATIC_RANGE] = range}),
                     "200 0123456789");
    cr_assert_str_eq(answer((struct static_request){.dispatch = DISPATCH_ERROR,
                                                    .conditions[STATIC_IF_NONE_MATCH] = tag}),
                     "200 0123456789");
}

Test(statics, frames_several_ranges) {
    const char *got = ASK(.conditions[STATIC_RANGE] = STR("bytes=0-1,8-"));
    const char *boundary = strchr(reply.content_type, '=') + 1;
    const char *part = "\r\nContent-Type: text/plain\r\nContent-Range: bytes";
    cr_assert_str_eq(got, arena_printf(test_arena(),
                                       "206 \r\n--%s%s 0-1/10\r\n\r\n01\r\n--%s%s 8-9/10\r\n\r\n89"
                                       "\r\n--%s--\r\n",
                                       boundary, part, boundary, part, boundary));
}

Test(statics, answers_by_method) {
    cr_assert_str_eq(ASK(.method = STR("HEAD")), "200 ");
    cr_assert_eq(reply.content_length, 10);
    cr_assert_str_eq(ASK(.method = STR("DELETE")), "405 ");
    cr_assert_not_null(header("Allow").data);
}

Test(statics, follows_a_file_that_changes_after_it_was_kept) {
    g_usleep(G_USEC_PER_SEC / 5);
    cr_assert_str_eq(GET("/digits.txt"), "200 0123456789");
    struct str tag = header("ETag");
    for (int i = 0; i < 50; i++) {
        const char *text = arena_printf(test_arena(), "%010d", i);
        FILE *file = fopen(test_path("app/digits.txt"), "r+e");
        cr_assert(file && fputs(text, file) >= 0 && fclose(file) == 0);
        cr_assert_str_eq(GET("/digits.txt") + 4, text);
    }
    cr_assert_not(str_equal(header("ETag"), tag));
    unlink(test_path("app/digits.txt"));
    cr_assert_str_eq(GET("/digits.txt"), "404 ");
}

Test(statics, never_gives_sources_private_files_or_the_targets_of_links) {
    test_write_text("app/page.JSP", "source");
    test_write_text("outside/secret.txt", "secret");
    cr_assert_eq(symlink(test_path("outside"), test_path("app/out")), 0);
    cr_assert_eq(symlink("WEB-INF/web.xml", test_path("app/link.txt")), 0);
    const char *paths[] = {
        "/page.JSP", "/page.JSP/", "/out/secret.txt",       "/out",
        "/link.txt", "/WEB-INF",   "/x/../WEB-INF/web.xml", "/../outside/secret.txt",
        "/"};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++)
        cr_assert_str_eq(ASK(.path = str_from(paths[i])), "404 ", "%s", paths[i]);
    cr_assert_str_eq(answer((struct static_request){.dispatch = DISPATCH_FORWARD,
                                                    .path = STR("/WEB-INF/web.xml")}),
                     "200 " WEB_APP(""));
}

Test(statics, serves_large_files_from_disk_and_from_jars) {
    g_autofree char *large = g_strnfill(100000, 'x');
    large[99998] = 'y';
    test_write_text("app/disk.bin", large);
    test_jar("app/WEB-INF/lib/a.jar",
             TEST_ENTRIES(TEXT_ENTRY("META-INF/resources/jar.bin", large)));
    app = app_open(NULL);
    struct str tail = STR("bytes=99997-");
    cr_assert_str_eq(ASK(.path = STR("/disk.bin"), .conditions[STATIC_RANGE] = tail), "206 xyx");
    cr_assert_str_eq(ASK(.path = STR("/jar.bin"), .conditions[STATIC_RANGE] = tail), "206 xyx");
    test_write_text("app/jar.bin", "own");
    cr_assert_str_eq(GET("/jar.bin"), "200 own");
}

static struct str tag_of_large_file(char letter) {
    g_autofree char *text = g_strnfill(100000, 'x');
    text[99999] = letter;
    test_write_text("app/bundle.js", text);
    cr_assert_eq(utime(test_path("app/bundle.js"), &(struct utimbuf){1, 1}), 0);
    g_usleep(G_USEC_PER_SEC / 10);
    ASK(.path = STR("/bundle.js"), .method = STR("HEAD"));
    struct str tag = header("ETag");
    cr_assert_str_eq(ASK(.path = STR("/bundle.js"), .conditions[STATIC_IF_NONE_MATCH] = tag),
                     "304 ");
    return tag;
}

Test(statics, tags_a_large_file_by_its_content_when_its_size_and_time_stay) {
    struct str first = tag_of_large_file('a');
    cr_assert_not(str_equal(tag_of_large_file('b'), first));
    cr_assert(str_equal(tag_of_large_file('a'), first));
}

Test(statics, never_takes_a_file_in_a_jar_for_a_folder_s_path) {
    test_jar("app/WEB-INF/lib/a.jar",
             TEST_ENTRIES(TEXT_ENTRY("META-INF/resources/page.jsp", "source"),
                          TEXT_ENTRY("META-INF/resources/plain.txt", "text")));
    app = app_open(NULL);
    const char *paths[] = {"/page.jsp",   "/page.jsp/",     "/page.jsp//",
                           "/page.jsp/.", "/page.jsp/x/..", "/plain.txt/"};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++)
        cr_assert_str_eq(ASK(.path = str_from(paths[i])), "404 ", "%s", paths[i]);
}

Test(statics, keeps_middling_files_in_memory_only_while_the_budget_lasts) {
    enum { SIZE = 2 << 20, FITTING = 32 };
    g_autofree char *text = g_strnfill(SIZE, 'x');
    text[SIZE - 2] = 'y';
    const char *first_tag = NULL;
    for (int i = 0; i < FITTING + 2; i++) {
        const char *path = arena_printf(test_arena(), "/%d.bin", i);
        test_write_text(arena_printf(test_arena(), "app%s", path), text);
        const struct static_file *file;
        cr_assert_eq(static_file_open(app, test_arena(), str_from(path), 0, &file), STATIC_FOUND);
        cr_assert_eq(file->content != NULL, i < FITTING, "file %d", i);
        first_tag = first_tag ? first_tag : file->etag;
        cr_assert_str_eq(file->etag, first_tag);
    }
    cr_assert_str_eq(ASK(.path = STR("/33.bin"), .conditions[STATIC_RANGE] = STR("bytes=-3")),
                     "206 xyx");
}
