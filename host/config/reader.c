#include "config/reader.h"

#include <glib.h>

#include "config/value.h"

#define FOR_EACH_PAIR(pair, node)                                                                  \
    for (yaml_node_pair_t * (pair) = (node)->data.mapping.pairs.start;                             \
         (pair) < (node)->data.mapping.pairs.top; (pair)++)

struct named_items {
    char *items;
    size_t count;
};

static void *field_of(void *target, const struct setting *row) {
    return (char *)target + row->offset;
}

static yaml_node_t *key_node(struct document *document, const yaml_node_pair_t *pair) {
    return yaml_document_get_node(&document->yaml, pair->key);
}

static const char *key_of(struct document *document, const yaml_node_pair_t *pair) {
    return document_text(key_node(document, pair));
}

static size_t pair_count(const yaml_node_t *node) {
    return (size_t)(node->data.mapping.pairs.top - node->data.mapping.pairs.start);
}

static char *join_path(const char *path, const char *key) {
    return g_strconcat(path, *path ? "." : "", key, NULL);
}

static bool refuse(struct document *document, const yaml_node_t *node, const char *path,
                   const char *complaint, struct error *err) {
    error_set(err, "%s %s", *path ? path : "the file", complaint);
    return document_locate(document, node, err);
}

void settings_reset(struct config *config, const struct setting *rows, void *target) {
    for (const struct setting *row = rows; row->key; row++) {
        struct error unused;
        if (row->kind == SETTING_GROUP)
            settings_reset(config, row->members, field_of(target, row));
        else if (row->initial)
            setting_parse(row, row->initial, config->base, config->arena, field_of(target, row),
                          &unused);
    }
}

static bool check_mapping(struct document *document, const yaml_node_t *node, const char *path,
                          bool fixed_keys, struct error *err) {
    if (node->type != YAML_MAPPING_NODE)
        return refuse(document, node, path, "must be a mapping: lines of 'key: value'", err);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    FOR_EACH_PAIR(pair, node) {
        const char *key = key_of(document, pair);
        if (!key)
            return refuse(document, key_node(document, pair), path, "has a key that is not text",
                          err);
        char *plain = fixed_keys ? g_strdelimit(g_ascii_strdown(key, -1), "-", '_') : g_strdup(key);
        if (!g_hash_table_add(seen, plain)) {
            g_autofree char *whole = join_path(path, key);
            return refuse(document, key_node(document, pair), whole, "is given twice", err);
        }
    }
    return true;
}

struct suggestion {
    char *path;
    size_t distance;
};

/* A key that belongs elsewhere is suggested only if it is closer than every key here. */
static void suggest(const struct setting *rows, const char *path, const char *key, bool deep,
                    struct suggestion *best) {
    for (const struct setting *row = rows; row->key; row++) {
        g_autofree char *whole = join_path(path, row->key);
        size_t distance = setting_word_distance(key, row->key);
        if (deep)
            distance = MIN(distance, setting_word_distance(key, whole));
        if (distance < best->distance && (!deep || distance <= 2)) {
            g_free(best->path);
            *best = (struct suggestion){g_strdup(whole), distance};
        }
        if (deep && row->kind == SETTING_GROUP)
            suggest(row->members, whole, key, true, best);
    }
}

bool settings_check_keys(struct document *document, const yaml_node_t *node,
                         const struct setting *rows, const char *path, struct error *err) {
    if (!check_mapping(document, node, path, true, err))
        return false;
    FOR_EACH_PAIR(pair, node) {
        const char *key = key_of(document, pair);
        const struct setting *row = rows;
        while (row->key && !setting_word_equal(row->key, key))
            row++;
        if (row->key)
            continue;
        size_t word = strcspn(key, ":=");
        if (key[word]) { /* the rest is a value, and may be a password */
            error_set(err, "the key '%.*s' needs a colon and a space after it", (int)word, key);
            return document_locate(document, key_node(document, pair), err);
        }
        struct suggestion best = {NULL, SIZE_MAX};
        suggest(rows, path, key, false, &best);
        suggest(config_schema, "", key, true, &best);
        error_set(err, "unknown key '%s'%s%s; the nearest valid one is %s%s", key,
                  *path ? " in " : "", path, best.path,
                  strchr(key, '.') ? ", with each part on a line of its own" : "");
        g_free(best.path);
        return document_locate(document, key_node(document, pair), err);
    }
    return true;
}

yaml_node_t *settings_find(struct document *document, const yaml_node_t *node,
                           const struct setting *row) {
    FOR_EACH_PAIR(pair, node) {
        if (setting_word_equal(row->key, key_of(document, pair)))
            return document_value(document, pair->value);
    }
    return NULL;
}

