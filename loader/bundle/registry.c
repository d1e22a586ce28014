/* Changes of generation, and apps that join. */
#include "bundle/registry.h"

GMutex bundles_lock;

/* Reflection in JDK 17 generates classes that look for their superclass through their target's
 * loader. */
static const char *const always_delegated = "jdk.internal.reflect";

static void add_boot_delegation(struct bundles *bundles, const char *dotted) {
    struct str *pattern = ARENA_NEW(bundles->arena, struct str);
    *pattern = package_from_dotted(bundles->arena, str_trim(str_from(dotted)));
    g_ptr_array_add(bundles->boot_delegation, pattern);
}

struct bundles *bundles_new(const struct bundles_spec *spec) {
    struct arena *arena = arena_new();
    struct bundles *bundles = ARENA_NEW(arena, struct bundles);
    bundles->arena = arena;
    bundles->spec =
        (struct bundles_spec){.common = ARENA_OWN(arena, loader_ref(spec->common), loader_unref),
                              .folder = arena_strdup(arena, spec->folder),
                              .store = arena_strdup(arena, spec->store),
                              .retired = spec->retired,
                              .retry = spec->retry};
    bundles->wirings = bundle_list_new(arena);
    bundles->boot_delegation = bundle_list_new(arena);
    add_boot_delegation(bundles, always_delegated);
    for (size_t i = 0; i < spec->boot_delegation_count; i++)
        add_boot_delegation(bundles, spec->boot_delegation[i]);
    bundles->generation = generation_read(NULL, NULL, NULL, NULL, NULL);
    return bundles;
}

void bundles_free(struct bundles *bundles) {
    if (!bundles)
        return;
    g_mutex_lock(&bundles_lock);
    g_clear_pointer(&bundles->generation, generation_free);
    g_clear_pointer(&bundles->refusal, g_free);
    EACH (struct wiring, wiring, bundles->wirings)
        wiring->is_in_generation = false;
    instance_collect_and_unlock(bundles);
}

/* Listing common's packages costs a host that has no bundles nothing. */
static struct wiring *container_of(struct bundles *bundles) {
    if (!bundles->container)
        bundles->container =
            ARENA_OWN(bundles->arena, wiring_new_container(bundles->spec.common), wiring_free);
    return bundles->container;
}

/* Signs the app's draft and those that it reaches, and returns the latter. */
static GPtrArray *sign_app(struct wiring *app) {
    GPtrArray *reached = g_ptr_array_new();
    g_ptr_array_add(reached, app);
    wiring_close_over(reached);
    instance_sign(reached);
    g_ptr_array_remove_index(reached, 0);
    return reached;
}

/* ---- Updating ---- */

static bool reaches_any(struct wiring *wiring, GHashTable *set) {
    g_autoptr(GPtrArray) reached = g_ptr_array_new();
    g_ptr_array_add(reached, wiring);
    wiring_close_over(reached);
    EACH (struct wiring, other, reached)
        if (g_hash_table_contains(set, other))
            return true;
    return false;
}

/* Signatures do not cover dynamic wires. A loader that has one to a loader which is going away
 * cannot be reused, and nor can any that reaches it. */
static GPtrArray *find_stale(const struct bundles *bundles, const GPtrArray *resolved) {
    g_autoptr(GHashTable) staying = g_hash_table_new(g_int64_hash, g_int64_equal);
    EACH (struct wiring, draft, resolved)
        g_hash_table_add(staying, &draft->signature);
    g_autoptr(GHashTable) cut_off = g_hash_table_new(NULL, NULL);
    EACH (struct wiring, wiring, bundles->wirings) {
        GHashTableIter wires;
        g_hash_table_iter_init(&wires, wiring->dynamic_wires);
        for (struct need *need; g_hash_table_iter_next(&wires, (void **)&need, NULL);)
            if (!need->wire.provider->jdk &&
                !g_hash_table_contains(staying, &need->wire.provider->signature))
                g_hash_table_add(cut_off, wiring);
    }
    GPtrArray *stale = g_ptr_array_new();
    EACH (struct wiring, wiring, bundles->wirings)
        if (wiring->is_stale || (g_hash_table_size(cut_off) > 0 && reaches_any(wiring, cut_off)))
            g_ptr_array_add(stale, wiring);
    return stale;
}

