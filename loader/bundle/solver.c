#include "bundle/solver.h"

#include "bundle/space.h"

enum { DEEPEST = 2000 };

void need_choose(struct need *need, size_t choice) {
    const struct candidate *candidate = bundle_list_at(need->candidates, choice);
    need->choice = choice;
    need->wire = candidate ? *candidate : (struct candidate){0};
}

static bool can_give_way(const struct need *need) {
    return !need->is_frozen && !need->owner->is_settled &&
           need->choice + 1 < need->candidates->len + need->is_optional;
}

/* A bundle that imports a package from another does not offer its own copy. */
static bool wire_is_sound(struct need *need, struct conflict *conflict) {
    const struct wiring *provider = need_provider(need);
    if (!provider)
        return true;
    struct need *substitute =
        need->kind == IMPORT_PACKAGE ? wiring_slot(provider, need->name)->import : NULL;
    if (!provider->failure && !(substitute && need_provider(substitute)))
        return true;
    g_ptr_array_add(conflict->blamed, need);
    if (!provider->failure)
        g_ptr_array_add(conflict->blamed, substitute);
    if (!provider->failure && conflict->explanation) {
        g_autofree char *package = g_strdelimit(g_strdup(need->name.data), "/", '.');
        g_string_append_printf(
            conflict->explanation,
            "%s imports %s from %s, which withdraws that export to import it from %s",
            need->owner->bundle->label, package, provider->bundle->label,
            substitute->wire.provider->bundle->label);
    }
    return false;
}

static struct wiring *find_inconsistent(const GPtrArray *reached, struct conflict *conflict) {
    EACH (struct wiring, wiring, reached) {
        EACH (struct need, need, wiring->needs) {
            conflict->steps++;
            if (!wire_is_sound(need, conflict))
                return wiring;
        }
    }
    EACH (struct wiring, wiring, reached)
        if (!wiring->is_settled && !space_is_consistent(wiring, conflict))
            return wiring;
    return NULL;
}

/* The needs of which one must give way, each once; NULL if all is well. Those that lead to the
 * wiring in conflict are among them, since it could be left out altogether. */
static GPtrArray *find_conflict(struct solver *solver) {
    g_autoptr(GPtrArray) reached = g_ptr_array_new();
    g_autoptr(GPtrArray) blamed = g_ptr_array_new();
    g_ptr_array_extend(reached, solver->roots, NULL, NULL);
    wiring_close_over(reached);
    bool explains = solver->explanation->len == 0;
    struct conflict conflict = {blamed, explains ? solver->explanation : NULL, 0};
    const struct wiring *wiring = find_inconsistent(reached, &conflict);
    solver->steps_left -= conflict.steps;
    if (!wiring)
        return NULL;
    if (explains && solver->explanation->len > 0)
        g_ptr_array_extend(solver->first_blamed, blamed, NULL, NULL);
    for (struct need *need = wiring->reached_by; need; need = need->owner->reached_by)
        g_ptr_array_insert(blamed, 0, need);
    GPtrArray *distinct = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    EACH (struct need, need, blamed)
        if (g_hash_table_add(seen, need))
            g_ptr_array_add(distinct, need);
    return distinct;
}

static void add_to_set(void *need, void *value G_GNUC_UNUSED, void *set) {
    g_hash_table_add(set, need);
}

static bool search(struct solver *solver, GHashTable *cause, int depth);

/* Tries the need's next candidate, and merges the cause of a failure into `cause`. */
static bool give_way(struct solver *solver, struct need *need, GHashTable *cause, int depth) {
    g_autoptr(GHashTable) deeper = g_hash_table_new(NULL, NULL);
    need_choose(need, need->choice + 1);
    if (search(solver, deeper, depth + 1))
        return true;
    need_choose(need, need->choice - 1);
    if (!g_hash_table_contains(deeper, need))
        g_hash_table_remove_all(cause); /* that failure stands whatever this need chooses */
    g_hash_table_foreach(deeper, add_to_set, cause);
    return false;
}

/* The last need of a conflict gives way first, while those before it are held where they are. */
static bool search(struct solver *solver, GHashTable *cause, int depth) {
    g_autoptr(GPtrArray) conflict = find_conflict(solver);
    if (!conflict)
        return true;
    g_autoptr(GPtrArray) movable = g_ptr_array_new();
    EACH (struct need, need, conflict) {
        g_hash_table_add(cause, need);
        if (can_give_way(need)) {
            need->is_frozen = true;
            g_ptr_array_add(movable, need);
        }
    }
    bool solved = false;
    for (size_t i = movable->len; i-- > 0;) {
        struct need *need = movable->pdata[i];
        need->is_frozen = false;
        if (solved || !g_hash_table_contains(cause, need))
            continue;
        solver->gave_up |= solver->steps_left < 0 || depth >= DEEPEST;
        solved = !solver->gave_up && give_way(solver, need, cause, depth);
    }
    return solved;
}

solver_t solver_for(struct wiring *root) {
    solver_t solver = {.roots = g_ptr_array_new(),
                       .explanation = g_string_new(NULL),
                       .first_blamed = g_ptr_array_new(),
                       .cause = g_hash_table_new(NULL, NULL)};
    g_ptr_array_add(solver.roots, root);
    return solver;
}

void solver_clear(solver_t *solver) {
    g_ptr_array_unref(solver->roots);
    g_string_free(solver->explanation, TRUE);
    g_ptr_array_unref(solver->first_blamed);
    g_hash_table_unref(solver->cause);
}

bool solver_run(struct solver *solver) {
    g_hash_table_remove_all(solver->cause);
    solver->gave_up = false;
    return search(solver, solver->cause, 0);
}
