/* Lanes, threads and the server's life. */
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include "rig.h"

TestSuite(lane, .fini = rig_stop);

static void block(struct exchange *exchange, void *arg UNUSED) {
    gate_pass();
    say(exchange, "old");
}

static void say_argument(struct exchange *exchange, void *text) {
    say(exchange, text);
}

static struct client **ask_many(size_t count) {
    struct client **clients = ARENA_ARRAY(test_arena(), struct client *, count);
    for (size_t i = 0; i < count; i++)
        clients[i] = client_ask("GET", arena_printf(test_arena(), "/%zu", i), "");
    return clients;
}

static void expect_from_all(struct client **clients, size_t count, const char *text) {
    for (size_t i = 0; i < count; i++)
        ASSERT_TEXT(client_read_reply(clients[i]).body, text);
}

Test(lane, handlers_that_block_stall_no_one) {
    rig_start(block);
    struct client **clients = ask_many(400);
    WAIT_UNTIL(rig.entered == 400);
    ASSERT_TEXT(get("/other").body, "hello");
    gate_open();
    expect_from_all(clients, 400, "old");
}

Test(lane, refuses_requests_beyond_its_caps) {
    rig.max_threads = 2;
    rig.max_queued = 3;
    rig_start(block);
    struct client **clients = ask_many(5);
    WAIT_UNTIL(rig.entered == 2 && http_lane_stats(rig.lane).queued == 3);
    cr_assert_eq(get("/").status, 503);
    ASSERT_TEXT(get("/other").body, "hello");
    gate_open();
    expect_from_all(clients, 5, "old");
    struct http_lane_stats stats = http_lane_stats(rig.lane);
    cr_assert(stats.requests == 5 && stats.rejected == 1 && stats.errors == 0);
}

Test(lane, changes_its_handler_with_no_failed_request) {
    rig.max_queued = 1;
    rig_start(block);
    struct client *begun = client_ask("GET", "/", "");
    WAIT_UNTIL(rig.entered == 1);
    http_lane_hold(rig.lane);
    struct client **held = ask_many(20);
    WAIT_UNTIL(http_lane_stats(rig.lane).queued == 20);
    cr_assert_not(http_lane_drain(rig.lane, &rig, 10));
    cr_assert(http_lane_drain(rig.lane, "another handler's", 0));
    gate_open();
    cr_assert(http_lane_drain(rig.lane, &rig, PATIENCE));
    http_lane_set_handler(rig.lane, say_argument, "new");
    http_lane_release(rig.lane);
    ASSERT_TEXT(client_read_reply(begun).body, "old");
    expect_from_all(held, 20, "new");
    http_lane_set_handler(rig.lane, NULL, NULL);
    cr_assert_eq(get("/").status, 503);
}

static _Thread_local uint64_t allocated;

static uint64_t read_allocated(void) {
    return allocated;
}

