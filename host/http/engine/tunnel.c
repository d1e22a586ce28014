#include "http/engine/tunnel.h"

#include <errno.h>
#include <netinet/tcp.h>

#include "http/engine/connection.h"
#include "http/engine/loop.h"

struct tunnel {
    struct watch watch;
    struct exchange *exchange;
    struct MHD_UpgradeResponseHandle *handle;
    bool readable; /* as far as is known, so that most pumps make no system call */
    bool writable;
    bool done;
};

static void note_error(struct exchange *exchange, bool *ready) {
    *ready = errno == EINTR;
    if (errno != EAGAIN && errno != EINTR)
        exchange->failure = errno == ETIMEDOUT ? CLIENT_STALLED : CLIENT_LEFT;
}

static void pump_in(struct exchange *exchange, struct tunnel *tunnel) {
    struct inflow *in = &exchange->in;
    char buffer[16 * 1024];
    while (tunnel->readable && !in->complete && in->bytes->len < BODY_WINDOW) {
        ssize_t count = recv(tunnel->watch.fd, buffer, sizeof buffer, MSG_DONTWAIT);
        if (count < 0)
            note_error(exchange, &tunnel->readable);
        else
            g_string_append_len(in->bytes, buffer, count);
        in->complete = count == 0;
    }
}

static void pump_out(struct exchange *exchange, struct tunnel *tunnel) {
    GString *bytes = exchange->out.bytes;
    size_t sent = 0;
    while (tunnel->writable && sent < bytes->len) {
        ssize_t count = send(tunnel->watch.fd, bytes->str + sent, bytes->len - sent,
                             MSG_DONTWAIT | MSG_NOSIGNAL);
        if (count < 0)
            note_error(exchange, &tunnel->writable);
        else
            sent += (size_t)count;
    }
    if (sent)
        g_string_erase(bytes, 0, (gssize)sent);
}

void tunnel_pump(struct exchange *exchange) {
    struct tunnel *tunnel = exchange->tunnel;
    if (tunnel->done)
        return;
    pump_in(exchange, tunnel);
    pump_out(exchange, tunnel);
    tunnel->done = exchange->failure.status || exchange->out.aborted ||
                   (exchange->out.ended && !exchange->out.bytes->len);
    if (tunnel->done)
        shutdown(tunnel->watch.fd, SHUT_RDWR); /* which the loop sees as an event */
}

void tunnel_close(struct exchange *exchange) {
    if (!exchange->tunnel)
        return;
    exchange_lock(exchange);
    g_autofree struct tunnel *tunnel = g_steal_pointer(&exchange->tunnel);
    exchange_unlock(exchange);
    loop_unwatch(exchange->connection->loop, &tunnel->watch);
    MHD_upgrade_action(tunnel->handle, MHD_UPGRADE_ACTION_CLOSE);
}

static void on_event(struct watch *watch) {
    struct tunnel *tunnel = (struct tunnel *)watch;
    struct exchange *exchange = tunnel->exchange;
    exchange_lock(exchange);
    tunnel->readable = tunnel->writable = true;
    tunnel_pump(exchange);
    bool done = tunnel->done;
    exchange_publish(exchange);
    if (done)
        tunnel_close(exchange);
}

/* A tunnel may be silent for ever, so the kernel looks out for peers that are dead or stuck. */
static void set_socket_options(const struct connection *connection) {
    int on = 1, timeout = (int)(connection->loop->site->idle_timeout / MILLISECOND);
    setsockopt(connection->socket, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    setsockopt(connection->socket, IPPROTO_TCP, TCP_USER_TIMEOUT, &timeout, sizeof timeout);
}

static void on_upgraded(void *arg, struct MHD_Connection *connection G_GNUC_UNUSED,
                        void *context G_GNUC_UNUSED, const char *early, size_t early_size,
                        MHD_socket socket, struct MHD_UpgradeResponseHandle *handle) {
    struct exchange *exchange = arg;
    struct tunnel *tunnel = g_new(struct tunnel, 1);
    *tunnel = (struct tunnel){{socket, on_event}, exchange, handle, .writable = true};
    set_socket_options(exchange->connection);
    loop_watch(exchange->connection->loop, &tunnel->watch);
    exchange_lock(exchange);
    struct inflow *in = &exchange->in;
    in->bytes->len = in->taken = 0;
    in->spool_size = in->spool_taken = 0;
    in->complete = false;
    g_string_append_len(in->bytes, early, (gssize)early_size);
    exchange->tunnel = tunnel;
    exchange->endless = true;
    exchange_publish(exchange);
}

struct MHD_Response *tunnel_response(struct exchange *exchange) {
    return MHD_create_response_for_upgrade(on_upgraded, exchange);
}

static bool is_open_or_lost(const struct exchange *exchange) {
    return exchange->tunnel || exchange->failure.status || !exchange->attached;
}

bool exchange_upgrade(struct exchange *exchange) {
    struct outflow *out = &exchange->out;
    if (str_equal(exchange->request.protocol, STR("HTTP/1.0")))
        return false;
    /* The library insists on this header, and adds Connection itself. */
    struct str asked = exchange_header(exchange, STR("Upgrade"));
    if (!http_fields_get(out->headers, STR("Upgrade")).data)
        exchange_add_header(exchange, STR("Upgrade"), asked);
    exchange_remove_header(exchange, STR("Connection"));
    exchange_lock(exchange);
    bool possible = !out->committed;
    if (possible) {
        out->status = 101;
        out->length = -1;
        out->bytes->len = 0;
        out->upgrade = out->committed = out->due = true;
        exchange_await(exchange, is_open_or_lost);
    }
    possible &= exchange->tunnel != NULL;
    exchange_unlock(exchange);
    return possible;
}
