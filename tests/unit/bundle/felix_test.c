/* Compares with Apache Felix. This side writes folders of bundles and what hostel makes of each;
 * Felix.java judges those claims.
 *
 * The graphs leave out the few cases that Felix treats otherwise: docs/bundles.md lists them. */

#include "bundle/kit.h"
#include "hostel/files.h"

#define SYSTEM_JARS "/usr/share/java/"

enum { PACKAGES = 5, MOST_BUNDLES = 8, NAMES = 5, REQUIRABLE_NAMES = 2, PACKAGES_OF_N0 = 2 };

static GRand *dice;

TestSuite(felix, .init = kit_start, .fini = kit_end);

static int roll(int sides) {
    return g_rand_int_range(dice, 0, sides);
}

static const char *some_range(void) {
    static const char *const ranges[] = {"0", "0", "0", "2", "[1,2)", "[1,3)", "[2,3]"};
    return ranges[roll(G_N_ELEMENTS(ranges))];
}

/* An empty public class. */
static struct test_entry class_entry(const char *name) {
    GString *bytes = g_string_new_len("\xca\xfe\xba\xbe\0\0\0\x32\0\5\7\0\2\1\0", 15);
    g_string_append_printf(bytes, "%c%s", (char)strlen(name), name);
    static const char rest[] = "\7\0\4\1\0\x10java/lang/Object\0\x21\0\1\0\3\0\0\0\0\0\0\0\0";
    g_string_append_len(bytes, rest, sizeof rest - 1);
    struct bytes content = {(const uint8_t *)bytes->str, bytes->len};
    arena_own(test_arena(), g_string_free(bytes, FALSE), g_free);
    return (struct test_entry){arena_printf(test_arena(), "%s.class", name), .bytes = content,
                               .stored = true};
}

static void add_clause(GString *manifest, bool *started, const char *header, const char *name) {
    g_string_append_printf(manifest, *started ? ",%.0s%s" : "\n%s: %s", header, name);
    *started = true;
}

static void add_exports(GString *manifest, const bool *exports, bool simple) {
    bool started = false;
    for (int p = 0; p < PACKAGES; p++) {
        if (!exports[p])
            continue;
        add_clause(manifest, &started, "Export-Package", "p");
        g_string_append_printf(manifest, "%d;version=%d", p, 1 + roll(3));
        if (!simple && roll(4) > 0)
            g_string_append_printf(manifest, ";uses:=\"p%d,p%d\"", (p + 1 + roll(2)) % PACKAGES,
                                   (p + 3 + roll(2)) % PACKAGES);
    }
}

/* What a host and its fragment have claimed, together. */
struct packages {
    bool exported[PACKAGES], imported[PACKAGES];
    bool required[PACKAGES]; /* and so not to be exported or imported */
};

/* Where there are "uses", only n0 is required, and its packages are never split or overridden. */
static void add_required_bundles(GString *manifest, int number, struct packages *packages,
                                 bool simple) {
    bool started = false;
    for (int name = 0; name < MIN(number % NAMES, simple ? REQUIRABLE_NAMES : 1); name++) {
        if (roll(4) > 0)
            continue;
        add_clause(manifest, &started, "Require-Bundle", "n");
        g_string_append_printf(manifest, "%d%s%s", name, roll(2) ? "" : ";visibility:=reexport",
                               roll(4) ? "" : ";resolution:=optional");
        for (int p = 0; p < PACKAGES_OF_N0; p++)
            packages->required[p] = !simple;
    }
}

static void add_imports(GString *manifest, struct packages *packages, bool may_import_own,
                        bool may_repeat) {
    bool started = false;
    for (int p = 0; p < PACKAGES; p++) {
        if (roll(3) > 0 || packages->required[p] || (packages->imported[p] && !may_repeat) ||
            (packages->exported[p] && !may_import_own))
            continue;
        bool repeats = packages->imported[p];
        packages->imported[p] = true;
        add_clause(manifest, &started, "Import-Package", "p");
        g_string_append_printf(manifest, "%d;version=\"%s\"%s", p, some_range(),
                               roll(5) || repeats ? "" : ";resolution:=optional");
    }
}

