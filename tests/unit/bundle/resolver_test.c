#include "bundle/kit.h"

TestSuite(resolver, .init = kit_start, .fini = kit_end);

static void put_q(const char *version) {
    kit_put("q", version, arena_printf(test_arena(), "Export-Package: q;version=%s", version),
            FILES("q/Q.class"));
}

/* The bundle that q.Q comes from, for a bundle with these headers; or its failure. */
static const char *q_for(const char *headers) {
    static int serial;
    const char *name = arena_printf(test_arena(), "me%d", serial++);
    kit_put(name, "1", headers, NULL);
    kit_update();
    const struct bundle_status *me = kit_status(arena_printf(test_arena(), "%s-1.jar", name));
    const struct loader *definer =
        me->loader ? loader_find_class(me->loader, STR("q/Q"), NULL).loader : NULL;
    return definer ? definer->name : me->loader ? "none" : me->failure;
}

Test(resolver, picks_the_highest_version_that_fits) {
    const char *versions[] = {"1.9", "1.10", "1.10.0.beta", "2"};
    for (size_t i = 0; i < G_N_ELEMENTS(versions); i++)
        put_q(versions[i]);
    cr_assert_str_eq(q_for("Import-Package: q"), "q 2.0.0");
    cr_assert_str_eq(q_for("Import-Package: q;version=\"[1,2)\""), "q 1.10.0.beta");
    cr_assert_str_eq(q_for("Import-Package: q ; version = \"( 1.9 , 1. 10 ]\" ,"), "q 1.10.0");
    cr_assert_str_eq(q_for("Import-Package: q;bundle-version=\"[1.9,1.9]\""), "q 1.9.0");
    cr_assert_str_eq(q_for("Require-Bundle: q;bundle-version=\"[1,1.10)\""), "q 1.9.0");
    cr_assert_str_eq(q_for("Import-Package: q;version=3;resolution:=optional"), "none");
}

Test(resolver, matches_attributes) {
    put_q("1");
    kit_put("special", "1", "Export-Package: q;version=2;edition=pro;mandatory:=edition",
            FILES("q/Q.class"));
    cr_assert_str_eq(q_for("Import-Package: q"), "q 1.0.0");
    cr_assert_str_eq(q_for("Import-Package: q;edition=pro"), "special 1.0.0");
    ASSERT_HAS(q_for("Import-Package: q;edition=lite"), "an attribute differs");
}

Test(resolver, names_the_requirement_and_each_candidate) {
    put_q("3");
    kit_put("q", "1", "Export-Package: q;version=1\nImport-Package: gone", NULL);
    cr_assert_str_eq(q_for("Import-Package: q;version=\"[1,2)\""),
                     "needs package q [1.0.0,2.0.0): q 3.0.0 exports 3.0.0 (outside the range), q "
                     "1.0.0 exports 1.0.0 "
                     "(unresolved: needs package gone 0.0.0 or later: nothing exports it)");
}

static void put_p_using_old_q(void) {
    put_q("1");
    put_q("2");
    kit_put("mid", "1", "Export-Package: m;uses:=q\nImport-Package: q;version=\"[1,2)\"", NULL);
    kit_put("p", "1", "Export-Package: p;uses:=\"x, m\"\nImport-Package: m", NULL);
}

Test(resolver, takes_a_lower_version_to_keep_a_class_space_consistent) {
    put_p_using_old_q();
    cr_assert_str_eq(q_for("Import-Package: q,p"), "q 1.0.0");
}

Test(resolver, gives_both_chains_of_a_uses_conflict) {
    put_p_using_old_q();
    const char *failure = q_for("Import-Package: q;version=2,p");
    ASSERT_HAS(failure, "uses conflict on package q: (1) me0 1.0.0 imports q from q 2.0.0; (2) me0 "
                        "1.0.0 imports p from p 1.0.0, "
                        "which uses m, which p 1.0.0 imports from mid 1.0.0, which uses q, which "
                        "mid 1.0.0 imports from q 1.0.0");
    ASSERT_HAS(failure, "q 1.0.0 exports 1.0.0 (outside the range)");
}

Test(resolver, changes_an_earlier_choice_so_that_more_resolves) {
    put_q("1");
    put_q("2");
    kit_put("a", "1", "Export-Package: a;uses:=q\nImport-Package: q", NULL);
    cr_assert_str_eq(q_for("Import-Package: a,q;version=\"[1,2)\""), "q 1.0.0");
    ASSERT_CLASS(kit_loader("a-1.jar"), "q/Q", "q 1.0.0 q-1.jar import");
}

Test(resolver, allows_cycles) {
    kit_put("q", "1", "Export-Package: q;uses:=r\nImport-Package: r", FILES("q/Q.class"));
    cr_assert_str_eq(q_for("Export-Package: r;uses:=q\nImport-Package: q"), "q 1.0.0");
}

Test(resolver, a_fragment_that_cannot_resolve_does_not_hold_back_its_host) {
    put_q("1");
    kit_put("part", "1", "Fragment-Host: q", FILES("q/Part.class"));
    kit_put("part", "2", "Fragment-Host: q\nImport-Package: gone", NULL);
    kit_put("stray", "1", "Fragment-Host: q;bundle-version=2", NULL);
    kit_update();
    ASSERT_CLASS(kit_loader("q-1.jar"), "q/Part", "q 1.0.0 part-1.jar fragment");
    ASSERT_HAS(kit_status("part-2.jar")->failure, "needs package gone");
    ASSERT_HAS(kit_status("stray-1.jar")->failure,
               "needs host q 2.0.0 or later: q 1.0.0 (outside the range)");
}

