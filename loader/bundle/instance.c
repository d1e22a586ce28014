/* From drafts to loaders, and the end of those loaders. */
#include "bundle/jar.h"
#include "bundle/registry.h"
#include "delegation/internal.h"

static uint64_t mix(uint64_t so_far, uint64_t more) {
    uint64_t both[] = {so_far, more};
    return str_hash((struct str){(const char *)both, sizeof both});
}

static uint64_t own_signature(const struct wiring *draft) {
    uint64_t signature = mix(draft->requires_container, draft->bundle->id);
    EACH (const struct bundle, fragment, draft->fragments)
        signature = mix(signature, fragment->id);
    EACH (const struct need, need, draft->needs)
        if (need_provider(need))
            signature = mix(mix(signature, str_hash(need->name)), need->wire.provider->bundle->id);
    return signature;
}

/* A solution has each bundle once, so listing all that a draft reaches describes it in full. */
void instance_sign(const GPtrArray *drafts) {
    EACH (struct wiring, draft, drafts)
        draft->own_signature = own_signature(draft);
    EACH (struct wiring, draft, drafts) {
        g_autoptr(GPtrArray) reached = g_ptr_array_new();
        g_ptr_array_add(reached, draft);
        wiring_close_over(reached);
        draft->signature = 0;
        EACH (const struct wiring, other, reached)
            draft->signature = mix(draft->signature, other->own_signature);
    }
}

void instance_adopt(struct bundles *bundles, struct loader *loader, struct wiring *wiring,
                    const struct wiring *draft, GHashTable *finished) {
    EACH (struct need, need, wiring->needs) {
        struct candidate wire = ((const struct need *)draft->needs->pdata[need_at])->wire;
        struct wiring *provider =
            wire.provider == draft ? wiring : g_hash_table_lookup(finished, wire.provider);
        need->candidates = NULL;
        need->wire = (struct candidate){provider, NULL};
        need->version = provider ? version_text(wiring->arena, &wire.offer->version) : NULL;
    }
    wiring->signature = draft->signature;
    wiring->loader = loader;
    wiring->registry = bundles;
    wiring->boot_delegation = bundles->boot_delegation;
    loader->wiring = wiring;
    g_ptr_array_add(bundles->wirings, wiring);
}

static struct wiring *find_reusable(const struct bundles *bundles, const struct wiring *draft) {
    EACH (struct wiring, wiring, bundles->wirings)
        if (wiring->signature == draft->signature && wiring->bundle->file && !wiring->is_stale &&
            !wiring->is_retired)
            return wiring;
    return NULL;
}

GHashTable *instance_finish(struct bundles *bundles, const GPtrArray *drafts, struct error *err) {
    g_autoptr(GHashTable) finished = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) fresh = g_ptr_array_new();
    g_autoptr(GPtrArray) loaders = g_ptr_array_new_with_free_func((GDestroyNotify)loader_unref);
    g_hash_table_insert(finished, bundles->container, bundles->container);
    EACH (struct wiring, draft, drafts) {
        struct wiring *existing = find_reusable(bundles, draft);
        if (existing) {
            g_hash_table_insert(finished, draft, existing);
            continue;
        }
        struct loader *loader =
            bundle_new_loader(draft->bundle, draft->fragments, bundles->spec.common, err);
        if (!loader)
            return NULL;
        g_ptr_array_add(fresh, draft);
        g_ptr_array_add(loaders, loader);
    }
    g_ptr_array_set_free_func(loaders, NULL);
    EACH (struct wiring, draft, fresh)
        g_hash_table_insert(finished, draft, wiring_new(draft->bundle, draft->fragments));
    EACH (struct wiring, draft, fresh) {
        struct loader *loader = loaders->pdata[draft_at];
        state_of(loader)->references = 0; /* being reached keeps it */
        instance_adopt(bundles, loader, g_hash_table_lookup(finished, draft), draft, finished);
    }
    EACH (struct wiring, draft, fresh)
        wiring_index_required(g_hash_table_lookup(finished, draft));
    return g_steal_pointer(&finished);
}

static bool is_in_use(const struct wiring *wiring) {
    return wiring->is_in_generation || wiring->is_running_app;
}

static bool is_held(const struct wiring *wiring) {
    return wiring->is_in_generation || state_of(wiring->loader)->references > 0;
}

/* Those that no root reaches. */
static GPtrArray *unreached(const struct bundles *bundles, bool (*is_root)(const struct wiring *)) {
    g_autoptr(GPtrArray) reached = g_ptr_array_new();
    EACH (struct wiring, wiring, bundles->wirings)
        if (is_root(wiring))
            g_ptr_array_add(reached, wiring);
    uint64_t mark = wiring_close_over(reached);
    GPtrArray *rest = g_ptr_array_new();
    EACH (struct wiring, wiring, bundles->wirings)
        if (wiring->mark != mark)
            g_ptr_array_add(rest, wiring);
    return rest;
}

void instance_collect_and_unlock(struct bundles *bundles) {
    g_autoptr(GPtrArray) retired = g_ptr_array_new();
    g_autoptr(GPtrArray) unused = unreached(bundles, is_in_use);
    void (*tell)(struct loader *) = bundles->generation ? bundles->spec.retired : NULL;
    EACH (struct wiring, wiring, unused) {
        if (tell && wiring->bundle->file && !wiring->is_retired)
            g_ptr_array_add(retired, loader_ref(wiring->loader));
        wiring->is_retired = true;
    }
    g_autoptr(GPtrArray) garbage = unreached(bundles, is_held);
    EACH (struct wiring, wiring, garbage)
        g_ptr_array_remove(bundles->wirings, wiring);
    bool is_last = !bundles->generation && bundles->wirings->len == 0;
    g_mutex_unlock(&bundles_lock);

    EACH (struct wiring, wiring, garbage) {
        loader_destroy(wiring->loader);
        wiring_free(wiring);
    }
    if (is_last)
        arena_free(bundles->arena);
    EACH (struct loader, loader, retired) {
        if (tell)
            tell(loader);
        loader_unref(loader);
    }
}

/* Counts fall only under the lock, so a loader cannot lose its last holder during the marking. */
void wiring_unref_loader(struct loader *loader) {
    g_mutex_lock(&bundles_lock);
    struct wiring *wiring = (struct wiring *)loader->wiring;
    if (--state_of(loader)->references > 0 || wiring->is_in_generation) {
        g_mutex_unlock(&bundles_lock);
        return;
    }
    wiring->is_running_app = false;
    instance_collect_and_unlock(wiring->registry);
}
