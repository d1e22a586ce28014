#include "http/fields.h"

#include <glib.h>
#include <stdlib.h>

struct str http_fields_get(struct http_fields fields, struct str name) {
    for (size_t i = 0; i < fields.count; i++)
        if (fields.items[i].name.len == name.len && str_equal_nocase(fields.items[i].name, name))
            return fields.items[i].value;
    return (struct str){0};
}

bool http_is_token(struct str text) {
    for (size_t i = 0; i < text.len; i++) {
        char c = text.data[i];
        if (!g_ascii_isalnum(c) && c != '-' && (!c || !strchr("!#$%&'*+.^_`|~", c)))
            return false;
    }
    return text.len > 0;
}

bool http_list_next(struct str *rest, char separator, struct str *item) {
    while (rest->len) {
        size_t end = 0;
        for (bool quoted = false; end < rest->len && (quoted || rest->data[end] != separator);
             end++) {
            if (rest->data[end] == '"')
                quoted = !quoted;
            else if (quoted && rest->data[end] == '\\' && end + 1 < rest->len)
                end++;
        }
        *item = str_trim(str_slice(*rest, 0, end));
        *rest = str_slice(*rest, MIN(end + 1, rest->len), rest->len);
        if (item->len)
            return true;
    }
    return false;
}

bool http_list_contains(struct str list, struct str token) {
    for (struct str item; http_list_next(&list, ',', &item);)
        if (str_equal_nocase(item, token))
            return true;
    return false;
}

struct str http_media_type(struct str value) {
    return value.len ? str_trim(str_split(&value, ';')) : value;
}

/* A backslash escapes only a quote or itself: browsers send Windows file names unescaped. */
static struct str unquote(struct arena *arena, struct str text) {
    if (!str_starts_with(text, STR("\"")))
        return arena_copy(arena, text);
    char *plain = arena_buffer(arena, text.len);
    size_t len = 0;
    for (size_t i = 1; i < text.len && text.data[i] != '"'; i++) {
        if (text.data[i] == '\\' && i + 1 < text.len &&
            (text.data[i + 1] == '"' || text.data[i + 1] == '\\'))
            i++;
        plain[len++] = text.data[i];
    }
    plain[len] = '\0';
    return (struct str){plain, len};
}

/* The value of `name=value`. Its data is NULL if the item is anything else. */
static struct str value_if_named(struct str item, struct str name) {
    struct str key = str_trim(str_split(&item, '='));
    return item.data && str_equal_nocase(key, name) ? str_trim(item) : (struct str){0};
}

struct str http_parameter(struct arena *arena, struct str value, struct str name) {
    for (struct str item; http_list_next(&value, ';', &item);) {
        struct str found = value_if_named(item, name);
        if (found.data)
            return unquote(arena, found);
    }
    return (struct str){0};
}

struct str http_without_parameter(struct arena *arena, struct str value, struct str name) {
    char *kept = arena_buffer(arena, value.len + 1);
    size_t len = 0;
    for (struct str item; http_list_next(&value, ';', &item);) {
        if (value_if_named(item, name).data)
            continue;
        if (len)
            kept[len++] = ';';
        memcpy(kept + len, item.data, item.len);
        len += item.len;
    }
    kept[len] = '\0';
    return (struct str){kept, len};
}

struct preference {
    struct str name;
    double quality;
    size_t position;
};

static double quality_of(struct arena *arena, struct str item) {
    struct str text = http_parameter(arena, item, STR("q"));
    if (!text.data)
        return 1;
    char *end;
    double quality = g_ascii_strtod(text.data, &end);
    return end == text.data + text.len && quality <= 1 ? quality : 0;
}

static int best_first(const void *left, const void *right) {
    const struct preference *a = left, *b = right;
    if (a->quality != b->quality)
        return a->quality > b->quality ? -1 : 1;
    return (a->position > b->position) - (a->position < b->position);
}

size_t http_preferences(struct arena *arena, struct str value, struct str **items) {
    size_t most = 0, count = 0;
    for (struct str rest = value, item; http_list_next(&rest, ',', &item);)
        most++;
    struct preference *found = ARENA_ARRAY(arena, struct preference, most);
    for (struct str item; http_list_next(&value, ',', &item);) {
        struct preference next = {http_media_type(item), quality_of(arena, item), count};
        if (next.name.len && next.quality > 0)
            found[count++] = next;
    }
    qsort(found, count, sizeof *found, best_first);
    *items = ARENA_ARRAY(arena, struct str, count);
    for (size_t i = 0; i < count; i++)
        (*items)[i] = found[i].name;
    return count;
}

bool http_parse_number(struct str text, int64_t *number) {
    int64_t sum = 0;
    for (size_t i = 0; i < text.len; i++)
        if (!g_ascii_isdigit(text.data[i]) || __builtin_mul_overflow(sum, 10, &sum) ||
            __builtin_add_overflow(sum, text.data[i] - '0', &sum))
            return false;
    *number = sum;
    return text.len > 0;
}
