/* site.h: what the loops and connections of one server share. Its memory, which holds the loops,
 * stays until the last exchange is gone, even after the server has stopped. */
#pragma once

#include <stdatomic.h>

#include "http/proxy.h"
#include "http/server.h"

struct site {
    atomic_int references;
    struct arena *arena;
    struct limit_settings limits;
    int64_t idle_timeout; /* in microseconds */
    int64_t request_timeout;
    bool gzip;
    bool any_address; /* so the local address differs from one connection to the next */
    const char *address;
    int port;
    const char *spool_folder;
    struct proxies *proxies;

    /* Only until the server stops. */
    http_router *router;
    void *router_arg;
    struct tls *tls;
    struct access_log *access_log;

    atomic_bool winding_down;
    atomic_int_fast64_t connections;
};

struct site *site_ref(struct site *site);
void site_unref(struct site *site);

/* The library's memory for one connection. It holds a request's head, a copy of its cookies and
 * the reply's head. It is wiped after each request, so every byte costs time. */
static inline size_t site_connection_memory(const struct site *site) {
    size_t head = (size_t)site->limits.header_size;
    return head < 8192 ? head + 8192 : 2 * head;
}
