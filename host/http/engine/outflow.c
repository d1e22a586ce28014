/* The reply's body as the handler writes it: buffering, the commit, back-pressure and the end. */
#include <unistd.h>

#include "http/engine/admission.h"
#include "http/engine/connection.h"
#include "http/engine/gzip.h"
#include "http/engine/loop.h"
#include "http/status.h"

enum {
    SLICE = 64 * 1024,
    SMALL_FILE = 32 * 1024, /* cheaper to copy, as it then leaves in one call with the headers */
    LARGEST_GZIPPED = 8 * 1024 * 1024, /* of a body that is given whole */
};

bool outflow_has_body(const struct exchange *exchange) {
    int status = exchange->out.status;
    return exchange->out.upgrade || (exchange->as_sent.known_method != HTTP_HEAD && status != 204 &&
                                     status != 205 && status != 304);
}

static bool is_open(const struct exchange *exchange) {
    return !exchange->out.ended && !exchange->failure.status;
}

bool outflow_is_writable(const struct exchange *exchange) {
    const struct outflow *out = &exchange->out;
    return !out->committed || out->bytes->len < BODY_WINDOW || !is_open(exchange);
}

/* `size` is that of the whole body, or -1. */
static bool wants_gzip(struct exchange *exchange, int64_t size) {
    struct outflow *out = &exchange->out;
    out->varies =
        exchange->connection->loop->site->gzip && gzip_suits(out->status, out->headers, size);
    return out->varies && outflow_has_body(exchange) && gzip_is_accepted(exchange->as_sent.headers);
}

static void commit(struct exchange *exchange, int64_t size) {
    struct outflow *out = &exchange->out;
    if (out->committed)
        return;
    out->committed = true;
    if (out->status < 200 || out->status > 999)
        out->status = 500;
    if (!outflow_has_body(exchange))
        out->bytes->len = 0;
    if (wants_gzip(exchange, size)) {
        g_autoptr(GString) plain = out->bytes;
        out->bytes = g_string_new(NULL);
        out->gzip = gzip_new();
        gzip_write(out->gzip, (struct bytes){(const uint8_t *)plain->str, plain->len}, out->bytes);
    }
    if (out->status == 304) {
        out->stands_for_gzip = out->varies && gzip_is_accepted(exchange->as_sent.headers);
        reply_head_remove(out, STR("Content-Type")); /* which has served to decide that */
    }
}

static void append(struct exchange *exchange, struct bytes data) {
    struct outflow *out = &exchange->out;
    if (out->written + (int64_t)data.len > (int64_t)out->buffer_size)
        commit(exchange, out->length);
    out->written += (int64_t)data.len;
    if (out->committed && !outflow_has_body(exchange))
        return;
    if (out->gzip)
        gzip_write(out->gzip, data, out->bytes);
    else
        g_string_append_len(out->bytes, (const char *)data.data, (gssize)data.len);
    if (out->committed)
        out->due |= out->bytes->len > MIN(out->buffer_size, SLICE) || out->written == out->length;
}

static bool write_locked(struct exchange *exchange, struct bytes data) {
    struct outflow *out = &exchange->out;
    if (out->length >= 0)
        data.len = MIN(data.len, (uint64_t)(out->length - out->written));
    while (data.len) {
        if (!out->nonblocking)
            exchange_await(exchange, outflow_is_writable);
        if (!is_open(exchange))
            break;
        size_t count = MIN(data.len, SLICE);
        append(exchange, (struct bytes){data.data, count});
        data = (struct bytes){data.data + count, data.len - count};
        if (data.len && out->gzip) { /* compressing is slow, and the loop may want the lock */
            exchange_publish(exchange);
            exchange_lock(exchange);
        }
    }
    return is_open(exchange);
}

bool exchange_write(struct exchange *exchange, const void *data, size_t size) {
    exchange_lock(exchange);
    bool open = write_locked(exchange, (struct bytes){data, size});
    exchange_publish(exchange);
    return open;
}

/* As a browser's EventSource asks for. One that answers a POST is not resumed, and has an end. */
static bool is_event_feed(const struct exchange *exchange) {
    struct str type = http_fields_get(exchange->out.headers, STR("Content-Type"));
    return exchange->as_sent.known_method == HTTP_GET &&
           str_equal_nocase(http_media_type(type), STR("text/event-stream"));
}

bool exchange_flush(struct exchange *exchange) {
    struct outflow *out = &exchange->out;
    exchange_lock(exchange);
    bool open = is_open(exchange);
    if (open) {
        if (!out->committed && is_event_feed(exchange))
            exchange->endless = true;
        commit(exchange, out->length);
        if (out->gzip)
            gzip_flush(out->gzip, out->bytes);
        out->due = true;
    }
    exchange_publish(exchange);
    return open;
}

