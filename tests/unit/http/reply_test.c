/* What handlers can send. */
#include <fcntl.h>
#include <zlib.h>

#include "rig.h"

TestSuite(reply, .fini = rig_stop);

static void write_headers(struct exchange *exchange, void *arg UNUSED) {
    exchange_add_header(exchange, STR("Dropped"), STR("a"));
    say(exchange, "dropped");
    exchange_reset(exchange);
    exchange_set_status(exchange, 201);
    exchange_add_header(exchange, STR("set"), STR("first"));
    exchange_set_header(exchange, STR("Set"), STR("second"));
    exchange_add_header(exchange, STR("Empty"), STR(""));
    exchange_add_header(exchange, STR("Split"), STR("a\r\nForged: b"));
    exchange_add_header(exchange, STR("Forged: c\r\nName"), STR("d"));
    exchange_add_header(exchange, STR("Transfer-Encoding"), STR("chunked"));
    exchange_add_header(exchange, STR("content-length"), STR("4"));
    say(exchange, "kept and more");
    exchange_flush(exchange);
    exchange_set_status(exchange, 500);
    exchange_add_header(exchange, STR("Late"), STR("a"));
}

Test(reply, has_the_headers_set_before_its_commit_and_none_can_be_forged) {
    rig_start(write_headers);
    struct reply reply = get("/");
    cr_assert_eq(reply.status, 201);
    ASSERT_TEXT(reply.body, "kept");
    cr_assert_str_eq(header_of(reply, "Set"), "second");
    cr_assert_str_eq(header_of(reply, "Empty"), "");
    cr_assert_str_eq(header_of(reply, "Split"), "a  Forged: b");
    const char *absent[] = {"Dropped", "Forged", "Late", "Transfer-Encoding"};
    for (size_t i = 0; i < G_N_ELEMENTS(absent); i++)
        cr_assert_str_eq(header_of(reply, absent[i]), "(absent)");
}

static void stream(struct exchange *exchange, void *arg UNUSED) {
    exchange_add_header(exchange, STR("Content-Type"), STR("text/plain"));
    if (path_is(exchange, "/short"))
        exchange_set_length(exchange, 100);
    if (path_is(exchange, "/trailers"))
        exchange_expect_trailers(exchange);
    say(exchange, "first");
    if (!path_is(exchange, "/trailers"))
        exchange_flush(exchange);
    gate_pass();
    say(exchange, "second");
    exchange_add_trailer(exchange, STR("Sum"), STR("11"));
    if (path_is(exchange, "/failing"))
        exchange_send_error(exchange, 500, "too late");
}

Test(reply, that_is_flushed_arrives_while_its_handler_still_runs) {
    rig_start(stream);
    struct client *client = client_ask("GET", "/", "");
    cr_assert_str_eq(header_of(client_read_head(client), "Transfer-Encoding"), "chunked");
    ASSERT_TEXT(client_read_chunk(client), "first");
    struct client *old = client_open();
    client_send(old, "GET / HTTP/1.0\r\n\r\n");
    client_read_head(old);
    gate_open();
    ASSERT_TEXT(client_read_chunk(client), "second");
    ASSERT_TEXT(client_read_chunk(client), "");
    ASSERT_TEXT(client_read_rest(old), "firstsecond");
}

Test(reply, can_end_in_trailers) {
    rig_start(stream);
    gate_open();
    struct reply reply = get("/trailers");
    ASSERT_TEXT(reply.body, "firstsecond");
    ASSERT_TEXT(http_fields_get(reply.trailers, STR("Sum")), "11");
}

Test(reply, that_fails_or_ends_short_breaks_its_connection) {
    rig_start(stream);
    gate_open();
    struct client *client = client_ask("GET", "/short", "");
    cr_assert_str_eq(header_of(client_read_head(client), "Content-Length"), "100");
    ASSERT_TEXT(client_read_rest(client), "firstsecond");
    client = client_ask("GET", "/failing", "");
    cr_assert_eq(client_read_head(client).status, 200);
    ASSERT_TEXT(str_slice(client_read_rest(client), 3, 8), "first");
    cr_assert_not(
        str_ends_with(client_read_rest(client_ask("GET", "/failing", "")), STR("\r\n\r\n")));
}

static void status_from_query(struct exchange *exchange, void *arg UNUSED) {
    static char filler[20000];
    exchange_set_status(exchange, (int)strtol(exchange_request(exchange)->query.data, NULL, 10));
    if (path_is(exchange, "/sized"))
        exchange_set_length(exchange, sizeof filler);
    exchange_write(exchange, filler, sizeof filler);
    if (path_is(exchange, "/flushed")) {
        exchange_flush(exchange);
        gate_pass();
    }
}

Test(reply, without_a_body_leaves_the_connection_clean) {
    rig_start(status_from_query);
    struct client *client = client_ask("HEAD", "/?200", "");
    cr_assert_str_eq(header_of(client_read_head(client), "Content-Length"), "20000");
    const char *targets[] = {"/?204", "/sized?304", "/flushed?204"};
    for (size_t i = 0; i < G_N_ELEMENTS(targets); i++) {
        client_send(client, "GET %s HTTP/1.1\r\nHost: here\r\n\r\n", targets[i]);
        cr_assert_eq(client_read_head(client).status, i % 2 ? 304 : 204);
    }
    client_send(client, "HEAD /flushed?200 HTTP/1.1\r\nHost: here\r\n\r\n");
    struct reply unknown = client_read_head(client);
    cr_assert_eq(unknown.status, 200);
    cr_assert_str_eq(header_of(unknown, "Content-Length"), "(absent)");
    cr_assert_eq(client_read_rest(client).len, 0);
}

