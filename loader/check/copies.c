/* Classes that exist more than once: which copies lose, and whether one of them would have fitted.
 */
#include "check/survey.h"

static bool same_bytes(const struct entry *a, const struct entry *b, struct arena *scratch) {
    if (a->stored && b->stored)
        return a->stored->size == b->stored->size && a->stored->crc == b->stored->crc;
    struct bytes first, second;
    struct error ignored;
    return entry_read(a, scratch, &first, &ignored) && entry_read(b, scratch, &second, &ignored) &&
           str_equal(str_from_bytes(first), str_from_bytes(second));
}

void copies_compare(struct unit *unit, GArray *trail, struct arena *scratch) {
    const struct loader *loader = unit->entry->source->loader;
    g_array_set_size(trail, 0);
    const struct entry *winner =
        loader_find_class(loader, entry_class_name(unit->entry), trail).entry;
    unit->wins = winner == unit->entry;
    if (!unit->wins) {
        if (winner &&
            (winner->source->loader != loader || !same_bytes(winner, unit->entry, scratch)))
            unit->rival = winner;
        return;
    }
    for (size_t i = 0; i < trail->len && !unit->rival; i++) {
        const struct trail_step *step = &g_array_index(trail, struct trail_step, i);
        if (step->outcome == OUTCOME_SHADOWED && step->loader->kind == LOADER_COMMON &&
            step->loader != loader)
            unit->rival = step->entry;
    }
}

/* All the classes that one source has in common with one other. */
struct overlap {
    const struct unit *first;
    size_t count;
};

static struct finding describe(struct arena *arena, const struct overlap *overlap) {
    const struct unit *unit = overlap->first;
    const struct source *ours = unit->entry->source, *theirs = unit->rival->source;
    const char *name = classfile_show_class(arena, entry_class_name(unit->entry));
    const char *what = overlap->count == 1
                           ? name
                           : arena_printf(arena, "%s and %zu more", name, overlap->count - 1);
    struct finding finding = {.severity = SEVERITY_INFO,
                              .reach = REACH_NONE,
                              .from = name,
                              .from_jar = arena_strdup(arena, ours->name),
                              .target = name,
                              .target_jar = arena_strdup(arena, (unit->wins ? ours : theirs)->name),
                              .count = overlap->count};
    if (unit->wins) {
        finding.error = "ShadowedCommonClass";
        finding.severity = SEVERITY_WARNING;
        finding.message = arena_printf(arena, "%s: the app's copy in %s hides the common one in %s",
                                       what, ours->name, theirs->name);
    } else if (theirs->module || theirs->group & GROUP_BOTH_APIS) {
        finding.error = theirs->module ? "BundledJdkClass" : "BundledApiClass";
        finding.message =
            arena_printf(arena, "%s: the copy in %s is never used, since the %s has it (%s)", what,
                         ours->name, theirs->module ? "JDK" : "container", theirs->name);
    } else if (theirs->loader == ours->loader) {
        finding.error = "DuplicateClass";
        finding.severity = SEVERITY_WARNING;
        finding.message = arena_printf(arena, "%s: the copy in %s wins over a different one in %s",
                                       what, theirs->name, ours->name);
    } else {
        finding.error = "ShadowedAppClass";
        finding.message =
            arena_printf(arena, "%s: the copy in %s (loader %s) wins over the app's in %s", what,
                         theirs->name, theirs->loader->name, ours->name);
    }
    return finding;
}

void copies_report(const struct survey *survey, struct arena *arena, GArray *findings) {
    g_autoptr(GHashTable) by_pair = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) overlaps = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < survey->unit_count; i++) {
        const struct unit *unit = &survey->units[i];
        if (!unit->rival)
            continue;
        g_autofree char *pair = g_strdup_printf("%p %p %d", (const void *)unit->entry->source,
                                                (const void *)unit->rival->source, unit->wins);
        struct overlap *overlap = g_hash_table_lookup(by_pair, pair);
        if (!overlap) {
            overlap = g_memdup2(&(struct overlap){unit, 0}, sizeof *overlap);
            g_hash_table_insert(by_pair, g_steal_pointer(&pair), overlap);
            g_ptr_array_add(overlaps, overlap);
        }
        overlap->count++;
    }
    for (size_t i = 0; i < overlaps->len; i++) {
        struct finding finding = describe(arena, overlaps->pdata[i]);
        g_array_append_val(findings, finding);
    }
}

