#include "bundle/space.h"

/* A link of a chain: `holder` sees `package` from `source`, and is led there by the link before. */
struct link {
    struct wiring *holder, *source;
    struct str package;
    int previous;     /* -1 at the wiring that is checked */
    bool is_required; /* it comes by Require-Bundle, even if an import then overrides it */
};

struct check {
    struct wiring *wiring;
    struct conflict *conflict;
    GArray *links;
    GPtrArray *own, *other; /* sources, kept for reuse */
    uint64_t mark;
};

/* Finds the bundles that a package comes from: several only if Require-Bundle splits it. */
struct view {
    struct str package;
    GPtrArray *sources;
    GPtrArray *blamed; /* the needs that the answer depends on; may be NULL */
    uint64_t mark;
};

static struct need *import_of(const struct wiring *wiring, const struct slot *slot,
                              struct str package) {
    if (slot && need_provider(slot->import))
        return slot->import;
    if (wiring->on_trial && str_equal(wiring->on_trial->name, package))
        return wiring->on_trial;
    struct need *dynamic =
        wiring->loader ? g_hash_table_lookup(wiring->dynamic_wires, &package) : NULL;
    return dynamic || !slot ? dynamic : slot->import;
}

static struct wiring *follow(struct view *view, struct need *need) {
    if (need && view->blamed)
        g_ptr_array_add(view->blamed, need);
    return need_provider(need);
}

static void view_through(struct view *view, struct wiring *required);

static void view_from(struct view *view, struct wiring *wiring) {
    if (wiring->space_mark == view->mark)
        return;
    wiring->space_mark = view->mark;
    const struct slot *slot = wiring_slot(wiring, view->package);
    struct wiring *exporter = follow(view, import_of(wiring, slot, view->package));
    if (exporter) {
        view_from(view, exporter);
        return;
    }
    EACH (struct need, need, wiring->required_bundles)
        view_through(view, follow(view, need));
    if (slot && slot->exports)
        g_ptr_array_add(view->sources, wiring);
}

static void view_through(struct view *view, struct wiring *required) {
    if (!required || required->offer_mark == view->mark)
        return;
    required->offer_mark = view->mark;
    const struct slot *slot = wiring_slot(required, view->package);
    if (slot && slot->exports) {
        view_from(view, required);
        return;
    }
    EACH (struct need, need, required->required_bundles)
        if (need->reexports)
            view_through(view, follow(view, need));
}

static void find_sources(const struct link *link, GPtrArray *sources, GPtrArray *blamed) {
    g_ptr_array_set_size(sources, 0);
    struct view view = {link->package, sources, blamed, wiring_new_mark()};
    if (!link->is_required)
        view_from(&view, link->holder);
    EACH (struct need, need, link->is_required ? link->holder->required_bundles : NULL)
        view_through(&view, follow(&view, need));
}

static bool holds_all(GPtrArray *set, const GPtrArray *subset) {
    EACH (const struct wiring, source, subset)
        if (!g_ptr_array_find(set, source, NULL))
            return false;
    return true;
}

/* Adds the link for each of its sources, and leaves those in check->other. */
static void add_links(struct check *check, struct link link) {
    const GPtrArray *required = link.holder->required_bundles;
    check->conflict->steps += 1 + (required ? required->len : 0);
    find_sources(&link, check->other, NULL);
    EACH (struct wiring, source, check->other) {
        struct slot *slot = wiring_slot(source, link.package);
        if (source != check->wiring && slot->mark != check->mark) {
            slot->mark = check->mark;
            link.source = source;
            g_array_append_val(check->links, link);
        }
    }
}

static void note_offer(struct slot *offered, void *offers) {
    g_ptr_array_add(offers, offered);
}

static void add_first_link(struct check *check, struct str package, bool is_required) {
    add_links(check, (struct link){check->wiring, NULL, package, -1, is_required});
}

