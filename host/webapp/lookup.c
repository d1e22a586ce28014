/* Media types, locale encodings and error pages. */
#include "webapp/resources.h"

/* The web's own types, which must not depend on the machine. /etc/mime.types has the rest. */
static const struct param web_types[] = {
    {"html", "text/html"},        {"css", "text/css"},
    {"js", "text/javascript"},    {"mjs", "text/javascript"},
    {"json", "application/json"}, {"map", "application/json"},
    {"txt", "text/plain"},        {"htm", "text/html"},
    {"xml", "application/xml"},   {"xhtml", "application/xhtml+xml"},
    {"svg", "image/svg+xml"},     {"png", "image/png"},
    {"jpg", "image/jpeg"},        {"jpeg", "image/jpeg"},
    {"gif", "image/gif"},         {"webp", "image/webp"},
    {"ico", "image/x-icon"},      {"woff", "font/woff"},
    {"woff2", "font/woff2"},      {"pdf", "application/pdf"},
    {"wasm", "application/wasm"}, {"avif", "image/avif"},
    {"ttf", "font/ttf"},          {"otf", "font/otf"},
    {"mp4", "video/mp4"},         {"webm", "video/webm"},
    {"mp3", "audio/mpeg"},        {"csv", "text/csv"},
    {"zip", "application/zip"},   {"webmanifest", "application/manifest+json"},
};

static void *read_system_types(void *unused G_GNUC_UNUSED) {
    GHashTable *types = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree char *text = NULL;
    if (!g_file_get_contents("/etc/mime.types", &text, NULL, NULL))
        return types;
    for (char *lines = text, *line; (line = strsep(&lines, "\n"));) {
        char *words, *type = strtok_r(line, " \t", &words);
        for (char *word; type && *type != '#' && (word = strtok_r(NULL, " \t", &words));)
            g_hash_table_insert(types, g_ascii_strdown(word, -1), (void *)g_intern_string(type));
    }
    return types;
}

const char *webapp_mime_type(const struct webapp *app, struct str file) {
    struct str extension = path_extension(file);
    if (!extension.len)
        return NULL;
    for (size_t i = 0; i < app->mime_types->len; i++) {
        const struct param *mapping = app->mime_types->pdata[i];
        if (str_equal_nocase(extension, str_from(mapping->name)))
            return mapping->value;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(web_types); i++)
        if (str_equal_nocase(extension, str_from(web_types[i].name)))
            return web_types[i].value;
    static GOnce system_types = G_ONCE_INIT;
    g_autofree char *key = g_ascii_strdown(extension.data, (gssize)extension.len);
    return g_hash_table_lookup(g_once(&system_types, read_system_types, NULL), key);
}

const char *webapp_locale_encoding(const struct webapp *app, struct str language,
                                   struct str country) {
    const char *for_language = NULL;
    for (size_t i = 0; i < app->locale_encodings->len; i++) {
        const struct param *mapping = app->locale_encodings->pdata[i];
        struct str rest = str_from(mapping->name);
        if (!str_equal_nocase(str_split(&rest, strchr(rest.data, '-') ? '-' : '_'), language))
            continue;
        if (!rest.data)
            for_language = mapping->value;
        else if (str_equal_nocase(rest, country))
            return mapping->value;
    }
    return for_language;
}

const char *webapp_exception_page(const struct webapp *app, struct str class_name) {
    for (size_t i = 0; i < app->error_pages->len; i++) {
        const struct error_page *page = app->error_pages->pdata[i];
        if (page->exception && str_equal(str_from(page->exception), class_name))
            return page->location;
    }
    return NULL;
}

const char *webapp_status_page(const struct webapp *app, int status) {
    const char *fallback = NULL;
    for (size_t i = 0; i < app->error_pages->len; i++) {
        const struct error_page *page = app->error_pages->pdata[i];
        if (!page->exception && page->status == status)
            return page->location;
        if (!page->exception && !page->status)
            fallback = page->location;
    }
    return fallback;
}
