#include "rig.h"

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <pthread.h>
#include <unistd.h>

struct rig rig = {
    .settings = {.listener.address = "127.0.0.1",
                 .idle_timeout = 2 * PATIENCE,
                 .request_timeout = 2 * PATIENCE,
                 .loops = 1},
    .limits = {.header_size = 16 * 1024, .body_size = INT64_MAX, .connections = 20000},
    .max_threads = 500,
    .max_queued = 1000,
};

static pthread_mutex_t gate_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t gate_opened = PTHREAD_COND_INITIALIZER;
static bool gate_is_open;

const char *text_of(struct str text) {
    return text.data ? arena_cstr(test_arena(), text) : "(absent)";
}

void gate_pass(void) {
    pthread_mutex_lock(&gate_lock);
    rig.entered++;
    while (!gate_is_open)
        pthread_cond_wait(&gate_opened, &gate_lock);
    pthread_mutex_unlock(&gate_lock);
}

void gate_open(void) {
    pthread_mutex_lock(&gate_lock);
    gate_is_open = true;
    pthread_cond_broadcast(&gate_opened);
    pthread_mutex_unlock(&gate_lock);
}

void say(struct exchange *exchange, const char *text) {
    exchange_write(exchange, text, strlen(text));
}

bool path_is(struct exchange *exchange, const char *path) {
    return strcmp(exchange_request(exchange)->path.data, path) == 0;
}

void say_hello(struct exchange *exchange, void *arg UNUSED) {
    say(exchange, "hello");
}

static struct http_lane *route(struct exchange *exchange, void *arg UNUSED) {
    if (path_is(exchange, "/refused"))
        exchange_send_error(exchange, 401, "no token");
    if (path_is(exchange, "/refused") || path_is(exchange, "/nowhere"))
        return NULL;
    bool other = str_starts_with(exchange_request(exchange)->path, STR("/other"));
    return http_lane_ref(other ? rig.neighbour : rig.lane);
}

static struct http_lane *open_lane(const char *name, http_handler *handler) {
    struct http_lane *lane = http_lane_new(name, rig.max_threads, rig.max_queued);
    http_lane_set_handler(lane, handler, &rig);
    http_lane_release(lane);
    return lane;
}

struct http_server *rig_try_start(struct error *err) {
    return http_server_start(
        &(struct http_server_options){&rig.settings, &rig.limits, test_path("spool"), route, NULL},
        err);
}

void rig_start(http_handler *handler) {
    struct error err = {0};
    rig.lane = open_lane("app", handler);
    rig.neighbour = open_lane("neighbour", say_hello);
    rig.server = rig_try_start(&err);
    cr_assert_not_null(rig.server, "%s", err.message);
}

void rig_stop(void) {
    gate_open();
    http_server_stop(g_steal_pointer(&rig.server));
    if (rig.lane)
        http_lane_drain(rig.lane, &rig, PATIENCE);
}

static char pattern_byte(int64_t offset) {
    return (char)('a' + (offset + offset / 4093) % 26);
}

void pattern_fill(char *buffer, size_t size, int64_t offset) {
    for (size_t i = 0; i < size; i++)
        buffer[i] = pattern_byte(offset + (int64_t)i);
}

bool pattern_matches(const char *buffer, size_t size, int64_t offset) {
    for (size_t i = 0; i < size; i++)
        if (buffer[i] != pattern_byte(offset + (int64_t)i))
            return false;
    return true;
}

struct str pattern(size_t size) {
    char *buffer = arena_alloc(test_arena(), size + 1);
    pattern_fill(buffer, size, 0);
    return (struct str){buffer, size};
}

static void free_client(void *arg) {
    struct client *client = arg;
    g_string_free(client->unread, TRUE);
}

