/* Libraries often refer to others that they can do without, and reach them through a branch on
 * their settings. A dependency counts as needed only if much of the library uses it. */
#include "check/survey.h"

enum { NEEDED_SHARE = 4 }; /* one class in so many */

struct needs {
    struct survey *survey;
    GHashTable *packages; /* a package's name to the first source that has it */
    GHashTable *users;    /* "source dependency" to the set of entries that refer to it */
    GHashTable *sizes;    /* a source to the number of its classes */
};

/* "org/apache/log4j" for all that lies below it: near enough to one library. */
static char *user_key(const struct site *site) {
    struct str package = str_before_last(site->fault->subject, '/');
    size_t length = 0;
    for (int slashes = 0; length < package.len; length++)
        if (package.data[length] == '/' && ++slashes == 3)
            break;
    return g_strdup_printf("%p %.*s", (const void *)site_referrer(site)->source, (int)length,
                           package.len ? package.data : "");
}

static void note_class(const struct entry *entry, void *arg) {
    struct needs *needs = arg;
    struct str name = entry_class_name(entry);
    if (!name.data)
        return;
    size_t size = GPOINTER_TO_SIZE(g_hash_table_lookup(needs->sizes, entry->source));
    g_hash_table_insert(needs->sizes, (void *)entry->source, GSIZE_TO_POINTER(size + 1));
    struct str package = str_before_last(name, '/');
    if (!g_hash_table_contains(needs->packages, &package))
        g_hash_table_insert(needs->packages, g_memdup2(&package, sizeof package),
                            (void *)entry->source);
}

bool needs_is_lack(const struct needs *needs, const struct site *site) {
    const struct link_fault *fault = site->fault;
    if (!site_referrer(site))
        return false;
    struct str package = str_before_last(fault->subject, '/');
    if (jdk_package_module(needs->survey->spec->loader->jdk, package))
        return true; /* code for another release of the JDK */
    const struct source *holder = g_hash_table_lookup(needs->packages, &package);
    return fault->absent && (!holder || holder == site_referrer(site)->source);
}

bool needs_is_conflict(const struct needs *needs, const struct site *site) {
    const struct link_fault *fault = site->fault;
    if (!site_referrer(site) || needs_is_lack(needs, site))
        return false;
    if (fault->absent)
        return true; /* another jar has its package */
    struct survey *survey = needs->survey;
    const struct link_class *subject =
        link_load(&survey->linker, site_loader(survey, site), fault->subject).class;
    return subject && !survey_is_opaque(survey, subject) &&
           subject->loaded->entry->source != site_referrer(site)->source;
}

struct needs *needs_count(struct survey *survey) {
    struct arena *arena = survey->linker.arena;
    struct needs *needs = ARENA_NEW(arena, struct needs);
    *needs = (struct needs){
        survey,
        ARENA_OWN(arena, g_hash_table_new_full(str_key_hash, str_key_equal, g_free, NULL),
                  g_hash_table_unref),
        ARENA_OWN(arena,
                  g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                        (GDestroyNotify)g_hash_table_unref),
                  g_hash_table_unref),
        ARENA_OWN(arena, g_hash_table_new(NULL, NULL), g_hash_table_unref),
    };
    for (const struct loader *loader = survey->spec->loader;
         loader && (loader == survey->spec->loader || loader->kind == LOADER_COMMON);
         loader = loader->parent)
        loader_each_entry(loader, STR(""), note_class, needs);
    for (size_t i = 0; i < survey->sites->len; i++) {
        const struct site *site = survey->sites->pdata[i];
        if (site->kind == SITE_GAP || !needs_is_lack(needs, site))
            continue;
        g_autofree char *key = user_key(site);
        GHashTable *users = g_hash_table_lookup(needs->users, key);
        if (!users)
            g_hash_table_insert(needs->users, g_strdup(key), users = g_hash_table_new(NULL, NULL));
        g_hash_table_add(users, (void *)site_referrer(site));
    }
    return needs;
}

/* Whether an OSGi manifest says so, in a clause such as a.b;version="[1,2)";resolution:=optional */
static bool is_declared_optional(const struct source *source, struct str class_name) {
    const char *imports = manifest_get(source->manifest, "Import-Package");
    if (!imports)
        return false;
    struct str slashed = str_before_last(class_name, '/');
    g_autofree char *start = g_strdelimit(g_strdup_printf("%.*s;", STR_ARG(slashed)), "/", '.');
    const char *clause = strstr(imports, start);
    if (!clause)
        return false;
    const char *end = clause;
    for (bool quoted = false; *end && (quoted || *end != ','); end++)
        quoted ^= *end == '"';
    const char *directive = g_strstr_len(clause, end - clause, "resolution:=");
    return directive && g_strstr_len(directive, end - directive, "optional");
}

bool needs_is_optional(const struct needs *needs, const struct site *site) {
    if (!needs_is_lack(needs, site))
        return false;
    if (site->kind == SITE_GAP)
        return true; /* a method that the JDK has added since */
    const struct source *source = site_referrer(site)->source;
    if (source == needs->survey->spec->own_code)
        return false;
    g_autofree char *key = user_key(site);
    size_t users = g_hash_table_size(g_hash_table_lookup(needs->users, key));
    size_t size = GPOINTER_TO_SIZE(g_hash_table_lookup(needs->sizes, source));
    return users * NEEDED_SHARE < (size ? size : source->entry_count) ||
           is_declared_optional(source, site->fault->subject);
}