static struct link_class *define_copy(struct survey *survey, const struct trail_step *copy) {
    struct linker *linker = &survey->linker;
    struct bytes bytes;
    struct error ignored;
    const struct class_fault *fault;
    if (!entry_read(copy->entry, linker->arena, &bytes, &ignored))
        return NULL;
    struct loaded_class *loaded =
        class_table_define(linker->table, linker->arena, copy->loader, bytes, &fault);
    return loaded ? link_class_of(linker, loaded) : NULL;
}

/* Whether the class that the site's referrer could not derive from is of the right kind. */
static bool suits_as_supertype(struct survey *survey, const struct site *site,
                               const struct link_class *copy) {
    const struct link_class *chosen =
        link_load(&survey->linker, site_loader(survey, site), site->fault->subject).class;
    const uint16_t kind = ACC_INTERFACE | ACC_FINAL | ACC_PUBLIC;
    return !chosen || (!(copy->file->flags & ACC_FINAL) &&
                       (copy->file->flags & kind) != (chosen->file->flags & kind));
}

/* The referrer extends the copy that won, so resolution would deny it this one's protected members.
 */
static bool lends_protected_member(const struct site *site, const struct link_class *copy) {
    enum link_error error = site->fault->error;
    if (error != LINK_NO_SUCH_FIELD && error != LINK_NO_SUCH_METHOD)
        return false;
    const struct link_class *from = site->use.from;
    struct member_ref ref = classfile_member_ref(from->file, site->fault->constant);
    const struct member *member =
        member_index_find(error == LINK_NO_SUCH_FIELD ? &copy->fields : &copy->methods,
                          member_key_make(ref.name, ref.descriptor));
    while (from && !str_equal(from->file->name, copy->file->name))
        from = from->super;
    return from && member && member->flags & ACC_PROTECTED;
}

static bool fits(struct survey *survey, const struct site *site, struct link_class *copy) {
    struct linker *linker = &survey->linker;
    const struct link_fault *fault = site->fault;
    if (fault->referrer)
        return suits_as_supertype(survey, site, copy);
    if (site->kind == SITE_GAP) {
        struct member_key key = member_key_of(&site->node.holder->methods, site->node.method);
        const struct member *method = member_index_find(&copy->methods, key);
        return method && method->code;
    }
    if (fault->error == LINK_BOOTSTRAP)
        return link_is_interface(copy);
    if (fault->error == LINK_CONSTRAINT)
        return copy->loaded->loader != site_loader(survey, site);
    if (!fault->constant) /* the chosen copy cannot be loaded, or does not verify */
        return fault->error != LINK_VERIFY || !survey_verify(linker, survey->scratch, copy);
    if (lends_protected_member(site, copy))
        return true;
    struct link_use use = site->use;
    struct resolution resolved = link_resolve_against(linker, use.from, fault->constant, copy);
    return !(use.constant == fault->constant ? link_check_use(linker, use, &resolved)
                                             : resolved.fault);
}

static const struct entry *find_among_copies(struct survey *survey, const struct site *site,
                                             const struct loader *loader, struct str name) {
    g_autoptr(GArray) trail = g_array_new(false, false, sizeof(struct trail_step));
    loader_find_class(loader, name, trail);
    for (size_t i = 0; i < trail->len; i++) {
        const struct trail_step *step = &g_array_index(trail, struct trail_step, i);
        struct link_class *copy =
            step->outcome == OUTCOME_SHADOWED ? define_copy(survey, step) : NULL;
        if (copy && fits(survey, site, copy))
            return step->entry;
    }
    return NULL;
}

const struct entry *copies_find_fitting(struct survey *survey, const struct site *site) {
    const struct link_fault *fault = site->fault;
    const struct loader *loader = site_loader(survey, site);
    if (fault->absent)
        return NULL;
    bool inherits = site->kind == SITE_GAP || fault->error == LINK_NO_SUCH_METHOD ||
                    fault->error == LINK_NO_SUCH_FIELD;
    struct link_class *class = site->kind == SITE_GAP
                                   ? site->node.class
                                   : link_load(&survey->linker, loader, fault->subject).class;
    if (!inherits || !class)
        return find_among_copies(survey, site, loader, fault->subject);
    const struct entry *fitting = NULL;
    for (struct supertype_walk walk = {.start = class}; !fitting && link_next_supertype(&walk);)
        fitting = find_among_copies(survey, site, loader, walk.current->file->name);
    return fitting;
}
