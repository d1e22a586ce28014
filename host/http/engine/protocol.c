#include "http/engine/protocol.h"

#include "http/engine/access_log.h"
#include "http/engine/connection.h"
#include "http/engine/deadlines.h"
#include "http/engine/head.h"
#include "http/engine/response.h"
#include "http/engine/tls.h"

enum {
    BULK = 4096, /* more is likely to follow so many bytes, so the reader is not woken yet */
    SMALL_BODY = 64 * 1024,           /* worth waiting for, so that the handler need not */
    MOST_DISCARDED = 2 * 1024 * 1024, /* of an unwanted body, to keep the connection */
};

static struct connection *connection_of(struct MHD_Connection *handle) {
    return MHD_get_connection_info(handle, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
}

static void detach(struct connection *connection, struct http_failure failure) {
    struct loop *loop = connection->loop;
    struct exchange *exchange = g_steal_pointer(&connection->exchange);
    if (!exchange)
        return;
    loop_stop_gathering(loop, exchange);
    exchange_lock(exchange);
    exchange->attached = false;
    if (!exchange->failure.status)
        exchange->failure = failure;
    if (loop->site->access_log && exchange->wire.head_read)
        access_log_add(loop->site->access_log, exchange);
    exchange_publish(exchange);
    connection->linger |= !exchange->wire.body_read && failure.status != CLIENT_STALLED.status;
    connection->idle_since = loop->now;
    deadlines_note_activity(loop);
    if (exchange->wire.received <= BODY_WINDOW) {
        loop_release_exchange(loop, exchange);
    } else { /* removing the files of a large upload takes too long for the loop */
        job_init(&exchange->wire.release, (void (*)(void *))exchange_unref, exchange);
        pool_submit(&exchange->wire.release);
    }
}

static void on_connection(void *loop, struct MHD_Connection *handle, void **connection,
                          enum MHD_ConnectionNotificationCode event) {
    if (event == MHD_CONNECTION_NOTIFY_STARTED) {
        *connection = connection_open(loop, handle);
    } else {
        detach(*connection, CLIENT_LEFT);
        connection_close(*connection);
    }
}

static void on_completed(void *unused G_GNUC_UNUSED, struct MHD_Connection *handle,
                         void **context G_GNUC_UNUSED, enum MHD_RequestTerminationCode code) {
    struct connection *connection = connection_of(handle);
    struct exchange *exchange = connection->exchange;
    bool timed_out = code == MHD_REQUEST_TERMINATED_TIMEOUT_REACHED;
    if (timed_out && exchange && !exchange->wire.body_read)
        response_interrupt_with(exchange, CLIENT_STALLED);
    bool sent = code == MHD_REQUEST_TERMINATED_COMPLETED_OK && exchange && exchange->wire.answered;
    detach(connection, sent ? (struct http_failure){0} : timed_out ? CLIENT_STALLED : CLIENT_LEFT);
}

static void *on_target(void *loop_arg, const char *target, struct MHD_Connection *handle) {
    struct loop *loop = loop_arg;
    struct connection *connection = connection_of(handle);
    struct exchange *exchange = connection->exchange = loop_new_exchange(loop, connection);
    exchange->arrived = loop->now;
    exchange->wire.target = arena_copy(exchange->arena, str_from(target));
    /* The library would split the query into records, and 0.9.75 hangs when they fill its memory.
     * The text lies in its read buffer, which is writable. */
    char *query = target ? strchr(target, '?') : NULL;
    if (query && query[1])
        query[1] = '\0';
    deadlines_note_activity(loop);
    return exchange;
}

static size_t leave_escaped(void *unused G_GNUC_UNUSED, struct MHD_Connection *handle G_GNUC_UNUSED,
                            char *text) {
    return strlen(text);
}

static void route(struct exchange *exchange) {
    const struct site *site = exchange->connection->loop->site;
    if (str_equal(exchange->request.path, STR("*"))) {
        exchange_add_header(exchange, STR("Allow"), STR("GET, HEAD, POST, PUT, DELETE, OPTIONS"));
        exchange_end(exchange);
        return;
    }
    exchange->lane = site->router(exchange, site->router_arg);
    exchange->route = (unsigned)str_hash(exchange->request.path) + exchange->request.known_method;
    if (!exchange->lane && !exchange->out.ended)
        exchange_send_error(exchange, 404, "No application is deployed at this path.");
}

static enum MHD_Result on_head(struct exchange *exchange, struct request_line line) {
    struct connection *connection = exchange->connection;
    struct loop *loop = connection->loop;
    const struct http_request *request = &exchange->request;
    exchange->wire.head_read = true;
    exchange->arrived = clock_now();
    if (connection->tls && exchange->number == 1)
        tls_session_describe(connection->tls, &connection->tls_facts);
    struct http_failure failure = head_read(exchange, line);
    if (!failure.status && connection->surplus)
        failure = (struct http_failure){503, "There are more connections than limits.connections."};
    if (loop->site->access_log)
        exchange_origin(exchange); /* while the arena is still this thread's */
    if (failure.status)
        exchange_send_error(exchange, failure.status, failure.reason);
    else
        route(exchange);

