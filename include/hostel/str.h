/* str.h: borrowed views of text and of bytes. A view owns nothing and need not end in NUL. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <strings.h>

struct str {
    const char *data;
    size_t len;
};

struct bytes {
    const uint8_t *data;
    size_t len;
};

#define STR(literal) ((struct str){"" literal, sizeof(literal) - 1})

/* The arguments for a "%.*s" conversion. */
#define STR_ARG(s) (int)(s).len, (s).data

/* NULL gives the empty view whose data is NULL, which stands for "absent". */
static inline struct str str_from(const char *text) {
    return (struct str){text, text ? strlen(text) : 0};
}

static inline struct str str_from_bytes(struct bytes bytes) {
    return (struct str){(const char *)bytes.data, bytes.len};
}

static inline struct bytes bytes_from_str(struct str s) {
    return (struct bytes){(const uint8_t *)s.data, s.len};
}

/* Needs start <= end <= s.len. */
static inline struct str str_slice(struct str s, size_t start, size_t end) {
    return (struct str){start ? s.data + start : s.data, end - start};
}

static inline bool str_equal(struct str a, struct str b) {
    return a.len == b.len && (a.len == 0 || memcmp(a.data, b.data, a.len) == 0);
}

static inline bool str_starts_with(struct str s, struct str prefix) {
    return s.len >= prefix.len && str_equal(str_slice(s, 0, prefix.len), prefix);
}

static inline bool str_ends_with(struct str s, struct str suffix) {
    return s.len >= suffix.len && str_equal(str_slice(s, s.len - suffix.len, s.len), suffix);
}

/* Ignores the case of ASCII letters. */
bool str_equal_nocase(struct str a, struct str b);

/* Drops ASCII white space from both ends. */
struct str str_trim(struct str s);

/* Returns what precedes the first `separator` and leaves what follows it in `rest`. With no
 * separator it returns all of `rest` and sets rest->data to NULL, which ends a loop. */
struct str str_split(struct str *rest, char separator);

/* What precedes the last `separator`; empty if there is none. */
struct str str_before_last(struct str s, char separator);

uint64_t str_hash(struct str s);

/* For a GHashTable whose keys are `const struct str *`. */
unsigned str_key_hash(const void *key);
int str_key_equal(const void *a, const void *b);