/* In a simple graph nothing constrains one choice by another, so only one wiring is right. */
static void write_bundle(const char *graph, int number, struct packages *host, bool simple) {
    g_autoptr(GString) manifest = g_string_new("Manifest-Version: 1.0\nBundle-ManifestVersion: 2");
    int name = number % NAMES;
    bool is_fragment = number >= NAMES && roll(3) == 0;
    bool is_requirable = name < (simple ? REQUIRABLE_NAMES : 1);
    struct packages own = {0};
    struct packages *packages = number < NAMES || is_fragment ? host : &own;
    g_string_append_printf(manifest, "\nBundle-SymbolicName: %c%d\nBundle-Version: %d",
                           is_fragment ? 'f' : 'n', name, 1 + number / NAMES);
    if (is_fragment)
        g_string_append_printf(manifest, "\nFragment-Host: n%d;bundle-version=\"[1,1]\"", name);
    if (simple || !is_fragment)
        add_required_bundles(manifest, number, packages, simple);

    struct test_entry entries[2 * PACKAGES + 2] = {0};
    size_t count = 1;
    bool exports[PACKAGES];
    for (int p = 0; p < PACKAGES; p++) {
        bool is_barred = (simple && packages->imported[p]) || packages->required[p] ||
                         (is_requirable && (is_fragment || (!simple && p >= PACKAGES_OF_N0)));
        exports[p] = roll(5) < 2 && !is_barred;
        packages->exported[p] |= exports[p];
        if (exports[p] || roll(5) == 0) {
            entries[count++] = class_entry(arena_printf(test_arena(), "p%d/All", p));
            entries[count++] = class_entry(arena_printf(test_arena(), "p%d/Only%d", p, number));
        }
    }
    add_exports(manifest, exports, simple);
    add_imports(manifest, packages, !simple && !is_requirable, is_fragment && !simple);
    if (roll(4) == 0 && simple)
        g_string_append_printf(manifest, "\nDynamicImport-Package: %s",
                               roll(2) ? "*" : "p1;version=2");
    entries[0] =
        (struct test_entry){MANIFEST_PATH, g_string_append_c(manifest, '\n')->str, .stored = true};
    test_jar(arena_printf(test_arena(), "%s/b%d.jar", graph, number), entries);
}

static const char *file_of(const struct loader *loader, const struct bundle_status *list,
                           size_t count) {
    for (size_t i = 0; loader && i < count; i++)
        if (list[i].loader == loader && !list[i].is_fragment)
            return list[i].file;
    return loader ? "system" : "none";
}

static void write_claims(const char *graph, const char *kind, const GPtrArray *classes) {
    struct arena *arena = arena_new();
    struct bundles *bundles =
        bundles_new(&(struct bundles_spec){.common = kit_common, .folder = test_path(graph)});
    cr_assert(bundles_update(bundles, NULL, &kit_error), "%s", kit_error.message);
    size_t count;
    const struct bundle_status *list = bundles_list(bundles, arena, &count);
    g_autoptr(GString) claims = g_string_new(kind);
    for (const struct bundle_status *bundle = list; bundle < list + count; bundle++) {
        g_string_append_printf(claims, "\nbundle %s %s", bundle->file,
                               bundle->loader ? "resolved" : bundle->failure);
        if (bundle->loader && bundle->is_fragment)
            g_string_append_printf(claims, "\nhost %s %s", bundle->file,
                                   file_of(bundle->loader, list, count));
        size_t wire_count = 0;
        const struct wire *wires =
            bundle->loader ? loader_wires(bundle->loader, arena, &wire_count) : NULL;
        for (size_t i = 0; i < wire_count; i++)
            g_string_append_printf(claims, "\nwire %s %s %s", bundle->file, wires[i].name,
                                   file_of(wires[i].provider, list, count));
    }
    for (const struct bundle_status *bundle = list; bundle < list + count; bundle++) {
        for (size_t i = 0; bundle->loader && !bundle->is_fragment && i < classes->len; i++) {
            const char *name = classes->pdata[i];
            g_string_append_printf(
                claims, "\nclass %s %s %s", bundle->file, name,
                file_of(loader_find_class(bundle->loader, str_from(name), NULL).loader, list,
                        count));
        }
    }
    test_write_text(arena_printf(arena, "%s/claims", graph), claims->str);
    arena_free(arena);
    bundles_free(bundles);
}

