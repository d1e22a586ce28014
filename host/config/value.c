#include "config/value.h"

#include <glib.h>

#include "config/config.h"

enum { LONGEST_WORD = 64 };

struct unit {
    const char *name;
    int64_t factor;
};

/* The largest first, which is the order in which a message picks one. */
static const struct unit size_units[] = {
    {"TB", INT64_C(1) << 40},
    {"TiB", INT64_C(1) << 40},
    {"T", INT64_C(1) << 40},
    {"GB", 1 << 30},
    {"GiB", 1 << 30},
    {"G", 1 << 30},
    {"MB", 1 << 20},
    {"MiB", 1 << 20},
    {"M", 1 << 20},
    {"KB", 1 << 10},
    {"KiB", 1 << 10},
    {"K", 1 << 10},
    {"B", 1},
    {"", 1},
    {0},
};
/* A bare number is refused: Tomcat's are milliseconds, and most others' are seconds. */
static const struct unit time_units[] = {
    {"h", 3600000}, {"m", 60000}, {"min", 60000}, {"s", 1000}, {"ms", 1}, {0},
};
static const struct unit no_units[] = {{"", 1}, {0}};

static int plain_letter(char letter) {
    return letter == '-' ? '_' : g_ascii_tolower(letter);
}

bool setting_word_equal(const char *a, const char *b) {
    while (*a && plain_letter(*a) == plain_letter(*b))
        a++, b++;
    return !*a && !*b;
}

size_t setting_word_distance(const char *a, const char *b) {
    size_t a_len = strnlen(a, LONGEST_WORD);
    size_t b_len = strnlen(b, LONGEST_WORD);
    size_t row[LONGEST_WORD + 1];
    for (size_t j = 0; j <= b_len; j++)
        row[j] = j;
    for (size_t i = 1; i <= a_len; i++) {
        size_t diagonal = row[0];
        row[0] = i;
        for (size_t j = 1; j <= b_len; j++) {
            size_t replaced = diagonal + (plain_letter(a[i - 1]) != plain_letter(b[j - 1]));
            diagonal = row[j];
            row[j] = MIN(replaced, MIN(row[j], row[j - 1]) + 1);
        }
    }
    return row[b_len];
}

static bool refuse_bound(const char *side, int64_t bound, const struct unit *unit, const char *text,
                         struct error *err) {
    while (bound % unit->factor != 0)
        unit++;
    return error_set(err, "must be at %s %" G_GINT64_FORMAT "%s, not '%s'", side,
                     bound / unit->factor, unit->name, text);
}

static bool parse_amount(const struct setting *setting, const char *text, const struct unit *units,
                         const char *example, int64_t *out, struct error *err) {
    char *end;
    guint64 count = g_ascii_strtoull(text, &end, 10);
    while (*end == ' ')
        end++;
    const struct unit *unit = units;
    while (unit->name && g_ascii_strcasecmp(unit->name, end) != 0 && strcmp(text, "0") != 0)
        unit++;
    if (!g_ascii_isdigit(text[0]) || !unit->name)
        return error_set(err, "must be %s, not '%s'", example, text);
    if (count > (guint64)(setting->most / unit->factor))
        return refuse_bound("most", setting->most, units, text, err);
    *out = (int64_t)count * unit->factor;
    return *out >= setting->least || refuse_bound("least", setting->least, units, text, err);
}

static int find_word(const char *const *words, const char *text) {
    for (int i = 0; words[i]; i++)
        if (setting_word_equal(words[i], text))
            return i;
    return -1;
}

static bool parse_flag(const char *text, bool *out, struct error *err) {
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on", "0", "1", NULL};
    int found = find_word(words, text);
    *out = found % 2 == 1;
    return found >= 0 || error_set(err, "must be true or false, not '%s'", text);
}

static bool parse_choice(const struct setting *setting, const char *text, int *out,
                         struct error *err) {
    *out = find_word(setting->choices, text);
    if (*out >= 0)
        return true;
    g_autofree char *choices = g_strjoinv(", ", (char **)setting->choices);
    return error_set(err, "must be one of %s, not '%s'", choices, text);
}

static bool vet(const struct setting *setting, const char *text, struct error *err) {
    const char *complaint = setting->vet ? setting->vet(text) : NULL;
    return !complaint || error_set(err, "%s", complaint);
}

bool setting_store_list(const struct setting *setting, char *const *items, struct arena *arena,
                        void *field, struct error *err) {
    struct text_list list = {ARENA_ARRAY(arena, const char *, g_strv_length((char **)items)), 0};
    for (; *items; items++) {
        const char *item = arena_cstr(arena, str_trim(str_from(*items)));
        if (!*item)
            continue;
        if (!vet(setting, item, err))
            return false;
        list.items[list.count++] = item;
    }
    *(struct text_list *)field = list;
    return true;
}

static bool parse_list(const struct setting *setting, const char *text, struct arena *arena,
                       void *field, struct error *err) {
    g_auto(GStrv) items = NULL;
    if (setting->syntax != LIST_BY_SHELL_WORDS || !*text)
        items = g_strsplit(text, ",", setting->syntax == LIST_OF_ONE ? 1 : 0);
    else if (!g_shell_parse_argv(text, NULL, &items, NULL)) /* its message repeats the text */
        return error_set(err, "cannot be split into words; look for an open quote");
    return setting_store_list(setting, items, arena, field, err);
}

bool setting_parse(const struct setting *setting, const char *text, const char *base,
                   struct arena *arena, void *field, struct error *err) {
    const char *word = arena_cstr(arena, str_trim(str_from(text)));
    switch (setting->kind) {
    case SETTING_FLAG:
        return parse_flag(word, field, err);
    case SETTING_NUMBER:
        return parse_amount(setting, word, no_units, "a whole number", field, err);
    case SETTING_SIZE:
        return parse_amount(setting, word, size_units, "a size such as 64KB or 2GB", field, err);
    case SETTING_DURATION:
        return parse_amount(setting, word, time_units, "a time such as 500ms, 30s or 5m", field,
                            err);
    case SETTING_CHOICE:
        return parse_choice(setting, word, field, err);
    case SETTING_LIST:
        return parse_list(setting, word, arena, field, err);
    case SETTING_PATH:
        if (*word && strcmp(word, "-") != 0)
            word = arena_own(arena, g_canonicalize_filename(word, base), g_free);
        *(const char **)field = *word ? word : NULL;
        return true;
    default:
        *(const char **)field = arena_strdup(arena, text); /* a password may end in a space */
        return vet(setting, text, err);
    }
}
