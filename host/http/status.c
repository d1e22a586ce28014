#include "http/status.h"

#include <glib.h>
#include <microhttpd.h>

enum { LONGEST_MESSAGE = 64 * 1024 };

const char *http_status_text(int status) {
    return MHD_get_reason_phrase_for((unsigned)status);
}

struct str http_error_page(struct arena *arena, int status, struct str message) {
    g_autofree char *valid = g_utf8_make_valid(message.len ? message.data : "",
                                               (gssize)MIN(message.len, LONGEST_MESSAGE));
    g_autofree char *escaped = g_markup_escape_text(valid, -1);
    const char *text = http_status_text(status);
    return str_from(arena_printf(
        arena,
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
        "<meta name=\"viewport\" content=\"width=device-width\">\n<title>%d %s</title>\n"
        "<style>html{color-scheme:light dark;font-family:system-ui,sans-serif;margin:2rem}"
        "p{white-space:pre-wrap}</style>\n<h1>%d %s</h1>\n<p>%s</p>\n</html>\n",
        status, text, status, text, escaped));
}