static int64_t thread_cpu(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static void spin_and_fail(struct exchange *exchange, void *arg UNUSED) {
    for (int64_t until = thread_cpu() + 2000; thread_cpu() < until;)
        continue;
    allocated += 1000;
    exchange_set_status(exchange, 500);
}

Test(lane, counts_errors_cpu_and_allocation) {
    http_threads_set_allocation_meter(read_allocated);
    rig_start(spin_and_fail);
    for (int i = 0; i < 10; i++)
        get("/");
    cr_assert_eq(http_lane_stats(rig.lane).errors, 10);
    cr_assert_geq(http_lane_stats(rig.lane).latency_microseconds, 20000);
    WAIT_UNTIL(http_lane_stats(rig.lane).cpu_microseconds >= 19000);
    WAIT_UNTIL(http_lane_stats(rig.lane).allocated_bytes >= 9900);
    cr_assert_eq(http_lane_stats(rig.neighbour).cpu_microseconds, 0);
}

static pthread_key_t mark;
static atomic_int marked_threads;

static void unmark(void *unused UNUSED) {
    marked_threads--;
}

static void mark_thread(struct exchange *exchange, void *arg) {
    volatile char deep[1000 * 1000]; /* as a JVM's stack is */
    deep[0] = 1;
    if (deep[0] && !pthread_getspecific(mark)) {
        pthread_setspecific(mark, arg);
        marked_threads++;
    }
    if (!path_is(exchange, "/quick"))
        gate_pass();
}

Test(lane, threads_can_be_renewed_whether_idle_busy_or_in_a_loop) {
    pthread_key_create(&mark, unmark);
    rig_start(mark_thread);
    struct client **busy = ask_many(3);
    WAIT_UNTIL(rig.entered == 3);
    for (int i = 0; i < 100; i++)
        get("/quick");
    cr_assert_gt(marked_threads, 3);
    http_threads_renew();
    WAIT_UNTIL(marked_threads == 3);
    gate_open();
    expect_from_all(busy, 3, "");
    WAIT_UNTIL(marked_threads == 0);
    cr_assert_eq(get("/quick").status, 200);
}

Test(lane, a_drain_closes_the_port_and_lets_requests_end) {
    rig_start(block);
    struct client *begun = client_ask("GET", "/", ""), *kept = client_ask("GET", "/other", "");
    cr_assert_str_neq(header_of(client_read_reply(kept), "Connection"), "close");
    WAIT_UNTIL(rig.entered == 1);
    cr_assert_not(http_server_drain(rig.server, 10));
    client_send(kept, "GET /other HTTP/1.1\r\nHost: here\r\n\r\n");
    cr_assert_str_eq(header_of(client_read_reply(kept), "Connection"), "close");
    gate_open();
    cr_assert(http_server_drain(rig.server, PATIENCE));
    rig_stop();
    ASSERT_TEXT(client_read_reply(begun).body, "old");
}

Test(lane, a_server_can_stop_under_running_and_queued_requests) {
    rig.max_threads = 5;
    rig_start(block);
    struct client **clients = ask_many(10);
    WAIT_UNTIL(rig.entered == 5 && http_lane_stats(rig.lane).queued == 5);
    http_server_stop(g_steal_pointer(&rig.server));
    for (size_t i = 0; i < 10; i++)
        cr_assert_eq(client_read_rest(clients[i]).len, 0);
    gate_open();
    WAIT_UNTIL(http_lane_stats(rig.lane).requests == 10);
    cr_assert_eq(rig.entered, 5);
}

Test(lane, several_loops_share_a_port_that_no_other_server_can_take) {
    rig.settings.loops = 3;
    rig_start(say_hello);
    expect_from_all(ask_many(100), 100, "hello");
    struct error err = {0};
    rig.settings.listener.port = http_server_port(rig.server);
    cr_assert_null(rig_try_start(&err));
    cr_assert_not_null(strstr(err.message, "in use"), "%s", err.message);
}

Test(lane, thousands_of_connections_can_be_idle) {
    rig_start(say_hello);
    struct rlimit descriptors;
    getrlimit(RLIMIT_NOFILE, &descriptors);
    int64_t count = MIN(10000, (int64_t)descriptors.rlim_cur / 2 - 100);
    struct client *first = client_open();
    for (int64_t i = 1; i < count; i++)
        client_open();
    WAIT_UNTIL(http_server_connections(rig.server) == count);
    client_send(first, "GET / HTTP/1.1\r\nHost: here\r\n\r\n");
    ASSERT_TEXT(client_read_reply(first).body, "hello");
}

static void finish(struct exchange *exchange, void *arg UNUSED) {
    say(exchange, exchange_request(exchange)->query.data);
    exchange_finish(exchange);
}

/* Repeats the query, in the way that its number picks. */
static void answer_somehow(struct exchange *exchange, void *arg) {
    long number = strtol(exchange_request(exchange)->query.data, NULL, 10);
    exchange_detach(exchange);
    if (number % 3 == 0)
        exchange_flush(exchange);
    if (number % 11 == 0)
        g_usleep(number % 3000);
    if (number % 97 == 0)
        http_threads_renew();
    if (number % 5 == 0)
        exchange_spawn(exchange, finish, arg);
    else if (number % 7 == 0)
        exchange_after(exchange, 1, finish, arg);
    else
        finish(exchange, arg);
}

Test(lane, every_client_gets_its_own_reply_in_a_seeded_crowd) {
    enum { CLIENTS = 128, ROUNDS = 30 };
    rig.settings.loops = 2;
    rig.max_threads = 8;
    rig_start(answer_somehow);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    struct client *clients[CLIENTS] = {0};
    int numbers[CLIENTS];
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < CLIENTS; i++) {
            numbers[i] = g_rand_int_range(random, 1, 1000000);
            clients[i] = clients[i] ? clients[i] : client_open();
            client_send(clients[i], "GET /%d?%d HTTP/1.1\r\nHost: here\r\n\r\n", i, numbers[i]);
        }
        for (int i = 0; i < CLIENTS; i++) {
            if (numbers[i] % 13 == 0)
                client_close(g_steal_pointer(&clients[i]));
            else if (strtol(client_read_reply(clients[i]).body.data, NULL, 10) != numbers[i])
                cr_assert_fail("round %d: client %d got another's reply", round, i);
        }
    }
    WAIT_UNTIL(http_lane_stats(rig.lane).active == 0 && http_lane_stats(rig.lane).threads == 0);
}
