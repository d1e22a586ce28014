/* Bundles and wires as plain data, for the log, the admin page and the link check. */
#include "bundle/registry.h"

static struct bundle_status status_of(struct arena *arena, const struct bundle *bundle,
                                      const struct wiring *wiring) {
    return (struct bundle_status){
        .file = arena_strdup(arena, bundle->file),
        .name = arena_cstr(arena, bundle->identity.name),
        .version = version_text(arena, &bundle->identity.version),
        .activator = arena_strdup(arena, bundle->activator),
        .loader = wiring ? ARENA_OWN(arena, loader_ref(wiring->loader), loader_unref) : NULL,
        .is_fragment = bundle->host};
}

const struct bundle_status *bundles_list(struct bundles *bundles, struct arena *arena,
                                         size_t *count) {
    g_mutex_lock(&bundles_lock);
    const GPtrArray *files = bundles->generation->files;
    struct bundle_status *list =
        ARENA_ARRAY(arena, struct bundle_status, files->len + bundles->wirings->len);
    *count = 0;
    EACH (const struct bundle_file, file, files) {
        struct bundle_status *status = &list[(*count)++];
        if (file->bundle)
            *status = status_of(arena, file->bundle, file->draft ? file->draft->finished : NULL);
        status->file = arena_strdup(arena, file->name);
        status->failure = arena_strdup(arena, file->failure);
    }
    EACH (const struct wiring, wiring, bundles->wirings) {
        if (wiring->bundle->file && !wiring->is_in_generation && !wiring->is_retired) {
            list[*count] = status_of(arena, wiring->bundle, wiring);
            list[(*count)++].is_extra = true;
        }
    }
    g_mutex_unlock(&bundles_lock);
    return list;
}

const char *bundles_refusal(struct bundles *bundles, struct arena *arena) {
    g_mutex_lock(&bundles_lock);
    const char *refusal = arena_strdup(arena, bundles->refusal);
    g_mutex_unlock(&bundles_lock);
    return refusal;
}

static struct wire wire_of(struct arena *arena, const struct need *need) {
    static const enum reason reasons[] = {[IMPORT_PACKAGE] = REASON_IMPORT,
                                          [DYNAMIC_IMPORT] = REASON_DYNAMIC_IMPORT,
                                          [REQUIRE_BUNDLE] = REASON_REQUIRED_BUNDLE};
    const struct requirement *requirement = need->requirements->pdata[0];
    return (struct wire){reasons[need->kind], package_to_dotted(arena, need->name),
                         version_range_text(arena, &requirement->range),
                         arena_strdup(arena, need->version), need->wire.provider->loader};
}

static int by_name(const void *a, const void *b) {
    return strcmp(((const struct need *)a)->name.data, ((const struct need *)b)->name.data);
}

const struct wire *loader_wires(const struct loader *loader, struct arena *arena, size_t *count) {
    struct wiring *wiring = (struct wiring *)loader->wiring;
    *count = 0;
    if (!wiring)
        return NULL;
    g_mutex_lock(&wiring->dynamic_lock);
    g_autoptr(GList) dynamic = g_list_sort(g_hash_table_get_keys(wiring->dynamic_wires), by_name);
    g_mutex_unlock(&wiring->dynamic_lock);
    struct wire *wires = ARENA_ARRAY(
        arena, struct wire, (wiring->needs ? wiring->needs->len : 0) + g_list_length(dynamic));
    EACH (const struct need, need, wiring->needs)
        if (need_provider(need))
            wires[(*count)++] = wire_of(arena, need);
    for (const GList *item = dynamic; item; item = item->next)
        wires[(*count)++] = wire_of(arena, item->data);
    return wires;
}

static gboolean is_from_earlier_generation(void *wire, void *value G_GNUC_UNUSED, void *registry) {
    return ((struct need *)wire)->made_under != ((struct bundles *)registry)->signature;
}

uint64_t loader_wiring_signature(const struct loader *loader) {
    if (!loader->wiring)
        return 0;
    g_autoptr(GPtrArray) reached = g_ptr_array_new();
    g_ptr_array_add(reached, (void *)loader->wiring);
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&bundles_lock);
    wiring_close_over(reached);
    struct bundles *registry = loader->wiring->registry;
    uint64_t offered = 0;
    EACH (const struct wiring, wiring, reached) {
        if (!wiring->dynamic_imports)
            continue;
        if (wiring->is_retired ||
            g_hash_table_find(wiring->dynamic_wires, is_from_earlier_generation, registry))
            return 0;
        offered = registry->signature;
    }
    uint64_t signature = loader->wiring->signature + offered;
    EACH (const struct str, pattern, loader->wiring->boot_delegation)
        signature += str_hash(*pattern);
    return signature;
}
