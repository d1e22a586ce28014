#include "config/config.h"

#include <errno.h>
#include <glib.h>
#include <sys/stat.h>

#include "config/reader.h"
#include "config/value.h"
#include "hostel/files.h"

enum { LARGEST_FILE = 4 * 1024 * 1024 };

static bool read_variable(struct config *config, struct arena *scratch, const struct setting *row,
                          const char *path, void *target, struct error *err) {
    char *name = arena_printf(scratch, "HOSTEL_%s", path);
    for (char *letter = name; *letter; letter++)
        *letter = *letter == '.' ? '_' : g_ascii_toupper(*letter);
    const char *text = g_getenv(name);
    if (!text || !*text)
        return true;
    if (row->kind < SETTING_LIST || (row->kind == SETTING_LIST && text[0] != '['))
        return setting_parse(row, text, config->base, config->arena, (char *)target + row->offset,
                             err) ||
               error_set(err, "%s %s", name, err->message);
    struct document *document = document_parse(scratch, name, bytes_from_str(str_from(text)), err);
    if (!document)
        return false;
    const yaml_node_t *root = document_value(document, 1);
    return !root || setting_read(config, document, root, row, path, target, err);
}

/* HOSTEL_HTTP_PORT sets http.port. A group has no variable of its own, only its members do. */
static bool read_environment(struct config *config, struct arena *scratch,
                             const struct setting *row, const char *path, void *target,
                             struct error *err) {
    if (row->kind != SETTING_GROUP)
        return read_variable(config, scratch, row, path, target, err);
    for (const struct setting *member = row->members; member->key; member++) {
        const char *whole = arena_printf(scratch, "%s.%s", path, member->key);
        if (!read_environment(config, scratch, member, whole, (char *)target + row->offset, err))
            return false;
    }
    return true;
}

static struct document *parse_file(struct arena *scratch, const char *base, struct error *err) {
    const char *path = arena_printf(scratch, "%s/conf/hostel.yaml", base);
    const char *misspelt = arena_printf(scratch, "%s/conf/hostel.yml", base);
    struct bytes text = bytes_from_str(STR(""));
    struct stat status;
    if (lstat(path, &status) == 0 || errno != ENOENT) {
        if (!file_read(scratch, path, LARGEST_FILE, &text, err))
            return NULL;
    } else if (lstat(misspelt, &status) == 0) {
        error_set(err, "%s would be ignored; rename it to hostel.yaml", misspelt);
        return NULL;
    }
    return document_parse(scratch, path, text, err);
}

static bool read_settings(struct config *config, struct arena *scratch, struct error *err) {
    struct document *file = parse_file(scratch, config->base, err);
    if (!file)
        return false;
    const yaml_node_t *root = document_value(file, 1);
    if (root && !settings_check_keys(file, root, config_schema, "", err))
        return false;
    settings_reset(config, config_schema, config);
    for (const struct setting *row = config_schema; row->key; row++) {
        const yaml_node_t *value = root ? settings_find(file, root, row) : NULL;
        if (value && !setting_read(config, file, value, row, row->key, config, err))
            return false;
        if (!read_environment(config, scratch, row, row->key, config, err))
            return false;
    }
    return true;
}

static bool check_listener(const struct listener_settings *listener, const char *group,
                           struct error *err) {
    return !listener->tls_certificate == !listener->tls_key ||
           error_set(err, "%s.tls needs both a certificate and a key", group);
}

struct config *config_load(const char *base, struct error *err) {
    struct arena *arena = arena_new();
    struct config *config = ARENA_NEW(arena, struct config);
    config->arena = arena;
    config->base = arena_own(arena, g_canonicalize_filename(base, NULL), g_free);
    struct arena *scratch = arena_new();
    bool ok = (g_file_test(config->base, G_FILE_TEST_IS_DIR) ||
               error_set(err, "the base %s is not a folder", config->base)) &&
              read_settings(config, scratch, err) &&
              check_listener(&config->http.listener, "http", err) &&
              check_listener(&config->admin.listener, "admin", err);
    arena_free(scratch);
    if (ok)
        return config;
    arena_free(arena);
    return NULL;
}

void config_free(struct config *config) {
    if (config)
        arena_free(config->arena);
}

const struct app_settings *config_app(const struct config *config, const char *name) {
    for (size_t i = 0; i < config->apps.count; i++)
        if (strcmp(config->apps.items[i].name, name) == 0)
            return &config->apps.items[i];
    return &config->defaults;
}
