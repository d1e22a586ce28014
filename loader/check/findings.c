/* Turns the sites of faults into findings: ranks them, groups them and puts them into words. */
#include "check/survey.h"

/* The sites that one finding stands for. */
struct group {
    const struct site *best;
    enum severity severity;
    bool accepted;
    size_t count;
};

const char *severity_name(enum severity severity) {
    static const char *const names[] = {"error", "warning", "info"};
    return names[severity];
}

const char *reach_name(enum reach reach) {
    static const char *const names[] = {"direct", "conditional", "indirect", "guarded", "none"};
    return names[reach];
}

/* A constraint is only broken once both loaders have loaded the type. */
static bool stays_latent(struct survey *survey, const struct link_fault *fault) {
    for (size_t i = 0; fault->loaders[0] && i < G_N_ELEMENTS(fault->loaders); i++) {
        struct link_class *copy =
            link_load(&survey->linker, fault->loaders[i], fault->subject).class;
        if (!copy || !survey_state(&survey->linker, copy)->used)
            return true;
    }
    return false;
}

static enum severity rank(struct survey *survey, const struct needs *needs,
                          const struct site *site) {
    if (stays_latent(survey, site->fault))
        return SEVERITY_WARNING;
    if (site->reach == REACH_DIRECT)
        return SEVERITY_ERROR;
    bool optional = needs_is_optional(needs, site);
    if (site->reach == REACH_CONDITIONAL)
        return optional ? SEVERITY_WARNING : SEVERITY_ERROR;
    if (site->reach == REACH_NONE)
        return needs_is_lack(needs, site) ? SEVERITY_INFO : SEVERITY_WARNING;
    if (site->reach == REACH_INDIRECT && needs_is_conflict(needs, site))
        return SEVERITY_ERROR;
    return optional ? SEVERITY_INFO : SEVERITY_WARNING;
}

static bool matches_any(const char *pattern, const char *const *texts, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (!texts[i])
            continue;
        g_autofree char *bare = g_strndup(texts[i], strcspn(texts[i], "("));
        if (g_pattern_match_simple(pattern, texts[i]) || g_pattern_match_simple(pattern, bare))
            return true;
    }
    return false;
}

/* Each word of a pattern must match some part of the finding. */
static bool is_accepted(const struct link_check_spec *spec, const struct finding *finding) {
    const char *parts[] = {finding->error, finding->from, finding->from_jar, finding->target,
                           finding->target_jar};
    for (const char *const *pattern = spec->accept; pattern && *pattern; pattern++) {
        g_autofree char *joined = g_strdup(*pattern);
        for (char *comma = joined; (comma = strstr(comma, ", ")); comma += 2)
            comma[1] = '?'; /* the space between parameters separates no words */
        g_auto(GStrv) words = g_strsplit_set(joined, " \t", -1);
        bool any = false, all = true;
        for (char **word = words; *word; word++) {
            any |= **word != '\0';
            all &= !**word || matches_any(*word, parts, G_N_ELEMENTS(parts));
        }
        if (any && all)
            return true;
    }
    return false;
}

/* The parts that accept patterns see. */
static struct finding outline(const struct survey *survey, struct arena *arena,
                              const struct site *site) {
    const struct entry *referrer = site_referrer(site);
    const struct entry *winner =
        loader_find_class(site_loader(survey, site), site->fault->subject, NULL).entry;
    return (struct finding){
        .reach = site->reach,
        .error = link_error_name(site->fault->error),
        .from = referrer ? classfile_show_class(arena, entry_class_name(referrer))
                         : arena_strdup(arena, site->node.entry_point->role),
        .from_jar = referrer ? arena_strdup(arena, referrer->source->name) : NULL,
        .target = arena_strdup(arena, site->fault->target),
        .target_jar = winner ? arena_strdup(arena, winner->source->name) : NULL,
    };
}

/* Errors are told class by class. The rest go jar by jar: with one finding for each package that
 * is absent, for each class that lacks methods, and for each other target. */
static char *group_key(const struct site *site, enum severity severity, bool accepted) {
    const struct link_fault *fault = site->fault;
    const struct entry *referrer = site_referrer(site);
    const void *from = referrer ? (const void *)referrer->source : site;
    struct str target = str_from(fault->target);
    if (site->kind == SITE_LOAD && fault->error == LINK_UNSUPPORTED_VERSION)
        target = STR("");
    else if (severity == SEVERITY_ERROR)
        from = referrer ? (const void *)referrer : site;
    else if (fault->absent)
        target = str_before_last(fault->subject, '/');
    else if (site->kind == SITE_GAP)
        target = fault->subject;
    return g_strdup_printf("%d %d %d %p %.*s", severity, accepted, fault->error, from,
                           (int)target.len, target.len ? target.data : "");
}

/* A class that cannot be verified or loaded usually has an instruction to show for it, too. */
static bool is_better_example(const struct site *site, const struct site *best) {
    if (site->reach != best->reach)
        return site->reach < best->reach;
    if ((site->kind == SITE_INSTRUCTION) != (best->kind == SITE_INSTRUCTION))
        return site->kind == SITE_INSTRUCTION;
    return site->path_length < best->path_length;
}

