#include "log/log.h"

#include <glib.h>
#include <stdarg.h>
#include <time.h>
#include <unistd.h>

#include "hostel/files.h"

enum { RECORDS_KEPT = 500, BYTES_KEPT = 256 * 1024, LONGEST_RECORD = 64 * 1024 };

struct kept_record {
    struct log_record record;
    size_t size;
    char text[];
};

struct history {
    GQueue records;
    size_t bytes;
};

static GMutex output_lock;
static GMutex history_lock;
static GHashTable *histories; /* by app name */
static uint64_t last_serial;

const char *log_level_name(enum log_level level) {
    static const char *const names[] = {"INFO", "WARNING", "ERROR"};
    return names[level];
}

/* Appends valid UTF-8 with no control characters but tabs and indented line breaks. */
static void append_escaped(GString *line, struct str text) {
    const char *end = text.data + text.len;
    for (const char *at = text.data; at < end;) {
        gunichar letter = g_utf8_get_char_validated(at, end - at);
        if (letter >= (gunichar)-2) {
            g_string_append_printf(line, "\\x%02x", (unsigned char)*at++);
            continue;
        }
        at = g_utf8_next_char(at);
        if (letter == '\n')
            g_string_append(line, "\n    ");
        else if (letter != '\t' &&
                 (g_unichar_iscntrl(letter) || letter == 0x2028 || letter == 0x2029))
            g_string_append_printf(line, "\\u%04x", letter);
        else
            g_string_append_unichar(line, letter);
    }
}

static void append_time(GString *line, int64_t microseconds) {
    time_t seconds = microseconds / G_USEC_PER_SEC;
    struct tm fields;
    char text[32];
    strftime(text, sizeof text, "%FT%T", gmtime_r(&seconds, &fields));
    g_string_append_printf(line, "%s.%03dZ", text, (int)(microseconds / 1000 % 1000));
}

static void free_history(void *data) {
    struct history *history = data;
    g_queue_clear_full(&history->records, g_free);
    g_free(history);
}

static void keep(const char *app, struct log_record record) {
    size_t size = MIN(strlen(record.text), LONGEST_RECORD);
    while (size > 0 && (record.text[size] & 0xc0) == 0x80)
        size--; /* cut between letters */
    struct kept_record *kept = g_malloc(sizeof *kept + size + 1);
    *kept = (struct kept_record){record, size};
    g_strlcpy(kept->text, record.text, size + 1);
    kept->record.text = kept->text;

    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&history_lock);
    if (!histories)
        histories = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_history);
    struct history *history = g_hash_table_lookup(histories, app);
    if (!history) {
        history = g_new0(struct history, 1);
        g_hash_table_insert(histories, g_strdup(app), history);
    }
    kept->record.serial = ++last_serial;
    g_queue_push_tail(&history->records, kept);
    history->bytes += size;
    while (history->records.length > RECORDS_KEPT || history->bytes > BYTES_KEPT) {
        struct kept_record *oldest = g_queue_pop_head(&history->records);
        history->bytes -= oldest->size;
        g_free(oldest);
    }
}

void log_text(enum log_level level, const char *app, struct str text) {
    while (text.len > 0 && (text.data[text.len - 1] == '\n' || text.data[text.len - 1] == '\r'))
        text.len--;
    int64_t now = g_get_real_time();
    g_autoptr(GString) line = g_string_sized_new(text.len + 64);
    append_time(line, now);
    g_string_append_printf(line, " %s ", log_level_name(level));
    if (app) {
        g_string_append_c(line, '[');
        append_escaped(line, str_from(app));
        g_string_append(line, "] ");
    }
    size_t start = line->len;
    if (text.len > 0)
        append_escaped(line, text);
    if (app)
        keep(app, (struct log_record){.time = now, .level = level, .text = line->str + start});
    g_string_append_c(line, '\n');

    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&output_lock);
    file_write_all(STDERR_FILENO, (struct bytes){(const uint8_t *)line->str, line->len});
}

void log_format(enum log_level level, const char *app, const char *format, ...) {
    va_list args;
    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    log_text(level, app, str_from(text));
}

void log_recent(const char *app, void (*visit)(const struct log_record *, void *arg), void *arg) {
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&history_lock);
    struct history *history = histories ? g_hash_table_lookup(histories, app) : NULL;
    for (GList *link = history ? history->records.head : NULL; link; link = link->next)
        visit(&((struct kept_record *)link->data)->record, arg);
}

void log_forget(const char *app) {
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&history_lock);
    if (histories)
        g_hash_table_remove(histories, app);
}