static void add_first_links(struct check *check) {
    struct wiring *wiring = check->wiring;
    g_autoptr(GPtrArray) offers = g_ptr_array_new();
    EACH (struct need, need, wiring->needs) {
        if (need->kind == IMPORT_PACKAGE)
            add_first_link(check, need->name, false);
        else if (need_provider(need))
            wiring_each_offer(need->wire.provider, note_offer, offers);
    }
    EACH (const struct slot, offered, offers)
        add_first_link(check, offered->name, true);
    if (wiring->on_trial)
        add_first_link(check, wiring->on_trial->name, false);
    GHashTableIter wires;
    g_hash_table_iter_init(&wires, wiring->dynamic_wires);
    for (struct need *need; g_hash_table_iter_next(&wires, (void **)&need, NULL);)
        add_first_link(check, need->name, false);
}

static void tell_link(GString *text, struct arena *arena, const struct link *link) {
    const char *package = package_to_dotted(arena, link->package);
    const char *holder = link->holder->bundle->label;
    const struct slot *slot = wiring_slot(link->holder, link->package);
    if (link->previous >= 0)
        g_string_append_printf(text, ", which uses %s, which %s ", package, holder);
    else
        g_string_append_printf(text, "%s ", holder);
    const char *verb =
        link->source == link->holder ? "exports"
        : !link->is_required && need_provider(import_of(link->holder, slot, link->package))
            ? "imports"
            : "requires";
    g_string_append(text, verb);
    if (link->previous < 0)
        g_string_append_printf(text, " %s", package);
    if (link->source != link->holder)
        g_string_append_printf(text, " from %s", link->source->bundle->label);
}

/* `last` sees its package from other bundles than the wiring does. */
static void report(struct check *check, struct link last) {
    struct link own = {check->wiring, check->own->pdata[0], last.package, -1, false};
    g_autoptr(GPtrArray) chain = g_ptr_array_new();
    g_ptr_array_add(chain, &last);
    for (int at = last.previous; at >= 0;
         at = g_array_index(check->links, struct link, at).previous)
        g_ptr_array_insert(chain, 0, &g_array_index(check->links, struct link, at));

    GPtrArray *blamed = check->conflict->blamed;
    EACH (const struct link, link, chain) {
        find_sources(link, check->other, blamed);
        if (link->previous < 0)
            find_sources(&own, check->other, blamed);
    }
    GString *text = check->conflict->explanation;
    if (!text)
        return;
    struct arena *arena = arena_new();
    g_string_append_printf(text, "uses conflict on package %s: (1) ",
                           package_to_dotted(arena, own.package));
    tell_link(text, arena, &own);
    g_string_append(text, "; (2) ");
    EACH (const struct link, link, chain)
        tell_link(text, arena, link);
    arena_free(arena);
}

static bool check_use(struct check *check, struct wiring *user, struct str package, int previous) {
    struct link use = {user, NULL, package, previous, false};
    add_links(check, use);
    if (check->other->len == 0)
        return true;
    find_sources(&(struct link){.holder = check->wiring, .package = package}, check->own, NULL);
    if (holds_all(check->own, check->other) || holds_all(check->other, check->own))
        return true;

    EACH (struct wiring, source, check->other)
        if (!g_ptr_array_find(check->own, source, NULL))
            use.source = source;
    report(check, use);
    return false;
}

bool space_is_consistent(struct wiring *wiring, struct conflict *conflict) {
    g_autoptr(GArray) links = g_array_new(FALSE, FALSE, sizeof(struct link));
    g_autoptr(GPtrArray) own = g_ptr_array_new();
    g_autoptr(GPtrArray) other = g_ptr_array_new();
    struct check check = {wiring, conflict, links, own, other, wiring_new_mark()};
    add_first_links(&check);
    for (int at = 0; at < (int)links->len; at++) {
        struct link link = g_array_index(links, struct link, at);
        EACH (const struct capability, export, wiring_slot(link.source, link.package)->exports)
            for (size_t i = 0; i < export->use_count; i++)
                if (!check_use(&check, link.source, export->uses[i], at))
                    return false;
    }
    return true;
}
