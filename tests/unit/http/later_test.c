/* Exchanges that outlive their handlers. */
#include "rig.h"

static struct exchange *_Atomic parked;
static atomic_int_fast64_t moved;

TestSuite(later, .fini = rig_stop);

static void park(struct exchange *exchange, void *arg UNUSED) {
    exchange_detach(exchange);
    parked = exchange;
}

static struct exchange *await_parked(void) {
    WAIT_UNTIL(parked && http_lane_stats(rig.lane).threads == 0);
    return atomic_exchange(&parked, NULL);
}

static void say_word(struct exchange *exchange, void *word) {
    say(exchange, word);
}

static void say_last_word(struct exchange *exchange, void *word) {
    say(exchange, word);
    exchange_finish(exchange);
}

Test(later, any_thread_can_finish_and_a_reference_outlasts_that) {
    rig_start(park);
    struct client *client = client_ask("GET", "/", "");
    struct exchange *exchange = exchange_ref(await_parked());
    cr_assert_not(http_lane_drain(rig.lane, &rig, 10));
    say_last_word(exchange, "late");
    ASSERT_TEXT(client_read_reply(client).body, "late");
    cr_assert(http_lane_drain(rig.lane, &rig, PATIENCE));
    rig_stop();
    cr_assert_not(exchange_write(exchange, "a", 1));
    cr_assert_eq(exchange_read(exchange, &(char){0}, 1), -1);
    cr_assert_str_eq(exchange_origin(exchange)->server_name, "here");
    exchange_unref(exchange);
}

static void post_words(struct exchange *exchange, void *arg UNUSED) {
    exchange_detach(exchange);
    exchange_post(exchange, say_word, "2");
    exchange_post(exchange, say_last_word, "3");
    exchange_post(exchange, say_word, "dropped");
    g_usleep(10 * 1000);
    say(exchange, "1");
}

Test(later, callbacks_run_in_order_after_the_handler) {
    rig_start(post_words);
    ASSERT_TEXT(get("/").body, "123");
}

static void set_timers(struct exchange *exchange, void *arg UNUSED) {
    exchange_detach(exchange);
    exchange_after(exchange, 0, say_last_word, "replaced");
    g_usleep(10 * 1000);
    exchange_after(exchange, INT64_MAX, say_last_word, "never");
    exchange_after(exchange, 20, say_last_word, "on time");
}

Test(later, a_timer_replaces_the_one_before) {
    rig_start(set_timers);
    ASSERT_TEXT(get("/").body, "on time");
}

static void wait_at_gate(struct exchange *exchange UNUSED, void *arg UNUSED) {
    gate_pass();
}

Test(later, a_drain_waits_for_a_task_even_after_the_finish) {
    rig_start(park);
    client_ask("GET", "/", "");
    struct exchange *exchange = exchange_ref(await_parked());
    exchange_finish(exchange);
    cr_assert(http_lane_drain(rig.lane, &rig, PATIENCE));
    exchange_spawn(exchange, wait_at_gate, NULL);
    exchange_unref(exchange);
    cr_assert_not(http_lane_drain(rig.lane, &rig, 10));
    gate_open();
    cr_assert(http_lane_drain(rig.lane, &rig, PATIENCE));
    cr_assert_eq(rig.entered, 1);
}

Test(later, breaking_a_lane_tells_those_that_wait) {
    rig_start(park);
    struct client *client = client_ask("GET", "/", "");
    exchange_when_broken(await_parked(), say_last_word, "lost");
    http_lane_break(rig.lane, &rig);
    cr_assert(http_lane_drain(rig.lane, &rig, PATIENCE));
    cr_assert_eq(client_read_rest(client).len, 0);
}

Test(later, those_that_wait_are_told_when_their_clients_leave) {
    rig_start(park);
    for (int flushed = 0; flushed < 2; flushed++) {
        struct client *client = client_ask("GET", "/", "");
        struct exchange *exchange = await_parked();
        if (flushed) {
            exchange_flush(exchange);
            client_read_head(client);
        }
        exchange_when_broken(exchange, say_last_word, "lost");
        client_close(client);
    }
    cr_assert(http_lane_drain(rig.lane, &rig, PATIENCE));
    WAIT_UNTIL(http_server_connections(rig.server) == 0);
}

enum { SIZE = 20 * 1000 * 1000, BLOCK = 10000 };

static void write_while_ready(struct exchange *exchange, void *arg UNUSED) {
    char block[BLOCK];
    for (int64_t at; (at = exchange_written(exchange)) < moved && exchange_writable(exchange);) {
        pattern_fill(block, sizeof block, at);
        exchange_write(exchange, block, sizeof block);
    }
    if (exchange_written(exchange) < moved)
        exchange_when_writable(exchange, write_while_ready, NULL);
    else
        exchange_finish(exchange);
}

static void read_while_ready(struct exchange *exchange, void *arg UNUSED) {
    char block[BLOCK];
    exchange_detach(exchange);
    exchange_set_nonblocking(exchange);
    while (exchange_readable(exchange)) {
        ssize_t count = exchange_read(exchange, block, sizeof block);
        if (count <= 0) {
            exchange_when_writable(exchange, write_while_ready, NULL);
            return;
        }
        moved += count;
    }
    exchange_when_readable(exchange, read_while_ready, NULL);
}

Test(later, readiness_callbacks_move_large_bodies_and_hold_no_thread) {
    rig_start(read_while_ready);
    struct str body = pattern(SIZE);
    struct client *client = client_post("/", SIZE);
    client_send_bytes(client, str_slice(body, 0, SIZE / 2));
    WAIT_UNTIL(moved == SIZE / 2 && http_lane_stats(rig.lane).threads == 0);
    client_send_bytes(client, str_slice(body, SIZE / 2, SIZE));
    WAIT_UNTIL(moved == SIZE && http_lane_stats(rig.lane).threads == 0);
    cr_assert(str_equal(client_read_reply(client).body, body));
}
