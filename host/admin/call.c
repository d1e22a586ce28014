#include "admin/call.h"

#include <fcntl.h>
#include <stdarg.h>
#include <unistd.h>

#include "hostel/files.h"
#include "http/uri.h"

enum { CHUNK = 256 * 1024, MOST_PARAMETERS = 100 };

const char *call_parameter(const struct call *call, const char *name) {
    struct str query = exchange_request(call->exchange)->query;
    struct http_fields pairs;
    form_parse(call->arena, query, MOST_PARAMETERS, &pairs);
    struct str value = http_fields_get(pairs, str_from(name));
    return value.data
               ? arena_own(call->arena, g_utf8_make_valid(value.data, (gssize)value.len), g_free)
               : NULL;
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
    call_reply_text(call, text ? status : 500, "application/json",
                    text ? text : "{\"error\":\"the reply cannot be written as JSON\"}");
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
