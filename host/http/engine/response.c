#include "http/engine/response.h"

#include <time.h>

#include "http/date.h"
#include "http/engine/connection.h"
#include "http/engine/loop.h"
#include "http/engine/tunnel.h"
#include "http/status.h"
#include "log/log.h"

enum {
    STREAM_BLOCK = 128 * 1024,
    LARGEST_INTERRUPTION = 32 * 1024,
    LIBRARY_HEADERS = 256, /* room for the status line, Date and the like */
};

void response_suspend(struct exchange *exchange, enum suspension reason) {
    MHD_suspend_connection(exchange->connection->handle);
    exchange->suspended = reason;
}

/* Takes all that the handler has written, and leaves it the buffer that has been sent. */
static void take_bytes(struct exchange *exchange) {
    GString *sent = exchange->wire.sending;
    exchange->wire.sending = exchange->out.bytes;
    exchange->wire.sending_at = sent->len = 0;
    exchange->out.bytes = sent;
    exchange->out.due = exchange->out.ended;
}

/* The library refuses an empty value. */
static const char *value_of(struct http_field field) {
    return field.value.len ? field.value.data : " ";
}

static ssize_t end_stream(struct exchange *exchange) {
    const struct outflow *out = &exchange->out;
    if (exchange->failure.status || out->aborted || out->written < out->length)
        return MHD_CONTENT_READER_END_WITH_ERROR;
    for (size_t i = 0; i < out->trailers.count; i++)
        MHD_add_response_footer(exchange->wire.stream, out->trailers.items[i].name.data,
                                value_of(out->trailers.items[i]));
    return MHD_CONTENT_READER_END_OF_STREAM;
}

/* Returns what read_stream should if there is nothing to send. */
static ssize_t refill(struct exchange *exchange) {
    ssize_t result = 0;
    exchange_lock(exchange);
    if (exchange->out.due && exchange->out.bytes->len && !exchange->failure.status) {
        take_bytes(exchange);
    } else if (exchange->out.ended || exchange->failure.status) {
        result = end_stream(exchange);
    } else {
        exchange->out.due = false;
        response_suspend(exchange, SUSPENDED_FOR_REPLY);
    }
    exchange_publish(exchange);
    return result;
}

static ssize_t read_stream(void *arg, uint64_t position G_GNUC_UNUSED, char *buffer, size_t size) {
    struct exchange *exchange = arg;
    struct wire *wire = &exchange->wire;
    ssize_t result = wire->sending_at == wire->sending->len ? refill(exchange) : 0;
    size = MIN(size, wire->sending->len - wire->sending_at);
    if (!size)
        return result;
    memcpy(buffer, wire->sending->str + wire->sending_at, size);
    wire->sending_at += size;
    wire->sent += (int64_t)size;
    return (ssize_t)size;
}

static struct MHD_Response *from_memory(struct bytes body) {
    return MHD_create_response_from_buffer(body.len, (void *)body.data, MHD_RESPMEM_PERSISTENT);
}

static bool is_whole(const struct outflow *out) {
    return out->ended && !out->aborted && !out->chunked && out->written >= out->length;
}

static struct bytes take_whole_body(struct exchange *exchange) {
    if (exchange->out.borrowed.len)
        return exchange->out.borrowed;
    take_bytes(exchange);
    const GString *bytes = exchange->wire.sending;
    return (struct bytes){(const uint8_t *)bytes->str, bytes->len};
}

/* A Content-Length must be that of the body which a plain GET would get (RFC 9110, 8.6). */
static uint64_t size_of_absent_body(const struct exchange *exchange) {
    const struct outflow *out = &exchange->out;
    if (out->status == 204 || out->status == 205)
        return 0;
    if (out->status == 304)
        return out->length < 0 || out->stands_for_gzip ? MHD_SIZE_UNKNOWN : (uint64_t)out->length;
    return out->length >= 0 ? (uint64_t)out->length
           : out->ended     ? (uint64_t)out->written
                            : MHD_SIZE_UNKNOWN;
}

/* With no size, 0.9.75 sends a last chunk where there is no body, unless it may close instead. */
static struct MHD_Response *without_body(struct exchange *exchange) {
    uint64_t size = size_of_absent_body(exchange);
    struct MHD_Response *response =
        MHD_create_response_from_callback(size, 1, read_stream, exchange, NULL);
    if (response && size == MHD_SIZE_UNKNOWN)
        MHD_set_response_options(response, MHD_RF_HTTP_1_0_COMPATIBLE_STRICT, MHD_RO_END);
    return response;
}

static struct MHD_Response *with_body(struct exchange *exchange) {
    struct outflow *out = &exchange->out;
    struct wire *wire = &exchange->wire;
    if (out->file >= 0) {
        struct MHD_Response *response =
            MHD_create_response_from_fd_at_offset64(out->length, out->file, out->file_offset);
        if (response)
            out->file = -1;
        wire->sent = out->length;
        return response;
    }
    if (is_whole(out)) {
        struct bytes body = take_whole_body(exchange);
        wire->sent = (int64_t)body.len;
        return from_memory(body);
    }
    bool sized = out->length >= 0 && !out->gzip;
    /* Chunks are put together in the connection's own memory, unless the client knows none. */
    bool uses_block = sized || str_equal(exchange->as_sent.protocol, STR("HTTP/1.0"));
    size_t block = !uses_block ? 1 : sized ? CLAMP(out->length, 1, STREAM_BLOCK) : STREAM_BLOCK;
    return wire->stream =
               MHD_create_response_from_callback(sized ? (uint64_t)out->length : MHD_SIZE_UNKNOWN,
                                                 block, read_stream, exchange, NULL);
}

