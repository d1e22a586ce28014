/* DynamicImport-Package: a wire that is made at the first look-up that needs it, and then stays. */
#include "bundle/registry.h"
#include "bundle/space.h"

static bool keeps_space_consistent(struct wiring *wiring, struct need *need) {
    g_autoptr(GPtrArray) blamed = g_ptr_array_new();
    wiring->on_trial = need;
    bool consistent = space_is_consistent(wiring, &(struct conflict){.blamed = blamed});
    wiring->on_trial = NULL;
    return consistent;
}

static void keep_wire(struct wiring *wiring, const struct need *trial,
                      const struct capability *offer) {
    struct need *need = ARENA_NEW(wiring->arena, struct need);
    *need = *trial;
    need->name = arena_copy(wiring->arena, trial->name);
    need->version = version_text(wiring->arena, &offer->version);
    need->made_under = wiring->registry->signature;
    need->requirements =
        ARENA_OWN(wiring->arena, g_ptr_array_ref(trial->requirements), g_ptr_array_unref);
    g_mutex_lock(&wiring->dynamic_lock);
    g_hash_table_add(wiring->dynamic_wires, need);
    g_mutex_unlock(&wiring->dynamic_lock);
}

static const struct wiring *try_requirement(struct wiring *wiring, struct requirement *requirement,
                                            struct str package, struct arena *scratch) {
    struct need need = {package, DYNAMIC_IMPORT, wiring, .requirements = bundle_list_new(scratch),
                        .is_optional = requirement->is_optional};
    g_ptr_array_add(need.requirements, requirement);
    const GPtrArray *candidates = candidates_find(wiring->registry->generation, &need, scratch);
    EACH (const struct candidate, candidate, candidates) {
        struct wiring *provider = need.wire.provider = candidate->provider->finished;
        if (provider && provider != wiring &&
            !need_provider(wiring_slot(provider, package)->import) &&
            keeps_space_consistent(wiring, &need)) {
            keep_wire(wiring, &need, candidate->offer);
            return provider;
        }
    }
    return NULL;
}

const struct wiring *wiring_import_dynamically(const struct wiring *shared, struct str package) {
    struct wiring *wiring = (struct wiring *)shared;
    const struct wiring *provider = wiring_dynamic_provider(wiring, package);
    EACH (struct requirement, requirement, wiring->dynamic_imports) {
        if (provider || package.len == 0 || !package_matches(requirement->name, package))
            continue;
        struct arena *scratch = arena_new();
        g_mutex_lock(&bundles_lock);
        provider = need_provider(g_hash_table_lookup(wiring->dynamic_wires, &package));
        if (!provider && wiring->registry->generation && !wiring->is_retired)
            provider = try_requirement(wiring, requirement, package, scratch);
        g_mutex_unlock(&bundles_lock);
        arena_free(scratch);
    }
    return provider;
}
