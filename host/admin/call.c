#include "admin/call.h"

#include <fcntl.h>
#include <stdarg.h>
#include <unistd.h>

#include "hostel/files.h"

enum { CHUNK = 256 * 1024 };

const char *call_parameter(const struct call *call, const char *name) {
    struct str query = exchange_request(call->exchange)->query;
    g_autoptr(GHashTable) parameters =
        query.data
            ? g_uri_parse_params(query.data, (gssize)query.len, "&", G_URI_PARAMS_WWW_FORM, NULL)
            : NULL;
    return parameters ? arena_strdup(call->arena, g_hash_table_lookup(parameters, name)) : NULL;
}

struct app *call_app(const struct call *call) {
    struct app *app = deployer_find(call->admin->deployer, call->name);
    if (!app)
        call_fail(call, 404, "there is no app named %s", call->name);
    return ARENA_OWN(call->arena, app, app_unref);
}

const struct instance *call_running(const struct call *call) {
    struct app *app = call_app(call);
    const struct instance *running = app ? app_status(app, call->arena).running : NULL;
    if (app && !running)
        call_fail(call, 409, "%s is not running", app->name);
    return running;
}

void call_reply_text(const struct call *call, int status, const char *type, const char *text) {
    exchange_set_status(call->exchange, status);
    exchange_set_header(call->exchange, STR("Content-Type"), str_from(type));
    exchange_send(call->exchange, bytes_from_str(arena_copy(call->arena, str_from(text))));
}

void call_reply(const struct call *call, int status, json_t *body) {
    g_autofree char *text = json_dumps(body, JSON_COMPACT | JSON_REAL_PRECISION(15));
    json_decref(body);
    call_reply_text(call, status, "application/json", text);
}

void call_fail(const struct call *call, int status, const char *format, ...) {
    va_list args;
    va_start(args, format);
    g_autofree char *message = g_strdup_vprintf(format, args);
    va_end(args);
    call_reply(call, status, json_pack("{s:o}", "error", json_text(message)));
}

static bool copy_body(const struct call *call, int fd, int *status, struct error *err) {
    int64_t limit = call->admin->deployer->config->limits.archive_size;
    int64_t declared = exchange_request(call->exchange)->content_length;
    uint8_t *chunk = arena_buffer(call->arena, CHUNK);
    for (int64_t total = 0; MAX(total, declared) <= limit;) {
        ssize_t got = exchange_read(call->exchange, chunk, CHUNK);
        if (got == 0)
            return true;
        if (got < 0) {
            struct http_failure failure = exchange_failure(call->exchange);
            *status = failure.status;
            return error_set(err, "the upload broke off: %s", failure.reason);
        }
        if (!file_write_all(fd, (struct bytes){chunk, (size_t)got}))
            return error_set_errno(err, "cannot store the upload");
        total += got;
    }
    *status = 413;
    return error_set(err, "the upload is larger than limits.archive_size");
}

static void remove_upload(void *path) {
    unlink(path);
}

const char *call_store_body(const struct call *call, int *status, struct error *err) {
    char *path = arena_printf(call->arena, "%s/upload-XXXXXX", call->admin->deployer->work->tmp);
    int fd = g_mkstemp_full(path, O_WRONLY | O_CLOEXEC, 0666);
    *status = 422;
    if (fd < 0) {
        error_set_errno(err, "cannot store the upload");
        return NULL;
    }
    arena_own(call->arena, path, remove_upload);
    bool ok = copy_body(call, fd, status, err);
    close(fd);
    return ok ? path : NULL;
}

json_t *json_text(const char *text) {
    if (!text)
        return json_null();
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string_nocheck(valid);
}

json_t *json_texts(const char *const *items, size_t count) {
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, json_text(items[i]));
    return list;
}

json_t *json_time(int64_t microseconds) {
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc(microseconds / G_USEC_PER_SEC);
    g_autofree char *text = g_date_time_format_iso8601(time);
    return json_string(text);
}
