/* Building a loader: opening its sources in parallel and joining them under one index. */
#include <stdlib.h>

#include "bundle/wiring.h"
#include "delegation/internal.h"
#include "hostel/files.h"
#include "hostel/parallel.h"

/* A plain class path may name any folder, even a home directory. Past this it is asked live. */
enum { PLAIN_FOLDER_LIMIT = 100000 };

struct build {
    const struct loader_spec *spec;
    struct loader_state *state;
    GArray *specs;
    struct draft *opened; /* one for each of `specs` */
    char **failures;
    GArray *drafts;    /* in their final order */
    GHashTable *paths; /* of those, so that Class-Path adds none twice */
};

static struct loader_state *state_new(const struct loader_spec *spec, const struct jdk *jdk) {
    struct arena *arena = arena_new();
    struct loader_state *state = ARENA_NEW(arena, struct loader_state);
    state->public = (struct loader){.name = arena_strdup(arena, spec->name),
                                    .kind = spec->kind,
                                    .policy = spec->policy,
                                    .sees = spec->sees,
                                    .parent = spec->parent ? loader_ref(spec->parent) : NULL,
                                    .jdk = jdk};
    state->references = 1;
    g_mutex_init(&state->lock);
    state->arena = arena;
    state->index = name_table_new(arena, 0);
    state->folders = ARENA_OWN(arena, g_ptr_array_new(), g_ptr_array_unref);
    state->fallbacks =
        ARENA_OWN(arena, g_array_new(FALSE, FALSE, sizeof(struct fallback)), g_array_unref);
    return state;
}

struct loader *loader_new_platform(struct jdk *jdk) {
    struct loader_spec spec = {.name = "bootstrap", .kind = LOADER_BOOTSTRAP};
    struct loader_state *bootstrap = state_new(&spec, jdk);
    ARENA_OWN(bootstrap->arena, jdk, jdk_close);
    spec = (struct loader_spec){.name = "platform", .kind = LOADER_PLATFORM};
    struct loader *platform = &state_new(&spec, jdk)->public;
    platform->parent = &bootstrap->public;
    return platform;
}

bool loader_list_jars(struct arena *arena, const char *folder, GArray *specs, struct error *err) {
    g_autoptr(GPtrArray) names = folder_list(folder, err);
    for (size_t i = 0; names && i < names->len; i++) {
        const char *name = names->pdata[i];
        struct source_spec spec = {.path = arena_printf(arena, "%s/%s", folder, name)};
        /* macOS keeps a file's attributes in one named "._" and the rest. */
        if (source_has_jar_suffix(name) && !g_str_has_prefix(name, "._"))
            g_array_append_val(specs, spec);
    }
    return names;
}

static void open_one(size_t item, size_t worker G_GNUC_UNUSED, void *arg) {
    struct build *build = arg;
    struct draft *draft = &build->opened[item];
    bool is_plain = build->spec->kind == LOADER_PLAIN;
    struct error err;
    if (!source_open(draft, &g_array_index(build->specs, struct source_spec, item),
                     jdk_release(build->state->public.jdk),
                     is_plain ? PLAIN_FOLDER_LIMIT : ARCHIVE_MAX_ENTRIES, &err))
        build->failures[item] = arena_strdup(draft->arena, err.message);
    else if (draft->is_partial && !is_plain)
        build->failures[item] =
            arena_printf(draft->arena, "%s has more entries than the limit of %d",
                         draft->source.path, ARCHIVE_MAX_ENTRIES);
}

/* Class-Path holds URLs, relative to the jar. NULL for one that is not a local file. */
static char *class_path_target(const struct source *jar, const char *reference) {
    g_autofree char *url = g_uri_resolve_relative(jar->url, reference, G_URI_FLAGS_ENCODED, NULL);
    g_autofree char *path = url ? g_filename_from_uri(url, NULL, NULL) : NULL;
    return path ? g_canonicalize_filename(path, NULL) : NULL;
}

/* Pushes them last first. */
static void push_class_path(const struct source *jar, GPtrArray *pending) {
    const char *header = manifest_get(jar->manifest, "Class-Path");
    if (!header || jar->kind != SOURCE_JAR)
        return;
    g_auto(GStrv) references = g_strsplit_set(header, " \t", -1);
    for (size_t i = g_strv_length(references); i-- > 0;) {
        char *path = *references[i] ? class_path_target(jar, references[i]) : NULL;
        if (path)
            g_ptr_array_add(pending, path);
    }
}

static void add_draft(struct build *build, const struct draft *draft, GPtrArray *pending) {
    g_array_append_vals(build->drafts, draft, 1);
    if (build->spec->follow_class_path) {
        g_hash_table_add(build->paths, (void *)draft->source.path);
        push_class_path(&draft->source, pending);
    }
}

