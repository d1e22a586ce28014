/* The life of an exchange's memory, and the waking of those who share it. */
#include <sys/socket.h>
#include <unistd.h>

#include "http/engine/admission.h"
#include "http/engine/connection.h"
#include "http/engine/gzip.h"
#include "http/engine/head.h"
#include "http/engine/loop.h"
#include "http/engine/tunnel.h"

enum { DEFAULT_BUFFER_SIZE = 8192, LARGEST_KEPT_BUFFER = 32 * 1024 };

static GString *emptied(GString *buffer) {
    if (!buffer)
        return g_string_new(NULL);
    buffer->len = 0;
    return buffer;
}

struct exchange *exchange_new(struct connection *connection, struct exchange *spare) {
    struct exchange *exchange = spare ? spare : g_new0(struct exchange, 1);
    struct arena *arena = spare ? spare->arena : arena_new();
    GString *in = exchange->in.bytes, *out = exchange->out.bytes, *sending = exchange->wire.sending;
    *exchange = (struct exchange){
        .arena = arena,
        .references = 1,
        .connection = connection_ref(connection),
        .number = ++connection->requests,
        .lane_link.data = exchange,
        .wire = {.sending = emptied(sending), .link.data = exchange},
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .changed = PTHREAD_COND_INITIALIZER,
        .attached = true,
        .in = {.bytes = emptied(in), .window = BODY_WINDOW, .spool = -1},
        .out = {.status = 200,
                .length = -1,
                .buffer_size = DEFAULT_BUFFER_SIZE,
                .bytes = emptied(out),
                .file = -1},
    };
    return exchange;
}

struct exchange *exchange_ref(struct exchange *exchange) {
    reference_add(&exchange->references);
    return exchange;
}

static void free_buffer_over(GString **buffer, size_t size) {
    if (*buffer && (*buffer)->allocated_len > size)
        g_string_free(g_steal_pointer(buffer), TRUE);
}

static void free_buffers_over(struct exchange *exchange, size_t size) {
    free_buffer_over(&exchange->in.bytes, size);
    free_buffer_over(&exchange->out.bytes, size);
    free_buffer_over(&exchange->wire.sending, size);
}

bool exchange_recycle(struct exchange *exchange) {
    if (!reference_drop(&exchange->references))
        return false;
    arena_reset(exchange->arena);
    arena_free(exchange->in.trailer_arena);
    if (exchange->in.spool >= 0)
        close(exchange->in.spool);
    if (exchange->out.file >= 0)
        close(exchange->out.file);
    gzip_free(exchange->out.gzip);
    free_buffers_over(exchange, LARGEST_KEPT_BUFFER);
    http_lane_unref(exchange->lane);
    connection_unref(exchange->connection);
    return true;
}

void exchange_free_spare(void *spare) {
    struct exchange *exchange = spare;
    free_buffers_over(exchange, 0);
    arena_free(exchange->arena);
    g_free(exchange);
}

void exchange_unref(struct exchange *exchange) {
    if (exchange && exchange_recycle(exchange))
        exchange_free_spare(exchange);
}

static bool loop_can_go_on(const struct exchange *exchange) {
    if (exchange->failure.status || exchange->out.aborted)
        return true;
    return exchange->suspended == SUSPENDED_FOR_ROOM ? inflow_is_open(exchange) : exchange->out.due;
}

void exchange_publish(struct exchange *exchange) {
    if (exchange->tunnel)
        tunnel_pump(exchange);
    bool wake = exchange->waiters > 0;
    bool schedule = exchange->detached && exchange_claim_callbacks(exchange);
    bool resume = exchange->suspended && loop_can_go_on(exchange);
    if (resume) {
        exchange->suspended = SUSPENDED_NOT;
        loop_resume(exchange->connection->loop, exchange);
    }
    exchange_unlock(exchange);
    /* Out here, so that those who wake do not run straight into the lock. */
    if (wake)
        pthread_cond_broadcast(&exchange->changed);
    if (resume)
        loop_wake(exchange->connection->loop);
    if (schedule)
        lane_schedule(exchange->lane, &exchange->job);
}

void exchange_await(struct exchange *exchange, bool (*ready)(const struct exchange *)) {
    if (ready(exchange))
        return;
    exchange_publish(exchange);
    loop_let_go();
    exchange_lock(exchange);
    exchange->waiters++;
    while (!ready(exchange))
        pthread_cond_wait(&exchange->changed, &exchange->lock);
    exchange->waiters--;
}

void exchange_break(struct exchange *exchange, struct http_failure failure) {
    exchange_lock(exchange);
    if (!exchange->failure.status)
        exchange->failure = failure;
    if (exchange->attached)
        shutdown(exchange->connection->socket, SHUT_RDWR);
    exchange_publish(exchange);
}

struct http_failure exchange_failure(struct exchange *exchange) {
    exchange_lock(exchange);
    struct http_failure failure = exchange->failure;
    exchange_unlock(exchange);
    return failure;
}

const struct http_request *exchange_request(const struct exchange *exchange) {
    return &exchange->request;
}

struct str exchange_header(const struct exchange *exchange, struct str name) {
    return http_fields_get(exchange->request.headers, name);
}

struct arena *exchange_arena(struct exchange *exchange) {
    return exchange->arena;
}

int64_t exchange_arrived(const struct exchange *exchange) {
    return exchange->arrived;
}

const struct limit_settings *exchange_limits(const struct exchange *exchange) {
    return &exchange->connection->loop->site->limits;
}

void exchange_set_user(struct exchange *exchange, struct str name) {
    exchange_lock(exchange);
    exchange->user = arena_copy(exchange->arena, name);
    exchange_unlock(exchange);
}

static bool describes_body(struct str name) {
    return str_equal_nocase(name, STR("Content-Type")) ||
           str_equal_nocase(name, STR("Content-Length")) ||
           str_equal_nocase(name, STR("Transfer-Encoding"));
}

void exchange_replace_request(struct exchange *exchange, struct str method, struct str content_type,
                              struct bytes body) {
    struct arena *arena = exchange->arena;
    struct http_request *request = &exchange->request;
    struct http_fields headers = {ARENA_ARRAY(arena, struct http_field, request->headers.count + 2),
                                  0};
    for (size_t i = 0; i < request->headers.count; i++)
        if (!describes_body(request->headers.items[i].name))
            headers.items[headers.count++] = request->headers.items[i];
    if (content_type.len)
        headers.items[headers.count++] =
            (struct http_field){STR("Content-Type"), arena_copy(arena, content_type)};
    if (body.len)
        headers.items[headers.count++] = (struct http_field){
            STR("Content-Length"), str_from(arena_printf(arena, "%zu", body.len))};
    request->headers = headers;
    request->method = arena_copy(arena, method);
    request->known_method = head_method(method);
    request->has_body = body.len > 0;
    request->content_length = body.len ? (int64_t)body.len : -1;

    exchange_lock(exchange);
    struct inflow *in = &exchange->in;
    g_string_append_len(emptied(in->bytes), (const char *)body.data, (gssize)body.len);
    in->taken = 0;
    in->spool_size = in->spool_taken = 0;
    in->replaced = in->complete = true;
    exchange_publish(exchange);
}
