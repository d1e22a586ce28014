#include <criterion/criterion.h>
#include <glib.h>

#include "hostel/jdk.h"
#include "support/files.h"

static struct jdk *jdk;

static void open_jdk(void) {
    struct error err = {0};
    jdk = jdk_open(test_jdk_home(), &err);
    cr_assert_not_null(jdk, "%s", err.message);
}

static void close_jdk(void) {
    jdk_close(jdk);
}

TestSuite(jdk, .init = open_jdk, .fini = close_jdk);

static char *output_of(const char *const *command) {
    char *output = NULL;
    int status = -1;
    cr_assert(g_spawn_sync(NULL, (char **)command, NULL, G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL,
                           &output, NULL, &status, NULL));
    cr_assert_eq(status, 0, "%s failed", command[0]);
    return arena_own(test_arena(), output, g_free);
}

static const char *tool(const char *name) {
    return arena_printf(test_arena(), "%s/bin/%s", jdk_home(jdk), name);
}

Test(jdk, finds_and_reads_a_class) {
    struct jdk_class class = jdk_find_class(jdk, STR("java/util/Map$Entry"));
    cr_assert_str_eq(class.module->name, "java.base");
    struct bytes content;
    struct error err = {0};
    cr_assert(jdk_read_class(jdk, class, test_arena(), &content, &err), "%s", err.message);
    cr_assert_arr_eq(content.data, "\xca\xfe\xba\xbe", 4);
    cr_assert_eq(content.data[7], jdk_release(jdk) + 44);
}

Test(jdk, has_nothing_under_other_names) {
    const char *names[] = {"java/lang/Strin", "java.lang/String",      "String",     "",
                           "java/String",     "javax/servlet/Servlet", "java/lang/", "module-info"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        cr_assert_null(jdk_find_class(jdk, str_from(names[i])).module, "%s", names[i]);
    cr_assert_null(jdk_package_module(jdk, STR("java")));
}

static void check_findable(struct str name, struct jdk_class class, void *count) {
    struct jdk_class found = jdk_find_class(jdk, name);
    if (found.module != class.module || found.slot != class.slot)
        cr_assert_fail("%.*s", STR_ARG(name));
    ++*(size_t *)count;
}

Test(jdk, finds_every_class_that_it_lists) {
    size_t count = 0;
    jdk_each_class(jdk, check_findable, &count);
    cr_assert_gt(count, 20000);
}

Test(jdk, knows_qualified_exports) {
    const struct jdk_module *base = jdk_package_module(jdk, STR("java/lang"));
    cr_assert(jdk_exports(jdk, base, STR("java/lang"), "java.sql"));
    cr_assert(jdk_exports(jdk, base, STR("jdk/internal/misc"), "jdk.unsupported"));
    cr_assert_not(jdk_exports(jdk, base, STR("jdk/internal/misc"), "java.sql"));
}

Test(jdk, agrees_with_the_jvm_on_each_package) {
    const char *program = test_write_text(
        "Packages.java",
        "class Packages { public static void main(String[] arguments) {"
        "  for (Module m : ModuleLayer.boot().modules()) for (String p : m.getPackages())"
        "    if (m.getClassLoader() == null || m.isExported(p))"
        "      System.out.println(p.replace('.', '/') + ' ' + m.getName() + ' '"
        "        + (m.getClassLoader() == null ? \"boot\" : m.getClassLoader().getName())"
        "        + ' ' + m.isExported(p)); } }");
    static const char *const layers[] = {"boot", "platform", "app"};
    struct str rest = str_trim(str_from(output_of((const char *[]){
        tool("java"), "-XX:TieredStopAtLevel=1", "--add-modules=ALL-SYSTEM", program, NULL})));
    cr_assert_gt(rest.len, 10000);
    while (rest.data) {
        struct str line = str_split(&rest, '\n');
        struct str fields = line;
        struct str package = str_split(&fields, ' ');
        const struct jdk_module *module = jdk_package_module(jdk, package);
        cr_assert_not_null(module, "%.*s", STR_ARG(line));
        cr_assert_str_eq(arena_printf(test_arena(), "%.*s %s %s %s", STR_ARG(package), module->name,
                                      layers[module->layer],
                                      jdk_exports(jdk, module, package, NULL) ? "true" : "false"),
                         arena_cstr(test_arena(), line));
    }
}

Test(jdk, refuses_a_folder_that_is_no_jdk) {
    struct error err = {0};
    cr_assert_null(jdk_open(test_path(""), &err));
    cr_assert_not_null(strstr(err.message, "lib/modules"), "%s", err.message);
    test_write_text("lib/modules", "a text that is longer than the header of an image");
    cr_assert_null(jdk_open(test_path(""), &err));
    cr_assert_not_null(strstr(err.message, "not a JDK's module image"), "%s", err.message);
}
