/* What handlers are shown of a request, and what never reaches them. */
#include <sys/socket.h>

#include "rig.h"

TestSuite(request, .fini = rig_stop);

static void describe(struct exchange *exchange, void *arg UNUSED) {
    if (path_is(exchange, "/replay"))
        exchange_replace_request(exchange, STR("PUT"), STR("a/b"), bytes_from_str(STR("saved")));
    const struct http_request *request = exchange_request(exchange);
    const struct http_origin *origin = exchange_origin(exchange);
    struct bytes body = {0};
    int failure = exchange_read_all(exchange, 1000000, &body);
    rig.entered++;
    if (failure) {
        exchange_send_error(exchange, failure, NULL);
        return;
    }
    struct str trailer = http_fields_get(exchange_trailers(exchange), STR("Sum"));
    say(exchange,
        arena_printf(exchange_arena(exchange), "%s %s %s %s %s:%d %s [%.*s] %.*s",
                     request->method.data, request->uri.data, request->path.data,
                     request->query.data ? request->query.data : "-", origin->server_name,
                     origin->server_port, origin->remote_address, STR_ARG(str_from_bytes(body)),
                     (int)trailer.len, trailer.len ? trailer.data : ""));
}

static struct reply answer_to(struct str request) {
    struct client *client = client_open();
    client_send_bytes(client, request);
    return client_read_reply(client);
}

Test(request, has_its_target_both_as_sent_and_canonical) {
    rig_start(describe);
    ASSERT_TEXT(get("/a/../b%20c;x=1?q=a+b%26&r").body,
                "GET /a/../b%20c;x=1 /b c q=a+b%26&r here:80 127.0.0.1 [] ");
    ASSERT_TEXT(get("/a?").body, "GET /a /a  here:80 127.0.0.1 [] ");
    ASSERT_TEXT(get("http://there:81/a?b").body, "GET /a /a b there:81 127.0.0.1 [] ");
    ASSERT_TEXT(get("http://[::1]").body, "GET / / - [::1]:80 127.0.0.1 [] ");
    ASSERT_TEXT(answer_to(STR("GET /old HTTP/1.0\r\n\r\n")).body,
                arena_printf(test_arena(), "GET /old /old - 127.0.0.1:%d 127.0.0.1 [] ",
                             http_server_port(rig.server)));
    cr_assert_eq(answer_to(STR("OPTIONS * HTTP/1.1\r\nHost: here\r\n\r\n")).status, 200);
    cr_assert_eq(get_with("/", "Empty:\r\nPadded: \t a \t\r\nBlank: \r\n").status, 200);
}

#define POST "POST / HTTP/1.1\r\nHost: here\r\n"
#define ROW(status, text)                                                                          \
    {                                                                                              \
        status, {                                                                                  \
            text, sizeof(text) - 1                                                                 \
        }                                                                                          \
    }

Test(request, with_ambiguous_framing_is_refused_and_nothing_after_it_is_served) {
    static const struct {
        int status; /* 0 where releases of the library differ in their choice of refusal */
        struct str text;
    } rows[] = {
        ROW(400, POST "Content-Length: 0\r\nContent-Length: 5\r\n\r\n"),
        ROW(400, POST "Host: there\r\n\r\n"),
        ROW(400, POST "Content-Length: 5\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n"),
        ROW(0, POST "Transfer-Encoding: gzip, chunked\r\n\r\n0\r\n\r\n"),
        ROW(0, POST "Transfer-Encoding: chunked\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n"),
        ROW(400, "POST / HTTP/1.0\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n"),
        ROW(400, POST "Content-Length : 5\r\n\r\n"),
        ROW(400, POST "Content-Length: +5\r\n\r\n"),
        ROW(400, "GET / HTTP/1.1\r\n\r\n"),
        ROW(400, "GET / HTTP/1.1\r\nHost: a/b\r\n\r\n"),
        ROW(400, "GET / HTTP/1.1\nHost: here\n\n"),
        ROW(400, POST "A: b\nC: d\r\n\r\n"),
        ROW(400, POST "A: b\rC: d\r\n\r\n"),
        ROW(400, POST "A: b\0c\r\n\r\n"),
        ROW(400, POST "A: b\0\r\nC: d\r\n\r\n"),
        ROW(400, POST "Content-: 0\r\n Length\r\n\r\n"),
        ROW(400, POST "A: b\r\n c\r\nD: e\r\n\r\n"),
        ROW(400, POST ": hidden\r\n"),
        ROW(400, POST ":\r\n"),
        ROW(400, POST "\0hidden: a\r\n"),
        ROW(400, "GET /a b HTTP/1.1\r\nHost: here\r\n\r\n"),
        ROW(0, "GET /a\0b HTTP/1.1\r\nHost: here\r\n\r\n"),
        ROW(400, "GET /a%2Fb HTTP/1.1\r\nHost: here\r\n\r\n"),
        ROW(417, POST "Expect: a-miracle\r\n\r\n"),
    };
    rig_start(describe);
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(GString) bytes = g_string_new_len(rows[i].text.data, (gssize)rows[i].text.len);
        g_string_append(bytes, "GET /smuggled HTTP/1.1\r\nHost: here\r\n\r\n");
        struct client *client = client_open();
        client_send_bytes(client, (struct str){bytes->str, bytes->len});
        struct str all = client_read_rest(client);
        long status = all.len ? strtol(all.data + strlen("HTTP/1.1"), NULL, 10) : 0;
        cr_expect(rows[i].status ? status == rows[i].status : !status || status >= 400,
                  "row %zu gave %ld", i, status);
    }
    cr_assert_eq(rig.entered, 0);
}

