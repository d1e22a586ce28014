#include "context/naming.h"

#include <inttypes.h>

/* The attributes of Tomcat's two pools, and the property of HikariCP that means the same. The rest
 * tune what HikariCP does of itself, such as testing and evicting connections. */
static const struct param pool_properties[] = {
    {"url", "jdbcUrl"},
    {"jdbcUrl", "jdbcUrl"},
    {"driverClassName", "driverClassName"},
    {"username", "username"},
    {"user", "username"},
    {"password", "password"},
    {"maxTotal", "maximumPoolSize"},
    {"maxActive", "maximumPoolSize"},
    {"minIdle", "minimumIdle"},
    {"maxWaitMillis", "connectionTimeout"},
    {"maxWait", "connectionTimeout"},
    {"defaultAutoCommit", "autoCommit"},
    {"defaultReadOnly", "readOnly"},
    {"defaultCatalog", "catalog"},
    {"defaultSchema", "schema"},
    {"validationQuery", "connectionTestQuery"},
    {"initSQL", "connectionInitSql"},
    {"connectionInitSqls", "connectionInitSql"},
};

enum { UNLIMITED_CONNECTIONS = 1000, SHORTEST_WAIT = 250 };

static void add_pair(GPtrArray *answer, const char *name, const char *value) {
    if (!value)
        return;
    g_ptr_array_add(answer, (char *)name);
    g_ptr_array_add(answer, (char *)value);
}

static void add_head(GPtrArray *answer, const char *kind, const char *name, const char *type) {
    add_pair(answer, kind, name);
    g_ptr_array_add(answer, (char *)type);
}

static void add_driver_property(GPtrArray *answer, struct arena *arena, struct str name,
                                struct str value) {
    if (name.len)
        add_pair(answer, arena_printf(arena, "dataSource.%.*s", STR_ARG(name)),
                 arena_printf(arena, "%.*s", STR_ARG(value)));
}

/* Tomcat's pools take a negative number for "no limit", which HikariCP refuses. */
static const char *pool_value(const char *property, const char *value, struct arena *arena) {
    gint64 number = 0;
    if (!g_ascii_string_to_signed(value, 10, G_MININT, G_MAXINT, &number, NULL))
        return value;
    if (strcmp(property, "maximumPoolSize") == 0 && number <= 0)
        return arena_printf(arena, "%d", UNLIMITED_CONNECTIONS);
    if (strcmp(property, "connectionTimeout") == 0)
        return arena_printf(arena, "%d", number < 0 ? 0 : (int)MAX(number, SHORTEST_WAIT));
    return value;
}

static void add_pool_attribute(GPtrArray *answer, struct arena *arena, struct param attribute) {
    if (g_str_has_prefix(attribute.name, "dataSource.")) {
        add_pair(answer, attribute.name, attribute.value);
    } else if (strcmp(attribute.name, "connectionProperties") == 0) {
        for (struct str rest = str_from(attribute.value); rest.data;) {
            struct str value = str_split(&rest, ';');
            struct str name = str_trim(str_split(&value, '='));
            add_driver_property(answer, arena, name, value.data ? value : STR(""));
        }
    } else if (strcmp(attribute.name, "defaultTransactionIsolation") == 0) {
        bool is_short = g_ascii_isalpha(attribute.value[0]) &&
                        !g_str_has_prefix(attribute.value, "TRANSACTION_");
        add_pair(answer, "transactionIsolation",
                 arena_printf(arena, "%s%s", is_short ? "TRANSACTION_" : "", attribute.value));
    }
    for (size_t i = 0; i < G_N_ELEMENTS(pool_properties); i++) {
        const char *property = pool_properties[i].value;
        if (strcmp(attribute.name, pool_properties[i].name) == 0)
            add_pair(answer, property, pool_value(property, attribute.value, arena));
    }
}

/* A factory of the app's own makes its own pool. */
static bool is_pooled(const struct naming_entry *entry) {
    const char *factory = params_get(entry->attributes, "factory");
    return g_strcmp0(entry->type, "javax.sql.DataSource") == 0 &&
           (!factory || g_str_has_prefix(factory, "org.apache.tomcat."));
}

static void describe_declared(const struct naming_entry *entry, struct arena *arena,
                              GPtrArray *answer) {
    if (entry->kind == NAMING_RESOURCE) {
        bool pooled = is_pooled(entry);
        add_head(answer, pooled ? "pool" : "object", entry->name, entry->type);
        for (size_t i = 0; i < entry->attributes->len; i++) {
            const struct param *attribute = entry->attributes->pdata[i];
            if (pooled)
                add_pool_attribute(answer, arena, *attribute);
            else
                add_pair(answer, attribute->name, attribute->value);
        }
        return;
    }
    const char *kind = entry->value ? "value" : entry->lookup ? "link" : "none";
    add_head(answer, kind, entry->name, entry->type);
    g_ptr_array_add(answer, (char *)(entry->value ? entry->value : entry->lookup));
}

static void describe_configured(const struct datasource_settings *source, struct arena *arena,
                                GPtrArray *answer) {
    add_head(answer, "pool", source->name, "javax.sql.DataSource");
    add_pair(answer, "jdbcUrl", source->url);
    add_pair(answer, "driverClassName", source->driver);
    add_pair(answer, "username", source->username);
    add_pair(answer, "password", source->password);
    add_pair(answer, "maximumPoolSize", arena_printf(arena, "%" PRId64, source->max_connections));
    for (size_t i = 0; i < source->properties.count; i++)
        add_driver_property(answer, arena, str_from(source->properties.keys[i]),
                            str_from(source->properties.values[i]));
}

bool naming_describe(const struct webapp *app, size_t index, struct arena *arena,
                     GPtrArray *answer) {
    const struct app_settings *settings = app->spec.settings;
    size_t declared = app->naming->len;
    if (index >= declared + settings->datasources.count)
        return false;
    if (index < declared)
        describe_declared(app->naming->pdata[index], arena, answer);
    else
        describe_configured(&settings->datasources.items[index - declared], arena, answer);
    return true;
}
