/* What a change of the folder does to loaders and running apps. */
#include "bundle/kit.h"
#include "hostel/files.h"

static struct loader *shop, *blog;

static void put_base(const char *version, const char *text) {
    kit_put(
        "base", version,
        arena_printf(test_arena(), "Export-Package: base;version=%s\nImport-Package: top", version),
        TEST_ENTRIES(TEXT_ENTRY("base/B.class", text)));
}

/* shop imports from top, which forms a circle with base. blog imports from apart. */
static void start(void) {
    kit_start();
    put_base("1", "first");
    kit_put("top", "1", "Export-Package: top\nImport-Package: base", FILES("top/T.class"));
    kit_put("apart", "1", "Export-Package: apart\nDynamicImport-Package: late",
            FILES("apart/A.class"));
    kit_update();
    shop = kit_app("shop", "", "top", NULL);
    blog = kit_app("blog", "", "apart", NULL);
}

TestSuite(change, .init = start, .fini = kit_end);

static const char *base_seen_by(const struct loader *app) {
    const struct loader *top = loader_find_class(app, STR("top/T"), NULL).loader;
    return chain_text(loader_find_class(top, STR("base/B"), NULL).entry);
}

static size_t stored_copies(void) {
    g_autoptr(GPtrArray) names = folder_list(test_path("store"), &kit_error);
    return names->len;
}

Test(change, one_that_reaches_nothing_keeps_every_loader) {
    struct loader *top = kit_loader("top-1.jar");
    put_base("0.9", "older");
    put_base("1", "first");
    cr_assert_str_eq(kit_update(), "");
    cr_assert_eq(kit_loader("top-1.jar"), top);
    kit_remove("base-0.9.jar");
    cr_assert_str_eq(kit_update(), "");
    cr_assert_eq(kit_retired->len, 1);
}

Test(change, a_replaced_jar_rewires_its_users_who_keep_the_old_until_they_leave) {
    struct loader *apart = kit_loader("apart-1.jar");
    uint64_t signature = loader_wiring_signature(shop);
    put_base("1", "second, and longer");
    cr_assert_str_eq(kit_update(), "shop");
    cr_assert_eq(kit_loader("apart-1.jar"), apart);
    struct loader *again = kit_app("shop", "", "top", NULL);
    cr_assert_str_eq(base_seen_by(again), "second, and longer");
    cr_assert_str_eq(base_seen_by(shop), "first");
    cr_assert_neq(loader_wiring_signature(again), signature);
    cr_assert_str_eq(kit_update(), "");
    cr_assert_eq(kit_retired->len, 0);
    bundles_leave(shop);
    cr_assert_eq(kit_retired->len, 2);
    cr_assert_eq(stored_copies(), 4);
    chain_free();
    cr_assert_eq(stored_copies(), 3, "the circle of old loaders was not freed");
}

Test(change, a_higher_version_takes_over_and_removing_it_goes_back) {
    put_base("2", "higher");
    cr_assert_str_eq(kit_update(), "shop");
    cr_assert_str_eq(base_seen_by(kit_app("shop", "", "top", NULL)), "higher");
    bundles_leave(shop);
    kit_remove("base-2.jar");
    cr_assert_str_eq(kit_update(), "shop");
    cr_assert_str_eq(base_seen_by(kit_app("shop", "", "top", NULL)), "first");
}

Test(change, is_refused_while_an_app_would_be_left_unresolved) {
    kit_remove("base-1.jar");
    const char *result = kit_update();
    ASSERT_HAS(result, "refused: it would leave the app shop unresolved: needs package top");
    ASSERT_HAS(result, "needs package base");
    cr_assert_not_null(bundles_refusal(kit_bundles, test_arena()));
    cr_assert_str_eq(base_seen_by(shop), "first");
    bundles_leave(shop);
    cr_assert_str_eq(kit_update(), "");
    cr_assert_null(bundles_refusal(kit_bundles, test_arena()));
}

Test(change, a_half_copied_jar_leaves_its_earlier_version_in_use) {
    test_write_text("bundles/base-1.jar", "PK\3\4 and no more");
    cr_assert_str_eq(kit_update(), "");
    ASSERT_HAS(kit_status("base-1.jar")->failure, "its earlier version stays in use");
    cr_assert_str_eq(base_seen_by(shop), "first");
}

Test(change, a_dynamic_wire_counts_only_once_it_is_made) {
    struct loader *apart = kit_loader("apart-1.jar");
    ASSERT_CLASS(apart, "late/L", "none");
    kit_put("late", "1", "Export-Package: late", FILES("late/L.class"));
    cr_assert_str_eq(kit_update(), "");
    ASSERT_CLASS(apart, "late/L", "late 1.0.0 late-1.jar dynamic-import");
    cr_assert_str_eq(kit_update(), "");
    kit_remove("late-1.jar");
    cr_assert_str_eq(kit_update(), "blog");
    ASSERT_CLASS(loader_find_class(kit_app("blog", "", "apart", NULL), STR("apart/A"), NULL).loader,
                 "late/L", "none");
    ASSERT_CLASS(apart, "late/L", "late 1.0.0 late-1.jar dynamic-import");
    bundles_leave(blog);
    cr_assert_eq(kit_retired->len, 2);
}
