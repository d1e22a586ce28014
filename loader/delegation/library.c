/* Which library a source is, for people. */
#include "delegation/internal.h"

enum { LARGEST_POM_PROPERTIES = 64 * 1024 };

/* "guava-33.0-jre.jar" is guava at 33.0-jre: the version starts at the first "-" and digit. */
static struct library from_file_name(const char *file, struct arena *arena) {
    char *name = arena_strdup(arena, file);
    if (source_has_jar_suffix(name))
        *strrchr(name, '.') = '\0';
    for (char *dash = name; (dash = strchr(dash, '-')); dash++) {
        if (dash > name && g_ascii_isdigit(dash[1])) {
            *dash = '\0';
            return (struct library){name, dash + 1};
        }
    }
    return (struct library){name, NULL};
}

static struct library from_pom(const struct entry *entry, struct arena *arena) {
    struct library library = {0};
    struct bytes text;
    struct error ignored;
    if (entry->stored->size > LARGEST_POM_PROPERTIES || !entry_read(entry, arena, &text, &ignored))
        return library;
    for (struct str rest = str_from_bytes(text); rest.data;) {
        struct str value = str_split(&rest, '\n');
        struct str key = str_trim(str_split(&value, '='));
        if (!value.data || !g_utf8_validate_len(value.data, value.len, NULL))
            continue;
        if (str_equal(key, STR("artifactId")))
            library.name = arena_cstr(arena, str_trim(value));
        else if (str_equal(key, STR("version")))
            library.version = arena_cstr(arena, str_trim(value));
    }
    return library;
}

/* A shaded jar also holds the poms of what it swallowed, so the file name picks among them. */
static struct library best_pom(const struct source *source, bool trust_a_lone_one,
                               struct arena *arena) {
    struct library best = {0};
    struct library last = {0};
    size_t count = 0;
    for (size_t i = 0; source->kind == SOURCE_JAR && i < source->entry_count; i++) {
        const struct entry *entry = &source->entries[i];
        if (!str_starts_with(entry->name, STR("META-INF/maven/")) ||
            !str_ends_with(entry->name, STR("/pom.properties")))
            continue;
        last = from_pom(entry, arena);
        count++;
        if (last.name && g_str_has_prefix(source->name, last.name) &&
            (!best.name || strlen(last.name) > strlen(best.name)))
            best = last;
    }
    return !best.name && count == 1 && trust_a_lone_one ? last : best;
}

struct library source_library(const struct source *source, struct arena *arena) {
    if (source->kind == SOURCE_MODULE)
        return (struct library){source->name,
                                arena_printf(arena, "%d", jdk_release(source->loader->jdk))};
    struct library file = from_file_name(source->name, arena);
    struct library pom = best_pom(source, !file.version, arena);
    const char *versions[] = {pom.version, manifest_get(source->manifest, "Implementation-Version"),
                              manifest_get(source->manifest, "Bundle-Version"), file.version,
                              manifest_get(source->manifest, "Specification-Version")};
    struct library library = {pom.name ? pom.name : file.name, NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(versions) && !library.version; i++)
        if (versions[i] && *versions[i])
            library.version = versions[i];
    return library;
}
