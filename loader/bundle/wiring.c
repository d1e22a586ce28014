#include "bundle/wiring.h"

uint64_t wiring_new_mark(void) {
    static uint64_t last;
    return ++last;
}

static struct slot *slot_for(struct wiring *wiring, struct str package) {
    struct slot *slot = g_hash_table_lookup(wiring->slots, &package);
    if (!slot) {
        slot = ARENA_NEW(wiring->arena, struct slot);
        slot->name = arena_copy(wiring->arena, package);
        g_hash_table_add(wiring->slots, slot);
    }
    return slot;
}

static void append(struct wiring *wiring, GPtrArray **list, const void *item) {
    if (!*list)
        *list = bundle_list_new(wiring->arena);
    g_ptr_array_add(*list, (void *)item);
}

struct need *wiring_require(struct wiring *wiring, const struct requirement *requirement,
                            struct str name) {
    bool is_import = requirement->kind == IMPORT_PACKAGE;
    if (!is_import && str_equal(name, STR("system.bundle"))) {
        wiring->requires_container = true;
        return NULL;
    }
    struct slot *slot = is_import ? slot_for(wiring, name) : NULL;
    struct need *need = slot ? slot->import : NULL;
    if (!need) {
        need = ARENA_NEW(wiring->arena, struct need);
        *need = (struct need){slot ? slot->name : name, requirement->kind, wiring,
                              .is_optional = true, .reexports = requirement->reexports};
        append(wiring, &wiring->needs, need);
        if (slot)
            slot->import = need;
        else
            append(wiring, &wiring->required_bundles, need);
    }
    append(wiring, &need->requirements, requirement);
    need->is_optional &= requirement->is_optional;
    return need;
}

static void take_in(struct wiring *wiring, const struct bundle *part) {
    ARENA_OWN(wiring->arena, bundle_ref(part), bundle_unref);
    EACH (const struct capability, export, part->exports)
        append(wiring, &slot_for(wiring, export->name)->exports, export);
    EACH (const struct requirement, requirement, part->file ? part->requirements : NULL)
        wiring_require(wiring, requirement, requirement->name);
    EACH (const struct requirement, requirement, part->dynamic_imports)
        append(wiring, &wiring->dynamic_imports, requirement);
}

struct wiring *wiring_new(const struct bundle *bundle, const GPtrArray *fragments) {
    struct arena *arena = arena_new();
    struct wiring *wiring = ARENA_NEW(arena, struct wiring);
    wiring->arena = arena;
    wiring->bundle = bundle;
    wiring->slots =
        ARENA_OWN(arena, g_hash_table_new(str_key_hash, str_key_equal), g_hash_table_unref);
    wiring->dynamic_wires =
        ARENA_OWN(arena, g_hash_table_new(str_key_hash, str_key_equal), g_hash_table_unref);
    g_mutex_init(&wiring->dynamic_lock);
    take_in(wiring, bundle);
    EACH (const struct bundle, fragment, fragments) {
        append(wiring, &wiring->fragments, fragment);
        take_in(wiring, fragment);
    }
    return wiring;
}

void wiring_free(struct wiring *wiring) {
    g_mutex_clear(&wiring->dynamic_lock);
    arena_free(wiring->arena);
}

static bool is_exported_by_jdk(const struct jdk *jdk, struct str package) {
    const struct jdk_module *module = jdk_package_module(jdk, package);
    return module && jdk_exports(jdk, module, package, NULL);
}

