/* Bodies far larger than the engine's buffers. */
#include <sys/socket.h>

#include "rig.h"

enum { LARGE = 24 * 1000 * 1000, ENDLESS = 1000 * 1000 * 1000, BLOCK = 10000 };

static atomic_int_fast64_t moved;
static atomic_int failure;

TestSuite(streaming, .fini = rig_stop);

static void echo(struct exchange *exchange, void *arg UNUSED) {
    char block[BLOCK];
    if (path_is(exchange, "/sized"))
        exchange_set_length(exchange, exchange_request(exchange)->content_length);
    for (ssize_t count; (count = exchange_read(exchange, block, sizeof block)) > 0;)
        exchange_write(exchange, block, (size_t)count);
}

Test(streaming, a_handler_can_reply_while_it_still_reads) {
    rig_start(echo);
    struct str body = pattern(LARGE);
    struct client *client = client_post("/sized", LARGE);
    client_send_bytes(client, body);
    cr_assert(str_equal(client_read_reply(client).body, body));
    client_send(client, "POST / HTTP/1.1\r\nHost: here\r\nTransfer-Encoding: chunked\r\n\r\n");
    client_send(client, "%x\r\n%s\r\n0\r\n\r\n", LARGE, body.data);
    cr_assert(str_equal(client_read_reply(client).body, body));
}

static void check_upload(struct exchange *exchange, void *arg UNUSED) {
    char block[BLOCK];
    gate_pass();
    ssize_t count;
    while ((count = exchange_read(exchange, block, sizeof block)) > 0 &&
           pattern_matches(block, (size_t)count, moved))
        moved += count;
    say(exchange, count ? "wrong" : "right");
}

Test(streaming, an_upload_is_held_back_while_its_handler_is_behind) {
    rig_start(check_upload);
    struct client *client = client_post("/", -1);
    char block[BLOCK];
    int64_t sent = 0;
    client_send(client, "%x\r\n", ENDLESS);
    for (int refusals = 0; refusals < 100;) {
        pattern_fill(block, sizeof block, sent);
        ssize_t count = send(client->socket, block, sizeof block, MSG_DONTWAIT);
        sent += MAX(count, 0);
        cr_assert_lt(sent, ENDLESS / 5);
        refusals = count > 0 ? 0 : refusals + 1;
        if (refusals)
            g_usleep(1000);
    }
    gate_open();
    WAIT_UNTIL(moved == sent);
    cr_assert_not(g_file_test(test_path("spool"), G_FILE_TEST_EXISTS));
}

Test(streaming, a_large_upload_arrives_whole) {
    rig_start(check_upload);
    gate_open();
    struct client *client = client_post("/", LARGE);
    client_send_bytes(client, pattern(LARGE));
    ASSERT_TEXT(client_read_reply(client).body, "right");
    cr_assert_eq(moved, LARGE);
}

Test(streaming, a_reply_that_ignores_a_large_upload_arrives_before_its_end) {
    rig_start(say_hello);
    struct client *client = client_post("/", ENDLESS);
    client_send_bytes(client, pattern(LARGE));
    ASSERT_TEXT(client_read_reply(client).body, "hello");
}

static void pour(struct exchange *exchange, void *arg UNUSED) {
    char block[BLOCK];
    do {
        pattern_fill(block, sizeof block, moved);
        moved += BLOCK;
    } while (exchange_write(exchange, block, sizeof block) && moved < ENDLESS);
    failure = exchange_failure(exchange).status;
}

Test(streaming, a_writer_waits_for_its_client_and_learns_when_it_leaves) {
    rig_start(pour);
    struct client *client = client_ask("GET", "/", "");
    client_read_head(client);
    for (int64_t read = 0; read < LARGE;) {
        struct str chunk = client_read_chunk(client);
        if (!chunk.len || !pattern_matches(chunk.data, chunk.len, read))
            cr_assert_fail("wrong bytes at %jd", read);
        read += (int64_t)chunk.len;
    }
    client_close(client);
    WAIT_UNTIL(failure);
    cr_assert_eq(failure, 400);
    cr_assert_lt(moved, ENDLESS / 5);
}

Test(streaming, a_client_that_stops_reading_is_timed_out) {
    rig.settings.idle_timeout = 1000;
    rig_start(pour);
    client_ask("GET", "/", "");
    WAIT_UNTIL(failure);
    cr_assert_eq(failure, 408);
}

static void upgrade_and_echo(struct exchange *exchange, void *arg) {
    exchange_add_header(exchange, STR("Connection"), STR("keep-alive, Upgrade"));
    if (!exchange_upgrade(exchange))
        return;
    say(exchange, "ready;");
    echo(exchange, arg);
    say(exchange, ";bye");
}

static struct client *upgraded(void) {
    rig_start(upgrade_and_echo);
    struct client *client = client_open();
    client_send(client, "GET / HTTP/1.1\r\nHost: here\r\nConnection: Upgrade\r\nUpgrade: echo\r\n"
                        "\r\nearly");
    struct reply reply = client_read_head(client);
    cr_assert_eq(reply.status, 101);
    cr_assert_str_eq(header_of(reply, "Upgrade"), "echo");
    cr_assert_str_eq(header_of(reply, "Connection"), "Upgrade");
    ASSERT_TEXT(client_read(client, 11), "ready;early");
    return client;
}

static void *send_much_and_end(void *arg) {
    struct client *client = arg;
    g_autofree char *bytes = g_malloc(LARGE);
    pattern_fill(bytes, LARGE, 0);
    client_send_bytes(client, (struct str){bytes, LARGE});
    shutdown(client->socket, SHUT_WR);
    return NULL;
}

Test(streaming, an_upgraded_connection_carries_bytes_both_ways_at_once) {
    struct client *client = upgraded();
    pthread_t sender;
    pthread_create(&sender, NULL, send_much_and_end, client);
    cr_assert(str_equal(client_read(client, LARGE), pattern(LARGE)));
    ASSERT_TEXT(client_read_rest(client), ";bye");
    pthread_join(sender, NULL);
    WAIT_UNTIL(http_server_connections(rig.server) == 0);
}

Test(streaming, an_upgraded_connection_holds_up_no_shutdown) {
    struct client *client = upgraded();
    cr_assert(http_server_drain(rig.server, PATIENCE));
    rig_stop();
    ASSERT_TEXT(client_read_rest(client), "");
    cr_assert_eq(http_lane_stats(rig.lane).active, 0);
}