void outflow_end(struct exchange *exchange) {
    struct outflow *out = &exchange->out;
    if (out->ended)
        return;
    commit(exchange, out->length < 0 && out->status != 304 ? out->written : out->length);
    if (out->gzip) {
        out->aborted |= out->written < out->length;
        (out->aborted ? gzip_flush : gzip_finish)(out->gzip, out->bytes);
    }
    out->ended = out->due = true;
    if (exchange->begun)
        lane_count_reply(exchange->lane, out->status, clock_now() - exchange->arrived);
}

void exchange_end(struct exchange *exchange) {
    exchange_lock(exchange);
    outflow_end(exchange);
    exchange_publish(exchange);
}

static void abort_locked(struct exchange *exchange) {
    if (!exchange->out.committed)
        exchange->out.status = 500;
    exchange->out.aborted |= !exchange->out.ended;
    outflow_end(exchange);
}

void exchange_abort(struct exchange *exchange) {
    exchange_lock(exchange);
    abort_locked(exchange);
    exchange_publish(exchange);
}

/* Commits a body that is given whole. False if it has to be written like any other. */
static bool take_as_it_is(struct exchange *exchange, int64_t size) {
    struct outflow *out = &exchange->out;
    if (out->committed || out->written || out->chunked || (out->length >= 0 && out->length != size))
        return false;
    out->length = size;
    if (size <= LARGEST_GZIPPED && wants_gzip(exchange, size)) {
        out->nonblocking = true;
        return false;
    }
    out->written = size;
    commit(exchange, size <= LARGEST_GZIPPED ? size : 0);
    return true;
}

static void send_locked(struct exchange *exchange, struct bytes body) {
    if (take_as_it_is(exchange, (int64_t)body.len))
        exchange->out.borrowed = body;
    else
        write_locked(exchange, body);
    outflow_end(exchange);
}

void exchange_send(struct exchange *exchange, struct bytes body) {
    exchange_lock(exchange);
    send_locked(exchange, body);
    exchange_publish(exchange);
}

static void copy_file(struct exchange *exchange, int fd, int64_t offset, int64_t length) {
    char buffer[SMALL_FILE];
    for (int64_t end = offset + length; offset < end;) {
        ssize_t count = pread(fd, buffer, MIN(sizeof buffer, (size_t)(end - offset)), offset);
        if (count <= 0)
            exchange_abort(exchange);
        if (count <= 0 || !exchange_write(exchange, buffer, (size_t)count))
            break;
        offset += count;
    }
    close(fd);
}

void exchange_send_file(struct exchange *exchange, int fd, int64_t offset, int64_t length) {
    exchange_lock(exchange);
    bool whole =
        (length > SMALL_FILE || !outflow_has_body(exchange)) && take_as_it_is(exchange, length);
    if (whole) {
        exchange->out.file = fd;
        exchange->out.file_offset = offset;
    } else {
        if (!exchange->out.committed && length <= SMALL_FILE)
            exchange->out.buffer_size += SMALL_FILE;
        exchange_unlock(exchange);
        copy_file(exchange, fd, offset, length);
        exchange_lock(exchange);
    }
    outflow_end(exchange);
    exchange_publish(exchange);
}

void exchange_send_error(struct exchange *exchange, int status, const char *message) {
    static const char *const of_the_old_body[] = {"Content-Encoding", "Content-Language",
                                                  "Content-Disposition", "ETag", "Last-Modified"};
    struct outflow *out = &exchange->out;
    exchange_set_header(exchange, STR("Content-Type"), STR(HTTP_ERROR_PAGE_TYPE));
    exchange_lock(exchange);
    if (out->committed) {
        abort_locked(exchange);
    } else {
        for (size_t i = 0; status >= 400 && i < G_N_ELEMENTS(of_the_old_body); i++)
            reply_head_remove(out, str_from(of_the_old_body[i]));
        out->status = status;
        out->length = -1;
        out->written = 0;
        out->bytes->len = 0;
        out->chunked = false;
        if (status != 304)
            send_locked(exchange, bytes_from_str(
                                      http_error_page(exchange->arena, status, str_from(message))));
        outflow_end(exchange);
    }
    exchange_publish(exchange);
}

bool exchange_committed(const struct exchange *exchange) {
    return exchange->out.committed;
}

bool exchange_ended(const struct exchange *exchange) {
    return exchange->out.ended;
}

int64_t exchange_written(const struct exchange *exchange) {
    return exchange->out.written;
}

bool exchange_writable(struct exchange *exchange) {
    exchange_lock(exchange);
    bool writable = outflow_is_writable(exchange);
    exchange_unlock(exchange);
    return writable;
}

void exchange_set_nonblocking(struct exchange *exchange) {
    exchange_lock(exchange);
    exchange->out.nonblocking = true;
    exchange_unlock(exchange);
}
