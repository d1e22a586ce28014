/* The steps of OSGi's search order, and their place in an app's. */
#include "bundle/kit.h"

TestSuite(order, .init = kit_start, .fini = kit_end);

static struct loader *subject(const char *headers, const struct test_entry *entries) {
    kit_put("me", "1", headers, entries);
    cr_assert_str_eq(kit_update(), "");
    return kit_loader("me-1.jar");
}

Test(order, java_packages_go_to_the_parent_and_nowhere_else) {
    struct loader *me = subject("", FILES("java/lang/String.class", "java/lang/Evil.class"));
    ASSERT_CLASS(me, "java/lang/String", "bootstrap java.base jdk");
    ASSERT_CLASS(me, "java/sql/Driver", "platform java.sql jdk");
    ASSERT_CLASS(me, "java/lang/Evil", "none");
}

Test(order, boot_delegation_comes_next_and_a_miss_goes_on) {
    struct loader *me = subject("", FILES("boot/Helper.class", "boot/Mine.class"));
    ASSERT_CLASS(me, "boot/Helper", "common common.jar boot-delegation");
    ASSERT_CLASS(me, "boot/Mine", "me 1.0.0 me-1.jar own");
    ASSERT_CLASS(me, "javax/crypto/spec/IvParameterSpec", "bootstrap java.base boot-delegation");
    ASSERT_CLASS(me, "javax/crypto/Cipher", "none");
    ASSERT_CLASS(me, "common/Shared", "none");
}

Test(order, an_import_goes_to_its_exporter_where_a_miss_is_final) {
    kit_put("lib", "1", "Export-Package: p", FILES("p/A.class", "p/a.txt", "p/", "inner/X.class"));
    kit_put("other", "1", "Export-Package: p", FILES("p/Mine.class"));
    struct loader *me = subject("Import-Package: p\nRequire-Bundle: other",
                                FILES("p/A.class", "p/Mine.class", "p/a.txt"));
    ASSERT_CLASS(me, "p/A", "lib 1.0.0 lib-1.jar import");
    ASSERT_CLASS(me, "p/Mine", "none");
    ASSERT_CLASS(me, "inner/X", "none");
    cr_assert_str_eq(chain_trail(me, "p/Mine"), "lib 1.0.0 miss, me 1.0.0 me-1.jar shadowed");
    cr_assert_str_eq(chain_resources(me, "p/a.txt"), "lib-1.jar");
    cr_assert_str_eq(chain_resources(me, "p/"), "lib-1.jar");
}

Test(order, the_jdk_the_api_and_common_export_their_packages) {
    kit_put("thief", "1", "Export-Package: javax.xml;version=9",
            FILES("javax/xml/XMLConstants.class"));
    struct loader *me = subject("Import-Package: javax.xml,jakarta.servlet,javax.servlet,common,"
                                "hostel;resolution:=optional,sun.nio.ch;resolution:=optional",
                                NULL);
    ASSERT_CLASS(me, "javax/xml/XMLConstants", "bootstrap java.xml import");
    ASSERT_CLASS(me, "jakarta/servlet/Servlet", "system jakarta.jar import");
    ASSERT_CLASS(me, "javax/servlet/Servlet", "system javax.jar import");
    ASSERT_CLASS(me, "common/Shared", "common common.jar import");
    ASSERT_CLASS(me, "hostel/Facade", "none");
    ASSERT_CLASS(me, "sun/nio/ch/Net", "none");
    ASSERT_CLASS(me, "javax/sql/DataSource", "none");
}

Test(order, required_bundles_are_asked_in_order_and_a_miss_goes_on) {
    kit_put("a", "1", "Export-Package: p\nRequire-Bundle: open;visibility:=reexport,closed",
            FILES("p/A.class", "p/Both.class", "inner/X.class"));
    kit_put("b", "1", "Export-Package: p", FILES("p/Both.class"));
    kit_put("open", "1", "Export-Package: o", FILES("o/O.class"));
    kit_put("closed", "1", "Export-Package: c", FILES("c/C.class"));
    struct loader *me =
        subject("Require-Bundle: b,a,system.bundle", FILES("p/A.class", "p/Mine.class"));
    ASSERT_CLASS(me, "p/Both", "b 1.0.0 b-1.jar required-bundle");
    ASSERT_CLASS(me, "p/A", "a 1.0.0 a-1.jar required-bundle");
    ASSERT_CLASS(me, "p/Mine", "me 1.0.0 me-1.jar own");
    ASSERT_CLASS(me, "o/O", "open 1.0.0 open-1.jar required-bundle");
    ASSERT_CLASS(me, "c/C", "none");
    ASSERT_CLASS(me, "inner/X", "none");
    ASSERT_CLASS(me, "javax/sql/DataSource", "platform java.sql required-bundle");
}