static bool read_group(struct config *config, struct document *document, const yaml_node_t *node,
                       const struct setting *rows, const char *path, void *target,
                       struct error *err) {
    if (!settings_check_keys(document, node, rows, path, err))
        return false;
    for (const struct setting *row = rows; row->key; row++) {
        const yaml_node_t *value = settings_find(document, node, row);
        g_autofree char *whole = join_path(path, row->key);
        if (value && !setting_read(config, document, value, row, whole, target, err))
            return false;
    }
    return true;
}

/* A copy with room for more. What was inherited from the defaults is shared, so never edited. */
static void *widened(struct arena *arena, const void *items, size_t count, size_t more,
                     size_t size) {
    void *copy = arena_array(arena, count + more, size);
    return count ? memcpy(copy, items, count * size) : copy;
}

/* Where `name` is among the first `count` items that start with their names; else `count`. */
static size_t find_name(const void *items, size_t count, size_t size, const char *name) {
    size_t at = 0;
    while (at < count && strcmp(*(const char *const *)((const char *)items + at * size), name) != 0)
        at++;
    return at;
}

static bool read_named(struct config *config, struct document *document, const yaml_node_t *node,
                       const struct setting *row, const char *path, struct named_items *named,
                       struct error *err) {
    if (!check_mapping(document, node, path, false, err))
        return false;
    size_t size = row->item_size;
    size_t inherited = named->count;
    named->items = widened(config->arena, named->items, inherited, pair_count(node), size);
    FOR_EACH_PAIR(pair, node) {
        const char *name = key_of(document, pair);
        size_t at = find_name(named->items, inherited, size, name);
        char *item = named->items + (at < inherited ? at : named->count++) * size;
        if (at == inherited && row->inherits)
            memcpy(item, (char *)config + row->inherits, size);
        else if (at == inherited)
            settings_reset(config, row->members, item);
        *(const char **)item = arena_strdup(config->arena, name);

        const yaml_node_t *value = document_value(document, pair->value);
        g_autofree char *whole = join_path(path, name);
        if (value && !read_group(config, document, value, row->members, whole, item, err))
            return false;
        for (const struct setting *member = row->members; member->key; member++) {
            if (member->required && !*(const char **)field_of(item, member)) {
                error_set(err, "%s needs %s", whole, member->key);
                return document_locate(document, key_node(document, pair), err);
            }
        }
    }
    return true;
}

static bool read_map(struct arena *arena, struct document *document, const yaml_node_t *node,
                     const char *path, struct text_map *map, struct error *err) {
    if (!check_mapping(document, node, path, false, err))
        return false;
    size_t inherited = map->count;
    map->keys = widened(arena, map->keys, inherited, pair_count(node), sizeof *map->keys);
    map->values = widened(arena, map->values, inherited, pair_count(node), sizeof *map->values);
    FOR_EACH_PAIR(pair, node) {
        const char *key = key_of(document, pair);
        const yaml_node_t *value = yaml_document_get_node(&document->yaml, pair->value);
        if (!document_text(value))
            return refuse(document, value, path, "must have plain text as its values", err);
        size_t at = find_name(map->keys, inherited, sizeof *map->keys, key);
        if (at == inherited)
            at = map->count++;
        map->keys[at] = arena_strdup(arena, key);
        map->values[at] = arena_strdup(arena, document_text(value));
    }
    return true;
}

static bool read_list(struct arena *arena, struct document *document, const yaml_node_t *node,
                      const struct setting *row, const char *path, void *field, struct error *err) {
    g_autoptr(GPtrArray) items = g_ptr_array_new();
    for (yaml_node_item_t *item = node->data.sequence.items.start;
         item < node->data.sequence.items.top; item++) {
        const yaml_node_t *value = yaml_document_get_node(&document->yaml, *item);
        if (!document_text(value))
            return refuse(document, value, path,
                          "must have plain text as its items; quote this one", err);
        g_ptr_array_add(items, (void *)document_text(value));
    }
    g_ptr_array_add(items, NULL);
    return setting_store_list(row, (char *const *)items->pdata, arena, field, err) ||
           refuse(document, node, path, err->message, err);
}

bool setting_read(struct config *config, struct document *document, const yaml_node_t *node,
                  const struct setting *row, const char *path, void *target, struct error *err) {
    void *field = field_of(target, row);
    if (row->kind == SETTING_GROUP)
        return read_group(config, document, node, row->members, path, field, err);
    if (row->kind == SETTING_NAMED)
        return read_named(config, document, node, row, path, field, err);
    if (row->kind == SETTING_MAP)
        return read_map(config->arena, document, node, path, field, err);
    if (row->kind == SETTING_LIST && node->type == YAML_SEQUENCE_NODE)
        return read_list(config->arena, document, node, row, path, field, err);
    if (!document_text(node))
        return refuse(document, node, path,
                      row->kind == SETTING_LIST ? "must be a list" : "must be a single value", err);
    return setting_parse(row, document_text(node), config->base, config->arena, field, err) ||
           refuse(document, node, path, err->message, err);
}
