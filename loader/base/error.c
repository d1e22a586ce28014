#include "hostel/error.h"

#include <errno.h>
#include <glib.h>
#include <stdarg.h>
#include <stdio.h>

/* Formats aside first, since an argument may be the old message. */
__attribute__((format(printf, 4, 0))) static bool
compose(struct error *err, const char *kind, const char *cause, const char *format, va_list args) {
    char text[sizeof err->message];
    vsnprintf(text, sizeof text, format, args);
    if (cause) {
        g_strlcat(text, ": ", sizeof text);
        g_strlcat(text, cause, sizeof text);
    }
    g_strlcpy(err->message, text, sizeof err->message);
    err->kind = kind;
    return false;
}

bool error_set(struct error *err, const char *format, ...) {
    va_list args;
    va_start(args, format);
    compose(err, NULL, NULL, format, args);
    va_end(args);
    return false;
}

bool error_set_kind(struct error *err, const char *kind, const char *format, ...) {
    va_list args;
    va_start(args, format);
    compose(err, kind, NULL, format, args);
    va_end(args);
    return false;
}

bool error_set_errno(struct error *err, const char *format, ...) {
    va_list args;
    va_start(args, format);
    compose(err, NULL, g_strerror(errno), format, args);
    va_end(args);
    return false;
}

bool error_rename(struct error *err, const char *path, const char *shown) {
    g_autoptr(GString) message = g_string_new(err->message);
    g_string_replace(message, path, shown, 0);
    g_strlcpy(err->message, message->str, sizeof err->message);
    return false;
}

bool error_prefix(struct error *err, const char *format, ...) {
    va_list args;
    va_start(args, format);
    compose(err, err->kind, err->message, format, args);
    va_end(args);
    return false;
}
