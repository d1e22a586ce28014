/* Gives the same bytes to each parser of what a request holds. */
#include <glib.h>
#include <stdlib.h>

#include "http/access_line.h"
#include "http/cookie.h"
#include "http/date.h"
#include "http/multipart.h"
#include "http/proxy.h"
#include "http/range.h"
#include "http/status.h"
#include "http/uri.h"

static void read_target(struct arena *arena, struct str text) {
    struct str path, again;
    if (!uri_canonical_path(arena, text, &path) &&
        (uri_canonical_path(arena, uri_encode_path(arena, path), &again) ||
         !str_equal(path, again)))
        abort();
    uri_normalize_path(arena, text, &path);
    uri_path_parameter(text, STR("a"));
    form_parse(arena, text, 100, &(struct http_fields){0});
}

static void read_headers(struct arena *arena, struct str text) {
    static const char *trusted[] = {"10.0.0.0/8", "::1"};
    struct http_field fields[] = {
        {STR("Cookie"), text}, {STR("Forwarded"), text}, {STR("X-Forwarded-For"), text}};
    struct proxies *proxies =
        proxies_new(arena, (struct text_list){trusted, 2}, &(struct error){0});
    proxies_read_forwarded(proxies, arena, (struct http_fields){fields, 2});
    proxies_read_forwarded(proxies, arena, (struct http_fields){fields, 3});
    cookies_parse(arena, (struct http_fields){fields, 1});
    http_preferences(arena, text, &(struct str *){0});
    http_without_parameter(arena, text, STR("q"));
    http_date_parse(text, &(int64_t){0});
    http_ranges_parse(text, 1000, &(struct http_ranges){0});
}

static void write_back(struct arena *arena, struct str text) {
    g_autoptr(GString) line = g_string_new(NULL);
    access_line_append(line, text.len % 2, &(struct access_line){.user = text, .agent = text});
    if (strchr(line->str, '\n') != line->str + line->len - 1)
        abort();
    http_error_page(arena, 400, text);
}

static ssize_t read_a_little(void *source, void *buffer, size_t size) {
    struct str *rest = source;
    size = MIN(MIN(size, 1 + rest->len % 7), rest->len);
    memcpy(buffer, rest->data, size);
    *rest = str_slice(*rest, size, rest->len);
    return (ssize_t)size;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct arena *arena = arena_new();
    struct str text = {(const char *)data, size};
    read_target(arena, text);
    read_headers(arena, text);
    write_back(arena, text);
    struct multipart_options in_memory = {g_get_tmp_dir(), INT64_MAX, -1, -1, INT64_MAX, 100};
    multipart_parse(arena, STR("multipart/form-data; boundary=cut"), &in_memory, read_a_little,
                    &text, &(struct multipart){0}, &(struct error){0});
    arena_free(arena);
    return 0;
}
