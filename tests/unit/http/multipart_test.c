#include "http/multipart.h"

#include "hostel/files.h"
#include "rig.h"

#define FIELD "--cut\r\nContent-Disposition: form-data; name=\"field\"\r\n\r\n"
#define UPLOAD "--cut\r\nContent-Disposition: form-data; name=file; filename=\"a.txt\"\r\n\r\n"
#define END "\r\n--cut--\r\n"

static struct multipart_options options = {.file_threshold = 1000,
                                           .max_file_size = -1,
                                           .max_request_size = -1,
                                           .max_memory = 1000000,
                                           .max_parts = 10};
static size_t read_size = SIZE_MAX;
static struct multipart form;
static struct error err;

static ssize_t read_some(void *source, void *buffer, size_t size) {
    struct str *rest = source;
    size = MIN(MIN(size, read_size), rest->len);
    memcpy(buffer, rest->data, size);
    *rest = str_slice(*rest, size, rest->len);
    return (ssize_t)size;
}

static enum multipart_result parse_in(struct arena *arena, struct str body) {
    options.folder = test_path("");
    return multipart_parse(arena, STR("multipart/form-data; BOUNDARY=\"cut\""), &options, read_some,
                           &body, &form, &err);
}

static enum multipart_result parse(const char *body) {
    return parse_in(test_arena(), str_from(body));
}

static struct str content_of(const struct multipart_part *part) {
    struct bytes content = part->content;
    if (part->path && !file_read(test_arena(), part->path, 10000000, &content, &err))
        cr_assert_fail("%s", err.message);
    return str_from_bytes(content);
}

Test(multipart, reads_forms_as_clients_write_them) {
    cr_assert_eq(parse("a preamble\r\n" FIELD "one\r\n--cutlery\r\n--cut \t\r\n"
                       "content-disposition: Form-Data;\r\n name=f; filename=\"C:\\x\\\"y.txt\"\r\n"
                       "Content-Type: text/plain\r\n\r\n\r\n--cut\r\n\r\nno headers\r\n--cut\r\n"
                       "Content-Disposition: form-data; name=g; filename=x;"
                       " filename*=iso-8859-1'fr'%E9\r\n\r\ntwo\r\n--cut--"),
                 MULTIPART_OK, "%s", err.message);
    cr_assert_eq(form.count, 3);
    ASSERT_TEXT(content_of(&form.parts[0]), "one\r\n--cutlery");
    ASSERT_TEXT(form.parts[0].file_name, "(absent)");
    ASSERT_TEXT(form.parts[1].file_name, "C:\\x\"y.txt");
    ASSERT_TEXT(http_fields_get(form.parts[1].headers, STR("content-type")), "text/plain");
    cr_assert_eq(form.parts[1].size, 0);
    ASSERT_TEXT(form.parts[2].file_name, "é");
    cr_assert_eq(parse("--cut--\r\n"), MULTIPART_OK);
    cr_assert_eq(form.count, 0);
}

Test(multipart, gives_the_same_content_however_the_bytes_arrive) {
    static const char *const pieces[] = {"\r\n",       "\r", "--",   "\r\n--cu",
                                         "\r\n--cut.", "a",  "\r\n-"};
    g_autoptr(GRand) random = g_rand_new_with_seed(6);
    for (int i = 0; i < 300; i++) {
        g_autoptr(GString) content = g_string_new(NULL);
        for (int count = g_rand_int_range(random, 0, i % 20 ? 600 : 60000); count--;)
            g_string_append(content, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
        read_size = (size_t)g_rand_int_range(random, 1, i % 3 ? 30 : 100000);
        g_autofree char *body =
            g_strconcat(UPLOAD, content->str, "\r\n" FIELD, content->str, END, NULL);
        cr_assert_eq(parse(body), MULTIPART_OK, "case %d: %s", i, err.message);
        cr_assert(form.count == 2 && (form.parts[0].path != NULL) == (content->len > 1000) &&
                  str_equal(content_of(&form.parts[0]), str_from(content->str)) &&
                  str_equal(content_of(&form.parts[1]), str_from(content->str)));
    }
}

Test(multipart, refuses_a_body_cut_short_at_any_byte) {
    struct str whole = STR(FIELD "a\r\n" UPLOAD "b\r\n--cut--");
    for (size_t len = 0; len < whole.len; len++)
        cr_assert_eq(parse_in(test_arena(), str_slice(whole, 0, len)), MULTIPART_MALFORMED);
}

Test(multipart, keeps_to_each_limit_and_leaves_no_file) {
    const char *large = pattern(20000).data;
    g_autofree char *upload = g_strconcat(UPLOAD, large, END, NULL);
    g_autofree char *field = g_strconcat(FIELD, large, END, NULL);
    g_autofree char *header = g_strconcat("--cut\r\nA: ", large, "\r\n\r\n" END, NULL);
    cr_assert_eq(parse(header), MULTIPART_TOO_LARGE);
    options.max_memory = 10000;
    options.file_threshold = INT64_MAX;
    cr_assert_eq(parse(field), MULTIPART_TOO_LARGE);
    struct arena *arena = arena_new();
    cr_assert_eq(parse_in(arena, str_from(upload)), MULTIPART_OK);
    const char *path = arena_strdup(test_arena(), form.parts[0].path);
    cr_assert(g_file_test(path, G_FILE_TEST_EXISTS));
    arena_free(arena);
    cr_assert_not(g_file_test(path, G_FILE_TEST_EXISTS));

    options.max_file_size = 19999;
    cr_assert_eq(parse(upload), MULTIPART_TOO_LARGE);
    cr_assert_not_null(strstr(err.message, "\"file\" is larger than 19999"));
    options.max_file_size = -1;
    options.max_request_size = 20000;
    cr_assert_eq(parse(upload), MULTIPART_TOO_LARGE);
    options.max_parts = 1;
    cr_assert_eq(parse(FIELD "a" END), MULTIPART_OK);
    cr_assert_eq(parse(FIELD "a\r\n" FIELD "b" END), MULTIPART_TOO_LARGE);
}
