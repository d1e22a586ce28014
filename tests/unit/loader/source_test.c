#include <criterion/criterion.h>
#include <unistd.h>

#include "support/chain.h"

TestSuite(source, .fini = chain_free);

#define MANIFEST(text) TEXT_ENTRY(MANIFEST_PATH, text)

static const char *url_of(const struct loader *loader, const char *name) {
    const struct entry *entry = loader_find_resource(loader, str_from(name), NULL).entry;
    cr_assert_not_null(entry, "no %s", name);
    GString *url = g_string_new(entry_url(entry, g_str_has_suffix(name, "/"), test_arena()));
    g_string_replace(url, test_path(""), "~", 1);
    return arena_own(test_arena(), g_string_free(url, FALSE), g_free);
}

static const char *source_names(const struct loader *loader) {
    const char *names = "";
    for (size_t i = 0; i < loader->source_count; i++)
        names = arena_printf(test_arena(), "%s%s%s", names, i ? " " : "", loader->sources[i].name);
    return names;
}

static struct loader *versioned(const char *manifest) {
    return chain_of(
        NULL, test_jar("v.jar", TEST_ENTRIES(TEXT_ENTRY("META-INF/versions/11/A.class", "11"),
                                             TEXT_ENTRY("A.class", "base"),
                                             TEXT_ENTRY("META-INF/versions/9/A.class", "9"),
                                             TEXT_ENTRY("META-INF/versions/99/A.class", "99"),
                                             TEXT_ENTRY("META-INF/versions/9/Only.class", "only"),
                                             TEXT_ENTRY("META-INF/versions/9/META-INF/x", ""),
                                             TEXT_ENTRY("meta-inf/manifest.mf", manifest))));
}

Test(source, a_multi_release_jar_gives_the_newest_copy_that_runs) {
    struct loader *loader = versioned("Multi-Release: true\n");
    cr_assert_str_eq(chain_text(loader_find_class(loader, STR("A"), NULL).entry), "11");
    cr_assert_str_eq(chain_text(loader_find_class(loader, STR("Only"), NULL).entry), "only");
    cr_assert_str_eq(url_of(loader, "A.class"), "jar:file:~/v.jar!/META-INF/versions/11/A.class");
    cr_assert_null(loader_entry(loader, STR("A.class"))->shadowed);
    cr_assert_null(loader_entry(loader, STR("META-INF/x")));
    cr_assert_null(entry_class_name(loader_entry(loader, STR("META-INF/versions/9/A.class"))).data);
}

Test(source, versions_count_only_if_the_manifest_says_so) {
    struct loader *loader = versioned("Manifest-Version: 1.0\n");
    cr_assert_str_eq(chain_text(loader_find_class(loader, STR("A"), NULL).entry), "base");
    ASSERT_CLASS(loader, "Only", "none");
}

Test(source, spells_urls_that_java_can_open) {
    struct loader *jar = chain_of(NULL, test_jar("a#b!/ü 100%.jar", FILES("d/", "d/A$B c?.txt")));
    cr_assert_str_eq(url_of(jar, "d/A$B c?.txt"),
                     "jar:file:~/a%23b%21/%C3%BC%20100%25.jar!/d/A$B%20c%3F.txt");
    cr_assert(g_str_has_suffix(url_of(jar, "d/"), ".jar!/d/"));
    cr_assert(g_str_has_suffix(url_of(jar, "d"), ".jar!/d"));
    test_write_text("my classes/d/x", "");
    struct loader *folder = chain_of(NULL, test_path("my classes"));
    cr_assert_str_eq(url_of(folder, ""), "file:~/my%20classes/");
    cr_assert_str_eq(url_of(folder, "d/"), "file:~/my%20classes/d/");
    cr_assert_str_eq(url_of(folder, "d/x"), "file:~/my%20classes/d/x");
    cr_assert(g_str_has_suffix(folder->sources[0].url, "/my%20classes/"));
}

