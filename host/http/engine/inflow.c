/* The request's body: a window in memory that holds the client back while the handler is behind.
 * The library sends no reply before it has read the whole request, so when the handler in turn
 * waits to write, the rest of the body goes to a file. */
#include <fcntl.h>
#include <unistd.h>

#include "hostel/files.h"
#include "http/engine/connection.h"
#include "http/engine/loop.h"
#include "log/log.h"

static size_t unread(const struct inflow *in) {
    return in->bytes->len - in->taken + (size_t)(in->spool_size - in->spool_taken);
}

static bool has_room(const struct inflow *in) {
    return in->bytes->len < in->window && !in->spool_size;
}

bool inflow_is_readable(const struct exchange *exchange) {
    return unread(&exchange->in) || exchange->in.complete || exchange->failure.status ||
           exchange->finished;
}

bool inflow_is_unwanted(const struct exchange *exchange) {
    return exchange->finished || exchange->in.replaced;
}

bool inflow_is_open(const struct exchange *exchange) {
    return has_room(&exchange->in) || inflow_is_unwanted(exchange) || exchange->out.upgrade ||
           !outflow_is_writable(exchange);
}

static bool open_spool(struct inflow *in, const char *folder, struct error *err) {
    if (!folder_make(folder, err))
        return false;
    g_autofree char *path = g_build_filename(folder, "body-XXXXXX", NULL);
    in->spool = mkostemp(path, O_CLOEXEC);
    if (in->spool < 0)
        return error_set_errno(err, "cannot make a file in %s", folder);
    unlink(path);
    return true;
}

static bool spool(struct inflow *in, const char *folder, struct bytes data, struct error *err) {
    if (in->spool < 0 && !open_spool(in, folder, err))
        return false;
    if (lseek(in->spool, in->spool_size, SEEK_SET) < 0 || !file_write_all(in->spool, data))
        return error_set_errno(err, "cannot write in %s", folder);
    in->spool_size += (int64_t)data.len;
    return true;
}

bool inflow_put(struct exchange *exchange, struct bytes data) {
    if (has_room(&exchange->in) || (!exchange->in.spool_size && !inflow_is_open(exchange))) {
        g_string_append_len(exchange->in.bytes, (const char *)data.data, (gssize)data.len);
        return true;
    }
    struct error err;
    if (spool(&exchange->in, exchange->connection->loop->site->spool_folder, data, &err))
        return true;
    log_error(NULL, "storing a request's body: %s", err.message);
    return false;
}

static ssize_t take_from_memory(struct inflow *in, void *buffer, size_t size) {
    size = MIN(size, in->bytes->len - in->taken);
    memcpy(buffer, in->bytes->str + in->taken, size);
    in->taken += size;
    if (in->taken == in->bytes->len) {
        in->window = MIN(in->window + in->taken, WIDEST_UPLOAD_WINDOW);
        in->taken = in->bytes->len = 0;
    }
    return (ssize_t)size;
}

static ssize_t take_from_spool(struct exchange *exchange, void *buffer, size_t size) {
    struct inflow *in = &exchange->in;
    ssize_t count = pread(in->spool, buffer, MIN(size, unread(in)), in->spool_taken);
    if (count <= 0) {
        exchange->failure = (struct http_failure){500, "the stored request body cannot be read"};
        return -1;
    }
    in->spool_taken += count;
    if (in->spool_taken == in->spool_size)
        in->spool_taken = in->spool_size = 0;
    return count;
}

ssize_t exchange_read(struct exchange *exchange, void *buffer, size_t size) {
    if (!size)
        return 0;
    struct inflow *in = &exchange->in;
    exchange_lock(exchange);
    exchange_await(exchange, inflow_is_readable);
    ssize_t count = exchange->finished ? -1
                    : in->bytes->len   ? take_from_memory(in, buffer, size)
                    : in->spool_size   ? take_from_spool(exchange, buffer, size)
                    : in->complete     ? 0
                                       : -1;
    exchange_publish(exchange);
    return count;
}

int exchange_read_all(struct exchange *exchange, size_t limit, struct bytes *body) {
    enum { STEP = 16 * 1024 };
    int64_t length = exchange->request.content_length;
    if (length > 0 && (uint64_t)length > limit)
        return 413;
    /* Memory follows the bytes that came, not the length that was claimed. */
    GString *all = g_string_sized_new(length < 0 ? 0 : MIN(length, BODY_WINDOW) + 1);
    ssize_t count = 1;
    while (count > 0 && all->len <= limit) {
        size_t len = all->len, room = all->allocated_len - len - 1;
        g_string_set_size(all, len + (room ? room : STEP));
        count = exchange_read(exchange, all->str + len, all->len - len);
        g_string_truncate(all, len + (size_t)MAX(count, 0));
    }
    *body = (struct bytes){(const uint8_t *)all->str, all->len};
    arena_own(exchange->arena, g_string_free(all, FALSE), g_free);
    int failure = count < 0 ? exchange_failure(exchange).status : 0;
    return count > 0 ? 413 : count == 0 ? 0 : failure ? failure : 500;
}

size_t exchange_available(struct exchange *exchange) {
    exchange_lock(exchange);
    size_t count = unread(&exchange->in);
    exchange_unlock(exchange);
    return count;
}

bool exchange_readable(struct exchange *exchange) {
    exchange_lock(exchange);
    bool readable = inflow_is_readable(exchange);
    exchange_unlock(exchange);
    return readable;
}

bool exchange_read_finished(struct exchange *exchange) {
    exchange_lock(exchange);
    bool finished = exchange->in.complete && !unread(&exchange->in);
    exchange_unlock(exchange);
    return finished;
}

struct http_fields exchange_trailers(struct exchange *exchange) {
    if (!exchange_read_finished(exchange))
        return (struct http_fields){0};
    return exchange->in.trailers;
}
