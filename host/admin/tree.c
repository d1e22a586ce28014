#include "admin/tree.h"

#include "admin/describe.h"
#include "hostel/bundle.h"
#include "jvm/census.h"
#include "jvm/runtime.h"

enum { DEEPEST = 200 }; /* apps can chain loaders without end, and JSON readers recurse */

struct node {
    json_t *json; /* owned by its parent's "children" */
    size_t depth;
};

struct tree {
    struct arena *arena;
    const struct runtime *runtime;
    const char *only_app;
    GHashTable *nodes; /* by struct loader, or by struct live_loader if an app made it */
    GQueue unwired;    /* loaders whose wires are yet to be added */
    json_t *root;
    int made_by_apps;
};

static struct node *attach(struct tree *tree, const void *key, struct node *parent, json_t *json) {
    struct node *node = ARENA_NEW(tree->arena, struct node);
    json_object_update_missing_new(
        json, json_pack("{s:n, s:n, s:n, s:b, s:i, s:n, s:[], s:[], s:[]}", "policy", "type", "app",
                        "stopped", false, "classes_loaded", 0, "classes_available", "sources",
                        "wires", "children"));
    *node = (struct node){json, parent ? parent->depth + 1 : 0};
    if (parent)
        json_array_append_new(json_object_get(parent->json, "children"), json);
    else
        tree->root = json;
    g_hash_table_insert(tree->nodes, (void *)key, node);
    return node->depth < DEEPEST ? node : parent;
}

static void add_sources(struct tree *tree, const struct loader *loader, json_t *json) {
    json_int_t available = 0;
    for (size_t i = 0; i < loader->source_count; i++) {
        const struct source *source = &loader->sources[i];
        json_int_t classes = 0;
        for (size_t j = 0; j < source->entry_count; j++)
            classes += entry_class_name(&source->entries[j]).data != NULL;
        json_t *item = describe_source(source, tree->arena);
        json_object_set_new(item, "classes_available", json_integer(classes));
        json_object_set_new(item, "classes_loaded", json_integer(census_source_classes(loader, i)));
        json_array_append_new(json_object_get(json, "sources"), item);
        available += classes;
    }
    json_object_set_new(json, "classes_available", json_integer(available));
}

static struct node *node_of(struct tree *tree, const struct loader *loader, bool stopped) {
    struct node *node = g_hash_table_lookup(tree->nodes, loader);
    if (node)
        return node;
    struct node *parent = loader->parent ? node_of(tree, loader->parent, false) : NULL;
    node = attach(tree, loader, parent, describe_loader(loader));
    json_object_set_new(node->json, "policy", json_string(loader_policy_name(loader->policy)));
    bool built_in = loader->kind == LOADER_BOOTSTRAP || loader->kind == LOADER_PLATFORM ||
                    loader->kind == LOADER_SYSTEM;
    if (!built_in && !stopped) {
        add_sources(tree, loader, node->json);
        g_queue_push_tail(&tree->unwired, (void *)loader);
    }
    return node;
}

/* One item for each provider, with all that is taken from it. */
static void add_wires(struct tree *tree, const struct loader *loader) {
    g_autoptr(GHashTable) by_provider = g_hash_table_new(NULL, NULL);
    size_t count;
    const struct wire *wires = loader_wires(loader, tree->arena, &count);
    for (const struct wire *wire = wires; wire < wires + count; wire++) {
        json_t *imports = g_hash_table_lookup(by_provider, wire->provider);
        if (!imports) {
            node_of(tree, wire->provider, false);
            imports = json_array();
            g_hash_table_insert(by_provider, wire->provider, imports);
            json_array_append_new(json_object_get(node_of(tree, loader, false)->json, "wires"),
                                  json_pack("{s:o, s:o}", "provider",
                                            describe_loader(wire->provider), "imports", imports));
        }
        json_array_append_new(
            imports, json_pack("{s:s, s:o, s:o, s:o}", "kind", reason_name(wire->kind), "name",
                               json_text(wire->name), "range", json_text(wire->range), "version",
                               json_text(wire->version)));
    }
}

