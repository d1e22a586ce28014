/* Who could provide for a need, in what order, and why the others cannot. */
#include "bundle/generation.h"

enum { MOST_TOLD = 6, LONGEST_CAUSE = 400 };

static bool is_of_package(const struct need *need) {
    return need->kind == IMPORT_PACKAGE || need->kind == DYNAMIC_IMPORT;
}

static void add_offer(GPtrArray *offers, struct arena *arena, struct wiring *provider,
                      const struct capability *offer) {
    struct candidate *candidate = ARENA_NEW(arena, struct candidate);
    *candidate = (struct candidate){provider, offer};
    g_ptr_array_add(offers, candidate);
}

static void add_exports(GPtrArray *offers, struct arena *arena, struct wiring *provider,
                        struct str package) {
    const struct slot *slot = wiring_slot(provider, package);
    EACH (const struct capability, export, slot ? slot->exports : NULL)
        add_offer(offers, arena, provider, export);
}

/* All that goes by the need's name: the container's first, then in the order of the files. */
static GPtrArray *offers_for(const struct generation *generation, const struct need *need,
                             struct arena *arena) {
    GPtrArray *offers = g_ptr_array_new();
    if (!is_of_package(need)) {
        EACH (struct wiring, draft, g_hash_table_lookup(generation->named, &need->name))
            add_offer(offers, arena, draft, &draft->bundle->identity);
        return offers;
    }
    const struct requirement *first = need->requirements->pdata[0];
    if (!first->is_lenient)
        add_exports(offers, arena, generation->container, need->name);
    EACH (struct wiring, draft, g_hash_table_lookup(generation->exporters, &need->name))
        add_exports(offers, arena, draft, need->name);
    if (!need->owner->bundle->file)
        add_exports(offers, arena, need->owner, need->name);
    return offers;
}

/* A host's classes share the wire with its fragments. So its optional import, if anything fits
 * that, is not given up for a fragment's. Returns that import, or NULL. */
static const struct requirement *host_import(const struct need *need, const GPtrArray *offers) {
    const struct requirement *first = need->requirements->pdata[0];
    if (need->requirements->len == 1 || !need->owner->fragments || first->owner->host)
        return NULL;
    EACH (const struct candidate, offer, offers)
        if (!requirement_mismatch(first, offer->offer, offer->provider->bundle))
            return first;
    return NULL;
}

/* It must fit `of_host` and every mandatory requirement; if all are optional, any one. */
static const char *mismatch(const struct need *need, const struct requirement *of_host,
                            const struct candidate *candidate) {
    const char *why =
        of_host ? requirement_mismatch(of_host, candidate->offer, candidate->provider->bundle)
                : NULL;
    if (why)
        return why;
    EACH (const struct requirement, requirement, need->requirements) {
        if (requirement->is_optional != need->is_optional)
            continue;
        why = requirement_mismatch(requirement, candidate->offer, candidate->provider->bundle);
        if (need->is_optional ? !why : why != NULL)
            return why;
    }
    return why;
}

static bool is_reserved(const struct candidate *candidate) {
    return candidate->provider->jdk &&
           wiring_slot(candidate->provider, candidate->offer->name)->is_reserved;
}

/* The JDK and the Servlet API come first, since apps have no other. The sort is stable. */
static int by_preference(const void *a, const void *b) {
    const struct candidate *left = *(const struct candidate *const *)a;
    const struct candidate *right = *(const struct candidate *const *)b;
    int order = is_reserved(right) - is_reserved(left);
    return order ? order : version_compare(&right->offer->version, &left->offer->version);
}

GPtrArray *candidates_find(const struct generation *generation, const struct need *need,
                           struct arena *arena) {
    g_autoptr(GPtrArray) offers = offers_for(generation, need, arena);
    GPtrArray *fitting = bundle_list_new(arena);
    const struct requirement *of_host = host_import(need, offers);
    EACH (struct candidate, offer, offers)
        if (!mismatch(need, of_host, offer) && !offer->provider->failure)
            g_ptr_array_add(fitting, offer);
    g_ptr_array_sort(fitting, by_preference);
    return fitting;
}

void candidates_prepare(const struct generation *generation, struct wiring *draft) {
    EACH (struct need, need, draft->needs) {
        need->candidates = candidates_find(generation, need, draft->arena);
        need_choose(need, 0);
    }
}

struct need *candidates_first_lacking(const struct wiring *draft) {
    EACH (struct need, need, draft->needs) {
        bool has_one = need->is_optional;
        EACH (const struct candidate, candidate, need->candidates)
            has_one |= !candidate->provider->failure;
        if (!has_one)
            return need;
    }
    return NULL;
}

static void tell_requirement(GString *text, const struct need *need, struct arena *arena) {
    g_string_append_printf(text, "%s %s", is_of_package(need) ? "package" : "bundle",
                           package_to_dotted(arena, need->name));
    EACH (const struct requirement, requirement, need->requirements)
        g_string_append_printf(text, "%s %s", requirement_at ? " and" : "",
                               version_range_text(arena, &requirement->range));
}

static void tell_offers(GString *text, const struct generation *generation, const struct need *need,
                        struct arena *arena) {
    g_autoptr(GPtrArray) offers = offers_for(generation, need, arena);
    if (offers->len == 0)
        g_string_append(text,
                        is_of_package(need) ? "nothing exports it" : "there is none of that name");
    g_ptr_array_sort(offers, by_preference);
    for (size_t i = 0; i < MIN(offers->len, MOST_TOLD); i++) {
        const struct candidate *offer = offers->pdata[i];
        g_string_append_printf(text, "%s%s", i ? ", " : "", offer->provider->bundle->label);
        if (is_of_package(need))
            g_string_append_printf(text, " exports %s",
                                   version_text(arena, &offer->offer->version));
        const char *why = mismatch(need, host_import(need, offers), offer);
        const char *failure = offer->provider->failure;
        if (why)
            g_string_append_printf(text, " (%s)", why);
        else if (failure) /* the root cause is at the end */
            g_string_append_printf(
                text, " (unresolved: %s%s)", strlen(failure) > LONGEST_CAUSE ? "..." : "",
                strlen(failure) > LONGEST_CAUSE
                    ? g_utf8_find_next_char(failure + strlen(failure) - LONGEST_CAUSE, NULL)
                    : failure);
    }
    if (offers->len > MOST_TOLD)
        g_string_append_printf(text, " and %u more", offers->len - MOST_TOLD);
}

const char *candidates_explain(const struct generation *generation, const struct need *need,
                               struct arena *arena) {
    g_autoptr(GString) text = g_string_new("needs ");
    tell_requirement(text, need, arena);
    tell_offers(g_string_append(text, ": "), generation, need, arena);
    return arena_strdup(arena, text->str);
}

const char *candidates_explain_conflict(const struct generation *generation,
                                        const struct solver *solver, struct arena *arena) {
    g_autoptr(GString) text = g_string_new(solver->explanation->str);
    g_string_append(text, solver->gave_up
                              ? ". The search for other choices was stopped at its limit"
                              : ". No other choice is consistent");
    g_autoptr(GHashTable) told = g_hash_table_new(NULL, NULL);
    EACH (struct need, need, solver->first_blamed)
        if (g_hash_table_size(told) < MOST_TOLD && g_hash_table_add(told, need))
            g_string_append_printf(text, ". %s %s", need->owner->bundle->label,
                                   candidates_explain(generation, need, arena));
    return arena_strdup(arena, text->str);
}
