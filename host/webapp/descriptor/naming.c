/* The entries of java:comp/env. */
#include "webapp/descriptor/merge.h"

/* The text of the first child whose name ends so: each kind of reference has its own prefix. */
static const char *text_ending(const struct xml_node *node, const char *suffix) {
    for (const struct xml_node *child = node->children; child; child = child->next)
        if (g_str_has_suffix(child->name, suffix))
            return child->text;
    return NULL;
}

static struct naming_entry *read_entry(struct merge *merge, const struct xml_node *node,
                                       enum naming_kind kind, const char *name) {
    struct webapp *app = merge->app;
    name = naming_relative(name);
    struct naming_entry *entry = g_hash_table_lookup(merge->naming, name);
    if (!entry) {
        entry = webapp_add_naming_entry(app, kind, name);
        g_hash_table_insert(merge->naming, (void *)entry->name, entry);
    }
    merge_text(merge, name, node, "lookup-name", &entry->lookup);
    XML_EACH (element, node, "injection-target") {
        struct injection_target *target = ARENA_NEW(app->arena, struct injection_target);
        target->class_name =
            arena_strdup(app->arena, merge_required(merge, element, "injection-target-class"));
        target->member =
            arena_strdup(app->arena, merge_required(merge, element, "injection-target-name"));
        g_ptr_array_add(entry->targets, target);
    }
    return entry;
}

void read_env_entry(struct merge *merge, const struct xml_node *node) {
    struct naming_entry *entry =
        read_entry(merge, node, NAMING_ENV_ENTRY, merge_required(merge, node, "env-entry-name"));
    merge_text(merge, entry->name, node, "env-entry-type", &entry->type);
    const struct xml_node *value = xml_child(node, "env-entry-value");
    if (value && merge_offer(merge, entry->name, value->name, value))
        entry->value = arena_strdup(merge->app->arena, value->text);
}

void read_reference(struct merge *merge, const struct xml_node *node) {
    const char *name = text_ending(node, "-ref-name");
    if (!name) {
        merge_fail(merge, node, "<%s> has no name", node->name);
        return;
    }
    struct naming_entry *entry = read_entry(merge, node, NAMING_REFERENCE, name);
    if (!entry->type)
        entry->type = arena_strdup(merge->app->arena, text_ending(node, "-type"));
}

void read_data_source(struct merge *merge, const struct xml_node *node) {
    static const struct param attributes[] = {
        {"class-name", "driverClassName"},
        {"url", "url"},
        {"user", "username"},
        {"password", "password"},
        {"max-pool-size", "maxTotal"},
        {"min-pool-size", "minIdle"},
        {"isolation-level", "defaultTransactionIsolation"},
        {"server-name", "dataSource.serverName"},
        {"port-number", "dataSource.portNumber"},
        {"database-name", "dataSource.databaseName"},
    };
    struct naming_entry *entry =
        read_entry(merge, node, NAMING_RESOURCE, merge_required(merge, node, "name"));
    entry->kind = NAMING_RESOURCE;
    entry->type = "javax.sql.DataSource";
    for (size_t i = 0; i < G_N_ELEMENTS(attributes); i++) {
        const char *value = NULL;
        merge_text(merge, entry->name, node, attributes[i].name, &value);
        if (value)
            webapp_set_param(merge->app, entry->attributes, attributes[i].value, value);
    }
    XML_EACH (property, node, "property") {
        const char *name = merge_required(merge, property, "name");
        const char *value = xml_text(property, "value");
        webapp_add_param(merge->app, entry->attributes,
                         arena_printf(merge->scratch, "dataSource.%s", name), value ? value : "");
    }
}