Test(request, with_a_blank_after_chunked_is_read_as_chunked_or_refused) {
    rig_start(describe);
    struct reply reply =
        answer_to(STR(POST "Transfer-Encoding: chunked \r\n\r\n1\r\na\r\n0\r\n\r\n"));
    cr_assert(reply.status == 400 || strstr(reply.body.data, "[a]"));
}

Test(request, may_have_thousands_of_arguments) {
    rig_start(describe);
    g_autoptr(GString) target = g_string_new("/?a");
    for (int i = 0; i < 5000; i++)
        g_string_append(target, "&a");
    cr_assert_not_null(strstr(get(target->str).body.data, target->str + 2));
}

Test(request, past_a_limit_gets_the_status_for_it) {
    rig.limits.body_size = 100000;
    rig_start(describe);
    struct arena *arena = test_arena();
    cr_assert_eq(get_with("/", arena_printf(arena, "A: %s\r\n", pattern(16000).data)).status, 200);
    cr_assert_eq(get_with("/", arena_printf(arena, "Cookie: a=%s\r\n", pattern(12000).data)).status,
                 200);
    cr_assert_eq(get_with("/", arena_printf(arena, "A: %s\r\n", pattern(17000).data)).status, 431);
    cr_assert_eq(get(arena_printf(arena, "/%s", pattern(17000).data)).status, 414);
    struct client *huge =
        client_ask("GET", "/", arena_printf(arena, "A: %s\r\n", pattern(40000).data));
    cr_assert_eq(client_read_head(huge).status, 431);
    cr_assert_eq(client_read_reply(client_post("/", 100001)).status, 413);

    struct client *chunked = client_post("/", -1);
    client_send(chunked, "%x\r\n%s\r\n0\r\n\r\n", 5000000, pattern(5000000).data);
    cr_assert_eq(client_read_reply(chunked).status, 413);
}

Test(request, past_the_limit_on_connections_gets_a_503) {
    rig.limits.connections = 2;
    rig_start(say_hello);
    struct client *first = client_open();
    client_open();
    WAIT_UNTIL(http_server_connections(rig.server) == 2);
    cr_assert_eq(get("/").status, 503);
    client_close(first);
    WAIT_UNTIL(http_server_connections(rig.server) == 1);
    cr_assert_eq(get("/").status, 200);
}

Test(request, in_chunks_is_reassembled_with_its_trailers) {
    rig_start(describe);
    struct client *client = client_post("/", -1);
    client_send(client, "3\r\none\r\n");
    WAIT_UNTIL(http_lane_stats(rig.lane).active == 1);
    client_send(client, "4;note\r\n two\r\n0\r\nSum: 7\r\n\r\n");
    ASSERT_TEXT(client_read_reply(client).body, "POST / / - here:80 127.0.0.1 [one two] 7");
}

Test(request, with_a_small_body_that_is_slow_to_come_reaches_its_handler_meanwhile) {
    rig_start(describe);
    struct client *client = client_post("/", 2);
    client_send(client, "a");
    WAIT_UNTIL(http_lane_stats(rig.lane).active == 1);
    client_send(client, "b");
    cr_assert_not_null(strstr(client_read_reply(client).body.data, "[ab]"));
}

Test(request, is_answered_in_order_when_pipelined) {
    rig_start(describe);
    struct client *client = client_open();
    client_send(client, POST "Content-Length: 3\r\n\r\nabcGET /nowhere HTTP/1.1\r\nHost: a\r\n\r\n"
                             "GET /3 HTTP/1.1\r\nHost: here\r\n\r\n");
    ASSERT_TEXT(client_read_reply(client).body, "POST / / - here:80 127.0.0.1 [abc] ");
    cr_assert_eq(client_read_reply(client).status, 404);
    ASSERT_TEXT(client_read_reply(client).body, "GET /3 /3 - here:80 127.0.0.1 [] ");
}

