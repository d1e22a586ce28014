#include "statics/statics.h"

#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "http/exchange.h"
#include "http/range.h"
#include "http/uri.h"
#include "statics/file.h"
#include "statics/listing.h"
#include "webapp/mapping.h"
#include "webapp/resources.h"

#define ALLOWED_METHODS "GET, HEAD, POST, OPTIONS"

const char *const static_condition_names[STATIC_CONDITIONS] = {
    "If-Match", "If-None-Match", "If-Modified-Since", "If-Unmodified-Since", "If-Range", "Range"};

/* Text, then a stretch of the file; either may be empty. */
struct piece {
    struct str text;
    struct http_range range;
};

struct static_body {
    const struct static_file *file;
    struct piece *pieces; /* those still to be read */
    size_t count;
};

static void add_header(struct static_reply *reply, const char *name, const char *value) {
    reply->headers[reply->header_count++] = (struct param){name, value};
}

static bool is_jsp_source(struct str path, enum dispatch_type dispatch) {
    struct str extension = path_extension(path);
    return str_equal_nocase(extension, STR("jsp")) || str_equal_nocase(extension, STR("jspx")) ||
           (str_equal_nocase(extension, STR("jspf")) && dispatch != DISPATCH_INCLUDE);
}

/* An app may name a file in WEB-INF as its welcome file. Asking for it by its path ends sooner. */
static bool is_hidden(const struct webapp *app, struct str path) {
    return webapp_path_is_private(path) &&
           !g_ptr_array_find_with_equal_func(app->welcome_files, path.data + 1, g_str_equal, NULL);
}

static bool lists_etag(struct str list, const struct static_file *file, bool weak_will_do) {
    for (struct str tag; http_list_next(&list, ',', &tag);) {
        if (weak_will_do && str_starts_with(tag, STR("W/")))
            tag = str_slice(tag, 2, tag.len);
        if (str_equal(tag, STR("*")) || str_equal(tag, str_from(file->etag)))
            return true;
    }
    return false;
}

static bool date_in(struct str header, int64_t *date) {
    return header.data && http_date_parse(header, date);
}

/* RFC 9110, 13.2.2. */
static int judge_conditions(const struct str *given, const struct static_file *file, bool is_read) {
    int64_t date;
    if (given[STATIC_IF_MATCH].data
            ? !lists_etag(given[STATIC_IF_MATCH], file, false)
            : date_in(given[STATIC_IF_UNMODIFIED_SINCE], &date) && file->modified > date)
        return 412;
    if (given[STATIC_IF_NONE_MATCH].data)
        return !lists_etag(given[STATIC_IF_NONE_MATCH], file, true) ? 200 : is_read ? 304 : 412;
    return is_read && date_in(given[STATIC_IF_MODIFIED_SINCE], &date) && file->modified <= date
               ? 304
               : 200;
}

static bool range_still_applies(struct str validator, const struct static_file *file) {
    int64_t date;
    return !validator.data || str_equal(validator, str_from(file->etag)) ||
           (date_in(validator, &date) && date == file->modified);
}

static void set_pieces(struct arena *arena, struct static_reply *reply,
                       const struct static_file *file, const struct piece *pieces, size_t count) {
    reply->body = ARENA_NEW(arena, struct static_body);
    *reply->body = (struct static_body){file, ARENA_ARRAY(arena, struct piece, count), count};
    reply->content_length = 0;
    for (size_t i = 0; i < count; i++) {
        reply->body->pieces[i] = pieces[i];
        reply->content_length += (int64_t)pieces[i].text.len + pieces[i].range.length;
    }
}

static const char *content_range(struct arena *arena, struct http_range range, int64_t size) {
    return arena_printf(arena, "bytes %" PRId64 "-%" PRId64 "/%" PRId64, range.start,
                        range.start + range.length - 1, size);
}

