#include "http/access_line.h"

#include <stdio.h>
#include <time.h>

#include "http/date.h"

static void append(GString *text, struct str piece) {
    g_string_append_len(text, piece.data, (gssize)piece.len);
}

/* Every byte outside printable ASCII, a quote, a backslash and `special` become `prefix` and two
 * digits. */
static void append_escaped(GString *text, struct str value, const char *prefix, int special) {
    size_t plain = 0;
    for (size_t i = 0; i < value.len; i++) {
        unsigned char c = value.data[i];
        if (c >= ' ' && c <= '~' && c != '"' && c != '\\' && c != special)
            continue;
        append(text, str_slice(value, plain, i));
        g_string_append_printf(text, "%s%02x", prefix, c);
        plain = i + 1;
    }
    append(text, str_slice(value, plain, value.len));
}

static void append_plain(GString *text, const char *before, struct str value, char special) {
    g_string_append(text, before);
    append_escaped(text, value.len ? value : STR("-"), "\\x", special);
}

static void append_combined(GString *text, const struct access_line *line) {
    char date[HTTP_DATE_SIZE], middle[64];
    http_date_format(line->time / G_USEC_PER_SEC, date);
    append_plain(text, "", line->address, ' ');
    append_plain(text, " - ", line->user, ' ');
    snprintf(middle, sizeof middle, " [%.2s/%.3s/%.4s:%.8s +0000] \"", date + 5, date + 8,
             date + 12, date + 17);
    append_plain(text, middle, line->method, ' ');
    append_plain(text, " ", line->target, ' ');
    append_plain(text, " ", line->protocol, ' ');
    snprintf(middle, sizeof middle, "\" %d %jd \"", line->status, (intmax_t)line->bytes);
    append_plain(text, middle, line->referrer, '"');
    append_plain(text, "\" \"", line->agent, '"');
    append(text, STR("\"\n"));
}

/* UTF-8 is written as the characters it spells; other bytes as Latin-1. */
static void append_member(GString *text, const char *name, struct str value) {
    if (!value.len)
        return;
    g_string_append(text, name);
    g_string_append_c(text, '"');
    if (g_utf8_validate_len(value.data, value.len, NULL)) {
        size_t plain = 0;
        for (const char *at = value.data; at < value.data + value.len; at = g_utf8_next_char(at)) {
            if (!(*at & 0x80))
                continue;
            append_escaped(text, str_slice(value, plain, at - value.data), "\\u00", '"');
            plain = g_utf8_next_char(at) - value.data;
            gunichar c = g_utf8_get_char(at);
            if (g_unichar_isgraph(c) && !g_unichar_isspace(c))
                g_string_append_unichar(text, c);
            else
                g_string_append_printf(text, "\\u%04x", MIN(c, 0xfffd));
        }
        value = str_slice(value, plain, value.len);
    }
    append_escaped(text, value, "\\u00", '"');
    g_string_append_c(text, '"');
}

static void append_json(GString *text, const struct access_line *line) {
    time_t seconds = line->time / G_USEC_PER_SEC;
    struct tm parts;
    char date[32], start[160];
    strftime(date, sizeof date, "%Y-%m-%dT%H:%M:%S", gmtime_r(&seconds, &parts));
    snprintf(start, sizeof start,
             "{\"time\":\"%s.%03dZ\",\"status\":%d,\"bytes\":%jd,\"microseconds\":%jd", date,
             (int)(line->time / 1000 % 1000), line->status, (intmax_t)line->bytes,
             (intmax_t)line->duration);
    g_string_append(text, start);
    append_member(text, ",\"address\":", line->address);
    append_member(text, ",\"user\":", line->user);
    append_member(text, ",\"scheme\":", line->scheme);
    append_member(text, ",\"host\":", line->host);
    append_member(text, ",\"method\":", line->method);
    append_member(text, ",\"target\":", line->target);
    append_member(text, ",\"protocol\":", line->protocol);
    append_member(text, ",\"referrer\":", line->referrer);
    append_member(text, ",\"agent\":", line->agent);
    append(text, STR("}\n"));
}

void access_line_append(GString *text, enum access_log_format format,
                        const struct access_line *line) {
    (format == ACCESS_LOG_JSON ? append_json : append_combined)(text, line);
}