Test(source, follows_class_path_headers_depth_first_and_once) {
    test_jar("a.jar", TEST_ENTRIES(MANIFEST(
                          "Class-Path: sub/b%20b.jar gone.jar bad.jar  conf/ http://h/x.jar\n")));
    test_jar("sub/b b.jar", TEST_ENTRIES(MANIFEST("Class-Path: ../a.jar ../c.jar\n")));
    test_jar("c.jar", FILES("C.class"));
    test_jar("d.jar", FILES("C.class", "D.class"));
    test_write_text("bad.jar", "not a zip");
    test_write_text("conf/D.class", "");
    struct loader *loader =
        chain_of(NULL, arena_printf(test_arena(), "%s:%s:%s", test_path("a.jar"),
                                    test_path("d.jar"), test_path("c.jar")));
    cr_assert_str_eq(source_names(loader), "a.jar b b.jar c.jar conf d.jar");
    ASSERT_CLASS(loader, "D", "application conf own");
}

Test(source, a_class_path_takes_wildcards_and_passes_over_what_is_missing) {
    test_jar("lib/b.JAR", FILES("B"));
    test_jar("lib/a.jar", FILES("A"));
    test_write_text("lib/._a.jar", "attributes");
    test_write_text("lib/notes.txt", "");
    cr_assert_eq(chdir(test_path("")), 0);
    cr_assert_str_eq(source_names(chain_of(NULL, "gone.jar:lib/*:gone/*:lib")), "a.jar b.JAR lib");
    cr_assert_eq(chain_of(NULL, NULL)->source_count, 0);
}

Test(source, a_broken_jar_is_named) {
    struct error err = {0};
    cr_assert_null(
        loader_new_class_path(test_write_text("bad.jar", "<html>"), NULL, test_jdk_home(), &err));
    cr_assert_not_null(strstr(err.message, "bad.jar: not a zip archive"), "%s", err.message);
}

Test(source, follows_links_but_not_in_circles) {
    test_write_text("elsewhere/A.class", "");
    test_write_text("classes/x", "");
    cr_assert_eq(symlink("../elsewhere", test_path("classes/p")), 0);
    cr_assert_eq(symlink(".", test_path("classes/self")), 0);
    struct loader *loader = chain_of(NULL, test_path("classes"));
    cr_assert_not_null(loader_entry(loader, STR("p/A.class")));
    cr_assert_eq(loader->sources[0].entry_count, 4);
}

Test(source, can_be_a_directory_of_an_open_archive) {
    struct error err = {0};
    struct archive *war = archive_open_memory(
        test_zip(FILES("WEB-INF/classes/", "WEB-INF/classes/a/B.class", "Launcher.class")), "w.war",
        &err);
    struct source_spec spec = {.archive = war, .prefix = "WEB-INF/classes/"};
    struct loader *loader = chain_add(&(struct loader_spec){
        .name = "war", .parent = chain_of(NULL, NULL), .sources = &spec, .source_count = 1});
    archive_unref(war);
    ASSERT_CLASS(loader, "a/B", "war w.war own");
    ASSERT_CLASS(loader, "Launcher", "none");
}

Test(source, knows_a_signed_jar) {
    cr_assert(chain_of(NULL, test_jar("s.jar", FILES("META-INF/KEY.SF")))->sources[0].is_signed);
    cr_assert_not(
        chain_of(NULL, test_jar("u.jar", FILES("META-INF/a/KEY.SF")))->sources[0].is_signed);
}

static const char *library_of(const char *file, const struct test_entry *entries) {
    struct library library =
        source_library(chain_of(NULL, test_jar(file, entries))->sources, test_arena());
    return arena_printf(test_arena(), "%s %s", library.name,
                        library.version ? library.version : "?");
}

#define POM(artifact, version)                                                                     \
    TEXT_ENTRY("META-INF/maven/g/" artifact "/pom.properties",                                     \
               "artifactId=" artifact "\r\nversion=" version "\r\n")

Test(source, tells_which_library_it_is) {
    cr_assert_str_eq(library_of("log4j-api-2.1-rc1.jar", FILES("x")), "log4j-api 2.1-rc1");
    cr_assert_str_eq(library_of("plain.jar", FILES("x")), "plain ?");
    cr_assert_str_eq(library_of("m.jar", TEST_ENTRIES(MANIFEST("Implementation-Version: 3\n"))),
                     "m 3");
    cr_assert_str_eq(library_of("renamed.jar", TEST_ENTRIES(POM("real", "4"))), "real 4");
    cr_assert_str_eq(library_of("fat.jar", TEST_ENTRIES(POM("fat", "5"), POM("asm", "9"))),
                     "fat 5");
    cr_assert_str_eq(library_of("shaded-6.jar", TEST_ENTRIES(POM("asm", "9"))), "shaded 6");
}
