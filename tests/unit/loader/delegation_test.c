#include <criterion/criterion.h>
#include <unistd.h>

#include "support/chain.h"

static struct loader *common;

static struct loader *app_loader(enum loader_policy policy) {
    return chain_add(
        &(struct loader_spec){.name = "app",
                              .kind = LOADER_WEBAPP,
                              .policy = policy,
                              .sees = GROUP_JAKARTA_API,
                              .parent = common,
                              .sources = &(struct source_spec){.path = test_path("classes")},
                              .source_count = 1,
                              .jar_folder = test_path("lib")});
}

static void lay_out(void) {
    common = chain_common(FILES("both/A.class", "common/B.class", "shared.txt", "dir/",
                                "jakarta/servlet/jsp/jstl/Core.class"));
    test_write_text("classes/own/C.class", "");
    test_write_text("classes/dir/shared.txt", "");
    test_write_text("classes/shared.txt", "");
    test_jar("lib/b.jar", FILES("both/A.class", "own/C.class", "shared.txt", "dir/"));
    test_jar("lib/a.jar", FILES("both/A.class", "java/lang/String.class", "java/lang/Evil.class",
                                "javax/xml/XMLConstants.class", "javax/xml/Extra.class",
                                "jakarta/servlet/Servlet.class", "jakarta/servlet/Extra.class",
                                "jakarta/servlet/jsp/jstl/Core.class", "implied/file.txt",
                                "com/sun/tools/javac/Main.class"));
}

TestSuite(delegation, .init = lay_out, .fini = chain_free);

Test(delegation, child_first_prefers_the_app_and_lists_what_it_shadows) {
    struct loader *app = app_loader(POLICY_CHILD_FIRST);
    ASSERT_CLASS(app, "both/A", "app a.jar own");
    ASSERT_CLASS(app, "own/C", "app classes own");
    ASSERT_CLASS(app, "common/B", "common common.jar parent");
    cr_assert_str_eq(chain_trail(app, "both/A"), "bootstrap miss, platform miss, app a.jar won, "
                                                 "app b.jar shadowed, common common.jar shadowed");
    cr_assert_str_eq(chain_trail(app, "no/Such"),
                     "bootstrap miss, platform miss, app miss, system miss, common miss");
}

Test(delegation, parent_first_prefers_common) {
    struct loader *app = app_loader(POLICY_PARENT_FIRST);
    ASSERT_CLASS(app, "both/A", "common common.jar parent");
    ASSERT_CLASS(app, "own/C", "app classes own");
    cr_assert_str_eq(chain_resources(app, "shared.txt"), "common.jar classes b.jar");
}

Test(delegation, the_jdk_wins_but_only_with_what_it_has) {
    struct loader *app = app_loader(POLICY_CHILD_FIRST);
    ASSERT_CLASS(app, "java/lang/String", "bootstrap java.base jdk");
    ASSERT_CLASS(app, "java/sql/Driver", "platform java.sql jdk");
    ASSERT_CLASS(app, "javax/xml/XMLConstants", "bootstrap java.xml jdk");
    ASSERT_CLASS(app, "javax/xml/Extra", "app a.jar own");
    ASSERT_CLASS(app, "java/lang/Evil", "none");
    ASSERT_CLASS(common->parent->parent->parent, "java/sql/Driver", "none");
}

Test(delegation, tool_modules_belong_to_the_system_loader_and_can_be_replaced) {
    ASSERT_CLASS(common, "com/sun/tools/javac/Main", "system jdk.compiler jdk");
    ASSERT_CLASS(app_loader(POLICY_CHILD_FIRST), "com/sun/tools/javac/Main", "app a.jar own");
}

Test(delegation, a_jdk_class_is_an_entry_like_any_other) {
    const struct entry *entry =
        loader_find_resource(common, STR("java/lang/Object.class"), NULL).entry;
    cr_assert_str_eq(entry_url(entry, false, test_arena()),
                     "jrt:/java.base/java/lang/Object.class");
    cr_assert_arr_eq(chain_text(entry), "\xca\xfe\xba\xbe", 4);
    cr_assert_eq(loader_find_class(common, STR("java/lang/Object"), NULL).entry, entry);
}

Test(delegation, the_api_wins_and_falls_through_but_jstl_is_the_apps) {
    struct loader *app = app_loader(POLICY_CHILD_FIRST);
    ASSERT_CLASS(app, "jakarta/servlet/Servlet", "system jakarta.jar api");
    ASSERT_CLASS(app, "jakarta/servlet/Extra", "app a.jar own");
    ASSERT_CLASS(app, "jakarta/servlet/jsp/jstl/Core", "app a.jar own");
}

