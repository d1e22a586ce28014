/* An entry's bytes, its class name and its URL. */
#include "delegation/internal.h"
#include "hostel/files.h"

static const char *file_path(const struct entry *entry, bool slash, struct arena *arena) {
    const char *folder = entry->source->path;
    return arena_printf(arena, "%s/%s%s", strcmp(folder, "/") == 0 ? "" : folder, entry->name.data,
                        slash && entry->name.len > 0 ? "/" : "");
}

bool entry_read(const struct entry *entry, struct arena *arena, struct bytes *out,
                struct error *err) {
    const struct source *source = entry->source;
    if (entry->is_directory)
        return error_set(err, "%s: %s is a directory", source->path, entry->name.data);
    if (source->kind == SOURCE_JAR)
        return archive_read(source->archive, entry->stored, arena, out, err);
    if (source->kind == SOURCE_FOLDER)
        return file_read(arena, file_path(entry, false, arena), ARCHIVE_MAX_READ, out, err);
    const struct jdk *jdk = source->loader->jdk;
    return jdk_read_class(jdk, jdk_find_class(jdk, entry_class_name(entry)), arena, out, err);
}

struct str entry_class_name(const struct entry *entry) {
    struct str name = entry->name;
    if (entry->is_directory || !str_ends_with(name, STR(".class")) ||
        str_starts_with(name, STR("META-INF/")) || str_equal(name, STR("module-info.class")))
        return (struct str){0};
    return str_slice(name, 0, name.len - strlen(".class"));
}

/* "!" is encoded too, since "!/" ends the first part of a jar: URL. */
static char *encoded(const char *path) {
    return g_uri_escape_string(path, "/$&'()*+,;=:@", FALSE);
}

char *url_of_file(struct arena *arena, const char *path) {
    g_autofree char *spelled = encoded(path);
    return arena_printf(arena, "file:%s", spelled);
}

char *url_of_jar_entry(struct arena *arena, const char *jar_path, struct str name) {
    g_autofree char *jar = encoded(jar_path);
    g_autofree char *inner = encoded(arena_cstr(arena, name));
    return arena_printf(arena, "jar:file:%s!/%s", jar, inner);
}

char *entry_url(const struct entry *entry, bool slash, struct arena *arena) {
    const struct source *source = entry->source;
    if (source->kind == SOURCE_MODULE)
        return arena_printf(arena, "%s/%s", source->url, entry->name.data);
    if (source->kind == SOURCE_FOLDER)
        return url_of_file(arena, file_path(entry, slash && entry->is_directory, arena));
    if (!entry->stored)
        return url_of_jar_entry(arena, source->path, STR(""));
    struct str name = entry->stored->name;
    name.len -= entry->is_directory && !slash;
    return url_of_jar_entry(arena, source->path, name);
}
