#include "http/engine/access_log.h"

#include <fcntl.h>
#include <unistd.h>

#include "hostel/files.h"
#include "http/access_line.h"
#include "log/log.h"

enum {
    GATHER_FOR = 100 * MILLISECOND,
    MOST_WAITING = 32 * 1024 * 1024,
    CLIENT_LEFT_STATUS = 499, /* as nginx writes it */
};

struct access_log {
    char *path;
    enum access_log_format format;
    GThread *writer;
    int fd;       /* the writer's */
    bool failing; /* likewise */

    pthread_mutex_t lock;
    pthread_cond_t work;
    GString *waiting;
    uint64_t dropped;
    bool reopen;
    bool closing;
};

static int open_file(const char *path, struct error *err) {
    bool is_output = strcmp(path, "-") == 0;
    g_autofree char *folder = g_path_get_dirname(path);
    if (!is_output && !folder_make(folder, err))
        return -1;
    int fd = is_output ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)
                       : open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0640);
    if (fd < 0)
        error_set_errno(err, "cannot open the access log %s", path);
    return fd;
}

static void reopen_file(struct access_log *log) {
    struct error err = {0};
    int fd = open_file(log->path, &err);
    if (fd < 0) {
        log_error(NULL, "%s; carrying on in the old file", err.message);
        return;
    }
    close(log->fd);
    log->fd = fd;
}

static void write_lines(struct access_log *log, const GString *lines, uint64_t dropped) {
    bool failed = !file_write_all(log->fd, (struct bytes){(const uint8_t *)lines->str, lines->len});
    if (failed && !log->failing)
        log_error(NULL, "cannot write the access log %s: %s", log->path, g_strerror(errno));
    log->failing = failed;
    if (dropped)
        log_warning(NULL, "the access log %s cannot keep up: %ju lines were dropped", log->path,
                    (uintmax_t)dropped);
}

static void *write_continually(void *arg) {
    struct access_log *log = arg;
    for (bool closing = false; !closing;) {
        pthread_mutex_lock(&log->lock);
        while (!log->waiting->len && !log->reopen && !log->closing)
            pthread_cond_wait(&log->work, &log->lock);
        if (!log->reopen && !log->closing)
            clock_wait(&log->work, &log->lock, clock_now() + GATHER_FOR);
        g_autoptr(GString) lines = log->waiting;
        log->waiting = g_string_new(NULL);
        uint64_t dropped = log->dropped;
        bool reopen = log->reopen;
        closing = log->closing;
        log->dropped = 0;
        log->reopen = false;
        pthread_mutex_unlock(&log->lock);
        if (reopen)
            reopen_file(log);
        write_lines(log, lines, dropped);
    }
    return NULL;
}

struct access_log *access_log_open(const char *path, enum access_log_format format,
                                   struct error *err) {
    int fd = open_file(path, err);
    if (fd < 0)
        return NULL;
    struct access_log *log = g_new(struct access_log, 1);
    *log = (struct access_log){.path = g_strdup(path),
                               .format = format,
                               .fd = fd,
                               .lock = PTHREAD_MUTEX_INITIALIZER,
                               .work = PTHREAD_COND_INITIALIZER,
                               .waiting = g_string_new(NULL)};
    log->writer = g_thread_new("hostel-access", write_continually, log);
    return log;
}

static void tell_writer(struct access_log *log, bool *flag) {
    pthread_mutex_lock(&log->lock);
    *flag = true;
    pthread_cond_signal(&log->work);
    pthread_mutex_unlock(&log->lock);
}

void access_log_reopen(struct access_log *log) {
    tell_writer(log, &log->reopen);
}

void access_log_close(struct access_log *log) {
    if (!log)
        return;
    tell_writer(log, &log->closing);
    g_thread_join(log->writer);
    close(log->fd);
    g_string_free(log->waiting, TRUE);
    g_free(log->path);
    g_free(log);
}

void access_log_add(struct access_log *log, const struct exchange *exchange) {
    int64_t duration = clock_now() - exchange->arrived;
    const struct http_request *request = &exchange->as_sent;
    struct access_line line = {
        .time = g_get_real_time() - duration,
        .duration = duration,
        .address = str_from(exchange->origin->remote_address),
        .scheme = str_from(exchange->origin->scheme),
        .host = str_from(exchange->origin->server_name),
        .user = exchange->user,
        .method = request->method,
        .target = exchange->wire.target,
        .protocol = request->protocol,
        .referrer = http_fields_get(request->headers, STR("Referer")),
        .agent = http_fields_get(request->headers, STR("User-Agent")),
        .status = exchange->wire.answered ? exchange->wire.status
                  : exchange->out.aborted ? 500
                                          : CLIENT_LEFT_STATUS,
        .bytes = exchange->wire.sent,
    };
    pthread_mutex_lock(&log->lock);
    if (!log->waiting->len)
        pthread_cond_signal(&log->work);
    if (log->waiting->len < MOST_WAITING)
        access_line_append(log->waiting, log->format, &line);
    else
        log->dropped++;
    pthread_mutex_unlock(&log->lock);
}
