#include "http/cookie.h"

#include <glib.h>
#include <time.h>

#include "http/date.h"

static bool is_cookie_header(struct http_field field) {
    return str_equal_nocase(field.name, STR("Cookie"));
}

/* Browsers send back whatever scripts stored, spaces and commas too, so only controls are bad. */
static bool is_readable_value(struct str value) {
    for (size_t i = 0; i < value.len; i++)
        if (g_ascii_iscntrl(value.data[i]))
            return false;
    return true;
}

struct http_fields cookies_parse(struct arena *arena, struct http_fields headers) {
    size_t most = 0;
    for (size_t i = 0; i < headers.count; i++)
        if (is_cookie_header(headers.items[i]))
            for (struct str rest = headers.items[i].value; rest.data; str_split(&rest, ';'))
                most++;
    struct http_fields cookies = {ARENA_ARRAY(arena, struct http_field, most), 0};
    for (size_t i = 0; most && i < headers.count; i++) {
        if (!is_cookie_header(headers.items[i]))
            continue;
        for (struct str rest = headers.items[i].value; rest.data;) {
            struct str value = str_split(&rest, ';');
            struct str name = str_trim(str_split(&value, '='));
            value = value.data ? str_trim(value) : STR("");
            if (http_is_token(name) && is_readable_value(value))
                cookies.items[cookies.count++] = (struct http_field){name, value};
        }
    }
    return cookies;
}

/* The first byte that is a control or one of `forbidden`, or -1. */
static int first_bad_byte(struct str text, const char *forbidden) {
    for (size_t i = 0; i < text.len; i++)
        if (g_ascii_iscntrl(text.data[i]) || strchr(forbidden, text.data[i]))
            return (unsigned char)text.data[i];
    return -1;
}

/* Old clients know only Expires. */
static void append_lifetime(GString *text, int64_t seconds) {
    char date[HTTP_DATE_SIZE];
    http_date_format(seconds ? time(NULL) + MIN(seconds, INT32_MAX) : 10, date);
    g_string_append_printf(text, "; Max-Age=%" G_GINT64_FORMAT "; Expires=%s", seconds, date);
}

static bool append_attribute(GString *text, struct http_field attribute, struct error *err) {
    int64_t seconds;
    if (!http_is_token(attribute.name) || first_bad_byte(attribute.value, ";") >= 0)
        return error_set(err, "the cookie attribute %.*s has a character that it cannot hold",
                         STR_ARG(attribute.name));
    if (!str_equal_nocase(attribute.name, STR("Max-Age"))) {
        g_string_append_printf(text, "; %.*s", STR_ARG(attribute.name));
        if (attribute.value.len)
            g_string_append_printf(text, "=%.*s", STR_ARG(attribute.value));
    } else if (http_parse_number(attribute.value, &seconds)) {
        append_lifetime(text, seconds);
    }
    return true;
}

bool cookie_format(struct arena *arena, struct str name, struct str value,
                   struct http_fields attributes, struct str *header, struct error *err) {
    if (!http_is_token(name))
        return error_set(err, "the cookie name \"%.*s\" is not a token", STR_ARG(name));
    bool quoted = value.len > 1 && value.data[0] == '"' && value.data[value.len - 1] == '"';
    int bad = first_bad_byte(quoted ? str_slice(value, 1, value.len - 1) : value, " \",;\\");
    if (bad >= 0)
        return error_set(err, "the value of the cookie %.*s has the invalid character [%d]",
                         STR_ARG(name), bad);
    g_autoptr(GString) text = g_string_new_len(name.data, (gssize)name.len);
    g_string_append_c(text, '=');
    g_string_append_len(text, value.data, (gssize)value.len);
    for (size_t i = 0; i < attributes.count; i++)
        if (!append_attribute(text, attributes.items[i], err))
            return false;
    *header = arena_copy(arena, (struct str){text->str, text->len});
    return true;
}
