#include "http/engine/head.h"

#include "http/engine/connection.h"
#include "http/engine/loop.h"
#include "http/proxy.h"
#include "http/uri.h"

#define BAD(reason) ((struct http_failure){400, reason})
#define FINE ((struct http_failure){0})

enum { LIBRARY_RECORD = 64 }; /* what the library spends on each header and cookie */

bool head_library_is_lax(void) {
    return MHD_get_version()[0] == '0';
}

enum http_method head_method(struct str name) {
    return str_equal(name, STR("GET"))      ? HTTP_GET
           : str_equal(name, STR("HEAD"))   ? HTTP_HEAD
           : str_equal(name, STR("POST"))   ? HTTP_POST
           : str_equal(name, STR("PUT"))    ? HTTP_PUT
           : str_equal(name, STR("DELETE")) ? HTTP_DELETE
                                            : HTTP_OTHER_METHOD;
}

/* A lax library hides folded lines, NULs and a line that ends the head too early. But it parses
 * in place, so they show in where the pieces lie: in a sound head each line begins two bytes
 * after the last one's end. */
struct collector {
    struct arena *arena;
    struct http_fields fields;
    const char *line_end;
    bool misplaced;
    bool malformed;
};

static bool has_control(struct str text) {
    bool found = false;
    for (size_t i = 0; i < text.len; i++) {
        unsigned char c = text.data[i];
        found |= (c < ' ' && c != '\t') || c == 0x7f;
    }
    return found;
}

static enum MHD_Result collect(void *arg, enum MHD_ValueKind kind G_GNUC_UNUSED, const char *name,
                               size_t name_size, const char *value, size_t value_size) {
    struct collector *collector = arg;
    struct http_field field = {{name, name_size}, {value, value_size}};
    collector->misplaced |= name - 2 != collector->line_end || value <= name + name_size;
    collector->line_end = value + value_size;
    if (!http_is_token(field.name) || has_control(field.value))
        collector->malformed = true;
    else
        collector->fields.items[collector->fields.count++] =
            (struct http_field){arena_copy(collector->arena, field.name),
                                arena_copy(collector->arena, str_trim(field.value))};
    return MHD_YES;
}

static void collect_all(struct MHD_Connection *handle, enum MHD_ValueKind kind,
                        struct collector *collector) {
    size_t count = (size_t)MHD_get_connection_values_n(handle, kind, NULL, NULL);
    collector->fields.items = arena_buffer(collector->arena, count * sizeof(struct http_field));
    MHD_get_connection_values_n(handle, kind, collect, collector);
}

struct http_fields head_read_trailers(struct MHD_Connection *handle, struct arena *arena) {
    struct collector collector = {.arena = arena};
    collect_all(handle, MHD_FOOTER_KIND, &collector);
    return collector.fields;
}

static struct http_failure read_headers(struct exchange *exchange, struct request_line line) {
    struct MHD_Connection *handle = exchange->connection->handle;
    const struct site *site = exchange->connection->loop->site;
    struct http_request *request = &exchange->request;
    struct collector collector = {.arena = exchange->arena,
                                  .line_end = line.version + request->protocol.len};
    collect_all(handle, MHD_HEADER_KIND, &collector);
    request->headers = collector.fields;

    size_t size =
        MHD_get_connection_info(handle, MHD_CONNECTION_INFO_REQUEST_HEADER_SIZE)->header_size;
    size_t records = (size_t)MHD_get_connection_values_n(handle, MHD_COOKIE_KIND, NULL, NULL);
    size_t used = size + (records + request->headers.count) * LIBRARY_RECORD +
                  (records ? exchange_header(exchange, STR("Cookie")).len : 0);
    exchange->wire.head_room = MAX(site_connection_memory(site), used) - used;
    if (exchange->wire.target.len > (size_t)site->limits.header_size)
        return (struct http_failure){414, "The request line is longer than limits.header_size."};
    if (size > (size_t)site->limits.header_size)
        return (struct http_failure){431, "The headers are larger than limits.header_size."};
    if (collector.malformed)
        return BAD("A header has a malformed name or a control character.");
    if (head_library_is_lax() &&
        (collector.misplaced || collector.line_end + 4 != line.method + size ||
         line.target != line.method + request->method.len + 1 ||
         line.version != line.target + exchange->wire.target.len + 1))
        return BAD("A line of the request is folded, malformed or does not end in CRLF.");
    return FINE;
}

/* The headers that may occur only once. */
struct framing {
    struct str host, length, encoding, expect;
    bool repeated;
};

