#include "app.h"
#include "webapp/descriptor/xml.h"

static const char *name_after_saving(const char *mark, const char *declared, const char *encoding) {
    const char *text = arena_printf(test_arena(),
                                    "%s<?xml version='1.0' encoding='%s'?>\r\n" WEB_APP(
                                        "\r\n<display-name>\r\n  Café €\t</display-name>"),
                                    mark, declared);
    gsize length;
    g_autofree char *saved = g_convert(text, -1, encoding, "UTF-8", NULL, &length, NULL);
    test_write("app/WEB-INF/web.xml", (struct bytes){(const uint8_t *)saved, length});
    return app_open(NULL)->display_name;
}

Test(descriptor, reads_the_same_however_it_was_saved) {
    const char *bom = "\xef\xbb\xbf";
    cr_assert_str_eq(name_after_saving("", "UTF-8", "UTF-8"), "Café €");
    cr_assert_str_eq(name_after_saving("\n  ", "utf8", "UTF-8"), "Café €");
    cr_assert_str_eq(name_after_saving(bom, "ISO-8859-1", "UTF-8"), "Café €");
    cr_assert_str_eq(name_after_saving("", "windows-1252", "windows-1252"), "Café €");
    cr_assert_str_eq(name_after_saving("", "ISO-8859-15", "ISO-8859-15"), "Café €");
    cr_assert_str_eq(name_after_saving(bom, "UTF-8", "UTF-16LE"), "Café €");
    cr_assert_str_eq(name_after_saving(bom, "UTF-16", "UTF-16BE"), "Café €");
    cr_assert_str_eq(name_after_saving("", "UTF-16", "UTF-16LE"), "Café €");
    cr_assert_str_eq(name_after_saving(bom, "UTF-8", "UTF-32LE"), "Café €");
    cr_assert_str_eq(app_open("<?xml version='1.0' encoding='ISO-8859-1'?>" WEB_APP(
                                  "<display-name>Caf\xe9</display-name>"))
                         ->display_name,
                     "Café");
}

Test(descriptor, names_the_line_and_the_cause_of_a_fault) {
    app_refused("<web-app>\n\n<servlet>\n</web-app>", "WEB-INF/web.xml: line 4: mismatched tag");
    app_refused(WEB_APP("\n<display-name>Caf\xe9 x</display-name>"),
                "line 2: the text is not valid UTF-8");
    app_refused("<?xml version='1.0' encoding='nonesuch'?><web-app/>", "encoding 'nonesuch'");
    app_refused("", "line 1: no element found");
    app_refused("<beans/>", "the root must be <web-app>");
    app_refused(WEB_APP("\n<servlet/>"), "line 2: <servlet> needs a <servlet-name>");
    app_refused(WEB_APP(SERVLET("a", "a/*")), "'a/*' is not a URL pattern");
    app_refused(WEB_APP(SERVLET("a", "/x") SERVLET("b", "/x")), "'a' and 'b' are both mapped");
    app_refused(WEB_APP("<servlet-mapping><servlet-name>lost</servlet-name></servlet-mapping>"),
                "names 'lost', which is not declared");
    app_refused(WEB_APP("<filter><filter-name>f</filter-name></filter>"), "'f' has no class");
    app_refused(WEB_APP("<session-config><session-timeout>soon</session-timeout></session-config>"),
                "must be a whole number, not 'soon'");
}

Test(descriptor, refuses_what_would_silently_lose_a_constraint) {
    app_refused(WEB_APP("<Security-Constraint/>"), "must be spelt <security-constraint>");
    app_refused(WEB_APP("<security-constraint><auth-contraint/></security-constraint>"),
                "<auth-contraint> does not belong");
    const char *part = test_write_text("part.xml", "<display-name>read</display-name>");
    app_refused(arena_printf(test_arena(),
                             "<!DOCTYPE web-app [<!ENTITY part SYSTEM '%s'>]>" WEB_APP("&part;"),
                             part),
                "external entities are never read");
}

Test(descriptor, refuses_a_descriptor_in_another_letter_case) {
    test_write_text("app/WEB-INF/Web.XML", WEB_APP(""));
    app_refused(NULL, "Web.XML must be spelt web.xml");
}

Test(descriptor, refuses_deep_nesting_and_exploding_entities) {
    g_autoptr(GString) text = g_string_new("<web-app>");
    for (int i = 0; i < XML_DEPTH_LIMIT; i++)
        g_string_append(text, "<a>");
    app_refused(text->str, "nest over 64 deep");
    g_string_assign(text, "<!DOCTYPE web-app [<!ENTITY e0 'xxxxxxxxxx'>");
    for (int i = 1; i < 40; i++)
        g_string_append_printf(text, "<!ENTITY e%d '&e%d;&e%d;'>", i, i - 1, i - 1);
    app_refused(g_string_append(text, "]><web-app>&e39;</web-app>")->str, "amplification");
}

