/* text.h: JSON strings of any bytes, which names from archives and requests are. What is not UTF-8
 * becomes U+FFFD, and NULL gives null. Each returns a new reference. */
#pragma once

#include <jansson.h>
#include <stdint.h>

json_t *json_text(const char *text);
json_t *json_texts(const char *const *items, size_t count);

/* With "?" for control characters, for text that may be printed on a terminal. */
json_t *json_printable(const char *text);

/* An RFC 3339 time in UTC, from microseconds since the epoch. */
json_t *json_time(int64_t microseconds);
