#include "bundle/version.h"

#include <glib.h>

/* Takes the digits at the front. */
static bool take_number(struct str *rest, uint32_t *out) {
    uint64_t value = 0;
    size_t length = 0;
    for (; length < rest->len && g_ascii_isdigit(rest->data[length]) && value <= INT32_MAX;
         length++)
        value = value * 10 + (uint64_t)(rest->data[length] - '0');
    if (length == 0 || value > INT32_MAX)
        return false;
    *out = (uint32_t)value;
    *rest = str_slice(*rest, length, rest->len);
    return true;
}

static bool is_qualifier(struct str text) {
    for (size_t i = 0; i < text.len; i++)
        if (!g_ascii_isalnum(text.data[i]) && text.data[i] != '_' && text.data[i] != '-')
            return false;
    return text.len > 0;
}

bool version_parse(struct str text, struct version *out, struct error *err) {
    *out = (struct version){0};
    struct str rest = str_trim(text);
    if (rest.len == 0)
        return true;
    bool ok = true;
    for (size_t i = 0; ok && i < 3 && rest.data; i++) {
        struct str part = str_trim(str_split(&rest, '.'));
        ok = take_number(&part, &out->numbers[i]) && part.len == 0;
    }
    if (rest.data)
        out->qualifier = rest;
    return (ok && (!rest.data || is_qualifier(rest))) ||
           error_set(err, "\"%.*s\" is not a version, such as 1.2.3", STR_ARG(text));
}

struct version version_guess(const char *text) {
    struct version version = {0};
    struct str rest = str_from(text);
    for (size_t i = 0; i < 3 && rest.data; i++) {
        struct str part = str_split(&rest, '.');
        if (!take_number(&part, &version.numbers[i]) || part.len > 0)
            break;
    }
    return version;
}

int version_compare(const struct version *a, const struct version *b) {
    for (size_t i = 0; i < 3; i++)
        if (a->numbers[i] != b->numbers[i])
            return a->numbers[i] < b->numbers[i] ? -1 : 1;
    size_t shared = MIN(a->qualifier.len, b->qualifier.len);
    int order = shared ? memcmp(a->qualifier.data, b->qualifier.data, shared) : 0;
    return order ? order : (a->qualifier.len > shared) - (b->qualifier.len > shared);
}

const char *version_text(struct arena *arena, const struct version *version) {
    const uint32_t *numbers = version->numbers;
    const char *plain = arena_printf(arena, "%u.%u.%u", numbers[0], numbers[1], numbers[2]);
    return version->qualifier.len
               ? arena_printf(arena, "%s.%.*s", plain, STR_ARG(version->qualifier))
               : plain;
}

bool version_parse_range(struct str text, struct range *out, struct error *err) {
    *out = (struct range){0};
    text = str_trim(text);
    out->excludes_low = str_starts_with(text, STR("("));
    out->excludes_high = str_ends_with(text, STR(")"));
    out->has_high = out->excludes_low || str_starts_with(text, STR("["));
    if (!out->has_high)
        return version_parse(text, &out->low, err);
    if (out->excludes_high || str_ends_with(text, STR("]"))) {
        struct str high = str_slice(text, 1, text.len - 1);
        struct str low = str_split(&high, ',');
        if (str_trim(low).len > 0 && high.data && str_trim(high).len > 0)
            return version_parse(low, &out->low, err) && version_parse(high, &out->high, err);
    }
    return error_set(err, "%.*s is not a version range, such as \"[1.2,2)\" with its quotes",
                     STR_ARG(text));
}

bool version_in_range(const struct version *version, const struct range *range) {
    int low = version_compare(version, &range->low);
    int high = range->has_high ? version_compare(version, &range->high) : -1;
    return (range->excludes_low ? low > 0 : low >= 0) &&
           (range->excludes_high ? high < 0 : high <= 0);
}

const char *version_range_text(struct arena *arena, const struct range *range) {
    const char *low = version_text(arena, &range->low);
    if (!range->has_high)
        return arena_printf(arena, "%s or later", low);
    return arena_printf(arena, "%c%s,%s%c", range->excludes_low ? '(' : '[', low,
                        version_text(arena, &range->high), range->excludes_high ? ')' : ']');
}