/* The JDK's three loaders have no tie to their Java objects but their types. */
static const struct loader *built_loader(const struct tree *tree, const struct live_loader *live) {
    const struct loader *system = tree->runtime->system;
    if (!live->type)
        return system->parent->parent;
    if (strcmp(live->type, "jdk.internal.loader.ClassLoaders$PlatformClassLoader") == 0)
        return system->parent;
    if (strcmp(live->type, "jdk.internal.loader.ClassLoaders$AppClassLoader") == 0)
        return system;
    return live->loader;
}

static struct node *node_of_live(struct tree *tree, const struct live_loader *live) {
    const struct loader *built = built_loader(tree, live);
    return g_hash_table_lookup(tree->nodes, built ? (const void *)built : live);
}

static void add_live(struct tree *tree, const struct live_loader *live) {
    const struct loader *built = built_loader(tree, live);
    struct node *node = node_of_live(tree, live);
    struct node *parent = live->parent ? node_of_live(tree, live->parent) : NULL;
    if (!node && tree->only_app && g_strcmp0(live->app, tree->only_app) != 0)
        return;
    if (live->type && (g_str_has_prefix(live->type, "jdk.internal.reflect.") ||
                       g_str_has_prefix(live->type, "sun.reflect.")))
        return; /* the JDK makes one of these for each method that is often reflected on */
    if (!node && built) {
        node = node_of(tree, built, live->stopped);
    } else if (!node && parent) {
        node = attach(tree, live, parent,
                      json_pack("{s:o, s:o, s:s}", "id",
                                json_sprintf("custom-%d", ++tree->made_by_apps), "name",
                                json_text(live->name), "kind", "custom"));
    }
    if (node)
        json_object_update_new(node->json,
                               json_pack("{s:o, s:o, s:b, s:I}", "type", json_text(live->type),
                                         "app", json_text(live->app), "stopped", live->stopped,
                                         "classes_loaded", (json_int_t)live->classes));
}

static void add_apps(struct tree *tree, struct deployer *deployer) {
    g_autoptr(GPtrArray) apps = deployer_apps(deployer);
    for (size_t i = 0; i < apps->len; i++) {
        struct app *app = apps->pdata[i];
        const struct instance *running = app_status(app, tree->arena).running;
        if (running && (!tree->only_app || strcmp(tree->only_app, app->name) == 0))
            node_of(tree, running->webapp->loader, false);
    }
}

static json_t *add_bundles(struct tree *tree) {
    json_t *list = json_array();
    size_t count;
    const struct bundle_status *bundles = bundles_list(tree->runtime->bundles, tree->arena, &count);
    for (const struct bundle_status *bundle = bundles; bundle < bundles + count; bundle++) {
        if (bundle->loader && !tree->only_app)
            node_of(tree, bundle->loader, false);
        json_array_append_new(
            list, json_pack("{s:o, s:o, s:o, s:b, s:o, s:o?}", "file", json_text(bundle->file),
                            "name", json_text(bundle->name), "version", json_text(bundle->version),
                            "fragment", bundle->is_fragment, "error", json_text(bundle->failure),
                            "loader", bundle->loader ? describe_loader(bundle->loader) : NULL));
    }
    return list;
}

void tree_show(const struct call *call) {
    g_autoptr(GHashTable) nodes = g_hash_table_new(NULL, NULL);
    struct tree tree = {.arena = call->arena,
                        .runtime = call->admin->deployer->runtime,
                        .only_app = call->name,
                        .nodes = nodes};
    if (call->name && !call_app(call))
        return;
    node_of(&tree, tree.runtime->common, false);
    add_apps(&tree, call->admin->deployer);
    json_t *bundles = add_bundles(&tree);
    while (tree.unwired.length > 0)
        add_wires(&tree, g_queue_pop_head(&tree.unwired));
    size_t count;
    const struct live_loader *const *live = census_loaders(call->arena, &count);
    for (size_t i = 0; i < count; i++)
        add_live(&tree, live[i]);
    g_queue_clear(&tree.unwired);
    call_reply(call, 200,
               json_pack("{s:o, s:o, s:o}", "root", tree.root, "bundles", bundles,
                         "bundles_refused",
                         json_text(bundles_refusal(tree.runtime->bundles, call->arena))));
}