Test(order, a_circle_of_required_bundles_is_searched_once) {
    kit_put("a", "1", "Export-Package: p\nRequire-Bundle: me;visibility:=reexport",
            FILES("p/A.class"));
    struct loader *me = subject("Export-Package: p\nRequire-Bundle: a;visibility:=reexport", NULL);
    ASSERT_CLASS(me, "p/A", "a 1.0.0 a-1.jar required-bundle");
    cr_assert_str_eq(chain_trail(me, "p/None"), "a 1.0.0 miss, me 1.0.0 miss");
}

Test(order, the_class_path_is_searched_in_order) {
    struct loader *me =
        subject("Bundle-ClassPath: lib/in.jar,missing.jar,classes/",
                TEST_ENTRIES({"lib/in.jar", .bytes = test_zip(FILES("p/A.class"))},
                             {.name = "classes/p/A.class"}, {.name = "classes/p/B.class"},
                             {.name = "p/Root.class"}));
    ASSERT_CLASS(me, "p/A", "me 1.0.0 in.jar own");
    ASSERT_CLASS(me, "p/B", "me 1.0.0 me-1.jar own");
    ASSERT_CLASS(me, "p/Root", "none");
    cr_assert(g_file_test(me->sources[0].path, G_FILE_TEST_IS_REGULAR), "its URLs must open");
}

Test(order, fragments_follow_their_host_and_share_its_loader) {
    kit_put("lib", "1", "Export-Package: l", FILES("l/L.class"));
    kit_put("part", "1", "Fragment-Host: me", FILES("p/Old.class"));
    kit_put("part", "2", "Fragment-Host: me\nImport-Package: l\nExport-Package: f",
            FILES("p/A.class", "f/F.class"));
    kit_put("user", "1", "Import-Package: f", NULL);
    struct loader *me = subject("", FILES("p/A.class"));
    ASSERT_CLASS(me, "p/A", "me 1.0.0 me-1.jar own");
    ASSERT_CLASS(me, "f/F", "me 1.0.0 part-2.jar fragment");
    ASSERT_CLASS(me, "p/Old", "none");
    ASSERT_CLASS(me, "l/L", "lib 1.0.0 lib-1.jar import");
    ASSERT_CLASS(kit_loader("user-1.jar"), "f/F", "me 1.0.0 part-2.jar import");
}

Test(order, dynamic_imports_come_last) {
    kit_put("lib", "1", "Export-Package: d.a;d.own;d.exported;e",
            FILES("d/a/A.class", "d/own/A.class", "d/exported/A.class", "e/E.class"));
    struct loader *me =
        subject("DynamicImport-Package: d.*\nExport-Package: d.exported", FILES("d/own/A.class"));
    ASSERT_CLASS(me, "d/a/A", "lib 1.0.0 lib-1.jar dynamic-import");
    ASSERT_CLASS(me, "d/own/A", "me 1.0.0 me-1.jar own");
    ASSERT_CLASS(me, "d/exported/A", "none");
    ASSERT_CLASS(me, "e/E", "none");
    size_t count;
    const struct wire *wires = loader_wires(me, test_arena(), &count);
    cr_assert_eq(count, 1);
    cr_assert_str_eq(wires->name, "d.a");
}

Test(order, a_dynamic_import_keeps_the_class_space_consistent) {
    kit_put("q", "1", "Export-Package: q;version=1", FILES("q/Q.class"));
    kit_put("q", "2", "Export-Package: q;version=2", FILES("q/Q.class"));
    kit_put("p", "1", "Export-Package: p;uses:=q\nImport-Package: q;version=\"[1,2)\"", NULL);
    ASSERT_CLASS(subject("Import-Package: p\nDynamicImport-Package: *", NULL), "q/Q",
                 "q 1.0.0 q-1.jar dynamic-import");
}

