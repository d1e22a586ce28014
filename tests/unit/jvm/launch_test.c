#include <criterion/criterion.h>
#include <stdlib.h>

#include "jvm/bridge.h"
#include "jvm/runtime.h"
#include "support/files.h"

static const char *fake_jdk(const char *version) {
    g_autofree char *release = g_strdup_printf("IMPLEMENTOR=\"x\"\nJAVA_VERSION=\"%s\"\n", version);
    test_write_text("jdk/release", release);
    test_write_text("jdk/lib/server/libjvm.so", "");
    return test_path("jdk");
}

static void assert_refused(const char *configured, const char *words) {
    struct error err = {0};
    cr_assert_null(runtime_find_jdk(configured, &err));
    cr_assert_not_null(strstr(err.message, words), "%s", err.message);
}

Test(launch, prefers_the_configured_jdk_to_java_home) {
    struct error err = {0};
    setenv("JAVA_HOME", "/nowhere", true);
    g_autofree char *home = runtime_find_jdk(fake_jdk("25.0.3"), &err);
    cr_assert_not_null(home, "%s", err.message);
    cr_assert_eq(runtime_jdk_release(home), 25);
    assert_refused(NULL, "no JDK at /nowhere (from JAVA_HOME)");
}

Test(launch, refuses_a_jdk_that_is_too_old) {
    assert_refused(fake_jdk("1.8.0_402"), "too old");
    assert_refused(fake_jdk("11.0.2"), "too old");
}

Test(launch, says_what_to_do_when_there_is_no_jdk) {
    setenv("JAVA_HOME", "", true);
    setenv("PATH", "/nowhere", true);
    assert_refused(NULL, "set JAVA_HOME or jvm.home");
}

Test(launch, takes_options_as_the_java_command_does) {
    const char *given[] = {
        "-server", " -Xmx1g ", "--add-opens", "a/b=c", "--add-exports  d/e=f", "-Dwords=a b", ""};
    struct jvm_settings settings = {.options = {given, G_N_ELEMENTS(given)}};
    g_autoptr(GPtrArray) options =
        jvm_options(&(struct jvm_launch){.settings = &settings, .plain = true}, "");
    g_ptr_array_add(options, NULL);
    g_autofree char *joined = g_strjoinv("|", (char **)options->pdata);
    cr_assert_str_eq(joined, "-Xmx1g|--add-opens=a/b=c|--add-exports=d/e=f|-Dwords=a b");
}