static void reply_with_ranges(struct arena *arena, struct static_reply *reply,
                              const struct static_file *file, const struct http_ranges *ranges) {
    reply->status = 206;
    if (ranges->count == 1) {
        add_header(reply, "Content-Range", content_range(arena, ranges->items[0], file->size));
        set_pieces(arena, reply, file, &(struct piece){.range = ranges->items[0]}, 1);
        return;
    }
    const char *boundary = arena_printf(arena, "%08x%08x", g_random_int(), g_random_int());
    const char *type =
        file->content_type ? arena_printf(arena, "Content-Type: %s\r\n", file->content_type) : "";
    struct piece pieces[HTTP_MAX_RANGES + 1];
    for (size_t i = 0; i < ranges->count; i++)
        pieces[i] = (struct piece){
            str_from(arena_printf(arena, "\r\n--%s\r\n%sContent-Range: %s\r\n\r\n", boundary, type,
                                  content_range(arena, ranges->items[i], file->size))),
            ranges->items[i]};
    pieces[ranges->count] =
        (struct piece){.text = str_from(arena_printf(arena, "\r\n--%s--\r\n", boundary))};
    reply->content_type = arena_printf(arena, "multipart/byteranges; boundary=%s", boundary);
    set_pieces(arena, reply, file, pieces, ranges->count + 1);
}

static bool is_sent_whole(const struct static_request *request) {
    return request->dispatch == DISPATCH_INCLUDE || request->dispatch == DISPATCH_ERROR;
}

static void reply_with_file(struct arena *arena, const struct static_request *request,
                            const struct static_file *file, struct static_reply *reply) {
    const struct str *given = request->conditions;
    bool is_get = str_equal(request->method, STR("GET"));
    bool is_head = str_equal(request->method, STR("HEAD"));
    struct http_ranges ranges;
    enum range_result asked = RANGE_WHOLE;
    if (!is_sent_whole(request)) {
        reply->status = judge_conditions(given, file, is_get || is_head);
        if (reply->status == 412)
            return;
        add_header(reply, "ETag", file->etag);
        if (reply->status == 304) {
            reply->content_type = file->content_type;
            reply->content_length = file->size;
            return;
        }
        add_header(reply, "Last-Modified", file->last_modified);
        if (!request->no_ranges)
            add_header(reply, "Accept-Ranges", "bytes");
        if (is_get && !request->no_ranges && given[STATIC_RANGE].data &&
            range_still_applies(given[STATIC_IF_RANGE], file))
            asked = http_ranges_parse(given[STATIC_RANGE], file->size, &ranges);
    }
    if (asked == RANGE_UNSATISFIABLE) {
        reply->status = 416;
        add_header(reply, "Content-Range", arena_printf(arena, "bytes */%" PRId64, file->size));
        return;
    }
    reply->content_type = file->content_type;
    if (asked == RANGE_PARTS)
        reply_with_ranges(arena, reply, file, &ranges);
    else
        set_pieces(arena, reply, file, &(struct piece){.range = {0, file->size}}, 1);
}

static void reply_with_listing(const struct webapp *app, struct arena *arena,
                               const struct static_request *request, struct static_reply *reply) {
    struct str page = listing_page(app, arena, request->path);
    if (!page.data) {
        reply->status = 404;
        return;
    }
    struct static_file *file = ARENA_NEW(arena, struct static_file);
    file->content = (const uint8_t *)page.data;
    reply->content_type = "text/html;charset=UTF-8";
    set_pieces(arena, reply, file, &(struct piece){.range = {0, (int64_t)page.len}}, 1);
}

/* Answers the methods that ask for no file. A dispatch is served whatever the client's was. */
static bool answer_other_method(const struct static_request *request, struct static_reply *reply) {
    struct str method = request->method;
    if (request->dispatch != DISPATCH_REQUEST || str_equal(method, STR("GET")) ||
        str_equal(method, STR("HEAD")) || str_equal(method, STR("POST")))
        return false;
    add_header(reply, "Allow", ALLOWED_METHODS);
    if (str_equal(method, STR("OPTIONS")))
        reply->content_length = 0;
    else
        reply->status = 405;
    return true;
}

void static_decide(const struct webapp *app, struct arena *arena,
                   const struct static_request *request, struct static_reply *reply) {
    *reply = (struct static_reply){.status = 200, .content_length = -1};
    if (answer_other_method(request, reply))
        return;
    const struct static_file *file = NULL;
    enum static_lookup found = static_file_open(
        app, arena, request->path.len ? request->path : STR("/"), request->asked_at, &file);
    /* A wrapper can pass any path, so these go by the file that it led to. */
    if (found == STATIC_FOUND &&
        (is_jsp_source(file->path, request->dispatch) ||
         (request->dispatch == DISPATCH_REQUEST && is_hidden(app, file->path))))
        found = STATIC_MISSING;
    if (found == STATIC_FOUND)
        reply_with_file(arena, request, file, reply);
    else if (found == STATIC_FOLDER && !str_ends_with(request->path, STR("/")) &&
             !is_sent_whole(request) && !webapp_path_is_private(request->path))
        reply->status = 302;
    else if (found == STATIC_FOLDER && request->lists_folders &&
             str_ends_with(request->path, STR("/")))
        reply_with_listing(app, arena, request, reply);
    else
        reply->status = found == STATIC_UNREADABLE ? 500 : 404;
    if (str_equal(request->method, STR("HEAD")) && request->dispatch != DISPATCH_INCLUDE)
        reply->body = NULL;
}