/* Fills `outdated` with each app's name and, if its newest version needs rewiring, its wiring. */
static bool try_running_apps(const struct bundles *bundles, const struct generation *next,
                             GPtrArray *stale, GHashTable *outdated, struct error *err) {
    EACH (struct wiring, wiring, bundles->wirings) {
        if (!wiring->is_running_app)
            continue;
        struct wiring *draft = app_resolve(next, wiring->bundle, wiring, err);
        if (!draft)
            return error_prefix(err, "it would leave the app %s unresolved", wiring->bundle->label);
        g_ptr_array_unref(sign_app(draft));
        bool differs =
            draft->signature != wiring->signature || g_ptr_array_find(stale, wiring, NULL);
        g_hash_table_insert(outdated, (void *)wiring->bundle->label, differs ? wiring : NULL);
        wiring_free(draft);
        generation_restore(next);
    }
    return true;
}

static bool change_to(struct bundles *bundles, struct generation *next, GPtrArray *rewired,
                      struct error *err) {
    generation_resolve(next, next->files->len > 0 ? container_of(bundles) : bundles->container);
    g_autoptr(GPtrArray) resolved = g_ptr_array_new();
    EACH (struct wiring, draft, next->drafts)
        if (draft->is_resolved)
            g_ptr_array_add(resolved, draft);
    instance_sign(resolved);
    g_autoptr(GPtrArray) stale = find_stale(bundles, resolved);
    g_autoptr(GHashTable) outdated = g_hash_table_new(g_str_hash, g_str_equal);
    if (!try_running_apps(bundles, next, stale, outdated, err))
        return false;

    EACH (struct wiring, wiring, stale)
        wiring->is_stale = true;
    instance_sign(resolved); /* an app may have signed them otherwise */
    g_autoptr(GHashTable) finished = instance_finish(bundles, resolved, err);
    if (!finished)
        return false;
    EACH (struct wiring, wiring, bundles->wirings) {
        wiring->is_in_generation = false;
        if (rewired && wiring == g_hash_table_lookup(outdated, wiring->bundle->label))
            g_ptr_array_add(rewired, g_strdup(wiring->bundle->label));
    }
    bundles->signature = 0;
    EACH (struct wiring, draft, resolved) {
        bundles->signature = bundles->signature * 31 + draft->signature;
        draft->finished = g_hash_table_lookup(finished, draft);
        draft->finished->is_in_generation = true;
    }
    return true;
}

bool bundles_update(struct bundles *bundles, GPtrArray *rewired, struct error *err) {
    const struct bundles_spec *spec = &bundles->spec;
    struct generation *next =
        generation_read(bundles->generation, spec->folder, spec->store, spec->common, err);
    g_mutex_lock(&bundles_lock);
    bool ok = next && change_to(bundles, next, rewired, err);
    struct generation *spent = ok ? bundles->generation : next;
    if (ok)
        bundles->generation = next;
    g_free(bundles->refusal);
    bundles->refusal = ok ? NULL : g_strdup(err->message);
    instance_collect_and_unlock(bundles);
    generation_free(spent);
    return ok;
}

/* ---- Apps ---- */

static bool wire_app(struct bundles *bundles, struct loader *loader, const struct bundle *app,
                     struct error *err) {
    bundles->generation->container = container_of(bundles);
    struct wiring *wiring = app_resolve(bundles->generation, app, NULL, err);
    if (!wiring)
        return false;
    g_autoptr(GPtrArray) reached = sign_app(wiring);
    g_autoptr(GHashTable) finished = instance_finish(bundles, reached, err);
    if (!finished) {
        wiring_free(wiring);
        return false;
    }
    instance_adopt(bundles, loader, wiring, wiring, finished);
    wiring_index_required(wiring);
    wiring->is_running_app = true;
    return true;
}

bool bundles_join(struct bundles *bundles, struct loader *app, const struct manifest *manifest,
                  const char *const *imports, size_t import_count, struct error *err) {
    struct bundle *description =
        bundle_describe_app(app->name, manifest, imports, import_count, err);
    if (!description)
        return !*err->message;
    app_note_own_copies(description, app);
    g_mutex_lock(&bundles_lock);
    bool ok = wire_app(bundles, app, description, err);
    generation_restore(bundles->generation);
    g_mutex_unlock(&bundles_lock);
    bundle_unref(description);
    return ok || error_prefix(err, BUNDLES_UNRESOLVED);
}

void bundles_leave(struct loader *app) {
    struct wiring *wiring = app ? (struct wiring *)app->wiring : NULL;
    if (!wiring)
        return;
    g_mutex_lock(&bundles_lock);
    wiring->is_running_app = false;
    void (*retry)(void) = wiring->registry->refusal ? wiring->registry->spec.retry : NULL;
    instance_collect_and_unlock(wiring->registry);
    if (retry)
        retry();
}
