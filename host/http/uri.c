#include "http/uri.h"

#include <glib.h>

/* `out` has room for text.len bytes. Returns the length, or -1 for a malformed escape. */
static ssize_t decode(struct str text, char plus, char *out) {
    size_t len = 0;
    for (size_t i = 0; i < text.len; i++) {
        char c = text.data[i];
        if (c == '+') {
            c = plus;
        } else if (c == '%') {
            if (text.len - i < 3 || !g_ascii_isxdigit(text.data[i + 1]) ||
                !g_ascii_isxdigit(text.data[i + 2]))
                return -1;
            c = (char)(g_ascii_xdigit_value(text.data[i + 1]) << 4 |
                       g_ascii_xdigit_value(text.data[i + 2]));
            i += 2;
        }
        out[len++] = c;
    }
    return (ssize_t)len;
}

static bool decode_copy(struct arena *arena, struct str text, char plus, struct str *decoded) {
    char *out = arena_buffer(arena, text.len + 1);
    ssize_t len = decode(text, plus, out);
    if (len < 0)
        return false;
    out[len] = '\0';
    *decoded = (struct str){out, (size_t)len};
    return true;
}

bool uri_decode(struct arena *arena, struct str text, struct str *decoded) {
    return decode_copy(arena, text, '+', decoded);
}

static bool is_dot_segment(struct str segment) {
    return str_equal(segment, STR(".")) || str_equal(segment, STR(".."));
}

/* A path as it is built, with no slash at its end. The next segment is put at `len + 1`. */
struct path_builder {
    char *data;
    size_t len;
};

/* False if the segment climbs above the root. */
static bool take_segment(struct path_builder *path, size_t size) {
    struct str segment = {path->data + path->len + 1, size};
    if (str_equal(segment, STR(".."))) {
        if (!path->len)
            return false;
        path->len = str_before_last((struct str){path->data, path->len}, '/').len;
    } else if (size && !str_equal(segment, STR("."))) {
        path->data[path->len] = '/';
        path->len += size + 1;
    }
    return true;
}

static struct str finish_path(struct path_builder *path, bool slash) {
    if (slash || !path->len)
        path->data[path->len++] = '/';
    path->data[path->len] = '\0';
    return (struct str){path->data, path->len};
}

/* Decodes a segment or its parameters, which are held to the same rules. */
static const char *decode_segment(struct str text, char *out, size_t *size) {
    ssize_t len = decode(text, '+', out);
    if (len < 0)
        return "The path has a malformed percent escape.";
    bool ascii = true;
    for (ssize_t i = 0; i < len; i++) {
        if (out[i] == '/')
            return "The path has an encoded slash.";
        if (out[i] == '\\')
            return "The path has a backslash.";
        if (g_ascii_iscntrl(out[i]))
            return "The path has a control character.";
        ascii &= !(out[i] & 0x80);
    }
    *size = (size_t)len;
    return ascii || g_utf8_validate_len(out, *size, NULL) ? NULL : "The path is not valid UTF-8.";
}

const char *uri_canonical_path(struct arena *arena, struct str raw, struct str *path) {
    if (!str_starts_with(raw, STR("/")))
        return "The path does not start with a slash.";
    if (memchr(raw.data, '#', raw.len))
        return "The path has a fragment.";
    struct path_builder built = {arena_buffer(arena, raw.len + 2), 0};
    size_t size = 0;
    for (struct str rest = str_slice(raw, 1, raw.len); rest.data;) {
        struct str parameters = str_split(&rest, '/');
        struct str name = str_split(&parameters, ';');
        char *out = built.data + built.len + 1;
        const char *fault = parameters.data ? decode_segment(parameters, out, &size) : NULL;
        if (fault || (fault = decode_segment(name, out, &size)))
            return fault;
        if (is_dot_segment((struct str){out, size}) && (parameters.data || size != name.len))
            return "The path has a dot segment that is encoded or has parameters.";
        if (!size && parameters.data && rest.data)
            return "The path has an empty segment with parameters.";
        if (!take_segment(&built, size))
            return "The path climbs above the root.";
    }
    *path = finish_path(&built, !size);
    return NULL;
}

bool uri_normalize_path(struct arena *arena, struct str path, struct str *normal) {
    if (!str_starts_with(path, STR("/")))
        return false;
    struct path_builder built = {arena_buffer(arena, path.len + 2), 0};
    struct str segment = {0};
    for (struct str rest = str_slice(path, 1, path.len); rest.data;) {
        segment = str_split(&rest, '/');
        memcpy(built.data + built.len + 1, segment.data, segment.len);
        if (!take_segment(&built, segment.len))
            return false;
    }
    *normal = finish_path(&built, !segment.len);
    return true;
}

struct str uri_path_parameter(struct str raw, struct str name) {
    struct str found = {0};
    while (raw.data) {
        struct str parameters = str_split(&raw, '/');
        str_split(&parameters, ';');
        while (parameters.data) {
            struct str value = str_split(&parameters, ';');
            if (str_equal(str_split(&value, '='), name) && value.data)
                found = value;
        }
    }
    return found;
}

struct str uri_encode_path(struct arena *arena, struct str path) {
    GString *encoded = g_string_sized_new(path.len);
    g_string_append_uri_escaped(encoded, arena_cstr(arena, path), "/:@!$&()*+,=", FALSE);
    struct str copy = arena_copy(arena, (struct str){encoded->str, encoded->len});
    g_string_free(encoded, TRUE);
    return copy;
}

enum form_result form_parse(struct arena *arena, struct str text, size_t limit,
                            struct http_fields *pairs) {
    size_t most = 1;
    for (size_t i = 0; i < text.len && most < limit; i++)
        most += text.data[i] == '&';
    *pairs = (struct http_fields){ARENA_ARRAY(arena, struct http_field, most), 0};
    enum form_result result = FORM_OK;
    for (size_t seen = 0; text.data;) {
        struct str value = str_split(&text, '&');
        if (!value.len)
            continue;
        if (seen++ == limit)
            return FORM_TOO_MANY;
        struct str name = str_split(&value, '=');
        struct http_field *pair = &pairs->items[pairs->count];
        if (name.len && decode_copy(arena, name, ' ', &pair->name) &&
            decode_copy(arena, value, ' ', &pair->value))
            pairs->count++;
        else
            result = FORM_MALFORMED;
    }
    return result;
}

struct str uri_target(struct arena *arena, struct str path, struct str query) {
    struct str encoded = uri_encode_path(arena, path);
    return query.data ? str_from(arena_printf(arena, "%s?%.*s", encoded.data, STR_ARG(query)))
                      : encoded;
}