Test(order, a_jar_with_no_headers_exports_all_and_imports_any) {
    test_jar("bundles/plain-2.5.jar", FILES("plain/P.class"));
    struct loader *me = subject("Import-Package: plain;version=\"[2.5,3)\"", NULL);
    ASSERT_CLASS(me, "plain/P", "plain 2.5.0 plain-2.5.jar import");
    ASSERT_CLASS(kit_loader("plain-2.5.jar"), "javax/sql/DataSource",
                 "platform java.sql dynamic-import");
}

Test(order, an_app_asks_its_imports_after_the_api_and_before_its_own) {
    kit_put("lib", "1", "Export-Package: p;d;jakarta.servlet",
            FILES("p/A.class", "d/D.class", "jakarta/servlet/Servlet.class"));
    kit_update();
    struct loader *app =
        kit_app("shop", "Import-Package: jakarta.servlet;version=99\nDynamicImport-Package: *\n",
                "p", FILES("p/A.class", "p/Mine.class", "d/Own.class"));
    cr_assert_not_null(app, "%s", kit_error.message);
    ASSERT_CLASS(app, "jakarta/servlet/Servlet", "system jakarta.jar api");
    ASSERT_CLASS(app, "javax/sql/DataSource", "platform java.sql jdk");
    ASSERT_CLASS(app, "p/A", "lib 1.0.0 lib-1.jar import");
    ASSERT_CLASS(app, "p/Mine", "none");
    ASSERT_CLASS(app, "common/Shared", "common common.jar parent");
    ASSERT_CLASS(app, "d/D", "lib 1.0.0 lib-1.jar dynamic-import");
    ASSERT_CLASS(app, "d/Own", "shop app.jar own");
    ASSERT_CLASS(app, "javax/servlet/Servlet", "none");
}

Test(order, an_app_that_asks_for_nothing_is_left_alone) {
    kit_put("lib", "1", "Export-Package: p", FILES("p/A.class"));
    kit_update();
    struct loader *app = kit_app("shop", "Export-Package: p\n", NULL, NULL);
    cr_assert_null(app->wiring);
    ASSERT_CLASS(app, "p/A", "none");
}

Test(order, a_parent_first_app_asks_its_imports_then_common_then_its_own) {
    kit_put("lib", "1", "Export-Package: p", FILES("p/A.class"));
    kit_put("rival", "1", "Export-Package: common;version=9", FILES("common/Shared.class"));
    kit_update();
    const struct test_entry *own = FILES("p/A.class", "common/Shared.class", "q/Q.class");
    kit_policy = POLICY_PARENT_FIRST;
    struct loader *app = kit_app("shop", "", "p", own);
    ASSERT_CLASS(app, "p/A", "lib 1.0.0 lib-1.jar import");
    ASSERT_CLASS(app, "common/Shared", "common common.jar parent");
    ASSERT_CLASS(app, "q/Q", "shop app.jar own");
    ASSERT_CLASS(kit_app("blog", "", "common", own), "common/Shared",
                 "rival 1.0.0 rival-1.jar import");
}

Test(order, an_unrelated_bundle_stops_no_war) {
    const char *headers = "Import-Package: gone,common;version=9\nRequire-Bundle: absent\n";
    cr_assert_not_null(kit_app("a", headers, NULL, NULL));
    subject("Export-Package: p", NULL);
    cr_assert_not_null(kit_app("b", headers, NULL, NULL), "%s", kit_error.message);
    cr_assert_not_null(kit_app("c", headers, "p", NULL), "%s", kit_error.message);
    cr_assert_not_null(kit_app("d", "Import-Package: p;version=1.x\n", NULL, NULL));
    cr_assert_null(kit_app("e", "", "gone", NULL));
}