static struct framing find_framing(struct http_fields headers) {
    struct framing framing = {0};
    for (size_t i = 0; i < headers.count; i++) {
        struct str name = headers.items[i].name;
        struct str *slot = str_equal_nocase(name, STR("Host"))                ? &framing.host
                           : str_equal_nocase(name, STR("Content-Length"))    ? &framing.length
                           : str_equal_nocase(name, STR("Transfer-Encoding")) ? &framing.encoding
                           : str_equal_nocase(name, STR("Expect"))            ? &framing.expect
                                                                              : NULL;
        if (!slot)
            continue;
        framing.repeated |= slot->data != NULL;
        *slot = headers.items[i].value;
    }
    return framing;
}

static struct http_failure read_framing(struct exchange *exchange) {
    struct http_request *request = &exchange->request;
    struct framing framing = find_framing(request->headers);
    bool old = str_equal(request->protocol, STR("HTTP/1.0"));
    exchange->authority = framing.host;
    if (framing.repeated)
        return BAD("Host, Content-Length, Transfer-Encoding or Expect is there twice.");
    if (!framing.host.data && !old)
        return BAD("The request has no Host header.");
    if (framing.length.data && !http_parse_number(framing.length, &request->content_length))
        return BAD("The Content-Length is not a number.");
    if (framing.encoding.data) {
        if (framing.length.data || old)
            return BAD("Transfer-Encoding cannot go with Content-Length or HTTP/1.0.");
        if (!str_equal_nocase(framing.encoding, STR("chunked")))
            return (struct http_failure){501, "The only Transfer-Encoding known is chunked."};
        const char *untrimmed = MHD_lookup_connection_value(exchange->connection->handle,
                                                            MHD_HEADER_KIND, "Transfer-Encoding");
        if (strlen(untrimmed) != framing.encoding.len)
            return BAD("Transfer-Encoding ends in a blank.");
    }
    request->has_body = framing.encoding.data || request->content_length > 0;
    if (request->content_length > exchange_limits(exchange)->body_size)
        return BODY_TOO_LARGE;
    if (framing.expect.len && !str_equal_nocase(framing.expect, STR("100-continue")))
        return (struct http_failure){417, "The only expectation known is 100-continue."};
    return FINE;
}

/* Takes the host out of "http://host/path", the form that is sent to proxies. */
static struct str without_authority(struct exchange *exchange, struct str uri) {
    struct str rest = uri, scheme = str_split(&rest, ':');
    if (!str_starts_with(rest, STR("//")) ||
        !(str_equal_nocase(scheme, STR("http")) || str_equal_nocase(scheme, STR("https"))))
        return uri;
    rest = str_slice(rest, 2, rest.len);
    exchange->authority = str_split(&rest, '/');
    return rest.data ? (struct str){rest.data - 1, rest.len + 1} : STR("/");
}

static struct http_failure read_target(struct exchange *exchange) {
    struct http_request *request = &exchange->request;
    struct str target = exchange->wire.target;
    for (size_t i = 0; i < target.len; i++)
        if ((unsigned char)target.data[i] <= ' ' || target.data[i] == '#' || target.data[i] == 0x7f)
            return BAD("The request target has a space, a control character or a fragment.");
    request->query = target;
    struct str uri = str_split(&request->query, '?');
    if (!str_starts_with(uri, STR("/")))
        uri = without_authority(exchange, uri);
    request->uri = request->query.data ? arena_copy(exchange->arena, uri) : uri;
    struct str name;
    int port;
    if (exchange->authority.len && !authority_parse(exchange->authority, &name, &port))
        return BAD("The host name is malformed.");
    if (str_equal(uri, STR("*")) && str_equal(request->method, STR("OPTIONS"))) {
        request->path = uri;
        return FINE;
    }
    const char *fault = uri_canonical_path(exchange->arena, uri, &request->path);
    return fault ? BAD(fault) : FINE;
}

struct http_failure head_read(struct exchange *exchange, struct request_line line) {
    struct http_request *request = &exchange->request;
    *request = (struct http_request){
        .method = arena_copy(exchange->arena, str_from(line.method)),
        .protocol = arena_copy(exchange->arena, str_from(line.version)),
        .content_length = -1,
    };
    request->known_method = head_method(request->method);
    struct http_failure failure = read_headers(exchange, line);
    if (!failure.status && !http_is_token(request->method))
        failure = BAD("The method is malformed.");
    if (!failure.status)
        failure = read_framing(exchange);
    if (!failure.status)
        failure = read_target(exchange);
    exchange->as_sent = *request;
    return failure;
}