struct client *client_open(void) {
    struct client *client = ARENA_NEW(test_arena(), struct client);
    *client = (struct client){socket(AF_INET, SOCK_STREAM, 0), g_string_new(NULL)};
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_port = htons(http_server_port(rig.server)),
                                  .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    struct timeval patience = {PATIENCE / 1000, 0};
    setsockopt(client->socket, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    setsockopt(client->socket, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    setsockopt(client->socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    if (connect(client->socket, (void *)&address, sizeof address) != 0)
        cr_assert_fail("connect: %s", g_strerror(errno));
    return arena_own(test_arena(), client, free_client);
}

void client_close(struct client *client) {
    close(client->socket);
}

void client_send_bytes(struct client *client, struct str bytes) {
    while (bytes.len) {
        ssize_t count = send(client->socket, bytes.data, bytes.len, MSG_NOSIGNAL);
        if (count <= 0)
            cr_assert_fail("send: %s", g_strerror(errno));
        bytes = str_slice(bytes, (size_t)count, bytes.len);
    }
}

void client_send(struct client *client, const char *format, ...) {
    va_list args;
    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    client_send_bytes(client, str_from(text));
}

struct client *client_ask(const char *method, const char *target, const char *headers) {
    struct client *client = client_open();
    client_send(client, "%s %s HTTP/1.1\r\nHost: here\r\n%s\r\n", method, target, headers);
    return client;
}

struct client *client_post(const char *target, int64_t length) {
    return client_ask("POST", target,
                      length < 0 ? "Transfer-Encoding: chunked\r\n"
                                 : arena_printf(test_arena(), "Content-Length: %jd\r\n", length));
}

static bool receive(struct client *client) {
    char buffer[64 * 1024];
    ssize_t count = recv(client->socket, buffer, sizeof buffer, 0);
    if (count < 0 && errno != ECONNRESET)
        cr_assert_fail("recv: %s", g_strerror(errno));
    g_string_append_len(client->unread, buffer, MAX(count, 0));
    return count > 0;
}

static void receive_more(struct client *client) {
    if (!receive(client))
        cr_assert_fail("the server closed early, after \"%.200s\"", client->unread->str);
}

struct str client_read(struct client *client, size_t size) {
    while (client->unread->len < size)
        receive_more(client);
    struct str bytes = arena_copy(test_arena(), (struct str){client->unread->str, size});
    g_string_erase(client->unread, 0, (gssize)size);
    return bytes;
}

struct str client_read_rest(struct client *client) {
    while (receive(client))
        continue;
    return client_read(client, client->unread->len);
}

static struct str read_line(struct client *client) {
    const char *end;
    while (!(end = memmem(client->unread->str, client->unread->len, "\r\n", 2)))
        receive_more(client);
    struct str line = client_read(client, (size_t)(end - client->unread->str));
    client_read(client, 2);
    return line;
}

static struct http_fields read_fields(struct client *client) {
    enum { MOST = 32 };
    struct http_fields fields = {ARENA_ARRAY(test_arena(), struct http_field, MOST), 0};
    for (struct str line; fields.count < MOST && (line = read_line(client)).len;) {
        struct str name = str_split(&line, ':');
        fields.items[fields.count++] = (struct http_field){name, str_trim(line)};
    }
    return fields;
}

struct reply client_read_head(struct client *client) {
    struct str line = read_line(client);
    if (!str_starts_with(line, STR("HTTP/1.1 ")))
        cr_assert_fail("not a status line: \"%s\"", line.data);
    return (struct reply){.status = (int)strtol(line.data + 9, NULL, 10),
                          .headers = read_fields(client)};
}

struct str client_read_chunk(struct client *client) {
    struct str chunk = client_read(client, strtoul(read_line(client).data, NULL, 16));
    if (chunk.len && read_line(client).len)
        cr_assert_fail("a chunk is longer than it says");
    return chunk;
}

struct reply client_read_reply(struct client *client) {
    struct reply reply = client_read_head(client);
    int64_t length;
    if (http_parse_number(http_fields_get(reply.headers, STR("Content-Length")), &length)) {
        reply.body = client_read(client, (size_t)length);
    } else if (http_fields_get(reply.headers, STR("Transfer-Encoding")).data) {
        g_autoptr(GString) body = g_string_new(NULL);
        for (struct str chunk; (chunk = client_read_chunk(client)).len;)
            g_string_append_len(body, chunk.data, (gssize)chunk.len);
        reply.body = arena_copy(test_arena(), (struct str){body->str, body->len});
        reply.trailers = read_fields(client);
    } else {
        reply.body = client_read_rest(client);
    }
    return reply;
}

struct reply get_with(const char *target, const char *headers) {
    struct client *client = client_ask("GET", target, headers);
    struct reply reply = client_read_reply(client);
    client_close(client);
    return reply;
}

struct reply get(const char *target) {
    return get_with(target, "");
}

const char *header_of(struct reply reply, const char *name) {
    return text_of(http_fields_get(reply.headers, str_from(name)));
}
