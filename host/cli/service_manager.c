#include "cli/service_manager.h"

#include <glib.h>
#include <stddef.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

static struct sockaddr_un address = {.sun_family = AF_UNIX};
static size_t path_length;

void service_manager_connect(void) {
    const char *path = g_getenv("NOTIFY_SOCKET");
    if (path && strlen(path) < sizeof address.sun_path) {
        path_length = g_strlcpy(address.sun_path, path, sizeof address.sun_path);
        if (path[0] == '@')
            address.sun_path[0] = '\0'; /* the abstract namespace */
    }
    g_unsetenv("NOTIFY_SOCKET");
}

void service_manager_notify(const char *state) {
    int fd = path_length ? socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0) : -1;
    if (fd < 0)
        return;
    sendto(fd, state, strlen(state), MSG_NOSIGNAL, (const struct sockaddr *)&address,
           (socklen_t)(offsetof(struct sockaddr_un, sun_path) + path_length));
    close(fd);
}

bool service_manager_keeps_output(void) {
    return g_getenv("JOURNAL_STREAM") && !isatty(STDOUT_FILENO);
}
