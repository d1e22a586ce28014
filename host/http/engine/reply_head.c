/* The reply's status, headers and trailers, until the commit fixes them. */
#include "http/engine/state.h"

/* Takes the lock, unless it is too late for changes. */
static bool begin_change(struct exchange *exchange) {
    exchange_lock(exchange);
    bool open = !exchange->out.committed;
    if (!open)
        exchange_unlock(exchange);
    return open;
}

void exchange_set_status(struct exchange *exchange, int status) {
    if (!begin_change(exchange))
        return;
    exchange->out.status = status;
    exchange_unlock(exchange);
}

int exchange_status(const struct exchange *exchange) {
    return exchange->out.status;
}

void exchange_set_length(struct exchange *exchange, int64_t length) {
    if (!begin_change(exchange))
        return;
    struct outflow *out = &exchange->out;
    out->length = MAX(length, -1);
    if (length >= 0 && out->written > length) {
        out->written = length;
        out->bytes->len = MIN(out->bytes->len, (size_t)length);
    }
    exchange_unlock(exchange);
}

static void append_field(struct arena *arena, struct http_fields *fields, size_t *room,
                         struct str name, struct str value) {
    if (!http_is_token(name))
        return;
    if (fields->count == *room) {
        *room = MAX(*room * 2, 8);
        struct http_field *items = arena_buffer(arena, *room * sizeof *items);
        for (size_t i = 0; i < fields->count; i++)
            items[i] = fields->items[i];
        fields->items = items;
    }
    char *clean = arena_cstr(arena, value);
    for (size_t i = 0; i < value.len; i++)
        if (g_ascii_iscntrl(clean[i]) && clean[i] != '\t')
            clean[i] = ' ';
    fields->items[fields->count++] =
        (struct http_field){arena_copy(arena, name), {clean, value.len}};
}

void reply_head_remove(struct outflow *out, struct str name) {
    size_t kept = 0;
    for (size_t i = 0; i < out->headers.count; i++)
        if (!str_equal_nocase(out->headers.items[i].name, name))
            out->headers.items[kept++] = out->headers.items[i];
    out->headers.count = kept;
}

/* A value whose data is NULL adds nothing. */
static void change_header(struct exchange *exchange, struct str name, struct str value,
                          bool replace) {
    struct outflow *out = &exchange->out;
    int64_t length;
    if (str_equal_nocase(name, STR("Content-Length"))) {
        exchange_set_length(exchange, http_parse_number(str_trim(value), &length) ? length : -1);
    } else if (!str_equal_nocase(name, STR("Transfer-Encoding")) && begin_change(exchange)) {
        if (replace)
            reply_head_remove(out, name);
        if (value.data)
            append_field(exchange->arena, &out->headers, &out->header_room, name, value);
        exchange_unlock(exchange);
    }
}

void exchange_add_header(struct exchange *exchange, struct str name, struct str value) {
    change_header(exchange, name, value.data ? value : STR(""), false);
}

void exchange_set_header(struct exchange *exchange, struct str name, struct str value) {
    change_header(exchange, name, value.data ? value : STR(""), true);
}

void exchange_remove_header(struct exchange *exchange, struct str name) {
    change_header(exchange, name, (struct str){0}, true);
}

struct http_fields exchange_reply_headers(const struct exchange *exchange) {
    return exchange->out.headers;
}

static void reset_buffer(struct exchange *exchange) {
    if (!begin_change(exchange))
        return;
    exchange->out.bytes->len = 0;
    exchange->out.written = 0;
    exchange_unlock(exchange);
}

void exchange_reset(struct exchange *exchange) {
    reset_buffer(exchange);
    if (!begin_change(exchange))
        return;
    struct outflow *out = &exchange->out;
    out->status = 200;
    out->length = -1;
    out->headers.count = out->trailers.count = 0;
    out->chunked = false;
    exchange_unlock(exchange);
}

bool exchange_expect_trailers(struct exchange *exchange) {
    if (!begin_change(exchange))
        return false;
    bool possible =
        exchange->out.length < 0 && !str_equal(exchange->request.protocol, STR("HTTP/1.0"));
    exchange->out.chunked = possible;
    exchange_unlock(exchange);
    return possible;
}

void exchange_add_trailer(struct exchange *exchange, struct str name, struct str value) {
    struct outflow *out = &exchange->out;
    exchange_lock(exchange);
    if (!out->ended)
        append_field(exchange->arena, &out->trailers, &out->trailer_room, name, value);
    exchange_unlock(exchange);
}
