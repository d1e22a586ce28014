/* What the engine assumes of libmicrohttpd and its manual does not promise. */
#include <microhttpd.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "rig.h"

static int calls;
static struct MHD_Connection *waiting;

static enum MHD_Result put_off(void *arg UNUSED, struct MHD_Connection *connection,
                               const char *url UNUSED, const char *method UNUSED,
                               const char *version UNUSED, const char *data UNUSED,
                               size_t *size UNUSED, void **context UNUSED) {
    calls++;
    waiting = connection;
    return MHD_YES;
}

Test(library, keeps_asking_for_a_deferred_reply_and_takes_it_from_outside_a_callback) {
    struct MHD_Daemon *daemon = MHD_start_daemon(MHD_USE_EPOLL | MHD_USE_NO_LISTEN_SOCKET, 0, NULL,
                                                 NULL, put_off, NULL, MHD_OPTION_END);
    int ends[2];
    cr_assert_eq(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
    struct sockaddr_un nameless = {.sun_family = AF_UNIX};
    cr_assert(MHD_add_connection(daemon, ends[0], (void *)&nameless, sizeof nameless));
    struct client client = {ends[1], g_string_new(NULL)};
    client_send(&client, "GET / HTTP/1.1\r\nHost: here\r\n\r\n");
    WAIT_UNTIL(MHD_run_wait(daemon, 0) && calls >= 2);

    for (int run = 0; run < 3; run++) {
        MHD_UNSIGNED_LONG_LONG timeout = 1;
        int before = calls;
        cr_assert(MHD_get_timeout(daemon, &timeout));
        cr_assert_eq(timeout, 0);
        MHD_run_wait(daemon, 0);
        cr_assert_gt(calls, before);
    }
    struct MHD_Response *response =
        MHD_create_response_from_buffer(4, "late", MHD_RESPMEM_PERSISTENT);
    cr_assert(MHD_queue_response(waiting, 200, response));
    MHD_destroy_response(response);
    MHD_run_wait(daemon, 0);
    struct reply reply = client_read_reply(&client);
    ASSERT_TEXT(reply.body, "late");
    cr_assert_str_neq(header_of(reply, "Connection"), "close");
    MHD_stop_daemon(daemon);
    g_string_free(client.unread, TRUE);
}