static ssize_t read_piece(const struct static_file *file, struct piece *piece, void *buffer,
                          size_t size) {
    if (piece->text.len) {
        size = MIN(size, piece->text.len);
        memcpy(buffer, piece->text.data, size);
        piece->text = str_slice(piece->text, size, piece->text.len);
        return (ssize_t)size;
    }
    ssize_t count = MIN((int64_t)size, piece->range.length);
    if (file->content)
        memcpy(buffer, file->content + piece->range.start, (size_t)count);
    else if ((count = pread(file->fd, buffer, (size_t)count, piece->range.start)) <= 0)
        return -1;
    piece->range.start += count;
    piece->range.length -= count;
    return count;
}

ssize_t static_body_read(struct static_body *body, void *buffer, size_t size) {
    for (; body->count; body->pieces++, body->count--)
        if (body->pieces->text.len || body->pieces->range.length)
            return read_piece(body->file, body->pieces, buffer, size);
    return 0;
}

static void send_body(struct exchange *exchange, struct static_body *body) {
    const struct static_file *file = body->file;
    struct http_range range = body->pieces->range;
    if (body->count == 1 && file->content) {
        exchange_send(exchange, (struct bytes){file->content + range.start, (size_t)range.length});
        return;
    }
    int fd = body->count == 1 ? fcntl(file->fd, F_DUPFD_CLOEXEC, 0) : -1;
    if (fd >= 0) {
        exchange_send_file(exchange, fd, range.start, range.length);
        return;
    }
    char buffer[16384];
    ssize_t count;
    while ((count = static_body_read(body, buffer, sizeof buffer)) > 0)
        if (!exchange_write(exchange, buffer, (size_t)count))
            return;
    if (count < 0)
        exchange_abort(exchange);
}

/* Built from the canonical path, since the one that was sent may start "//other.host". */
static void redirect_to_folder(struct exchange *exchange) {
    const struct http_request *request = exchange_request(exchange);
    struct arena *arena = exchange_arena(exchange);
    struct str folder = str_from(arena_printf(arena, "%s/", request->path.data));
    exchange_set_header(exchange, STR("Location"), uri_target(arena, folder, request->query));
}

int static_serve(const struct webapp *app, struct exchange *exchange,
                 const struct mapping *mapping) {
    const struct http_request *asked = exchange_request(exchange);
    struct static_request request = {.dispatch = DISPATCH_REQUEST,
                                     .method = asked->method,
                                     .path = mapping->path,
                                     .lists_folders = listing_is_wanted(mapping->servlet),
                                     .asked_at = exchange_arrived(exchange)};
    for (size_t i = 0; i < asked->headers.count; i++) {
        const struct http_field *header = &asked->headers.items[i];
        char initial = g_ascii_tolower(*header->name.data);
        for (size_t k = 0; (initial == 'i' || initial == 'r') && k < STATIC_CONDITIONS; k++)
            if (str_equal_nocase(header->name, str_from(static_condition_names[k])))
                request.conditions[k] = header->value;
    }
    struct static_reply reply;
    static_decide(app, exchange_arena(exchange), &request, &reply);
    for (size_t i = 0; i < reply.header_count; i++)
        exchange_add_header(exchange, str_from(reply.headers[i].name),
                            str_from(reply.headers[i].value));
    if (reply.status >= 400)
        return reply.status;
    exchange_set_status(exchange, reply.status);
    if (reply.status == 302)
        redirect_to_folder(exchange);
    if (reply.content_type)
        exchange_add_header(exchange, STR("Content-Type"), str_from(reply.content_type));
    if (reply.content_length >= 0)
        exchange_set_length(exchange, reply.content_length);
    if (reply.body)
        send_body(exchange, reply.body);
    return 0;
}
