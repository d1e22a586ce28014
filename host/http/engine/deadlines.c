#include "http/engine/deadlines.h"

#include <poll.h>
#include <sys/ioctl.h>

#include "http/engine/connection.h"
#include "http/engine/response.h"

enum {
    SWEEP_EVERY = SECOND / 2,
    SLOWEST_UPLOAD = 100,          /* bytes a second */
    HALF_CLOSE_GRACE = 2 * SECOND, /* a client that has only shut its sending side looks the same */
};

void deadlines_note_activity(struct loop *loop) {
    loop->sweep_due = MIN(loop->sweep_due, loop->now + SWEEP_EVERY);
}

static bool has_hung_up(const struct connection *connection) {
    return poll(&(struct pollfd){connection->socket, POLLRDHUP, 0}, 1, 0) > 0;
}

/* The library misses an end of input that arrives together with the last bytes. */
static bool client_has_left(const struct connection *connection) {
    int unread = 1;
    return has_hung_up(connection) && ioctl(connection->socket, FIONREAD, &unread) == 0 && !unread;
}

/* The library does not watch a suspended connection, so a long poll or an event stream would
 * outlast its client until its next write. */
static bool is_parked_for_nobody(const struct loop *loop, struct exchange *exchange) {
    if (loop->now - exchange->arrived < HALF_CLOSE_GRACE)
        return false;
    exchange_lock(exchange);
    bool parked = exchange->detached && exchange->suspended == SUSPENDED_FOR_REPLY;
    exchange_unlock(exchange);
    return parked && has_hung_up(exchange->connection);
}

static bool is_too_slow(const struct loop *loop, struct exchange *exchange) {
    const struct site *site = loop->site;
    struct wire *wire = &exchange->wire;
    if (!wire->head_read)
        return loop->now - exchange->arrived > site->request_timeout;
    wire->body_wait += loop->now - MAX(loop->last_sweep, exchange->arrived);
    exchange_lock(exchange);
    bool holds_no_thread = exchange->detached;
    exchange_unlock(exchange);
    return !holds_no_thread &&
           (wire->body_wait - site->idle_timeout) / (SECOND / SLOWEST_UPLOAD) > wire->received;
}

/* Returns when the connection needs the next look. */
static int64_t check(struct loop *loop, struct connection *connection) {
    struct exchange *exchange = connection->exchange;
    if (!exchange) {
        /* The bytes of a request line or handshake keep the library's own time-out away. */
        int64_t due =
            connection->idle_since + loop->site->idle_timeout + loop->site->request_timeout;
        if (loop->now >= due)
            connection_break(connection, (struct http_failure){0});
        return due;
    }
    if (exchange->tunnel)
        return NEVER;
    if (exchange->wire.body_read || exchange->wire.answered) {
        if (is_parked_for_nobody(loop, exchange))
            connection_break(connection, CLIENT_LEFT);
        return loop->now;
    }
    if (exchange->wire.held_back || loop->now - exchange->arrived < SWEEP_EVERY)
        return loop->now;
    if (client_has_left(connection)) {
        connection_break(connection, CLIENT_LEFT);
    } else if (is_too_slow(loop, exchange)) {
        response_interrupt_with(exchange, CLIENT_STALLED);
        connection_break(connection, CLIENT_STALLED);
    }
    return loop->now;
}

void deadlines_sweep(struct loop *loop) {
    connections_end_lingering(loop, loop->now);
    int64_t due = loop->lingering.length ? loop->now : NEVER;
    for (GList *link = loop->connections.head; link; link = link->next) {
        int64_t next = check(loop, link->data);
        due = MIN(due, next);
    }
    loop->last_sweep = loop->now;
    loop->sweep_due = MAX(due, loop->now + SWEEP_EVERY);
}