    if (exchange->lane) {
        if (request->content_length > 0 && request->content_length <= SMALL_BODY)
            loop_gather(loop, exchange);
        else if (request->has_body)
            loop_dispatch(loop, exchange);
        return MHD_YES;
    }
    exchange->finished = true;
    /* A reply that is queued now closes the connection, and no "100 Continue" precedes it. */
    bool at_once = failure.status || request->content_length > MOST_DISCARDED ||
                   (request->has_body && exchange_header(exchange, STR("Expect")).data);
    return at_once ? response_queue(exchange) : MHD_YES;
}

static enum MHD_Result on_body(struct exchange *exchange, struct bytes data, size_t *left) {
    struct wire *wire = &exchange->wire;
    struct http_failure failure = {0};
    exchange_lock(exchange);
    bool broken = exchange->failure.status || exchange->out.aborted;
    /* The library would read before it offered these again, and might meet the end of input. */
    bool last = wire->received + (int64_t)data.len == exchange->as_sent.content_length;
    wire->held_back = !broken && !last && !inflow_is_open(exchange);
    if (wire->held_back) {
        response_suspend(exchange, SUSPENDED_FOR_ROOM);
        exchange_unlock(exchange);
        return MHD_YES;
    }
    *left = 0;
    wire->received += (int64_t)data.len;
    if (wire->received > exchange_limits(exchange)->body_size)
        failure = BODY_TOO_LARGE;
    else if (broken || inflow_is_unwanted(exchange))
        wire->discarded += (int64_t)data.len;
    else if (!inflow_put(exchange, data))
        failure = (struct http_failure){500, "The request's body could not be stored."};
    if (failure.status && !broken)
        exchange->failure = failure;
    if (!failure.status && data.len >= BULK && exchange->in.bytes->len < exchange->in.window / 2) {
        exchange_unlock(exchange);
        loop_publish_soon(exchange->connection->loop, exchange);
    } else {
        exchange_publish(exchange);
    }

    if (failure.status)
        response_interrupt_with(exchange, failure);
    bool close = broken || failure.status ||
                 (wire->discarded > MOST_DISCARDED && response_interrupt(exchange));
    return close ? MHD_NO : MHD_YES;
}

static void end_body(struct exchange *exchange) {
    struct MHD_Connection *handle = exchange->connection->handle;
    struct wire *wire = &exchange->wire;
    wire->body_read = true;
    if (!wire->dispatched) {
        exchange->in.complete = true;
        if (exchange->lane)
            loop_dispatch(exchange->connection->loop, exchange);
        return;
    }
    exchange_lock(exchange);
    if (MHD_get_connection_values_n(handle, MHD_FOOTER_KIND, NULL, NULL) > 0) {
        /* A malformed trailer could have ended the request early, unseen. */
        wire->close_after = head_library_is_lax();
        if (!exchange->in.replaced) {
            exchange->in.trailer_arena = arena_new();
            exchange->in.trailers = head_read_trailers(handle, exchange->in.trailer_arena);
        }
    }
    exchange->in.complete = true;
    exchange_publish(exchange);
}

static enum MHD_Result on_request(void *unused G_GNUC_UNUSED,
                                  struct MHD_Connection *handle G_GNUC_UNUSED, const char *target,
                                  const char *method, const char *version, const char *data,
                                  size_t *size, void **context) {
    struct exchange *exchange = *context;
    if (!exchange->wire.head_read)
        return on_head(exchange, (struct request_line){method, target, version});
    if (*size)
        return on_body(exchange, (struct bytes){(const uint8_t *)data, *size}, size);
    bool first = !exchange->wire.body_read;
    if (first)
        end_body(exchange);
    /* The deferred reply: given neither a response nor a suspension, the library keeps the
     * connection ready and asks again on its next run, by when the handler has had its turn.
     * One that is suspended at the first asking would be read again when it is resumed, and lost
     * if the client has shut its sending side. */
    return first || exchange->wire.ready ? MHD_YES : response_queue(exchange);
}

struct MHD_Daemon *protocol_start_daemon(struct loop *loop, size_t connection_limit) {
    const struct site *site = loop->site;
    unsigned flags = MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME | MHD_ALLOW_UPGRADE;
    flags |= site->tls ? MHD_USE_TLS : MHD_USE_TURBO; /* which would skip TLS's closing alert */
#if MHD_VERSION >= 0x01000000
    flags |= MHD_USE_NO_THREAD_SAFETY; /* spares two system calls at each resume */
#endif
    struct MHD_OptionItem options[] = {
        {MHD_OPTION_LISTEN_SOCKET, loop->listener, NULL},
        {MHD_OPTION_CONNECTION_LIMIT, (intptr_t)connection_limit, NULL},
        {MHD_OPTION_CONNECTION_MEMORY_LIMIT, (intptr_t)site_connection_memory(site), NULL},
        {MHD_OPTION_CONNECTION_TIMEOUT, (site->idle_timeout + SECOND - 1) / SECOND, NULL},
        /* A lax library's strict mode drops requests with no reply; head.c does the checks. */
        {MHD_OPTION_STRICT_FOR_CLIENT, !head_library_is_lax(), NULL},
        {MHD_OPTION_SIGPIPE_HANDLED_BY_APP, 1, NULL},
        {MHD_OPTION_END, 0, NULL},
    };
    return MHD_start_daemon(flags, 0, NULL, NULL, on_request, NULL, MHD_OPTION_ARRAY, options, //
                            MHD_OPTION_ARRAY, tls_daemon_options(site->tls),                   //
                            MHD_OPTION_NOTIFY_CONNECTION, on_connection, loop,                 //
                            MHD_OPTION_NOTIFY_COMPLETED, on_completed, NULL,                   //
                            MHD_OPTION_URI_LOG_CALLBACK, on_target, loop,                      //
                            MHD_OPTION_UNESCAPE_CALLBACK, leave_escaped, NULL,                 //
                            MHD_OPTION_END);
}