Test(delegation, hides_the_host_and_the_other_namespace) {
    struct loader *app = app_loader(POLICY_CHILD_FIRST);
    ASSERT_CLASS(common->parent, "hostel/Facade", "system facade.jar own");
    ASSERT_CLASS(common, "hostel/Facade", "none");
    ASSERT_CLASS(app, "hostel/Facade", "none");
    cr_assert_str_eq(chain_resources(app, "META-INF/services/hostel.Service"), "");
    ASSERT_CLASS(common, "javax/servlet/Servlet", "system javax.jar parent");
    ASSERT_CLASS(app, "javax/servlet/Servlet", "none");
    cr_assert_not_null(strstr(chain_trail(app, "javax/servlet/Servlet"), "javax.jar hidden"));
    loader_set_sees(app, GROUP_JAVAX_API);
    ASSERT_CLASS(app, "javax/servlet/Servlet", "system javax.jar api");
    ASSERT_CLASS(app, "jakarta/servlet/Servlet", "app a.jar own");
}

static struct loader *provide(void *calls) {
    ++*(int *)calls;
    static struct loader *provider;
    if (!provider)
        provider = chain_of(
            common, test_jar("el.jar", FILES("el/Impl.class", "both/A.class", "inner/X.class")));
    return provider;
}

Test(delegation, a_fallback_is_asked_last_and_only_for_its_prefixes) {
    struct loader *app = app_loader(POLICY_CHILD_FIRST);
    int calls = 0;
    loader_add_fallback(app, (const char *[]){"el/", "both/", NULL}, provide, &calls);
    ASSERT_CLASS(app, "both/A", "app a.jar own");
    ASSERT_CLASS(app, "inner/X", "none");
    cr_assert_eq(calls, 0);
    ASSERT_CLASS(app, "el/Impl", "application el.jar fallback");
}

Test(delegation, lists_resources_in_search_order) {
    struct loader *app = app_loader(POLICY_CHILD_FIRST);
    const char *spellings[] = {"shared.txt", "/shared.txt", "./shared.txt", "dir/../shared.txt"};
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++)
        cr_assert_str_eq(chain_resources(app, spellings[i]), "classes b.jar common.jar");
    cr_assert_str_eq(chain_resources(common, "/shared.txt"), "");
    cr_assert_str_eq(chain_resources(app, "shared.txt/"), "");
}

Test(delegation, finds_directories_and_roots) {
    struct loader *app = app_loader(POLICY_CHILD_FIRST);
    cr_assert_str_eq(chain_resources(app, "dir"), "classes b.jar common.jar");
    cr_assert_str_eq(chain_resources(app, "dir/"), "classes b.jar common.jar");
    cr_assert_str_eq(chain_resources(app, ""), "classes a.jar b.jar");
    cr_assert_str_eq(chain_resources(app, "implied/"), "", "Java could not open its URL");
}

Test(delegation, no_name_reaches_outside_a_folder) {
    struct loader *app = app_loader(POLICY_CHILD_FIRST);
    test_write_text("Secret.class", "");
    cr_assert_str_eq(chain_resources(app, "../Secret.class"), "");
    cr_assert_str_eq(chain_resources(app, "dir/../../Secret.class"), "");
    cr_assert_null(loader_find_resource(app, STR("shared.txt\0.png"), NULL).loader);
    ASSERT_CLASS(app, "../Secret", "none");
    ASSERT_CLASS(app, "/own/C", "none");
    ASSERT_CLASS(app, "own//C", "none");
    ASSERT_CLASS(app, arena_own(test_arena(), g_strnfill(70000, 'x'), g_free), "none");
}

Test(delegation, sees_files_that_are_written_and_removed_while_it_runs) {
    struct loader *app = app_loader(POLICY_CHILD_FIRST);
    test_write_text("classes/implied/file.txt", "new");
    cr_assert_str_eq(chain_resources(app, "implied/file.txt"), "classes a.jar");
    cr_assert_str_eq(chain_text(loader_find_resource(app, STR("implied/file.txt"), NULL).entry),
                     "new");
    unlink(test_path("classes/shared.txt"));
    cr_assert_str_eq(chain_resources(app, "shared.txt"), "b.jar common.jar");
    ASSERT_CLASS(app, "made/Later", "none");
    test_write_text("classes/made/Later.class", "");
    ASSERT_CLASS(app, "made/Later", "app classes own");
}

Test(delegation, agrees_with_a_search_of_each_jar_in_turn) {
    enum { JARS = 40, NAMES = 300 };
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    char *names[NAMES];
    GString *holders[NAMES];
    for (int n = 0; n < NAMES; n++) {
        names[n] = arena_printf(test_arena(), "p%d/r%d", n % 7, n);
        holders[n] = g_string_new(NULL);
    }
    for (int j = 0; j < JARS; j++) {
        struct test_entry entries[NAMES + 1] = {0};
        for (int n = 0, count = 0; n < NAMES; n++) {
            if (g_rand_int_range(random, 0, 25) > 0)
                continue;
            entries[count++] = (struct test_entry){.name = names[n], .stored = true};
            g_string_append_printf(holders[n], "%sr%02d.jar", holders[n]->len ? " " : "", j);
        }
        test_jar(arena_printf(test_arena(), "lib/r%02d.jar", j), entries);
    }
    struct loader *app = app_loader(POLICY_CHILD_FIRST);
    for (int n = 0; n < NAMES; n++) {
        cr_assert_str_eq(chain_resources(app, names[n]), holders[n]->str);
        g_string_free(holders[n], TRUE);
    }
}
