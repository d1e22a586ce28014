#include "app.h"

#include "hostel/loader.h"

struct config app_config;

void app_fragment(const char *name, const char *body) {
    struct arena *arena = test_arena();
    test_jar(
        arena_printf(arena, "app/WEB-INF/lib/%s.jar", name),
        TEST_ENTRIES(TEXT_ENTRY(
            "META-INF/web-fragment.xml",
            arena_printf(arena, "<web-fragment><name>%s</name>%s</web-fragment>", name, body))));
}

static struct webapp *try_open(const char *web_xml, struct error *err) {
    static struct loader *common;
    if (!common)
        common = loader_new_class_path(NULL, NULL, test_jdk_home(), err);
    cr_assert_not_null(common, "%s", err->message);
    if (web_xml)
        test_write_text("app/WEB-INF/web.xml", web_xml);
    const struct webapp_spec spec = {.name = "shop",
                                     .context_path = "/shop",
                                     .root = test_path("app"),
                                     .temp_dir = test_path(""),
                                     .common = common,
                                     .config = &app_config,
                                     .settings = &app_config.defaults};
    struct webapp *app = ARENA_OWN(test_arena(), webapp_open(&spec, err), webapp_free);
    return app && webapp_seal(app, err) ? app : NULL;
}

struct webapp *app_open(const char *web_xml) {
    struct error err = {0};
    struct webapp *app = try_open(web_xml, &err);
    cr_assert_not_null(app, "%s", err.message);
    return app;
}

void app_refused(const char *web_xml, const char *expected) {
    struct error err = {0};
    cr_assert_null(try_open(web_xml, &err), "accepted; expected: %s", expected);
    cr_assert_not_null(strstr(err.message, expected), "'%s' lacks '%s'", err.message, expected);
}

const char *joined(const GPtrArray *list) {
    const char *text = "";
    for (size_t i = 0; list && i < list->len; i++)
        text = arena_printf(test_arena(), "%s%s%s", text, i ? " " : "", (char *)list->pdata[i]);
    return text;
}