static GPtrArray *group_sites(struct survey *survey) {
    const struct needs *needs = needs_count(survey);
    g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GPtrArray *groups = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < survey->sites->len; i++) {
        const struct site *site = survey->sites->pdata[i];
        if (site->told_elsewhere && !site->node.entry_point)
            continue;
        struct group fresh = {.best = site, .severity = rank(survey, needs, site)};
        if (survey->spec->accept && *survey->spec->accept) {
            struct finding parts = outline(survey, survey->scratch, site);
            fresh.accepted = is_accepted(survey->spec, &parts);
            arena_reset(survey->scratch);
        }
        g_autofree char *key = group_key(site, fresh.severity, fresh.accepted);
        struct group *group = g_hash_table_lookup(by_key, key);
        if (!group) {
            g_ptr_array_add(groups, group = g_memdup2(&fresh, sizeof fresh));
            g_hash_table_insert(by_key, g_steal_pointer(&key), group);
        }
        group->count++;
        if (is_better_example(site, group->best))
            group->best = site;
    }
    return groups;
}

/* As a line of a stack trace. */
static const char *show_step(struct arena *arena, struct step step) {
    const struct node *node = step.node;
    if (!node)
        return "...";
    if (node->entry_point)
        return arena_strdup(arena, node->entry_point->role);
    const struct classfile *file = node->class->file;
    unsigned line = step.offset < 0 ? 0 : classfile_line(file, node->method->code, step.offset);
    const char *place = file->source_file.data ? classfile_decode(arena, file->source_file)
                                               : node->class->loaded->entry->source->name;
    return arena_printf(arena, line ? "%s.%s(%s:%u)" : "%s.%s(%s)",
                        classfile_show_class(arena, file->name),
                        classfile_decode(arena, node->method->name), place, line);
}

/* The usual reason why a class of the Servlet API is absent. */
static const char *namespace_hint(const struct survey *survey, const struct site *site) {
    if (!site->fault->absent)
        return "";
    g_autoptr(GArray) trail = g_array_new(false, false, sizeof(struct trail_step));
    loader_find_class(site_loader(survey, site), site->fault->subject, trail);
    for (size_t i = 0; i < trail->len; i++) {
        const struct trail_step *step = &g_array_index(trail, struct trail_step, i);
        if (step->outcome == OUTCOME_HIDDEN && step->entry->source->group & GROUP_BOTH_APIS)
            return step->entry->source->group & GROUP_JAVAX_API
                       ? " (this is a jakarta app, so it has no javax API)"
                       : " (this is a javax app, so it has no jakarta API)";
    }
    return "";
}

static struct finding describe(struct survey *survey, struct arena *arena,
                               const struct group *group) {
    const struct site *site = group->best;
    struct finding finding = outline(survey, arena, site);
    finding.severity = group->severity;
    finding.accepted = group->accepted;
    finding.count = group->count;
    finding.message =
        arena_printf(arena, "%s%s", site->fault->message, namespace_hint(survey, site));
    const struct entry *fitting = copies_find_fitting(survey, site);
    finding.fitting_jar = fitting ? arena_strdup(arena, fitting->source->name) : NULL;
    const char **path = ARENA_ARRAY(arena, const char *, site->path_length + 1);
    for (; finding.path_length < site->path_length; finding.path_length++)
        path[finding.path_length] = show_step(arena, site->path[finding.path_length]);
    if (site->reach == REACH_NONE && site->kind == SITE_INSTRUCTION)
        path[finding.path_length++] = show_step(arena, (struct step){&site->node, site->offset});
    finding.path = path;
    return finding;
}

static int compare_findings(const void *first, const void *second) {
    const struct finding *a = first, *b = second;
    int order = (int)a->severity - (int)b->severity;
    order = order ? order : g_strcmp0(a->from_jar, b->from_jar);
    order = order ? order : (int)a->reach - (int)b->reach;
    order = order ? order : strcmp(a->from, b->from);
    return order ? order : strcmp(a->target, b->target);
}

static const struct findings *list_findings(struct survey *survey, struct arena *arena) {
    GArray *items =
        ARENA_OWN(arena, g_array_new(false, false, sizeof(struct finding)), g_array_unref);
    copies_report(survey, arena, items);
    for (size_t i = 0; i < items->len; i++) {
        struct finding *finding = &g_array_index(items, struct finding, i);
        finding->accepted = is_accepted(survey->spec, finding);
    }
    g_autoptr(GPtrArray) groups = group_sites(survey);
    for (size_t i = 0; i < groups->len; i++) {
        struct finding finding = describe(survey, arena, groups->pdata[i]);
        g_array_append_val(items, finding);
    }
    for (size_t i = 0; i < items->len; i++)
        if (g_array_index(items, struct finding, i).accepted)
            g_array_index(items, struct finding, i).severity = SEVERITY_INFO;
    g_array_sort(items, compare_findings);
    struct findings *findings = ARENA_NEW(arena, struct findings);
    *findings = (struct findings){survey->unit_count, items->len, (void *)items->data};
    return findings;
}

const struct findings *link_check(struct arena *arena, const struct link_check_spec *spec) {
    struct arena *working = arena_new();
    struct survey *survey = survey_run(working, spec);
    if (!survey_cancelled(survey))
        reach_sites(survey);
    const struct findings *findings =
        survey_cancelled(survey) ? NULL : list_findings(survey, arena);
    arena_free(working);
    return findings;
}
