/* Resolves an app against a generation. */
#include "bundle/generation.h"

/* The JDK and the Servlet API come before an app's imports, so to import them means nothing. */
static void import_package(const struct generation *generation, struct wiring *app,
                           const struct requirement *requirement, struct str package) {
    const struct slot *slot = wiring_slot(generation->container, package);
    const struct slot *own = wiring_slot(app, package);
    bool is_overridden = requirement->is_lenient && own && own->import; /* `imports` come first */
    if ((!slot || !slot->is_reserved) && !is_overridden)
        wiring_require(app, requirement, package);
}

/* Here "a.b.*" takes in a.b itself. */
static GPtrArray *named_exports(struct str pattern, const struct wiring *draft) {
    GPtrArray *named = g_ptr_array_new();
    EACH (struct capability, export, draft->is_resolved ? draft->bundle->exports : NULL)
        if (package_matches(pattern, export->name) ||
            str_equal(str_before_last(pattern, '/'), export->name))
            g_ptr_array_add(named, export);
    return named;
}

static GPtrArray *fitting_exports(const struct requirement *pattern, const struct wiring *draft) {
    g_autoptr(GPtrArray) named = named_exports(pattern->name, draft);
    GPtrArray *fitting = g_ptr_array_new();
    EACH (struct capability, export, named)
        if (!requirement_mismatch(pattern, export, draft->bundle))
            g_ptr_array_add(fitting, export);
    return fitting;
}

/* Only the highest version of each bundle counts: a package that it dropped is not wanted. */
static bool is_highest_that_fits(const struct generation *generation,
                                 const struct requirement *pattern, const struct wiring *draft) {
    const struct capability *identity = &draft->bundle->identity;
    EACH (const struct wiring, other, g_hash_table_lookup(generation->named, &identity->name)) {
        g_autoptr(GPtrArray) fitting = fitting_exports(pattern, other);
        if (fitting->len > 0 &&
            version_compare(&other->bundle->identity.version, &identity->version) > 0)
            return false;
    }
    return true;
}

static bool import_pattern(const struct generation *generation, struct wiring *app,
                           const struct requirement *pattern, struct error *err) {
    bool found = false;
    g_autoptr(GString) others = g_string_new(NULL);

    EACH (const struct wiring, draft, generation->drafts) {
        g_autoptr(GPtrArray) fitting = fitting_exports(pattern, draft);
        g_autoptr(GPtrArray) named = named_exports(pattern->name, draft);
        const struct capability *first = bundle_list_at(named, 0);
        if (first && fitting->len == 0)
            g_string_append_printf(others, "%s%s exports %s (%s)", others->len ? ", " : "",
                                   draft->bundle->label, version_text(app->arena, &first->version),
                                   requirement_mismatch(pattern, first, draft->bundle));
        found |= fitting->len > 0;
        if (fitting->len > 0 && is_highest_that_fits(generation, pattern, draft))
            EACH (const struct capability, export, fitting)
                import_package(generation, app, pattern, export->name);
    }
    return found || pattern->is_optional ||
           error_set(err, "needs packages %s %s: %s", package_to_dotted(app->arena, pattern->name),
                     version_range_text(app->arena, &pattern->range),
                     others->len ? others->str : "no resolved bundle exports any");
}

static void note_copy(const struct entry *entry, void *wanted) {
    struct str package = str_before_last(entry->name, '/');
    struct requirement *requirement =
        entry->is_directory ? NULL : g_hash_table_lookup(wanted, &package);
    if (requirement)
        requirement->has_own_copy = true;
}

void app_note_own_copies(struct bundle *app, const struct loader *loader) {
    g_autoptr(GHashTable) wanted = g_hash_table_new(str_key_hash, str_key_equal);
    EACH (struct requirement, requirement, app->requirements)
        if (requirement->is_lenient && !requirement->is_optional &&
            requirement->kind == IMPORT_PACKAGE)
            g_hash_table_insert(wanted, &requirement->name, requirement);
    for (; loader && g_hash_table_size(wanted) > 0; loader = loader->parent)
        loader_each_entry(loader, STR(""), note_copy, wanted);
}

