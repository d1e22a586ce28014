/* access_log.h: a line for each request. Loops only format lines; a thread of the log's own writes
 * them, so a slow disk holds up no request. Safe on any thread. */
#pragma once

#include "http/engine/state.h"

/* `path` is "-" for standard output. */
struct access_log *access_log_open(const char *path, enum access_log_format format,
                                   struct error *err);

/* Writes what is waiting first. NULL is fine. */
void access_log_close(struct access_log *log);

void access_log_reopen(struct access_log *log);

/* On the loop's thread, with the exchange's lock, once its reply has left or failed. */
void access_log_add(struct access_log *log, const struct exchange *exchange);