static void assert_felix_agrees(void) {
    const char *felix = SYSTEM_JARS "org.apache.felix.framework.jar";
    const char *command[] = {arena_printf(test_arena(), "%s/bin/java", test_jdk_home()),
                             "-XX:TieredStopAtLevel=1",
                             "-XX:+UseSerialGC",
                             "-XX:+UnlockExperimentalVMOptions",
                             "-XX:hashCode=2", /* all equal, or Felix's choices vary by run */

                             "--add-opens=java.base/java.net=ALL-UNNAMED",
                             "--add-opens=java.base/java.security=ALL-UNNAMED",
                             "-cp",
                             felix,
                             "tests/unit/bundle/Felix.java",
                             test_path("graphs"),
                             NULL};
    int status = -1;
    cr_assert(g_spawn_sync(NULL, (char **)command, NULL, 0, NULL, NULL, NULL, NULL, &status, NULL));
    cr_assert_eq(status, 0, "Felix disagrees: see its output");
}

Test(felix, agrees_on_random_graphs) {
    g_autoptr(GPtrArray) classes = g_ptr_array_new();
    for (int p = 0; p < PACKAGES; p++) {
        g_ptr_array_add(classes, arena_printf(test_arena(), "p%d/All", p));
        for (int number = 0; number < MOST_BUNDLES; number++)
            g_ptr_array_add(classes, arena_printf(test_arena(), "p%d/Only%d", p, number));
    }
    for (guint32 seed = 0; seed < (getenv("ENDURANCE") ? 1000 : 100); seed++) {
        g_autoptr(GRand) seeded = dice = g_rand_new_with_seed(seed);
        const char *graph = arena_printf(test_arena(), "graphs/%04u", seed);
        bool simple = seed % 4 == 0;
        struct packages hosts[NAMES] = {0};
        for (int number = 0, count = 4 + roll(MOST_BUNDLES - 3); number < count; number++)
            write_bundle(graph, number, &hosts[number % NAMES], simple);
        write_claims(graph, simple ? "simple" : "open", classes);
    }
    assert_felix_agrees();
}

static void add_class(const struct entry *entry, void *classes) {
    if (entry_class_name(entry).data)
        g_ptr_array_add(classes, arena_cstr(test_arena(), entry_class_name(entry)));
}

/* Debian builds jackson-core without its headers, and Felix exports nothing from such a jar. */
static void copy_as_bundle(const struct source *jar, const char *name) {
    struct bytes content;
    if (manifest_get(jar->manifest, "Export-Package")) {
        cr_assert(file_read(test_arena(), jar->path, ARCHIVE_MAX_READ, &content, &kit_error));
        test_write(name, content);
        return;
    }
    g_autoptr(GString) manifest = g_string_new(NULL);
    g_string_printf(manifest,
                    "Bundle-ManifestVersion: 2\nBundle-SymbolicName: %s\nExport-Package: none",
                    jar->name);
    struct test_entry *entries = ARENA_ARRAY(test_arena(), struct test_entry, jar->entry_count + 2);
    size_t count = 1;
    for (const struct entry *entry = jar->entries; entry < jar->entries + jar->entry_count;
         entry++) {
        if (entry->is_directory && !str_starts_with(entry->name, STR("META-INF")))
            g_string_append_printf(manifest, ",\n %s;version=%s",
                                   g_strdelimit(arena_cstr(test_arena(), entry->name), "/", '.'),
                                   source_library(jar, test_arena()).version);
        if (entry_class_name(entry).data && entry_read(entry, test_arena(), &content, &kit_error))
            entries[count++] = (struct test_entry){entry->name.data, .bytes = content};
    }
    entries[0] =
        (struct test_entry)TEXT_ENTRY(MANIFEST_PATH, g_string_append_c(manifest, '\n')->str);
    test_jar(name, entries);
}

Test(felix, agrees_on_real_bundles) {
    const char *jars[] = {"jackson-annotations.jar", "jackson-core.jar",
                          "jackson-databind.jar",    "guava.jar",
                          "commons-io.jar",          "commons-lang3.jar"};
    g_autoptr(GPtrArray) classes = g_ptr_array_new();
    g_ptr_array_add(classes, "javax/xml/XMLConstants");
    g_ptr_array_add(classes, "javax/script/ScriptEngine");
    g_ptr_array_add(classes, "sun/misc/Unsafe");
    for (size_t i = 0; i < G_N_ELEMENTS(jars); i++) {
        const struct loader *jar =
            chain_of(kit_common, arena_printf(test_arena(), SYSTEM_JARS "%s", jars[i]));
        cr_assert_gt(jar->source_count, 0, "%s is not installed", jars[i]);
        copy_as_bundle(jar->sources, arena_printf(test_arena(), "graphs/real/%s", jars[i]));
        loader_each_entry(jar, STR(""), add_class, classes);
    }
    write_claims("graphs/real", "simple", classes);
    assert_felix_agrees();
}
