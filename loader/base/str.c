#include "hostel/str.h"

#include <glib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

bool str_equal_nocase(struct str a, struct str b) {
    return a.len == b.len && (a.len == 0 || g_ascii_strncasecmp(a.data, b.data, a.len) == 0);
}

struct str str_trim(struct str s) {
    size_t start = 0;
    size_t end = s.len;
    while (start < end && g_ascii_isspace(s.data[start]))
        start++;
    while (end > start && g_ascii_isspace(s.data[end - 1]))
        end--;
    return str_slice(s, start, end);
}

struct str str_split(struct str *rest, char separator) {
    struct str whole = *rest;
    const char *found = whole.len ? memchr(whole.data, separator, whole.len) : NULL;
    if (!found) {
        *rest = (struct str){NULL, 0};
        return whole;
    }
    size_t at = (size_t)(found - whole.data);
    *rest = str_slice(whole, at + 1, whole.len);
    return str_slice(whole, 0, at);
}

struct str str_before_last(struct str s, char separator) {
    const char *found = s.len ? memrchr(s.data, separator, s.len) : NULL;
    return str_slice(s, 0, found ? (size_t)(found - s.data) : 0);
}

uint64_t str_hash(struct str s) {
    return XXH3_64bits(s.data, s.len);
}

unsigned str_key_hash(const void *key) {
    return (unsigned)str_hash(*(const struct str *)key);
}

int str_key_equal(const void *a, const void *b) {
    return str_equal(*(const struct str *)a, *(const struct str *)b);
}
