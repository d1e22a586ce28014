#include "admin/audit.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "hostel/files.h"
#include "log/log.h"

enum { LARGEST_FILE = 16 << 20 };

static bool append_line(const char *path, const char *line) {
    static GMutex lock;
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&lock);
    g_autofree char *older = g_strconcat(path, ".1", NULL);
    struct stat status;
    if (stat(path, &status) == 0 && status.st_size > LARGEST_FILE && rename(path, older) != 0)
        return false;
    int fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    if (fd < 0)
        return false;
    bool written = file_write_all(fd, bytes_from_str(str_from(line)));
    return close(fd) == 0 && written;
}

void audit_record(const struct call *call, const char *action, const char *app, const char *error) {
    json_t *entry =
        json_pack("{s:o, s:s, s:s, s:o, s:b, s:o}", "time", json_time(g_get_real_time()), "client",
                  exchange_origin(call->exchange)->remote_address, "action", action, "app",
                  json_text(app), "done", !error, "error", json_text(error));
    const char *text =
        arena_own(call->arena, json_dumps(entry, JSON_COMPACT | JSON_ENSURE_ASCII), free);
    json_decref(entry);
    const char *path = arena_printf(call->arena, "%s/audit.log", call->admin->deployer->work->path);
    if (!append_line(path, arena_printf(call->arena, "%s\n", text)))
        log_warning(NULL, "cannot write %s (%s), so here is its line: %s", path, g_strerror(errno),
                    text);
}
