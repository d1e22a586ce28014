#include "bundles/folder.h"

#include "jvm/class_loader.h"
#include "jvm/jvm.h"
#include "log/log.h"

static struct bundles *bundles_of(const struct config *config, struct bundles_spec spec) {
    g_autofree char *folder = g_build_filename(config->base, "bundles", NULL);
    spec.folder = folder;
    spec.boot_delegation = config->boot_delegation.items;
    spec.boot_delegation_count = config->boot_delegation.count;
    return bundles_new(&spec);
}

struct bundles *bundle_folder_read(const struct config *config, struct loader *common,
                                   struct error *err) {
    struct bundles *bundles = bundles_of(config, (struct bundles_spec){.common = common});
    if (!bundles_update(bundles, NULL, err))
        g_clear_pointer(&bundles, bundles_free);
    return bundles;
}

static void *release_java_loader(void *loader) {
    JNIEnv *env = jvm_env();
    if (env)
        class_loader_release(env, loader);
    loader_unref(loader);
    return NULL;
}

/* The release runs the bundle's own code, so it gets a thread that may hang and then ends. */
static void on_retired(struct loader *loader) {
    if (loader->user_data)
        g_thread_unref(g_thread_new("hostel-retire", release_java_loader, loader_ref(loader)));
}

struct bundles *bundle_folder_open(const struct config *config, struct loader *common,
                                   const char *store, void (*retry)(void)) {
    return bundles_of(config,
                      (struct bundles_spec){
                          .common = common, .store = store, .retired = on_retired, .retry = retry});
}

static void log_status(const struct bundle_status *bundle) {
    if (bundle->failure) {
        log_error(NULL, "bundles/%s: %s", bundle->file, bundle->failure);
        return;
    }
    log_info(NULL, "bundles/%s: %s %s is %s", bundle->file, bundle->name, bundle->version,
             bundle->is_fragment ? "attached" : "resolved");
    if (bundle->activator)
        log_warning(NULL,
                    "bundles/%s: its activator %s is not run: hostel has only OSGi's module layer",
                    bundle->file, bundle->activator);
}

/* By file name. */
static GHashTable *statuses(const struct bundle_status *list, size_t count) {
    GHashTable *by_file = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < count && !list[i].is_extra; i++)
        g_hash_table_insert(by_file, (void *)list[i].file, (void *)&list[i]);
    return by_file;
}

/* Returns whether there were any. */
static bool log_changes(GHashTable *before, const struct bundle_status *list, size_t count) {
    bool changed = false;
    for (size_t i = 0; i < count && !list[i].is_extra; i++) {
        const struct bundle_status *old = g_hash_table_lookup(before, list[i].file);
        if (!old || old->loader != list[i].loader ||
            g_strcmp0(old->failure, list[i].failure) != 0) {
            log_status(&list[i]);
            changed = true;
        }
        g_hash_table_remove(before, list[i].file);
    }
    GHashTableIter each;
    g_hash_table_iter_init(&each, before);
    for (void *file; g_hash_table_iter_next(&each, &file, NULL);)
        log_info(NULL, "bundles/%s: removed", (const char *)file);
    return changed || g_hash_table_size(before) > 0;
}

bool bundle_folder_update(struct bundles *bundles, GPtrArray *rewired) {
    struct arena *arena = arena_new();
    size_t count;
    const struct bundle_status *list = bundles_list(bundles, arena, &count);
    g_autoptr(GHashTable) before = statuses(list, count);
    const char *refused_before = bundles_refusal(bundles, arena);
    struct error err = {0};
    bool matters = false;
    if (bundles_update(bundles, rewired, &err)) {
        list = bundles_list(bundles, arena, &count);
        matters = log_changes(before, list, count) || (rewired && rewired->len > 0);
    } else if (g_strcmp0(refused_before, err.message) != 0) {
        log_error(NULL, "the change to bundles/ is refused: %s", err.message);
    }
    arena_free(arena);
    return matters;
}