static void each_header(const struct outflow *out,
                        void (*visit)(void *arg, const char *name, const char *value), void *arg) {
    for (size_t i = 0; i < out->headers.count; i++) {
        struct http_field field = out->headers.items[i];
        /* A strong tag promises the same bytes as the plain body has. */
        bool weaken = (out->gzip || out->stands_for_gzip) &&
                      str_equal_nocase(field.name, STR("ETag")) &&
                      str_starts_with(field.value, STR("\""));
        g_autofree char *weak = weaken ? g_strconcat("W/", field.value.data, NULL) : NULL;
        visit(arg, field.name.data, weak ? weak : value_of(field));
    }
    if (out->gzip)
        visit(arg, "Content-Encoding", "gzip");
    if (out->varies)
        visit(arg, "Vary", "Accept-Encoding");
}

static void add_header(void *response, const char *name, const char *value) {
    MHD_add_response_header(response, name, value);
}

static void print_header(void *text, const char *name, const char *value) {
    if (g_ascii_strcasecmp(name, "Connection") != 0 && g_ascii_strcasecmp(name, "Date") != 0)
        g_string_append_printf(text, "%s: %s\r\n", name, value);
}

static GString *print_status(struct exchange *exchange, int status) {
    char date[HTTP_DATE_SIZE];
    GString *text = g_string_new(NULL);
    g_string_printf(text, "HTTP/1.1 %d %s\r\nDate: %s\r\nConnection: close\r\n", status,
                    http_status_text(status), http_date_format(time(NULL), date).data);
    exchange->wire.status = status;
    exchange->wire.answered = true;
    return text;
}

static void send_printed(struct exchange *exchange, GString *text, struct bytes body) {
    if (exchange->wire.status != 204 && exchange->wire.status != 304)
        g_string_append_printf(text, "Content-Length: %zu\r\n", body.len);
    g_string_append(text, "\r\n");
    if (exchange->as_sent.known_method != HTTP_HEAD) {
        g_string_append_len(text, (const char *)body.data, (gssize)body.len);
        exchange->wire.sent = (int64_t)body.len;
    }
    connection_send_last(exchange->connection, (struct str){text->str, text->len});
    g_string_free(text, TRUE);
}

void response_interrupt_with(struct exchange *exchange, struct http_failure failure) {
    if (exchange->wire.answered)
        return;
    struct arena *arena = arena_new();
    GString *text = print_status(exchange, failure.status);
    print_header(text, "Content-Type", HTTP_ERROR_PAGE_TYPE);
    send_printed(exchange, text,
                 bytes_from_str(http_error_page(arena, failure.status, str_from(failure.reason))));
    arena_free(arena);
}

bool response_interrupt(struct exchange *exchange) {
    const struct outflow *out = &exchange->out;
    exchange_lock(exchange);
    bool possible = is_whole(out) && out->file < 0 && out->written <= LARGEST_INTERRUPTION;
    if (possible) {
        GString *text = print_status(exchange, out->status);
        each_header(out, print_header, text);
        send_printed(exchange, text, take_whole_body(exchange));
    }
    exchange_unlock(exchange);
    return possible;
}

/* The library would close the connection without a word. */
static struct http_failure check_head_size(const struct exchange *exchange) {
    size_t size = LIBRARY_HEADERS;
    for (size_t i = 0; i < exchange->out.headers.count; i++)
        size += exchange->out.headers.items[i].name.len + exchange->out.headers.items[i].value.len +
                strlen(": \r\n");
    if (size <= exchange->wire.head_room)
        return (struct http_failure){0};
    if (exchange->wire.head_room < (size_t)exchange_limits(exchange)->header_size / 4)
        return (struct http_failure){431, "The headers and cookies leave no room for the reply."};
    log_error(NULL, "the reply to %s has %zu bytes of headers; raise limits.header_size",
              exchange->wire.target.data, size);
    return (struct http_failure){500, "The reply's headers are too large."};
}

/* Gives up the lock. */
static enum MHD_Result queue_and_publish(struct exchange *exchange) {
    struct connection *connection = exchange->connection;
    const struct outflow *out = &exchange->out;
    struct http_failure failure = check_head_size(exchange);
    if (failure.status) {
        exchange->failure = failure;
        exchange_publish(exchange);
        response_interrupt_with(exchange, failure);
        return MHD_NO;
    }
    struct MHD_Response *response = out->upgrade                 ? tunnel_response(exchange)
                                    : outflow_has_body(exchange) ? with_body(exchange)
                                                                 : without_body(exchange);
    exchange->wire.answered = true;
    exchange->wire.status = out->status;
    exchange_publish(exchange);
    if (!response)
        return MHD_NO;
    each_header(out, add_header, response);
    if (!out->upgrade && (exchange->wire.close_after || connection->loop->site->winding_down))
        add_header(response, "Connection", "close");
    enum MHD_Result result = MHD_queue_response(connection->handle, out->status, response);
    MHD_destroy_response(response);
    return result;
}

enum MHD_Result response_queue(struct exchange *exchange) {
    const struct outflow *out = &exchange->out;
    exchange_lock(exchange);
    bool broken = exchange->failure.status || (out->aborted && !out->written);
    if (!broken && out->due)
        return queue_and_publish(exchange);
    if (!broken)
        response_suspend(exchange, SUSPENDED_FOR_REPLY);
    exchange_unlock(exchange);
    return broken ? MHD_NO : MHD_YES;
}

void response_queue_early(struct exchange *exchange) {
    exchange_lock(exchange);
    if (!exchange->attached || exchange->failure.status || !is_whole(&exchange->out))
        exchange_unlock(exchange);
    else if (queue_and_publish(exchange) == MHD_NO)
        exchange_break(exchange, CLIENT_LEFT);
}
