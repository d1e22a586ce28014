/* Opens a port and starts and stops its loops. */
#include <arpa/inet.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

#include "hostel/parallel.h"
#include "http/engine/access_log.h"
#include "http/engine/loop.h"
#include "http/engine/tls.h"

enum {
    MOST_LOOPS = 16,
    SURPLUS_CONNECTIONS = 256, /* are taken past the limit, to be told so; further ones wait */
    SPARE_DESCRIPTORS = 65536, /* for jars, files and the apps' own sockets */
    DRAIN_POLL = 2 * MILLISECOND,
};

struct http_server {
    struct site *site;
    struct loop **loops;
    size_t loop_count;
};

static void prepare_process(const struct limit_settings *limits) {
    struct rlimit descriptors;
    rlim_t wanted = (rlim_t)limits->connections * 2 + SPARE_DESCRIPTORS;
    if (getrlimit(RLIMIT_NOFILE, &descriptors) == 0 && descriptors.rlim_cur < wanted) {
        descriptors.rlim_cur = MIN(wanted, descriptors.rlim_max);
        setrlimit(RLIMIT_NOFILE, &descriptors);
    }
    /* sendfile has no MSG_NOSIGNAL. The JVM's own handler, if it is there, ignores it too. */
    struct sigaction broken_pipe;
    if (sigaction(SIGPIPE, NULL, &broken_pipe) == 0 && broken_pipe.sa_handler == SIG_DFL)
        signal(SIGPIPE, SIG_IGN);
}

struct address {
    struct sockaddr_storage storage;
    socklen_t size;
};

static bool resolve(const struct listener_settings *settings, struct address *address,
                    struct error *err) {
    char port[24];
    snprintf(port, sizeof port, "%d", (int)settings->port);
    struct addrinfo hints = {.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM}, *found;
    int failure = getaddrinfo(settings->address, port, &hints, &found);
    if (failure)
        return error_set(err, "cannot listen on %s: %s", settings->address, gai_strerror(failure));
    address->size = found->ai_addrlen;
    memcpy(&address->storage, found->ai_addr, address->size);
    freeaddrinfo(found);
    return true;
}

static void set_option(int socket, int level, int name, int value) {
    setsockopt(socket, level, name, &value, sizeof value);
}

/* Each loop has its own listener, and the kernel spreads the connections. The first is bound
 * before it allows sharing, so that a port which another host is using is still an error. It also
 * puts the port that it got into `address`. */
