#include <criterion/criterion.h>
#include <glib.h>

#include "config/config.h"
#include "hostel/files.h"
#include "support/files.h"

static const struct config *load_bytes(struct bytes text) {
    struct error err = {0};
    test_write("conf/hostel.yaml", text);
    struct config *config = config_load(test_path(""), &err);
    cr_assert_not_null(config, "%s", err.message);
    return ARENA_OWN(test_arena(), config, config_free);
}

static const struct config *load(const char *text) {
    return load_bytes(bytes_from_str(str_from(text)));
}

static void expect_refused(const char *text, const char *cause) {
    struct error err = {0};
    test_write_text("conf/hostel.yaml", text);
    cr_assert_null(config_load(test_path(""), &err), "accepted %s", text);
    cr_expect_not_null(strstr(err.message, cause), "wanted '%s' in '%s'", cause, err.message);
}

Test(config, an_empty_file_gives_the_defaults) {
    const struct config *config = load("# nothing\n");
    cr_expect_str_eq(config->http.listener.address, "127.0.0.1");
    cr_expect_eq(config->http.listener.port, 8080);
    cr_expect_eq(config->admin.listener.port, 8081);
    cr_expect_eq(config->http.idle_timeout, 60000);
    cr_expect_eq(config->limits.body_size, INT64_C(16) << 30);
    cr_expect_eq(config_app(config, "shop")->max_threads, 200);
    cr_expect(config->jvm.class_cache);
}

Test(config, the_commented_file_holds_valid_settings) {
    struct error err = {0};
    struct bytes file;
    cr_assert(file_read(test_arena(), "conf/hostel.yaml", 1 << 20, &file, &err), "%s", err.message);
    g_autoptr(GRegex) comment = g_regex_new("^#(?! \\S)", G_REGEX_MULTILINE, 0, NULL);
    g_autofree char *text =
        g_regex_replace_literal(comment, (const char *)file.data, -1, 0, "", 0, NULL);
    const struct config *config = load(text);
    cr_expect_eq(config_app(config, "shop")->check, CHECK_STRICT);
    const struct config *defaults = load("");
    cr_expect_arr_eq(&config->limits, &defaults->limits, sizeof config->limits);
}

Test(config, an_app_starts_from_the_defaults_wherever_they_stand) {
    const struct config *config = load("apps:\n"
                                       "  shop: {max_threads: 5, env: {b: 3, c: 4}}\n"
                                       "defaults: {check: strict, env: {a: 1, b: 2}}\n");
    const struct app_settings *shop = config_app(config, "shop");
    cr_expect_eq(shop->check, CHECK_STRICT);
    cr_expect_eq(shop->max_threads, 5);
    cr_assert_eq(shop->env.count, 3);
    cr_expect_str_eq(shop->env.values[1], "3");
    cr_expect_str_eq(config_app(config, "other")->env.values[1], "2");
}

Test(config, the_environment_overrides_the_file) {
    g_setenv("HOSTEL_HTTP_PORT", "9000", true);
    g_setenv("HOSTEL_JVM_OPTIONS", "-Xmx1g '-Dtitle=two words'", true);
    g_setenv("HOSTEL_HTTP_TRUSTED_PROXIES", "10.0.0.0/8, ::1", true);
    g_setenv("HOSTEL_DEFAULTS_MAX_QUEUED", "7", true);
    g_setenv("HOSTEL_APPS", "{shop: {delegation: parent-first}}", true);
    const struct config *config = load("http: {port: 1}\napps: {shop: {max_threads: 5}}");
    cr_expect_eq(config->http.listener.port, 9000);
    cr_expect_str_eq(config->jvm.options.items[1], "-Dtitle=two words");
    cr_expect_str_eq(config->http.trusted_proxies.items[1], "::1");
    const struct app_settings *shop = config_app(config, "shop");
    cr_expect(shop->max_threads == 5 && shop->max_queued == 7);
    cr_expect_eq(shop->delegation, DELEGATION_PARENT_FIRST);

    g_setenv("HOSTEL_HTTP_GZIP", "maybe", true);
    expect_refused("", "HOSTEL_HTTP_GZIP must be true or false");
}