/* As in Java, what a manifest names follows its jar, and is passed over if it cannot be read. */
static void add_with_class_path(struct build *build, const struct draft *first) {
    if (g_hash_table_contains(build->paths, first->source.path))
        return;
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    add_draft(build, first, pending);
    while (pending->len > 0) {
        g_autofree char *path = g_ptr_array_steal_index(pending, pending->len - 1);
        if (g_hash_table_contains(build->paths, path) || !g_file_test(path, G_FILE_TEST_EXISTS))
            continue;
        struct source_spec spec = {.path = path, .group = first->source.group};
        struct draft draft;
        struct error ignored;
        if (source_open(&draft, &spec, jdk_release(build->state->public.jdk), 0, &ignored))
            add_draft(build, &draft, pending);
        ARENA_OWN(build->state->arena, draft.arena, arena_free);
    }
}

/* Goes backwards, so that each entry displaces, and so shadows, the copy in a later source. */
static void index_sources(struct loader_state *state, const struct draft *drafts, size_t count) {
    struct source *sources = ARENA_ARRAY(state->arena, struct source, count);
    size_t total = 0;
    for (size_t i = 0; i < count; i++) {
        sources[i] = drafts[i].source;
        sources[i].loader = &state->public;
        sources[i].position = i;
        total += sources[i].entry_count;
        state->has_partial_index |= drafts[i].is_partial;
        if (sources[i].kind == SOURCE_FOLDER)
            g_ptr_array_add(state->folders, &sources[i]);
    }
    state->index = name_table_new(state->arena, total);
    for (size_t i = count; i-- > 0;) {
        for (size_t j = 0; j < sources[i].entry_count; j++) {
            struct entry *entry = (struct entry *)&sources[i].entries[j];
            entry->source = &sources[i];
            entry->shadowed = name_table_put(&state->index, entry, entry->hash);
        }
    }
    state->public.sources = sources;
    state->public.source_count = count;
}

static bool open_sources(struct build *build, struct error *err) {
    size_t count = build->specs->len;
    g_autofree struct draft *opened = build->opened = g_new(struct draft, count);
    g_autofree char **failures = build->failures = g_new0(char *, count);
    parallel_for(count, open_one, build);
    bool ok = true;
    for (size_t i = 0; i < count; i++) {
        ARENA_OWN(build->state->arena, opened[i].arena, arena_free);
        if (ok && failures[i])
            ok = error_set(err, "%s", failures[i]);
        if (ok)
            add_with_class_path(build, &opened[i]);
    }
    return ok;
}

struct loader *loader_new(const struct loader_spec *spec, struct error *err) {
    struct loader_state *state = state_new(spec, spec->parent->jdk);
    g_autoptr(GArray) specs = g_array_new(FALSE, FALSE, sizeof(struct source_spec));
    g_autoptr(GArray) drafts = g_array_new(FALSE, FALSE, sizeof(struct draft));
    g_autoptr(GHashTable) paths = g_hash_table_new(g_str_hash, g_str_equal);
    g_array_append_vals(specs, spec->sources, (guint)spec->source_count);
    struct build build = {spec, state, specs, .drafts = drafts, .paths = paths};
    if ((spec->jar_folder && !loader_list_jars(state->arena, spec->jar_folder, specs, err)) ||
        !open_sources(&build, err)) {
        loader_unref(&state->public);
        return NULL;
    }
    index_sources(state, (const struct draft *)drafts->data, drafts->len);
    return &state->public;
}

struct loader *loader_ref(struct loader *loader) {
    state_of(loader)->references++;
    return loader;
}

void loader_unref(struct loader *loader) {
    if (loader && loader->wiring)
        wiring_unref_loader(loader);
    else if (loader && --state_of(loader)->references == 0)
        loader_destroy(loader);
}

void loader_destroy(struct loader *loader) {
    struct loader_state *state = state_of(loader);
    struct loader *parent = loader->parent;
    g_mutex_clear(&state->lock);
    arena_free(state->arena);
    loader_unref(parent);
}

void loader_set_sees(struct loader *loader, unsigned sees) {
    loader->sees = sees;
}

void loader_add_fallback(struct loader *loader, const char *const *prefixes,
                         struct loader *(*provider)(void *arg), void *arg) {
    struct fallback fallback = {prefixes, provider, arg, REASON_FALLBACK};
    g_array_append_val(state_of(loader)->fallbacks, fallback);
}

void loader_add_override(struct loader *loader, const char *const *prefixes,
                         struct loader *(*provider)(void *arg), void *arg) {
    struct fallback override = {prefixes, provider, arg, REASON_API};
    g_array_append_val(state_of(loader)->fallbacks, override);
}

const struct entry *loader_entry(const struct loader *loader, struct str name) {
    name.len -= str_ends_with(name, STR("/"));
    return name_table_get(&state_of(loader)->index, name, name_hash(name));
}

void loader_each_entry(const struct loader *loader, struct str prefix,
                       void (*visit)(const struct entry *entry, void *arg), void *arg) {
    for (size_t i = 0; i < loader->source_count; i++) {
        const struct source *source = &loader->sources[i];
        for (size_t j = 0; j < source->entry_count; j++)
            if (str_starts_with(source->entries[j].name, prefix))
                visit(&source->entries[j], arg);
    }
}
