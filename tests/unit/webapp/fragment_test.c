#include "app.h"

#define BEFORE(what) "<before>" what "</before>"
#define AFTER(what) "<after>" what "</after>"
#define ORDERING(what) "<ordering>" what "</ordering>"
#define NAME(name) "<name>" name "</name>"
#define OTHERS "<others/>"

Test(ordering, is_absent_unless_declared) {
    app_fragment("A", "");
    cr_assert_null(app_open(WEB_APP(""))->ordered_libs);
}

Test(ordering, follows_names_and_others) {
    app_fragment("A", ORDERING(AFTER(OTHERS NAME("C"))));
    app_fragment("B", ORDERING(BEFORE(OTHERS)));
    app_fragment("C", ORDERING(AFTER(OTHERS)));
    app_fragment("D", "");
    app_fragment("E", ORDERING(AFTER(NAME("absent"))));
    app_fragment("F", ORDERING(BEFORE(OTHERS NAME("B"))));
    cr_assert_str_eq(joined(app_open(WEB_APP(""))->ordered_libs),
                     "F.jar B.jar D.jar E.jar C.jar A.jar");
}

Test(ordering, carries_a_side_along_to_the_fragments_that_are_named) {
    app_fragment("A", ORDERING(AFTER(NAME("B"))));
    app_fragment("B", ORDERING(AFTER(OTHERS)));
    app_fragment("C", "");
    app_fragment("D", ORDERING(BEFORE(OTHERS) AFTER(NAME("E"))));
    app_fragment("E", "");
    cr_assert_str_eq(joined(app_open(WEB_APP(""))->ordered_libs), "E.jar D.jar C.jar B.jar A.jar");
}

Test(ordering, refuses_a_circle_which_an_absolute_ordering_resolves) {
    app_fragment("A", ORDERING(AFTER(NAME("B"))) PARAM("context-param", "a", "1"));
    app_fragment("B", ORDERING(AFTER(NAME("A"))));
    app_fragment("C", "");
    app_refused(WEB_APP(""), "circular");
    struct webapp *app =
        app_open(WEB_APP("<absolute-ordering>" NAME("C") OTHERS NAME("A") "</absolute-ordering>"));
    cr_assert_str_eq(joined(app->ordered_libs), "C.jar B.jar A.jar");
    app = app_open(WEB_APP("<absolute-ordering>" NAME("B") "</absolute-ordering>"));
    cr_assert_str_eq(joined(app->ordered_libs), "B.jar");
    cr_assert_null(params_get(app->params, "a"));
}

Test(fragments, that_disagree_are_an_error_unless_web_xml_decides) {
    app_fragment("A", PARAM("context-param", "same", "1") PARAM("context-param", "p", "a"));
    app_fragment("B", PARAM("context-param", "same", "1") PARAM("context-param", "p", "b"));
    app_refused(WEB_APP(""), "p is 'b' here but 'a' in META-INF/web-fragment.xml of A.jar");
    struct webapp *app = app_open(WEB_APP(PARAM("context-param", "p", "main")));
    cr_assert_str_eq(params_get(app->params, "p"), "main");
    cr_assert_eq(app->params->len, 2);
}

Test(fragments, complete_a_servlet_but_lose_their_mappings_to_web_xml) {
    app_fragment("A", SERVLET("s", "/a") SERVLET("t", "/t1") SERVLET("u", "/main"));
    app_fragment("B", SERVLET("t", "/t2") "<servlet><servlet-name>s</servlet-name>" PARAM(
                          "init-param", "p", "b") "<load-on-startup/></servlet>");
    struct webapp *app = app_open(WEB_APP("<servlet-mapping><servlet-name>s</servlet-name>"
                                          "<url-pattern>/main</url-pattern></servlet-mapping>"));
    struct servlet_def *servlet = webapp_pattern_owner(app, "/main");
    cr_assert_str_eq(servlet->component.class_name, "a.s");
    cr_assert_str_eq(params_get(servlet->component.params, "p"), "b");
    cr_assert_eq(servlet->load_on_startup, 0);
    cr_assert_null(webapp_pattern_owner(app, "/a"));
    cr_assert(webapp_pattern_owner(app, "/t1") && webapp_pattern_owner(app, "/t2"));
}

Test(fragments, count_for_nothing_when_metadata_is_complete) {
    app_fragment("A", SERVLET("s", "/a"));
    struct webapp *app = app_open("<web-app metadata-complete='true'><distributable/></web-app>");
    cr_assert_null(webapp_pattern_owner(app, "/a"));
    cr_assert(app->distributable);
    cr_assert_not(app_open(WEB_APP("<distributable/>"))->distributable);
}
