/* connection.h: one client's socket. The loop owns it; exchanges hold references, and on their
 * threads use only the part that is fixed. */
#pragma once

#include <netinet/in.h>

#include "http/engine/state.h"

struct connection {
    atomic_int references;

    /* Fixed. The handle and the socket are valid while an exchange is attached. */
    struct loop *loop;
    struct MHD_Connection *handle;
    int socket;
    uint64_t id;
    char remote_address[INET6_ADDRSTRLEN];
    int remote_port;
    char local_address[INET6_ADDRSTRLEN];
    bool from_proxy;
    bool surplus; /* past the limit on connections */
    struct tls_session *tls;
    struct tls_facts tls_facts; /* from the first request on */

    GList link;
    struct exchange *exchange;
    uint64_t requests;
    int64_t idle_since;
    bool linger; /* the client may still be sending when the library closes */
};

struct connection *connection_open(struct loop *loop, struct MHD_Connection *handle);
void connection_close(struct connection *connection);
struct connection *connection_ref(struct connection *connection);
void connection_unref(struct connection *connection);

/* Has the library close the connection, whatever it is waiting for. */
void connection_break(struct connection *connection, struct http_failure failure);

/* Writes past the library, which cannot reply while a request is incomplete. What the socket does
 * not take at once is lost, and the connection must be closed next. */
void connection_send_last(struct connection *connection, struct str reply);

/* A socket that is closed with unread input is reset, which can destroy the reply. So such sockets
 * linger, and are read and ignored until the client closes. This ends those that are due. */
void connections_end_lingering(struct loop *loop, int64_t now);

/* For a drain: whether no request is in flight or likely to be on its way. */
bool connections_are_at_rest(const struct loop *loop);