static int open_listener(struct address *address, bool first, bool shared) {
    int listener =
        socket(address->storage.ss_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (listener < 0)
        return -1;
    set_option(listener, SOL_SOCKET, SO_REUSEADDR, 1);
    set_option(listener, SOL_SOCKET, SO_REUSEPORT, !first);
    set_option(listener, IPPROTO_TCP, TCP_NODELAY, 1);
    set_option(listener, SOL_SOCKET, SO_KEEPALIVE, 1); /* a parked request may be silent for ever */
    if (address->storage.ss_family == AF_INET6)
        set_option(listener, IPPROTO_IPV6, IPV6_V6ONLY, 0);
    if (bind(listener, (void *)&address->storage, address->size) == 0) {
        set_option(listener, SOL_SOCKET, SO_REUSEPORT, shared);
        if (listen(listener, INT_MAX) == 0 &&
            getsockname(listener, (void *)&address->storage, &address->size) == 0)
            return listener;
    }
    int cause = errno;
    close(listener);
    errno = cause;
    return -1;
}

static void note_address(struct site *site, const struct address *address) {
    char host[NI_MAXHOST] = "", port[NI_MAXSERV] = "";
    getnameinfo((const void *)&address->storage, address->size, host, sizeof host, port,
                sizeof port, NI_NUMERICHOST | NI_NUMERICSERV);
    site->address = arena_strdup(site->arena, host);
    site->port = (int)strtol(port, NULL, 10);
    site->any_address = strcmp(host, "0.0.0.0") == 0 || strcmp(host, "::") == 0;
}

/* Half of the cores: the other half is for workers, the collector and the kernel's network code. */
static size_t count_loops(const struct http_settings *settings) {
    size_t half = parallel_width() / 2;
    return settings->loops > 0 ? (size_t)settings->loops : CLAMP(half, 1, MOST_LOOPS);
}

static bool start_loops(struct http_server *server, const struct http_settings *settings,
                        struct error *err) {
    struct site *site = server->site;
    struct address address = {0};
    if (!resolve(&settings->listener, &address, err))
        return false;
    size_t count = count_loops(settings);
    /* The kernel's spread is uneven, so a loop may need more than its share. */
    size_t limit = (size_t)site->limits.connections / MAX(count / 2, 1) + SURPLUS_CONNECTIONS;
    server->loops = ARENA_ARRAY(site->arena, struct loop *, count);
    for (size_t i = 0; i < count; i++) {
        int listener = open_listener(&address, i == 0, count > 1);
        if (listener < 0)
            return error_set_errno(err, "cannot listen on %s port %d", settings->listener.address,
                                   (int)settings->listener.port);
        if (i == 0)
            note_address(site, &address);
        server->loops[i] = loop_start(site, listener, limit, err);
        if (!server->loops[i])
            return false;
        server->loop_count++;
    }
    return true;
}

static bool open_site(struct site *site, const struct http_settings *settings, struct error *err) {
    const struct listener_settings *listener = &settings->listener;
    site->proxies = proxies_new(site->arena, settings->trusted_proxies, err);
    if (!site->proxies)
        return false;
    if (listener->tls_certificate) {
        site->tls = tls_new(listener->tls_certificate, listener->tls_key, err);
        if (!site->tls)
            return false;
    }
    if (settings->access_log)
        site->access_log = access_log_open(settings->access_log, settings->access_log_format, err);
    return site->access_log || !settings->access_log;
}

struct http_server *http_server_start(const struct http_server_options *options,
                                      struct error *err) {
    const struct http_settings *settings = options->settings;
    struct arena *arena = arena_new();
    struct http_server *server = ARENA_NEW(arena, struct http_server);
    server->site = ARENA_NEW(arena, struct site);
    *server->site = (struct site){
        .references = 1,
        .arena = arena,
        .limits = *options->limits,
        .idle_timeout = settings->idle_timeout * MILLISECOND,
        .request_timeout = settings->request_timeout * MILLISECOND,
        .gzip = settings->gzip,
        .spool_folder = arena_strdup(arena, options->spool_folder),
        .router = options->router,
        .router_arg = options->router_arg,
    };
    prepare_process(options->limits);
    if (open_site(server->site, settings, err) && start_loops(server, settings, err))
        return server;
    http_server_stop(server);
    return NULL;
}

int http_server_port(const struct http_server *server) {
    return server->site->port;
}

int64_t http_server_connections(const struct http_server *server) {
    return server->site->connections;
}

void http_server_reopen_log(struct http_server *server) {
    if (server->site->access_log)
        access_log_reopen(server->site->access_log);
    if (server->site->tls)
        tls_reload(server->site->tls);
}

void http_server_wind_down(struct http_server *server) {
    server->site->winding_down = true;
}

bool http_server_drain(struct http_server *server, int64_t milliseconds) {
    int64_t deadline = clock_after(milliseconds);
    http_server_wind_down(server);
    for (size_t i = 0; i < server->loop_count; i++)
        loop_drain(server->loops[i]);
    for (;; g_usleep(DRAIN_POLL)) {
        bool drained = true;
        for (size_t i = 0; i < server->loop_count; i++)
            drained &= server->loops[i]->drained;
        if (drained || clock_now() >= deadline)
            return drained;
    }
}

void http_server_stop(struct http_server *server) {
    if (!server)
        return;
    for (size_t i = 0; i < server->loop_count; i++)
        loop_stop(server->loops[i]);
    access_log_close(server->site->access_log);
    tls_free(server->site->tls);
    site_unref(server->site);
}