Test(request, that_expects_100_continue_gets_it_unless_it_is_refused) {
    const char *headers = "Expect: 100-continue\r\nContent-Length: 2\r\n";
    rig_start(describe);
    struct client *client = client_ask("PUT", "/", headers);
    cr_assert_eq(client_read_head(client).status, 100);
    client_send(client, "ok");
    cr_assert_not_null(strstr(client_read_reply(client).body.data, "[ok]"));
    cr_assert_eq(client_read_head(client_ask("PUT", "/refused", headers)).status, 401);
}

Test(request, that_the_router_refuses_is_answered_whatever_its_body) {
    rig_start(describe);
    struct client *small = client_post("/refused", 5);
    client_send(small, "12345GET / HTTP/1.1\r\nHost: here\r\n\r\n");
    cr_assert_eq(client_read_reply(small).status, 401);
    cr_assert_eq(client_read_reply(small).status, 200);

    struct str body = pattern(20000000);
    struct client *large = client_post("/refused", (int64_t)body.len);
    client_send_bytes(large, body);
    cr_assert_eq(client_read_reply(large).status, 401);
    struct client *endless = client_post("/refused", -1);
    client_send(endless, "fffffffff\r\n%s", body.data);
    cr_assert_eq(client_read_reply(endless).status, 401);
    cr_assert_not(g_file_test(test_path("spool"), G_FILE_TEST_EXISTS));
}

Test(request, can_be_replaced_by_a_saved_one) {
    rig_start(describe);
    ASSERT_TEXT(get("/replay").body, "PUT /replay /replay - here:80 127.0.0.1 [saved] ");
}

Test(request, too_long_for_its_handler_is_a_413) {
    rig_start(describe);
    struct client *client = client_post("/", -1);
    client_send(client, "%x\r\n%s\r\n0\r\n\r\n", 1000001, pattern(1000001).data);
    cr_assert_eq(client_read_reply(client).status, 413);
}

Test(request, that_stalls_is_timed_out) {
    rig.settings.idle_timeout = 1000;
    rig_start(describe);
    struct client *idle = client_open(), *small = client_post("/", 9),
                  *large = client_post("/", 99999);
    cr_assert_eq(client_read_rest(idle).len, 0);
    cr_assert_eq(client_read_reply(small).status, 408);
    cr_assert_eq(client_read_reply(large).status, 408);
    WAIT_UNTIL(http_lane_stats(rig.lane).active == 0 && http_server_connections(rig.server) == 0);
}

static void drip_until_closed(struct client *client) {
    char byte;
    for (int i = 0; recv(client->socket, &byte, 1, MSG_DONTWAIT | MSG_PEEK) < 0 && errno == EAGAIN;
         i++) {
        cr_assert_lt(i, PATIENCE / 100);
        send(client->socket, "a", 1, MSG_NOSIGNAL);
        g_usleep(100 * 1000);
    }
}

Test(request, that_drips_is_timed_out) {
    rig.settings.idle_timeout = 1000;
    rig.settings.request_timeout = 100;
    rig_start(describe);
    struct client *head = client_open();
    client_send(head, "GET / HTTP/1.1\r\nHost: here\r\nSlow: ");
    drip_until_closed(head);
    cr_assert_eq(client_read_head(head).status, 408);
    struct client *body = client_post("/", 99999);
    drip_until_closed(body);
    cr_assert_eq(client_read_head(body).status, 408);
    struct client *line = client_open();
    drip_until_closed(line);
    cr_assert_eq(client_read_rest(line).len, 0);
}

static void describe_slowly(struct exchange *exchange, void *arg) {
    g_usleep(5000);
    describe(exchange, arg);
}

Test(request, is_answered_after_its_client_has_shut_the_sending_side) {
    rig_start(describe_slowly);
    for (size_t size = 0; size < 600000; size += 8000) {
        struct client *client = client_post("/", (int64_t)size);
        client_send_bytes(client, pattern(size));
        shutdown(client->socket, SHUT_WR);
        cr_assert_gt(client_read_reply(client).body.len, size);
    }
}

Test(request, whose_client_leaves_in_mid_body_frees_its_handler) {
    rig_start(describe);
    for (int i = 0; i < 20; i++) {
        struct client *client = client_post("/", 99999);
        client_send(client, "a little");
        client_close(client);
    }
    WAIT_UNTIL(http_lane_stats(rig.lane).requests == 20);
    WAIT_UNTIL(http_server_connections(rig.server) == 0);
}
