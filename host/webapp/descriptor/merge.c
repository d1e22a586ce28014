#include "webapp/descriptor/merge.h"

#include "http/uri.h"

static GHashTable *new_table(struct arena *arena, GHashFunc hash, GEqualFunc equal) {
    return ARENA_OWN(arena, g_hash_table_new(hash, equal), g_hash_table_unref);
}

struct merge *merge_new(struct webapp *app, struct arena *scratch) {
    struct merge *merge = ARENA_NEW(scratch, struct merge);
    *merge = (struct merge){.app = app,
                            .scratch = scratch,
                            .claims = new_table(scratch, g_str_hash, g_str_equal),
                            .naming = new_table(scratch, g_str_hash, g_str_equal),
                            .unproven = new_table(scratch, NULL, NULL)};
    return merge;
}

void merge_fail(struct merge *merge, const struct xml_node *at, const char *format, ...) {
    if (merge->failed)
        return;
    merge->failed = true;
    va_list args;
    va_start(args, format);
    g_autofree char *cause = g_strdup_vprintf(format, args);
    va_end(args);
    if (at->line)
        error_set(merge->err, "%s: line %u: %s", merge->current->source, at->line, cause);
    else
        error_set(merge->err, "%s: %s", merge->current->source, cause);
}

struct claim *merge_claim(struct merge *merge, const char *scope, const char *name) {
    char *key = arena_printf(merge->scratch, "%s %s", scope, name);
    struct claim *claim = g_hash_table_lookup(merge->claims, key);
    if (!claim) {
        claim = ARENA_NEW(merge->scratch, struct claim);
        claim->by = merge->current;
        g_hash_table_insert(merge->claims, key, claim);
    }
    return claim;
}

struct claim *merge_offer(struct merge *merge, const char *scope, const char *name,
                          const struct xml_node *node) {
    struct claim *claim = merge_claim(merge, scope, name);
    if (claim->by == merge->current ||
        (claim->by->is_annotation && !claim->by->is_main && !merge->current->is_annotation)) {
        claim->by = merge->current;
        claim->value = node->text;
        return claim;
    }
    if (!claim->by->is_main && !merge->current->is_annotation &&
        strcmp(claim->value, node->text) != 0)
        merge_fail(merge, node,
                   "%s %s is '%s' here but '%s' in %s; set it in web.xml to choose between them",
                   scope, name, node->text, claim->value, claim->by->source);
    return NULL;
}

const char *merge_required(struct merge *merge, const struct xml_node *parent, const char *name) {
    const char *text = xml_text(parent, name);
    if (text && *text)
        return text;
    merge_fail(merge, parent, "<%s> needs a <%s>", parent->name, name);
    return "";
}

static const struct xml_node *taken_child(struct merge *merge, const char *scope,
                                          const struct xml_node *parent, const char *name) {
    const struct xml_node *child = xml_child(parent, name);
    return child && *child->text && merge_offer(merge, scope, name, child) ? child : NULL;
}

void merge_text(struct merge *merge, const char *scope, const struct xml_node *parent,
                const char *name, const char **out) {
    const struct xml_node *child = taken_child(merge, scope, parent, name);
    if (child)
        *out = arena_strdup(merge->app->arena, child->text);
}

void merge_flag(struct merge *merge, const char *scope, const struct xml_node *parent,
                const char *name, bool *out) {
    const struct xml_node *child = taken_child(merge, scope, parent, name);
    if (!child)
        return;
    g_autofree char *word = g_ascii_strdown(child->text, -1);
    *out = g_strv_contains((const char *[]){"true", "yes", "1", NULL}, word);
    if (!*out && !g_strv_contains((const char *[]){"false", "no", "0", NULL}, word))
        merge_fail(merge, child, "<%s> must be true or false, not '%s'", name, child->text);
}

void merge_size(struct merge *merge, const char *scope, const struct xml_node *parent,
                const char *name, int64_t *out) {
    const struct xml_node *child = taken_child(merge, scope, parent, name);
    gint64 number;
    if (child && g_ascii_string_to_signed(child->text, 10, INT64_MIN, INT64_MAX, &number, NULL))
        *out = number;
    else if (child)
        merge_fail(merge, child, "<%s> must be a whole number, not '%s'", name, child->text);
}

void merge_int(struct merge *merge, const char *scope, const struct xml_node *parent,
               const char *name, int *out) {
    int64_t number = *out;
    merge_size(merge, scope, parent, name, &number);
    *out = (int)CLAMP(number, INT32_MIN, INT32_MAX);
}

void merge_param(struct merge *merge, const char *scope, GPtrArray *params,
                 const struct xml_node *node, const char *key, const char *value) {
    const char *name = merge_required(merge, node, key);
    const struct xml_node *given = xml_child(node, value);
    const struct xml_node empty = {.text = "", .line = node->line};
    struct claim *claim = merge_offer(merge, scope, name, given ? given : &empty);
    if (!claim)
        return;
    if (!claim->item)
        claim->item = webapp_append_param(merge->app, params, name, NULL);
    ((struct param *)claim->item)->value = arena_strdup(merge->app->arena, claim->value);
}

void merge_member(struct merge *merge, const char *scope, GPtrArray *list, const char *text) {
    struct claim *claim = merge_claim(merge, scope, text);
    if (!claim->item && *text) {
        claim->item = arena_strdup(merge->app->arena, text);
        g_ptr_array_add(list, claim->item);
    }
}

const char *merge_path(struct merge *merge, const char *path) {
    return path && *path != '/' ? arena_printf(merge->app->arena, "/%s", path)
                                : arena_strdup(merge->app->arena, path);
}

/* Text copied from a web page brings no-break spaces, with which a pattern would match nothing. */
static const char *without_wide_spaces(struct arena *arena, const char *text) {
    const char *end = text + strlen(text);
    while (text < end && g_unichar_isspace(g_utf8_get_char_validated(text, -1)))
        text = g_utf8_next_char(text);
    for (const char *last; (last = g_utf8_find_prev_char(text, end)) &&
                           g_unichar_isspace(g_utf8_get_char_validated(last, -1));)
        end = last;
    return arena_cstr(arena, (struct str){text, (size_t)(end - text)});
}

const char *merge_pattern(struct merge *merge, const struct xml_node *node) {
    struct str decoded;
    const char *pattern = without_wide_spaces(merge->scratch, node->text);
    if (strchr(pattern, '%') && uri_decode(merge->scratch, str_from(pattern), &decoded) &&
        g_utf8_validate_len(decoded.data, decoded.len, NULL))
        pattern = decoded.data;
    if (*pattern && *pattern != '*' && descriptor_version(merge->current->root) == 22)
        pattern = merge_path(merge, pattern);
    struct error fault = {0};
    if (!webapp_check_pattern(pattern, &fault))
        merge_fail(merge, node, "%s", fault.message);
    return arena_strdup(merge->app->arena, pattern);
}