static bool is_wired(const struct wiring *app, const struct requirement *requirement) {
    if (requirement->kind == IMPORT_PACKAGE) {
        const struct slot *slot = wiring_slot(app, requirement->name);
        return slot && need_provider(slot->import);
    }
    EACH (const struct need, need, app->required_bundles)
        if (need_provider(need) && str_equal(need->name, requirement->name))
            return true;
    return false;
}

/* Build tools write these headers into WARs that never meet a bundle, so they bind only where
 * bundles are plainly meant: the app runs on one, or one has the name and the app has no copy. */
static bool may_go_without(const struct generation *generation, const struct wiring *running,
                           const struct requirement *requirement) {
    GHashTable *offered =
        requirement->kind == IMPORT_PACKAGE ? generation->exporters : generation->named;
    return requirement->is_lenient && !(running && is_wired(running, requirement)) &&
           (requirement->has_own_copy || !g_hash_table_contains(offered, &requirement->name));
}

static const struct requirement *made_optional(const struct requirement *requirement,
                                               struct arena *arena) {
    struct requirement *copy = ARENA_NEW(arena, struct requirement);
    *copy = *requirement;
    copy->is_optional = true;
    return copy;
}

static bool add_needs(const struct generation *generation, struct wiring *app,
                      const struct wiring *running, struct error *err) {
    EACH (const struct requirement, declared, app->bundle->requirements) {
        const struct requirement *requirement = may_go_without(generation, running, declared)
                                                    ? made_optional(declared, app->arena)
                                                    : declared;
        if (requirement->kind != IMPORT_PACKAGE)
            wiring_require(app, requirement, requirement->name);
        else if (!str_ends_with(requirement->name, STR("*")))
            import_package(generation, app, requirement, requirement->name);
        else if (!import_pattern(generation, app, requirement, err))
            return false;
    }
    candidates_prepare(generation, app);
    const struct need *lacking = candidates_first_lacking(app);
    return !lacking || error_set(err, "%s", candidates_explain(generation, lacking, app->arena));
}

static void keep_own_packages(const struct generation *generation) {
    EACH (const struct wiring, draft, generation->drafts) {
        EACH (struct need, need, draft->needs) {
            EACH (const struct candidate, candidate, need->candidates) {
                if (candidate->provider == draft && !need->is_frozen) {
                    need_choose(need, candidate_at);
                    need->is_frozen = true;
                }
            }
        }
    }
}

/* Most libraries import their own packages, so an older version gives them up for a newer one's.
 * An app that wants the older one gets the bundles wired again to suit it: first with each keeping
 * its own packages, so that versions do not mix, and then in any way at all. */
static bool choose(const struct generation *generation, struct wiring *app, struct error *err) {
    g_auto(solver_t) solver = solver_for(app);
    for (int attempt = 0; attempt < 3; attempt++) {
        if (attempt > 0)
            generation_unsettle(generation);
        if (attempt == 1)
            keep_own_packages(generation);
        solver.steps_left = SOLVER_STEPS;
        if (attempt == 1) { /* its conflict is the one that no rewiring avoids */
            g_string_truncate(solver.explanation, 0);
            g_ptr_array_set_size(solver.first_blamed, 0);
        }
        if (solver_run(&solver))
            return true;
    }
    return error_set(err, "%s", candidates_explain_conflict(generation, &solver, app->arena));
}

struct wiring *app_resolve(const struct generation *generation, const struct bundle *app,
                           const struct wiring *running, struct error *err) {
    struct wiring *draft = wiring_new(app, NULL);
    if (add_needs(generation, draft, running, err) && choose(generation, draft, err))
        return draft;
    wiring_free(draft);
    return NULL;
}
