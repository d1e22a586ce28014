/* Resolves the bundles of a generation, one after another. A bundle that does not fit the choices
 * made so far may have them made again, as long as all that resolved before still does. */
#include "bundle/generation.h"

enum { GENERATION_STEPS = 10 * SOLVER_STEPS, FEWEST_STEPS = SOLVER_STEPS / 200 };

void generation_unsettle(const struct generation *generation) {
    EACH (struct wiring, draft, generation->drafts) {
        draft->is_settled = false;
        EACH (struct need, need, draft->needs) {
            need->is_frozen = false;
            need_choose(need, 0);
        }
    }
}

void generation_restore(const struct generation *generation) {
    EACH (struct wiring, draft, generation->drafts) {
        draft->is_settled = draft->is_resolved;
        EACH (struct need, need, draft->needs) {
            need->is_frozen = false;
            need_choose(need, draft->is_resolved ? need->settled : 0);
        }
    }
}

static void settle(const struct generation *generation, GPtrArray *roots) {
    wiring_close_over(roots);
    EACH (struct wiring, draft, roots) {
        draft->is_resolved = true;
        EACH (struct need, need, draft->needs)
            need->settled = need->choice;
    }
    generation_restore(generation);
}

/* The fragment that brings this need to the draft, or NULL. */
static const struct bundle *fragment_behind(const struct need *need) {
    const struct bundle *fragment = NULL;
    EACH (const struct requirement, requirement, need->requirements)
        if (requirement->owner->host && requirement->is_optional == need->is_optional)
            fragment = requirement->owner;
    return fragment;
}

static const struct bundle *fragment_to_blame(const struct wiring *draft, GHashTable *cause) {
    const struct bundle *blamed = NULL;
    EACH (const struct bundle, fragment, draft->fragments)
        if (fragment->exports->len > 0)
            blamed = fragment;
    EACH (const struct need, need, draft->needs)
        if (g_hash_table_contains(cause, need) && fragment_behind(need))
            blamed = fragment_behind(need);
    return blamed;
}

/* Returns false if the drafts must be made again: without the fragment at fault, which never
 * holds back its host, or with the next version of a singleton. */
static bool fail(struct generation *generation, struct wiring *draft, const struct bundle *fragment,
                 const char *why) {
    if (fragment) {
        g_hash_table_insert(
            generation->detached,
            (void *)generation_attachment(generation->arena, fragment, draft->bundle), (void *)why);
        return false;
    }
    draft->failure = why;
    if (!draft->bundle->is_singleton)
        return true;
    struct bundle_file *own = NULL;
    bool has_successor = false;
    EACH (struct bundle_file, file, generation->files) {
        if (file->draft == draft)
            own = file;
        else if (file->bundle && !file->exclusion)
            has_successor |= str_equal(file->bundle->identity.name, draft->bundle->identity.name);
    }
    if (own && has_successor)
        own->exclusion = why;
    return !has_successor;
}

static bool fail_those_lacking(struct generation *generation) {
    for (bool changed = true; changed;) {
        changed = false;
        EACH (struct wiring, draft, generation->drafts) {
            const struct need *need =
                draft->failure || draft->is_resolved ? NULL : candidates_first_lacking(draft);
            if (need && !fail(generation, draft, fragment_behind(need),
                              candidates_explain(generation, need, generation->arena)))
                return false;
            changed |= need != NULL;
        }
    }
    return true;
}

static bool run_within_budget(struct generation *generation, struct solver *solver) {
    int64_t allowed = solver->steps_left =
        CLAMP(generation->steps_left, FEWEST_STEPS, SOLVER_STEPS);
    bool solved = solver_run(solver);
    generation->steps_left -= allowed - solver->steps_left;
    if (solved)
        settle(generation, solver->roots);
    return solved;
}

static gboolean is_settled_need(void *need, void *value G_GNUC_UNUSED, void *arg G_GNUC_UNUSED) {
    return ((const struct need *)need)->owner->is_settled;
}

static bool resolve_one(struct generation *generation, struct wiring *draft) {
    g_auto(solver_t) solver = solver_for(draft);
    if (run_within_budget(generation, &solver))
        return true;
    const struct bundle *fragment = fragment_to_blame(draft, solver.cause);
    if (!solver.gave_up && g_hash_table_find(solver.cause, is_settled_need, NULL)) {
        EACH (struct wiring, other, generation->drafts)
            if (other->is_resolved)
                g_ptr_array_add(solver.roots, other);
        generation_unsettle(generation);
        if (run_within_budget(generation, &solver))
            return true;
        generation_restore(generation);
    }
    return fail(generation, draft, fragment,
                candidates_explain_conflict(generation, &solver, generation->arena)) &&
           fail_those_lacking(generation);
}

/* Hosts with fragments go first, so that a fragment's fault is not laid on a user of its host. */
static bool resolve_all(struct generation *generation) {
    if (!fail_those_lacking(generation))
        return false;
    for (int round = 0; round < 2; round++)
        EACH (struct wiring, draft, generation->drafts)
            if (!draft->is_resolved && !draft->failure && (round == 1 || draft->fragments) &&
                !resolve_one(generation, draft))
                return false;
    return true;
}

static const char *fragment_failure(struct generation *generation, struct bundle_file *file) {
    struct arena *arena = generation->arena;
    const struct requirement *host = file->bundle->host;
    const char *why = NULL;
    EACH (struct wiring, draft, g_hash_table_lookup(generation->named, &host->name)) {
        bool is_attached =
            draft->fragments && g_ptr_array_find(draft->fragments, file->bundle, NULL);
        if (is_attached && draft->is_resolved) {
            file->draft = draft;
            return NULL;
        }
        const char *cause = g_hash_table_lookup(
            generation->detached, generation_attachment(arena, file->bundle, draft->bundle));
        if (!cause)
            cause = requirement_mismatch(host, &draft->bundle->identity, draft->bundle);
        if (!cause)
            cause = is_attached ? "unresolved"
                                : "it takes a higher version of this fragment, or no fragments";
        why = arena_printf(arena, "%s%s%s (%s)", why ? why : "", why ? ", " : "",
                           draft->bundle->label, cause);
    }
    return arena_printf(arena, "needs host %s %s: %s", host->name.data,
                        version_range_text(arena, &host->range),
                        why ? why : "there is none of that name");
}

static const char *failure_of(struct generation *generation, struct bundle_file *file) {
    if (file->draft || file->exclusion)
        return file->draft ? file->draft->failure : file->exclusion;
    const struct bundle_file *rival = generation_rival(generation, file);
    if (!rival)
        return fragment_failure(generation, file);
    bool is_twin =
        version_compare(&rival->bundle->identity.version, &file->bundle->identity.version) == 0;
    return arena_printf(generation->arena,
                        is_twin ? "%s has the same name and version"
                                : "it is a singleton, and %s has a higher version",
                        rival->name);
}

void generation_resolve(struct generation *generation, struct wiring *container) {
    generation->container = container;
    generation->steps_left = GENERATION_STEPS;
    do
        generation_draft(generation);
    while (!resolve_all(generation));
    EACH (struct bundle_file, file, generation->files) {
        const char *failure = file->bundle ? failure_of(generation, file) : NULL;
        if (!file->failure)
            file->failure = failure;
    }
}
