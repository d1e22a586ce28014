#include "config/schema.h"

#include <crypt.h>
#include <glib.h>

#include "config/config.h"

#define MB (INT64_C(1) << 20)
#define DAY (INT64_C(24) * 3600 * 1000)
#define CHOICES(...) .choices = ((const char *const[]){__VA_ARGS__, NULL})

/* A row for the field of SECTION that has the key's name. */
#define ROW(field, type, ...)                                                                      \
    { .key = #field, .kind = SETTING_##type, .offset = offsetof(SECTION, field), __VA_ARGS__ }

/* A row for a field with another name. */
#define ROW_AT(name, field, type, ...)                                                             \
    { .key = (name), .kind = SETTING_##type, .offset = offsetof(SECTION, field), __VA_ARGS__ }

#define LISTENER_ROWS(default_port)                                                                \
    ROW_AT("address", listener.address, TEXT, .initial = "127.0.0.1"),                             \
        ROW_AT("port", listener.port, NUMBER, .initial = (default_port), .most = 65535),           \
        ROW_AT("tls", listener, GROUP, .members = tls_rows)

static const char *vet_password_hash(const char *hash) {
    return hash[0] == '$' && crypt_checksalt(hash) != CRYPT_SALT_INVALID
               ? NULL
               : "must be a hash, not the password itself; make one with 'hostel passwd'";
}

static const char *vet_jvm_option(const char *option) {
    return option[0] == '-' ? NULL : "must hold JVM options, which start with '-'";
}

#define SECTION struct listener_settings
static const struct setting tls_rows[] = {
    ROW_AT("certificate", tls_certificate, PATH),
    ROW_AT("key", tls_key, PATH),
    {0},
};
#undef SECTION

#define SECTION struct http_settings
static const struct setting http_rows[] = {
    LISTENER_ROWS("8080"),
    ROW(idle_timeout, DURATION, .initial = "60s", .least = 1000, .most = DAY),
    ROW(request_timeout, DURATION, .initial = "20s", .least = 100, .most = DAY),
    ROW(drain_timeout, DURATION, .initial = "30s", .most = DAY),
    ROW(drain_delay, DURATION, .initial = "0s", .most = DAY),
    ROW(loops, NUMBER, .initial = "0", .most = 256),
    ROW(gzip, FLAG, .initial = "false"),
    ROW(trusted_proxies, LIST, .syntax = LIST_BY_COMMAS),
    ROW(access_log, PATH),
    ROW(access_log_format, CHOICE, CHOICES("combined", "json")),
    {0},
};
#undef SECTION

#define SECTION struct admin_settings
static const struct setting admin_rows[] = {
    LISTENER_ROWS("8081"),
    ROW(allow_plain_remote, FLAG, .initial = "false"),
    {0},
};
#undef SECTION

#define SECTION struct limit_settings
static const struct setting limit_rows[] = {
    ROW(header_size, SIZE, .initial = "16KB", .least = 1024, .most = MB),
    ROW(body_size, SIZE, .initial = "16GB", .least = 1, .most = INT64_MAX),
    ROW(form_size, SIZE, .initial = "16MB", .least = 1, .most = 1024 * MB),
    ROW(parameters, NUMBER, .initial = "10000", .least = 1, .most = INT32_MAX),
    ROW(parts, NUMBER, .initial = "1000", .least = 1, .most = INT32_MAX),
    ROW(connections, NUMBER, .initial = "20000", .least = 1, .most = 1000000),
    ROW(archive_size, SIZE, .initial = "8GB", .least = 1, .most = INT64_MAX),
    ROW(archive_entries, NUMBER, .initial = "500000", .least = 1, .most = INT32_MAX),
    {0},
};
#undef SECTION

#define SECTION struct jvm_settings
static const struct setting jvm_rows[] = {
    ROW(home, PATH),
    ROW(options, LIST, .syntax = LIST_BY_SHELL_WORDS, .vet = vet_jvm_option),
    ROW(class_cache, FLAG, .initial = "true"),
    {0},
};
#undef SECTION

#define SECTION struct user_settings
static const struct setting user_rows[] = {
    ROW(password_hash, TEXT, .required = true, .vet = vet_password_hash),
    ROW(roles, LIST, .syntax = LIST_BY_COMMAS),
    {0},
};
#undef SECTION

#define SECTION struct datasource_settings
static const struct setting datasource_rows[] = {
    ROW(url, TEXT, .required = true),
    ROW(driver, TEXT),
    ROW(username, TEXT),
    ROW(password, TEXT),
    ROW(max_connections, NUMBER, .initial = "10", .least = 1, .most = 100000),
    ROW(properties, MAP),
    {0},
};
#undef SECTION

#define SECTION struct app_settings
static const struct setting app_rows[] = {
    ROW(delegation, CHOICE, CHOICES("child-first", "parent-first")),
    ROW(redeploy, CHOICE, CHOICES("pause", "overlap")),
    ROW(check, CHOICE, CHOICES("warn", "strict", "off")),
    ROW(accept, LIST),
    ROW(imports, LIST),
    ROW(max_threads, NUMBER, .initial = "200", .least = 1, .most = 100000),
    ROW(max_queued, NUMBER, .initial = "10000", .most = 1000000),
    ROW(max_sessions, NUMBER, .initial = "100000", .least = 1, .most = INT32_MAX),
    ROW(start_timeout, DURATION, .initial = "10m", .least = 100, .most = DAY),
    ROW(stop_timeout, DURATION, .initial = "30s", .least = 100, .most = DAY),
    ROW(versions_kept, NUMBER, .initial = "3", .least = 1, .most = 100),
    ROW(same_site, CHOICE, CHOICES("lax", "strict", "none", "unset")),
    ROW(parameters, MAP),
    ROW(env, MAP),
    ROW(datasources, NAMED, .members = datasource_rows,
        .item_size = sizeof(struct datasource_settings)),
    {0},
};
#undef SECTION

#define SECTION struct config
static const struct setting session_rows[] = {
    ROW_AT("store", session_store, TEXT),
    {0},
};

static const struct setting bundle_rows[] = {
    ROW(boot_delegation, LIST, .syntax = LIST_BY_COMMAS),
    {0},
};

/* Rows are read in this order, so the defaults are complete before the apps inherit them. */
const struct setting config_schema[] = {
    ROW(http, GROUP, .members = http_rows),
    ROW(admin, GROUP, .members = admin_rows),
    ROW(limits, GROUP, .members = limit_rows),
    ROW(jvm, GROUP, .members = jvm_rows),
    {"sessions", SETTING_GROUP, .members = session_rows},
    {"bundles", SETTING_GROUP, .members = bundle_rows},
    ROW(users, NAMED, .members = user_rows, .item_size = sizeof(struct user_settings)),
    ROW(defaults, GROUP, .members = app_rows),
    ROW(apps, NAMED, .members = app_rows, .item_size = sizeof(struct app_settings),
        .inherits = offsetof(SECTION, defaults)),
    {0},
};
