/* redis.h: blocking calls to one Redis or Valkey server, from any number of threads. Connections
 * are made at need and reused. While the server is down calls fail at once, but for one probe at a
 * time, which is how it is found to be back. */
#pragma once

#include <hiredis.h>

#include "hostel/error.h"
#include "hostel/str.h"

enum { REDIS_WORD_LIMIT = 12 };

struct redis;

/* redis://[[user]:password@]host[:port][/database]. Borrows `app`, which names the log. */
struct redis *redis_new(const char *url, const char *app, struct error *err);
void redis_free(struct redis *redis); /* NULL is fine */

/* The reply, for freeReplyObject. NULL if there was none, or it was an error. */
redisReply *redis_call(struct redis *redis, const struct str *words, size_t count,
                       struct error *err);