Test(config, reads_a_file_as_people_save_and_type_it) {
    const char *text = "\xef\xbb\xbfHTTP:\r\n  Idle-Timeout: ' 5 Min '  \r\n  gzip: Yes\r\n"
                       "  access_log: logs/a.log\r\nlimits:\r\n";
    gsize size;
    g_autofree char *wide = g_convert(text, -1, "UTF-16LE", "UTF-8", NULL, &size, NULL);
    const struct config *configs[] = {load(text),
                                      load_bytes((struct bytes){(uint8_t *)wide, size})};
    for (size_t i = 0; i < G_N_ELEMENTS(configs); i++) {
        cr_expect_eq(configs[i]->http.idle_timeout, 300000);
        cr_expect(configs[i]->http.gzip);
        cr_expect_str_eq(configs[i]->http.access_log, test_path("logs/a.log"));
    }
}

Test(config, a_mistake_gives_its_line_and_its_cause) {
    expect_refused("\nhttp:\n  prot: 1\n",
                   "hostel.yaml:3: unknown key 'prot' in http; the nearest valid one is http.port");
    expect_refused("port: 1\n", "nearest valid one is http.port");
    expect_refused("apps: {a: {delegaton: x}}", "nearest valid one is apps.a.delegation");
    expect_refused("http:\n  port: 70000\n", ":2: http.port must be at most 65535, not '70000'");
    expect_refused("http:\n  port: -1\n", "must be a whole number");
    expect_refused("http: {idle_timeout: 30}", "must be a time such as");
    expect_refused("limits: {form_size: 99999999999999999999GB}", "must be at most 1GB");
    expect_refused("defaults: {redeploy: fast}", "must be one of pause, overlap");
    expect_refused("http:\n  port: 1\n  Port: 2\n", ":3: http.Port is given twice");
    expect_refused("http:\n\tport: 1\n", "spaces, not tabs");
    expect_refused("\n# caf\xe9 noir\n",
                   ":2: invalid trailing UTF-8 octet; save the file as UTF-8");
    expect_refused("http: 8080", "http must be a mapping");
    expect_refused("http: {}\n---\nadmin: {}\n", ":3: a second document");
    expect_refused("users: {ann: {password_hash: secret}}", "hostel passwd");
    expect_refused("users: {ann: {roles: [a]}}", "users.ann needs password_hash");
    expect_refused("http: {tls: {key: k.pem}}", "both a certificate and a key");
    expect_refused("jvm: {options: [Xmx1g]}", "start with '-'");
}

Test(config, a_file_with_the_other_ending_is_not_ignored) {
    struct error err = {0};
    test_write_text("conf/hostel.yml", "");
    cr_assert_null(config_load(test_path(""), &err));
    cr_expect_not_null(strstr(err.message, "rename it to hostel.yaml"), "%s", err.message);
}

static void expect_refused_discreetly(const char *text, const char *cause) {
    struct error err = {0};
    expect_refused(text, cause);
    cr_assert_null(config_load(test_path(""), &err));
    cr_expect_null(strstr(err.message, "s3cret"), "%s", err.message);
}

#define SOURCE "defaults:\n datasources:\n  db:\n   url: x\n   password: "

Test(config, a_password_that_yaml_would_swallow_is_refused) {
    expect_refused_discreetly(SOURCE "!s3cret\n", ":5: a value that starts with ! or &");
    expect_refused_discreetly(SOURCE "&s3cret\n", ":5: a value that starts with ! or &");
    expect_refused_discreetly(SOURCE "!s3cret more\n", "must be in quotes");
    cr_expect_str_eq(load(SOURCE "'!a'\n")->defaults.datasources.items[0].password, "!a");
    cr_expect_str_eq(load(SOURCE "&shared b\n")->defaults.datasources.items[0].password, "b");
    cr_expect_null(load(SOURCE "\n")->defaults.datasources.items[0].password);
}

Test(config, a_message_repeats_no_password) {
    expect_refused_discreetly("defaults: {datasources: {db: {url: x, password=s3cret}}}",
                              "'password' needs a colon and a space");
    expect_refused_discreetly("defaults: {datasources: {db: {url: x, password:s3cret}}}",
                              "'password' needs a colon and a space");
    expect_refused_discreetly("jvm: {options: -Ddb.password=it's3cret}", "open quote");
}
