#include "hostel/manifest.h"

#include <glib.h>

struct header {
    const struct header *earlier;
    const char *name;
    const char *value;
};

struct manifest {
    const struct header *main; /* the last first, since a repeated header overrides */
    GHashTable *packages;      /* the same for each section of a package; NULL if there are none */
};

struct parser {
    struct arena *arena;
    struct manifest *manifest;
    struct str rest;
    GString *line;
    bool in_main;
    struct str *package; /* whose section this is; NULL in those of files, which are not kept */
};

static struct str take_line(struct str *rest) {
    size_t end = 0;
    while (end < rest->len && rest->data[end] != '\n' && rest->data[end] != '\r')
        end++;
    struct str line = str_slice(*rest, 0, end);
    size_t ending = str_starts_with(str_slice(*rest, end, rest->len), STR("\r\n")) ? 2 : 1;
    *rest = str_slice(*rest, MIN(end + ending, rest->len), rest->len);
    return line;
}

/* A line that starts with a space continues the one before, even in the middle of a character. */
static struct str take_joined_line(struct parser *parser) {
    struct str line = take_line(&parser->rest);
    if (line.len == 0 || !str_starts_with(parser->rest, STR(" ")))
        return line;
    g_string_append_len(g_string_truncate(parser->line, 0), line.data, (gssize)line.len);
    while (str_starts_with(parser->rest, STR(" "))) {
        line = take_line(&parser->rest);
        g_string_append_len(parser->line, line.data + 1, (gssize)line.len - 1);
    }
    return (struct str){parser->line->str, parser->line->len};
}

static const struct header *header_new(struct arena *arena, const struct header *earlier,
                                       struct str name, struct str value) {
    struct header *header = ARENA_NEW(arena, struct header);
    header->earlier = earlier;
    header->name = arena_cstr(arena, name);
    header->value =
        g_utf8_validate_len(value.data, value.len, NULL)
            ? arena_cstr(arena, value)
            : arena_own(arena, g_utf8_make_valid(value.data, (gssize)value.len), g_free);
    return header;
}

static void start_section(struct parser *parser, struct str name) {
    parser->package = NULL;
    if (!str_ends_with(name, STR("/")))
        return;
    parser->package = ARENA_NEW(parser->arena, struct str);
    *parser->package = arena_copy(parser->arena, str_slice(name, 0, name.len - 1));
    if (!parser->manifest->packages)
        parser->manifest->packages = ARENA_OWN(
            parser->arena, g_hash_table_new(str_key_hash, str_key_equal), g_hash_table_unref);
}

static void add_header(struct parser *parser, struct str name, struct str value) {
    struct manifest *manifest = parser->manifest;
    if (parser->in_main) {
        manifest->main = header_new(parser->arena, manifest->main, name, value);
    } else if (str_equal_nocase(name, STR("Name"))) {
        start_section(parser, value);
    } else if (parser->package) {
        const struct header *earlier = g_hash_table_lookup(manifest->packages, parser->package);
        g_hash_table_insert(manifest->packages, parser->package,
                            (void *)header_new(parser->arena, earlier, name, value));
    }
}

const struct manifest *manifest_parse(struct arena *arena, struct bytes text, struct error *err) {
    struct str rest = str_from_bytes(text);
    if (rest.len > MANIFEST_MAX_SIZE) {
        error_set(err, "the manifest is larger than the limit of %d MiB", MANIFEST_MAX_SIZE >> 20);
        return NULL;
    }
    if (str_starts_with(rest, STR("\xff\xfe")) || str_starts_with(rest, STR("\xfe\xff"))) {
        error_set(err, "the manifest is in UTF-16; save it as UTF-8");
        return NULL;
    }
    if (str_starts_with(rest, STR("\xef\xbb\xbf")))
        rest = str_slice(rest, 3, rest.len);

    g_autoptr(GString) joined = g_string_new(NULL);
    struct parser parser = {arena, ARENA_NEW(arena, struct manifest), rest, joined,
                            .in_main = true};
    while (parser.rest.len > 0) {
        struct str value = take_joined_line(&parser);
        if (value.len == 0) {
            parser.in_main = false;
            parser.package = NULL;
            continue;
        }
        struct str name = str_split(&value, ':');
        if (value.data)
            add_header(&parser, str_trim(name), str_trim(value));
    }
    return parser.manifest;
}

static const char *header_value(const struct header *header, const char *name) {
    while (header && g_ascii_strcasecmp(header->name, name) != 0)
        header = header->earlier;
    return header ? header->value : NULL;
}

static bool is_true(const char *value) {
    return value && g_ascii_strcasecmp(value, "true") == 0;
}

const char *manifest_get(const struct manifest *manifest, const char *header) {
    return manifest ? header_value(manifest->main, header) : NULL;
}

bool manifest_is_true(const struct manifest *manifest, const char *header) {
    return is_true(manifest_get(manifest, header));
}

static const char *package_value(const struct manifest *manifest, const struct header *section,
                                 const char *name) {
    const char *value = header_value(section, name);
    return value ? value : manifest_get(manifest, name);
}

struct package_info manifest_package(const struct manifest *manifest, struct str package) {
    const struct header *section =
        manifest && manifest->packages ? g_hash_table_lookup(manifest->packages, &package) : NULL;
    return (struct package_info){
        .specification_title = package_value(manifest, section, "Specification-Title"),
        .specification_version = package_value(manifest, section, "Specification-Version"),
        .specification_vendor = package_value(manifest, section, "Specification-Vendor"),
        .implementation_title = package_value(manifest, section, "Implementation-Title"),
        .implementation_version = package_value(manifest, section, "Implementation-Version"),
        .implementation_vendor = package_value(manifest, section, "Implementation-Vendor"),
        .sealed = is_true(package_value(manifest, section, "Sealed")),
    };
}