Test(reply, that_is_not_modified_has_the_true_length_or_none) {
    rig_start(status_from_query);
    struct reply sized = client_read_head(client_ask("GET", "/sized?304", ""));
    cr_assert_str_eq(header_of(sized, "Content-Length"), "20000");
    struct client *client = client_ask("GET", "/?304", "");
    struct reply unsized = client_read_head(client);
    cr_assert_str_eq(header_of(unsized, "Content-Length"), "(absent)");
    cr_assert_str_eq(header_of(unsized, "Connection"), "close");
    cr_assert_eq(client_read_rest(client).len, 0);
}

Test(reply, with_an_impossible_status_is_a_500) {
    rig_start(status_from_query);
    cr_assert_eq(get("/?42").status, 500);
    cr_assert_eq(get("/?1000").status, 500);
}

static void huge_header(struct exchange *exchange, void *value) {
    exchange_add_header(exchange, STR("Huge"), str_from(value));
}

Test(reply, with_more_headers_than_fit_is_a_500) {
    rig_start(NULL);
    http_lane_set_handler(rig.lane, huge_header, (void *)pattern(16000).data);
    cr_assert_eq(strlen(header_of(get("/"), "Huge")), 16000);
    http_lane_set_handler(rig.lane, huge_header, (void *)pattern(50000).data);
    cr_assert_eq(get("/").status, 500);
}

static const char *file_path;

/* The query is the length; the path says in what way to send it. */
static void send_part_of_file(struct exchange *exchange, void *arg UNUSED) {
    int64_t length = strtol(exchange_request(exchange)->query.data, NULL, 10);
    exchange_add_header(exchange, STR("Content-Type"),
                        path_is(exchange, "/image") ? STR("image/png") : STR("text/plain"));
    exchange_add_header(exchange, STR("ETag"), STR("\"tag\""));
    if (path_is(exchange, "/memory")) {
        char *body = arena_buffer(exchange_arena(exchange), (size_t)length);
        pattern_fill(body, (size_t)length, 0);
        exchange_send(exchange, (struct bytes){(uint8_t *)body, (size_t)length});
        return;
    }
    int64_t offset = path_is(exchange, "/after") ? 3 : 0;
    exchange_write(exchange, "abc", (size_t)offset);
    exchange_send_file(exchange, open(file_path, O_RDONLY), offset, length - offset);
}

static void start_with_file(void) {
    file_path = test_write("file", bytes_from_str(pattern(3000000)));
    rig_start(send_part_of_file);
}

static struct reply get_sized(const char *path, size_t size, const char *headers) {
    return get_with(arena_printf(test_arena(), "%s?%zu", path, size), headers);
}

static const char *const ways[] = {"/file", "/after", "/memory"};

Test(reply, can_be_a_file_or_borrowed_memory_of_any_size) {
    const size_t sizes[] = {3, 1000, 32768, 32769, 2999999};
    start_with_file();
    for (size_t way = 0; way < G_N_ELEMENTS(ways); way++)
        for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++)
            cr_assert(str_equal(get_sized(ways[way], sizes[i], "").body, pattern(sizes[i])),
                      "%s %zu", ways[way], sizes[i]);
    cr_assert_eq(get("/file?0").body.len, 0);
    struct reply head = client_read_head(client_ask("HEAD", "/file?2999999", ""));
    cr_assert_str_eq(header_of(head, "Content-Length"), "2999999");
}

/* As much as the bytes so far spell. */
static struct str gunzip(struct str packed, size_t room) {
    char *plain = arena_alloc(test_arena(), room + 1);
    z_stream inflater = {.next_in = (Bytef *)packed.data,
                         .avail_in = (uInt)packed.len,
                         .next_out = (Bytef *)plain,
                         .avail_out = (uInt)room + 1};
    inflateInit2(&inflater, 16 + MAX_WBITS);
    cr_assert_geq(inflate(&inflater, Z_SYNC_FLUSH), Z_OK);
    inflateEnd(&inflater);
    return (struct str){plain, inflater.total_out};
}

Test(reply, is_gzipped_when_that_is_wanted_and_worth_it) {
    const char *accept = "Accept-Encoding: br, GZIP;q=0.5\r\n";
    rig.settings.gzip = true;
    start_with_file();
    for (size_t way = 0; way < G_N_ELEMENTS(ways); way++) {
        for (size_t size = 2000; size < 3000000; size *= 30) {
            struct reply reply = get_sized(ways[way], size, accept);
            cr_assert_str_eq(header_of(reply, "Content-Encoding"), "gzip");
            cr_assert_str_eq(header_of(reply, "ETag"), "W/\"tag\"");
            cr_assert(str_equal(gunzip(reply.body, size), pattern(size)));
        }
    }
    struct reply declined = get_sized("/file", 2000, "Accept-Encoding: gzip;q=0\r\n");
    cr_assert_eq(declined.body.len, 2000);
    cr_assert_str_eq(header_of(declined, "Vary"), "Accept-Encoding");
    cr_assert_eq(get_sized("/file", 100, accept).body.len, 100);
    cr_assert_eq(get_sized("/image", 2000, accept).body.len, 2000);
}

Test(reply, that_is_gzipped_can_still_be_flushed) {
    rig.settings.gzip = true;
    rig_start(stream);
    struct client *client = client_ask("GET", "/", "Accept-Encoding: gzip\r\n");
    client_read_head(client);
    ASSERT_TEXT(gunzip(client_read_chunk(client), 100), "first");
}