struct wiring *wiring_new_container(struct loader *common) {
    const struct jdk *jdk = common->jdk;
    struct bundle *bundle = bundle_new("the container");
    g_autoptr(GPtrArray) api = g_ptr_array_new();
    for (const struct loader *loader = common; loader; loader = loader->parent) {
        for (size_t i = 0; i < loader->source_count; i++) {
            const struct source *source = &loader->sources[i];
            size_t first = bundle->exports->len;
            if (source->group != GROUP_HOST)
                bundle_export_all(bundle, source);
            for (; source->group != GROUP_PUBLIC && first < bundle->exports->len; first++)
                g_ptr_array_add(api, bundle->exports->pdata[first]);
        }
    }
    struct wiring *container = wiring_new(bundle, NULL);
    EACH (const struct capability, export, bundle->exports)
        slot_for(container, export->name)->is_reserved = is_exported_by_jdk(jdk, export->name);
    EACH (const struct capability, export, api)
        slot_for(container, export->name)->is_reserved = true;
    bundle_unref(bundle);
    container->jdk = jdk;
    container->loader = common;
    container->finished = container;
    container->is_settled = true;
    return container;
}

struct slot *wiring_slot(const struct wiring *wiring, struct str package) {
    struct slot *slot = g_hash_table_lookup(wiring->slots, &package);
    if (slot || !wiring->jdk || !is_exported_by_jdk(wiring->jdk, package))
        return slot;
    struct wiring *container = (struct wiring *)wiring;
    slot = slot_for(container, package);
    slot->is_reserved = true;
    struct capability *export = ARENA_NEW(container->arena, struct capability);
    export->name = slot->name;
    append(container, &slot->exports, export);
    return slot;
}

void wiring_each_offer(struct wiring *required, void (*visit)(struct slot *slot, void *arg),
                       void *arg) {
    g_autoptr(GPtrArray) bundles = g_ptr_array_new();
    g_ptr_array_add(bundles, required);
    uint64_t mark = required->offer_mark = wiring_new_mark();
    EACH (struct wiring, wiring, bundles) {
        for (size_t i = 0; i <= (wiring->fragments ? wiring->fragments->len : 0); i++) {
            const struct bundle *part = i == 0 ? wiring->bundle : wiring->fragments->pdata[i - 1];
            EACH (const struct capability, export, part->exports)
                visit(wiring_slot(wiring, export->name), arg);
        }
        EACH (const struct need, need, wiring->required_bundles) {
            struct wiring *next = need->reexports ? need->wire.provider : NULL;
            if (next && next->offer_mark != mark) {
                next->offer_mark = mark;
                g_ptr_array_add(bundles, next);
            }
        }
    }
}

static void note_required(struct slot *offered, void *arg) {
    const struct need *need = arg;
    struct slot *slot = slot_for(need->owner, offered->name);
    if (!slot->required || !g_ptr_array_find(slot->required, need->wire.provider, NULL))
        append(need->owner, &slot->required, need->wire.provider);
}

void wiring_index_required(struct wiring *wiring) {
    EACH (struct need, need, wiring->required_bundles)
        if (need_provider(need))
            wiring_each_offer(need->wire.provider, note_required, need);
}

static void reach(struct need *need, GPtrArray *reached, uint64_t mark) {
    struct wiring *provider = need->wire.provider;
    if (provider && provider->mark != mark && !provider->jdk) {
        provider->mark = mark;
        provider->reached_by = need;
        g_ptr_array_add(reached, provider);
    }
}

uint64_t wiring_close_over(GPtrArray *roots) {
    uint64_t mark = wiring_new_mark();
    EACH (struct wiring, root, roots) {
        root->mark = mark;
        root->reached_by = NULL;
    }
    EACH (struct wiring, wiring, roots) {
        EACH (struct need, need, wiring->needs)
            reach(need, roots, mark);
        GHashTableIter wires;
        g_hash_table_iter_init(&wires, wiring->dynamic_wires);
        for (void *need; g_hash_table_iter_next(&wires, &need, NULL);)
            reach(need, roots, mark);
    }
    return mark;
}

const struct wiring *wiring_dynamic_provider(const struct wiring *wiring, struct str package) {
    if (!wiring->dynamic_imports)
        return NULL;
    GMutex *lock = (GMutex *)&wiring->dynamic_lock;
    g_mutex_lock(lock);
    const struct wiring *provider =
        need_provider(g_hash_table_lookup(wiring->dynamic_wires, &package));
    g_mutex_unlock(lock);
    return provider;
}