Test(resolver, takes_one_of_twins_and_the_highest_singleton_that_resolves) {
    put_q("1");
    put_q("1.0");
    kit_put("s;singleton:=true", "1", "", NULL);
    kit_put("s;singleton:=true", "2", "", NULL);
    kit_put("s;singleton:=true", "3", "Import-Package: gone", NULL);
    kit_update();
    ASSERT_HAS(kit_status("q-1.jar")->failure, "q-1.0.jar has the same name and version");
    ASSERT_HAS(kit_status("s;singleton:=true-1.jar")->failure, "singleton");
    cr_assert_not_null(kit_status("s;singleton:=true-2.jar")->loader);
    ASSERT_HAS(kit_status("s;singleton:=true-3.jar")->failure, "needs package gone");
}

Test(resolver, names_the_header_that_is_malformed) {
    ASSERT_HAS(q_for("Import-Package: q;version=[1,2)"),
               "Import-Package: q: [1 is not a version range");
    ASSERT_HAS(q_for("Import-Package: q;version=\"1"), "a quote is not closed");
    ASSERT_HAS(q_for("Export-Package: q;version=1.x"),
               "Export-Package: q: \"1.x\" is not a version");
    ASSERT_HAS(q_for("Export-Package: q;version=1;r"), "is a comma missing?");
    ASSERT_HAS(q_for("Export-Package: java.lang"), "only the JDK");
    ASSERT_HAS(q_for("Bundle-ClassPath: ../x.jar"), "outside the bundle");
}

/* Each pigeon must pick a hole, and a hole can come from only one pigeon. No clever search helps.
 */
Test(resolver, gives_up_on_a_hard_problem_and_resolves_the_rest) {
    enum { HOLES = 11 };
    g_autoptr(GString) imports = g_string_new("Import-Package: q");
    for (int pigeon = 0; pigeon <= HOLES; pigeon++) {
        g_string_append_printf(imports, ",pigeon%d,hole%d;resolution:=%s", pigeon, pigeon,
                               pigeon < HOLES ? "mandatory" : "optional");
        for (int hole = 0; hole < HOLES; hole++)
            kit_put(arena_printf(test_arena(), "p%dh%d", pigeon, hole), "1",
                    arena_printf(test_arena(), "Export-Package: pigeon%d;uses:=hole%d,hole%d",
                                 pigeon, hole, hole),
                    NULL);
    }
    put_q("1");
    ASSERT_HAS(q_for(imports->str), "stopped at its limit");
    kit_loader("q-1.jar");
}

Test(resolver, a_hopeless_conflict_is_not_retried_for_each_unrelated_choice) {
    g_autoptr(GString) imports = g_string_new("Import-Package: ");
    for (int i = 0; i < 40; i++) {
        for (int version = 1; version <= 3; version++)
            kit_put(arena_printf(test_arena(), "l%d", i), arena_printf(test_arena(), "%d", version),
                    arena_printf(test_arena(),
                                 "Export-Package: a%d;uses:=b%d;version=%d,b%d;version=%d", i, i,
                                 version, i, 4 - version),
                    NULL);
        g_string_append_printf(imports, "a%d,b%d,", i, i);
    }
    put_p_using_old_q();
    ASSERT_HAS(q_for(g_string_append(imports, "p,q;version=2")->str),
               "No other choice is consistent");
}

/* As bnd writes them: each release imports its own packages, and so would take the newest's. */
static void put_release(const char *version) {
    kit_put(
        "json", version,
        arena_printf(test_arena(),
                     "Export-Package: json;version=%s;uses:=json.io,json.io;json.util;version=%s\n"
                     "Import-Package: json;json.io;json.util;version=\"[%s,3)\"",
                     version, version, version),
        FILES("json/A.class", "json/io/A.class", "json/util/A.class"));
}

Test(resolver, apps_can_have_either_release_of_a_library_that_imports_itself) {
    put_release("2.1");
    put_release("2.2");
    kit_update();
    struct loader *old = kit_app("old", "", "json;version=\"[2.1,2.2)\"", NULL);
    struct loader *also = kit_app("also", "", "json.*;version=\"[2.1,2.2)\"", NULL);
    struct loader *definer = loader_find_class(old, STR("json/A"), NULL).loader;
    ASSERT_CLASS(definer, "json/util/A", "json 2.1.0 json-2.1.jar own");
    cr_assert_eq(loader_find_class(also, STR("json/io/A"), NULL).loader, definer);
    ASSERT_CLASS(kit_app("new", "", "json.*", NULL), "json/A", "json 2.2.0 json-2.2.jar import");
    cr_assert_null(kit_app("none", "", "json.*;version=3", NULL));
    ASSERT_HAS(kit_error.message, "needs packages json.* 3.0.0 or later: json 2.1.0 exports 2.1.0");
    put_q("1");
    cr_assert_str_eq(kit_update(), "");
}
