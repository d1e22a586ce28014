#include "app.h"
#include "webapp/resources.h"

static const char *mapped(const struct webapp *app, const char *path) {
    struct mapping mapping;
    webapp_map(app, test_arena(), str_from(path), &mapping);
    struct str info = mapping.path_info.data ? mapping.path_info : STR("-");
    return arena_printf(test_arena(), "%s %.*s %.*s", mapping.servlet->component.name,
                        STR_ARG(mapping.servlet_path), STR_ARG(info));
}

Test(mapping, prefers_exact_then_prefix_then_extension) {
    struct webapp *app = app_open(WEB_APP(SERVLET("exact", "/a/b.do") SERVLET("prefix", "/a/*")
                                              SERVLET("action", "*.do") SERVLET("root", "")));
    cr_assert_str_eq(mapped(app, "/a/b.do"), "exact /a/b.do -");
    cr_assert_str_eq(mapped(app, "/a/c.do"), "prefix /a /c.do");
    cr_assert_str_eq(mapped(app, "/a"), "prefix /a -");
    cr_assert_str_eq(mapped(app, "/ab.do"), "action /ab.do -");
    cr_assert_str_eq(mapped(app, "/x.do/y"), "default /x.do/y -");
    cr_assert_str_eq(mapped(app, "/x.jsp"), "jsp /x.jsp -");
    cr_assert_str_eq(mapped(app, "/"), "root  /");
}

Test(mapping, takes_welcome_files_that_exist_before_servlets_by_extension) {
    test_write_text("app/page/index.jsp", "");
    test_write_text("app/file/index.html", "");
    struct webapp *app = app_open(WEB_APP(SERVLET("action", "*.do") SERVLET(
        "exact", "/own/index.html") "<welcome-file-list><welcome-file>index.jsp</welcome-file>"
                                    "<welcome-file>index.do</welcome-file><welcome-file>index.html"
                                    "</welcome-file></welcome-file-list>"));
    cr_assert_str_eq(mapped(app, "/page/"), "jsp /page/index.jsp -");
    cr_assert_str_eq(mapped(app, "/file/"), "default /file/index.html -");
    cr_assert_str_eq(mapped(app, "/own/"), "exact /own/index.html -");
    cr_assert_str_eq(mapped(app, "/none/"), "action /none/index.do -");
}

Test(mapping, sends_what_a_property_group_covers_to_the_jsp_servlet) {
    test_write_text("app/pages/index.html", "");
    struct webapp *app = app_open(WEB_APP("<jsp-config><jsp-property-group><url-pattern>/pages/*"
                                          "</url-pattern></jsp-property-group></jsp-config>"));
    cr_assert_str_eq(mapped(app, "/pages/a.html"), "jsp /pages/a.html -");
    cr_assert_str_eq(mapped(app, "/pages/"), "jsp /pages/index.html -");
}

#define FILTER(name, targets)                                                                      \
    "<filter><filter-name>" name "</filter-name><filter-class>a.F</filter-class></filter>"         \
    "<filter-mapping><filter-name>" name "</filter-name>" targets "</filter-mapping>"

static const char *chain(const struct webapp *app, enum dispatch_type type, const char *path) {
    struct filter_chain found = webapp_filter_chain(app, test_arena(), type, str_from(path),
                                                    webapp_find_servlet(app, STR("default")));
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; i < found.count; i++)
        g_ptr_array_add(names,
                        (void *)((struct component *)app->filters->pdata[found.filters[i]])->name);
    return joined(names);
}

Test(filters, run_by_pattern_then_by_name_and_once_each) {
    struct webapp *app = app_open(WEB_APP(
        FILTER("named", "<servlet-name>default</servlet-name><dispatcher>FORWARD</dispatcher>"
                        "<dispatcher> request </dispatcher>")
            FILTER("twice", "<url-pattern>*.txt</url-pattern><url-pattern>/a/*</url-pattern>")
                FILTER("root", "<url-pattern>/</url-pattern>")
                    FILTER("all", "<url-pattern>*</url-pattern>")));
    cr_assert_str_eq(chain(app, DISPATCH_REQUEST, "/a/b.txt"), "twice all named");
    cr_assert_str_eq(chain(app, DISPATCH_REQUEST, "/"), "root all named");
    cr_assert_str_eq(chain(app, DISPATCH_REQUEST, NULL), "named");
    cr_assert_str_eq(chain(app, DISPATCH_FORWARD, "/a/b.txt"), "named");
    cr_assert_str_eq(chain(app, DISPATCH_ERROR, "/a/b.txt"), "");
}

