/* gzip.h: which replies are compressed, and the compressor. One thread uses one at a time. */
#pragma once

#include <glib.h>

#include "http/fields.h"

/* Whether a reply is worth compressing and may be. `size` is -1 if it is not known yet. */
bool gzip_suits(int status, struct http_fields reply_headers, int64_t size);
bool gzip_is_accepted(struct http_fields request_headers);

struct gzip *gzip_new(void);
void gzip_free(struct gzip *gzip);

/* Each appends to `out` what has become ready. */
void gzip_write(struct gzip *gzip, struct bytes data, GString *out);
void gzip_flush(struct gzip *gzip, GString *out);
void gzip_finish(struct gzip *gzip, GString *out);
