/* error.h: why something failed, in words. The callee names the cause, each caller adds context,
 * and the edge reports it once. An error is a plain value: start it as {0} and free nothing. */
#pragma once

#include <stdbool.h>

struct error {
    const char *kind; /* NULL, or the simple name of a Java error, such as "VerifyError"; static */
    char message[2048];
};

/* Each returns false, so that `return error_set(...)` ends a function that returns bool. */
bool error_set(struct error *err, const char *format, ...) __attribute__((format(printf, 2, 3)));

bool error_set_kind(struct error *err, const char *kind, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* "<text>: <the meaning of errno>". */
bool error_set_errno(struct error *err, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Puts `shown` in place of each `path`, for a file that the user knows by another name. */
bool error_rename(struct error *err, const char *path, const char *shown);

/* "<text>: <the message so far>". Keeps the kind. */
bool error_prefix(struct error *err, const char *format, ...) __attribute__((format(printf, 2, 3)));
