#include "http/engine/connection.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "http/engine/deadlines.h"
#include "http/engine/loop.h"
#include "http/engine/tls.h"
#include "http/engine/trim.h"
#include "http/engine/tunnel.h"

enum {
    LINGER_SILENCE = 2 * SECOND,
    LINGER_TIME = 30 * SECOND,
    MOST_LINGERING = 1024,
    FIRST_REQUEST_GRACE = SECOND,
    NEXT_REQUEST_GRACE = 100 * MILLISECOND,
};

struct lingering {
    struct watch watch;
    struct loop *loop;
    GList link;
    int64_t began;
    int64_t last_input;
};

/* Returns the port. */
static int format_address(const void *address, char text[INET6_ADDRSTRLEN]) {
    const struct sockaddr_in *v4 = address;
    const struct sockaddr_in6 *v6 = address;
    if (v4->sin_family == AF_INET)
        inet_ntop(AF_INET, &v4->sin_addr, text, INET6_ADDRSTRLEN);
    else if (IN6_IS_ADDR_V4MAPPED(&v6->sin6_addr))
        inet_ntop(AF_INET, v6->sin6_addr.s6_addr + 12, text, INET6_ADDRSTRLEN);
    else
        inet_ntop(AF_INET6, &v6->sin6_addr, text, INET6_ADDRSTRLEN);
    return ntohs(v4->sin_family == AF_INET ? v4->sin_port : v6->sin6_port);
}

static void note_addresses(struct connection *connection, const struct site *site) {
    connection->remote_port = format_address(
        MHD_get_connection_info(connection->handle, MHD_CONNECTION_INFO_CLIENT_ADDRESS)
            ->client_addr,
        connection->remote_address);
    connection->from_proxy = proxies_include(site->proxies, connection->remote_address);
    struct sockaddr_in6 local = {0};
    socklen_t size = sizeof local;
    if (site->any_address && getsockname(connection->socket, (void *)&local, &size) == 0)
        format_address(&local, connection->local_address);
    else
        g_strlcpy(connection->local_address, site->address, sizeof connection->local_address);
}

struct connection *connection_open(struct loop *loop, struct MHD_Connection *handle) {
    static atomic_uint_fast64_t last_id;
    struct site *site = site_ref(loop->site);
    struct connection *connection = g_new(struct connection, 1);
    *connection = (struct connection){
        .references = 1,
        .loop = loop,
        .handle = handle,
        .socket = MHD_get_connection_info(handle, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd,
        .id = ++last_id,
        .surplus = ++site->connections > site->limits.connections,
        .tls = site->tls ? tls_session_open(site->tls, handle, loop->now) : NULL,
        .link.data = connection,
        .idle_since = loop->now,
    };
    note_addresses(connection, site);
    g_queue_push_tail_link(&loop->connections, &connection->link);
    deadlines_note_activity(loop);
    return connection;
}

struct connection *connection_ref(struct connection *connection) {
    reference_add(&connection->references);
    return connection;
}

void connection_unref(struct connection *connection) {
    if (!reference_drop(&connection->references))
        return;
    site_unref(connection->loop->site);
    g_free(connection);
}

static void end_lingering(struct lingering *lingering) {
    loop_unwatch(lingering->loop, &lingering->watch);
    close(lingering->watch.fd);
    g_queue_unlink(&lingering->loop->lingering, &lingering->link);
    g_free(lingering);
}

static void ignore_input(struct watch *watch) {
    struct lingering *lingering = (struct lingering *)watch;
    lingering->last_input = lingering->loop->now;
    /* MSG_TRUNC has TCP drop the bytes without copying them. */
    ssize_t count = recv(watch->fd, NULL, INT_MAX, MSG_TRUNC | MSG_DONTWAIT);
    if (count > 0)
        count = recv(watch->fd, NULL, INT_MAX, MSG_TRUNC | MSG_DONTWAIT);
    if (count == 0 || (count < 0 && errno != EAGAIN))
        end_lingering(lingering);
}

static void linger(struct loop *loop, int socket) {
    int copy = loop->lingering.length < MOST_LINGERING ? fcntl(socket, F_DUPFD_CLOEXEC, 0) : -1;
    if (copy < 0)
        return;
    shutdown(copy, SHUT_WR);
    struct lingering *lingering = g_new(struct lingering, 1);
    *lingering =
        (struct lingering){{copy, ignore_input}, loop, {.data = lingering}, loop->now, loop->now};
    g_queue_push_tail_link(&loop->lingering, &lingering->link);
    loop_watch(loop, &lingering->watch);
    deadlines_note_activity(loop);
}

void connections_end_lingering(struct loop *loop, int64_t now) {
    for (GList *link = loop->lingering.head, *next; link; link = next) {
        struct lingering *lingering = link->data;
        next = link->next;
        if (now - lingering->last_input > LINGER_SILENCE || now - lingering->began > LINGER_TIME)
            end_lingering(lingering);
    }
}

void connection_close(struct connection *connection) {
    struct loop *loop = connection->loop;
    if (connection->linger)
        linger(loop, connection->socket);
    tls_session_close(connection->tls);
    g_queue_unlink(&loop->connections, &connection->link);
    loop->site->connections--;
    trim_note_close();
    connection_unref(connection);
}

void connection_break(struct connection *connection, struct http_failure failure) {
    if (!connection->exchange) {
        shutdown(connection->socket, SHUT_RDWR);
        return;
    }
    exchange_break(connection->exchange, failure);
    tunnel_close(connection->exchange);
}

void connection_send_last(struct connection *connection, struct str reply) {
    if (connection->tls)
        tls_session_send(connection->tls, reply);
    else
        send(connection->socket, reply.data, reply.len, MSG_NOSIGNAL | MSG_DONTWAIT);
    connection->linger = true;
}

bool connections_are_at_rest(const struct loop *loop) {
    for (const GList *link = loop->connections.head; link; link = link->next) {
        const struct connection *connection = link->data;
        int64_t grace = connection->requests ? NEXT_REQUEST_GRACE : FIRST_REQUEST_GRACE;
        if (connection->exchange ? !connection->exchange->endless
                                 : loop->now - connection->idle_since < grace)
            return false;
    }
    return true;
}