Test(order, a_manifest_binds_where_a_bundle_is_plainly_meant) {
    const char *headers = "Import-Package: p;version=2\n";
    subject("Export-Package: p;version=1", FILES("p/A.class"));
    cr_assert_null(kit_app("bare", headers, NULL, NULL));
    ASSERT_HAS(kit_error.message, "me 1.0.0 exports 1.0.0 (outside the range)");
    cr_assert_null(kit_app("bare", "Require-Bundle: me;bundle-version=2\n", NULL, NULL));
    ASSERT_CLASS(kit_app("whole", headers, NULL, FILES("p/A.class")), "p/A", "whole app.jar own");
    ASSERT_CLASS(kit_app("told", headers, "p", NULL), "p/A", "me 1.0.0 me-1.jar import");
}

Test(order, a_manifest_keeps_the_bundle_that_its_app_runs_on) {
    cr_assert_not_null(kit_app("shop", "Import-Package: p\n", NULL, NULL));
    kit_put("lib", "1", "Export-Package: p", NULL);
    cr_assert_str_eq(kit_update(), "shop");
    cr_assert_not_null(kit_app("shop", "Import-Package: p\n", NULL, NULL));
    kit_remove("lib-1.jar");
    ASSERT_HAS(kit_update(), "it would leave the app shop unresolved");
}

Test(order, the_signature_covers_what_a_dynamic_import_could_find) {
    subject("Export-Package: d", FILES("d/D.class"));
    struct loader *app = kit_app("shop", "DynamicImport-Package: *\n", NULL, NULL);
    uint64_t first = loader_wiring_signature(app);
    cr_assert_neq(first, 0);
    kit_put("more", "1", "Export-Package: e", NULL);
    kit_update();
    uint64_t second = loader_wiring_signature(app);
    cr_assert(second != 0 && second != first);
    ASSERT_CLASS(app, "d/D", "me 1.0.0 me-1.jar dynamic-import");
    cr_assert_eq(loader_wiring_signature(app), second);
    kit_put("newer", "1", "Export-Package: d;version=2", NULL);
    kit_update();
    cr_assert_eq(loader_wiring_signature(app), 0, "a new process would wire it otherwise");
}

Test(order, a_required_bundle_passes_on_its_fragments_and_substituted_exports) {
    kit_put("a", "1", "Export-Package: p\nImport-Package: p", FILES("p/A.class"));
    kit_put("b", "1", "Export-Package: p;version=2", FILES("p/A.class"));
    kit_put("part", "1", "Fragment-Host: a\nExport-Package: f", FILES("f/F.class"));
    struct loader *me = subject("Require-Bundle: a", NULL);
    ASSERT_CLASS(me, "p/A", "b 1.0.0 b-1.jar required-bundle");
    ASSERT_CLASS(me, "f/F", "a 1.0.0 part-1.jar required-bundle");
}

Test(order, a_fragment_cannot_give_its_host_a_version_that_it_ruled_out) {
    kit_put("p", "1", "Export-Package: p;version=1", FILES("p/A.class"));
    kit_put("p", "2", "Export-Package: p;version=2", FILES("p/A.class"));
    kit_put("part", "1", "Fragment-Host: me\nImport-Package: p;version=2", NULL);
    struct loader *me = subject("Import-Package: p;version=\"[1,2)\";resolution:=optional", NULL);
    ASSERT_CLASS(me, "p/A", "p 1.0.0 p-1.jar import");
    ASSERT_HAS(kit_status("part-1.jar")->failure, "needs package p [1.0.0,2.0.0) and");
}

Test(order, a_fragment_that_imports_a_package_withdraws_its_hosts_export) {
    kit_put("host", "1", "Export-Package: p;version=1", FILES("p/A.class"));
    kit_put("part", "1", "Fragment-Host: host\nImport-Package: p;version=2", NULL);
    kit_put("p", "2", "Export-Package: p;version=2", FILES("p/A.class"));
    ASSERT_CLASS(subject("Import-Package: p;version=\"[1,2)\";resolution:=optional", NULL), "p/A",
                 "none");
}

Test(order, a_war_that_is_also_meant_for_an_osgi_container_still_starts) {
    subject("", NULL);
    struct loader *app =
        kit_app("shop", "Web-ContextPath: /shop\nImport-Package: org.osgi.framework,common\n", NULL,
                FILES("common/Shared.class"));
    cr_assert_not_null(app, "%s", kit_error.message);
    ASSERT_CLASS(app, "common/Shared", "shop app.jar own");
}