Test(mapping, knows_the_private_folders_however_they_are_spelt) {
    const char *spellings[] = {"/WEB-INF", "/web-inf/a", "//META-INF/", "/WEB-INF./a",
                               "/WEB-INF\\a"};
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++)
        cr_assert(webapp_path_is_private(str_from(spellings[i])), "%s", spellings[i]);
    cr_assert_not(webapp_path_is_private(STR("/WEB-INFO/a")));
    cr_assert_not(webapp_path_is_private(STR("/a/WEB-INF")));
}

Test(resources, join_the_files_of_the_app_and_of_its_jars) {
    test_write_text("app/lib/own.js", "");
    test_jar("app/WEB-INF/lib/a b.jar",
             TEST_ENTRIES(TEXT_ENTRY("META-INF/resources/lib/x/y.js", ""),
                          TEXT_ENTRY("META-INF/resources/lib/own.js", "")));
    struct webapp *app = app_open(WEB_APP(""));
    struct arena *arena = test_arena();
    cr_assert_str_eq(joined(webapp_resource_paths(app, arena, STR("/lib"))), "/lib/own.js /lib/x/");
    cr_assert_str_eq(joined(webapp_resource_paths(app, arena, STR("/"))), "/WEB-INF/ /lib/");
    cr_assert_null(webapp_resource_paths(app, arena, STR("/none/")));
    cr_assert(g_str_has_prefix(webapp_resource_url(app, arena, STR("/lib/own.js")), "file:/"));
    cr_assert(g_str_has_suffix(webapp_resource_url(app, arena, STR("/lib/./x/y.js")),
                               "/a%20b.jar!/META-INF/resources/lib/x/y.js"));
    cr_assert_null(webapp_resource_url(app, arena, STR("/../app/lib/own.js")));
    cr_assert_str_eq(webapp_real_path(app, arena, STR("new/../b")), test_path("app/b"));
    cr_assert_null(webapp_real_path(app, arena, STR("/../b")));
}

Test(mapping, has_the_usual_welcome_files_when_the_list_is_empty) {
    test_write_text("app/index.html", "");
    cr_assert_str_eq(mapped(app_open(WEB_APP("<welcome-file-list/>")), "/"),
                     "default /index.html -");
}

Test(mapping, finds_the_pages_of_a_group_when_the_jsp_servlet_is_declared_again) {
    test_write_text("app/pages/index.jsp", "");
    struct webapp *app = app_open(
        WEB_APP("<servlet><servlet-name>jsp</servlet-name>"
                "<servlet-class>org.apache.jasper.servlet.JspServlet</servlet-class></servlet>"
                "<jsp-config><jsp-property-group><url-pattern>/pages/*</url-pattern>"
                "</jsp-property-group></jsp-config>"));
    cr_assert_str_eq(mapped(app, "/pages/a.html"), "jsp /pages/a.html -");
    cr_assert_str_eq(mapped(app, "/pages/"), "jsp /pages/index.jsp -");
}

Test(resources, list_the_folders_of_several_jars_as_one) {
    test_jar("app/WEB-INF/lib/a.jar", TEST_ENTRIES(TEXT_ENTRY("META-INF/resources/x/y/z.js", ""),
                                                   TEXT_ENTRY("META-INF/resources/x/y/", ""),
                                                   TEXT_ENTRY("META-INF/resources/x/same.js", "")));
    test_jar("app/WEB-INF/lib/b.jar", TEST_ENTRIES(TEXT_ENTRY("META-INF/resources/x/empty/", ""),
                                                   TEXT_ENTRY("META-INF/resources/x/same.js", ""),
                                                   TEXT_ENTRY("META-INF/resources.txt", "")));
    struct webapp *app = app_open(WEB_APP(""));
    struct arena *arena = test_arena();
    cr_assert_str_eq(joined(webapp_resource_paths(app, arena, STR("/"))), "/WEB-INF/ /x/");
    cr_assert_str_eq(joined(webapp_resource_paths(app, arena, STR("/x"))),
                     "/x/empty/ /x/same.js /x/y/");
    cr_assert(g_str_has_suffix(webapp_resource_url(app, arena, STR("/x/y")),
                               "a.jar!/META-INF/resources/x/y/"));
    cr_assert_null(webapp_resource_url(app, arena, STR("/x/same.js/")));
    cr_assert_null(webapp_resource_url(app, arena, STR("/x/emp")));
}