Test(descriptor, takes_an_old_doctype_for_a_javax_app_without_fetching_it) {
    struct webapp *app = app_open(
        "<!DOCTYPE web-app PUBLIC '-//Sun Microsystems, Inc.//DTD Web Application 2.2//EN' "
        "'missing.dtd'><web-app>" SERVLET(
            "a", "old") "<taglib><taglib-uri>u</taglib-uri>"
                        "<taglib-location>/t.tld</taglib-location></taglib></web-app>");
    cr_assert_eq(app->namespace, NAMESPACE_JAVAX);
    cr_assert(app->major_version == 2 && app->minor_version == 2);
    cr_assert_not_null(webapp_pattern_owner(app, "/old"));
    cr_assert_str_eq(params_get(app->taglibs, "u"), "/t.tld");
}

Test(descriptor, fills_in_system_properties) {
    app_config.jvm.options = (struct text_list){(const char *[]){"-Dhome=/srv", "-Xmx1g"}, 2};
    struct webapp *app =
        app_open(WEB_APP(PARAM("context-param", "p", "${home}/${x:-logs}/${kept} ${")));
    cr_assert_str_eq(params_get(app->params, "p"), "/srv/logs/${kept} ${");
}

Test(descriptor, selects_error_pages_media_types_and_encodings) {
    struct webapp *app = app_open(WEB_APP(
        "<error-page><location>/any</location></error-page>"
        "<error-page><error-code>404</error-code><location>/lost</location></error-page>"
        "<error-page><exception-type>a.E</exception-type><location>/e</location></error-page>"
        "<mime-mapping><extension>CSS</extension><mime-type>x/own</mime-type></mime-mapping>"
        "<locale-encoding-mapping-list><locale-encoding-mapping><locale>ja</locale>"
        "<encoding>Shift_JIS</encoding></locale-encoding-mapping><locale-encoding-mapping>"
        "<locale>ja_JP</locale><encoding>EUC-JP</encoding></locale-encoding-mapping>"
        "</locale-encoding-mapping-list>"));
    cr_assert_str_eq(webapp_status_page(app, 404), "/lost");
    cr_assert_str_eq(webapp_status_page(app, 500), "/any");
    cr_assert_str_eq(webapp_exception_page(app, STR("a.E")), "/e");
    cr_assert_null(webapp_exception_page(app, STR("a.F")));
    cr_assert_str_eq(webapp_mime_type(app, STR("a.css")), "x/own");
    cr_assert_str_eq(webapp_mime_type(app, STR("/a/B.PNG")), "image/png");
    cr_assert_str_eq(webapp_mime_type(app, STR("a.epub")), "application/epub+zip");
    cr_assert_null(webapp_mime_type(app, STR("/a.png/b")));
    cr_assert_str_eq(webapp_locale_encoding(app, STR("ja"), STR("JP")), "EUC-JP");
    cr_assert_str_eq(webapp_locale_encoding(app, STR("ja"), STR("")), "Shift_JIS");
    cr_assert_null(webapp_locale_encoding(app, STR("de"), STR("")));
}

#define ENV_ENTRY(name, value)                                                                     \
    "<env-entry><env-entry-name>" name "</env-entry-name><env-entry-value>" value                  \
    "</env-entry-value></env-entry>"

Test(context_xml, ranks_below_web_xml_unless_it_says_otherwise) {
    test_write_text("app/META-INF/context.xml",
                    "<Context sessionCookieName='SID'><Parameter name='a' value='context'/>"
                    "<Parameter name='b' value='context' override='false'/>"
                    "<Environment name='x' value='context' type='java.lang.String'/>"
                    "<Environment name='y' value='context' override='false'/>"
                    "<Resource name='jdbc/db' type='javax.sql.DataSource' url='jdbc:h2:mem:'/>"
                    "</Context>");
    app_config.defaults.env = (struct text_map){(const char *[]){"z"}, (const char *[]){"yaml"}, 1};
    struct webapp *app = app_open(WEB_APP(
        PARAM("context-param", "a", "web") PARAM("context-param", "b", "web") ENV_ENTRY("x", "web")
            ENV_ENTRY("java:comp/env/y", "web") ENV_ENTRY(
                "z", "web") "<resource-ref><res-ref-name>jdbc/db</res-ref-name></resource-ref>"));
    cr_assert_str_eq(app->session.cookie_name, "SID");
    cr_assert_str_eq(params_get(app->params, "a"), "web");
    cr_assert_str_eq(params_get(app->params, "b"), "context");
    struct naming_entry **entries = (struct naming_entry **)app->naming->pdata;
    cr_assert_eq(app->naming->len, 4);
    cr_assert_str_eq(entries[0]->value, "web");
    cr_assert_str_eq(entries[1]->value, "context");
    cr_assert_str_eq(entries[2]->value, "yaml");
    cr_assert_eq(entries[3]->kind, NAMING_RESOURCE);
    cr_assert_str_eq(params_get(entries[3]->attributes, "url"), "jdbc:h2:mem:");
}

Test(context_xml, fails_on_a_valve_that_may_restrict_access) {
    test_write_text("app/META-INF/context.xml",
                    "<Context><Valve className='org.apache.catalina.valves.AccessLogValve'/>\n"
                    "<Valve className='org.apache.catalina.valves.RemoteAddrValve'/></Context>");
    app_refused(WEB_APP(""), "line 2: the valve org.apache.catalina.valves.RemoteAddrValve");
}
