/* A source's result is text, the same in memory and on disk. Each class entry, in order, has a
 * record: a digit for its mentions, its name, and the runs of supertypes and annotations. A class
 * that cannot be read is the one byte UNREADABLE. */
#include "webapp/scan/scan.h"

#include "hostel/parallel.h"
#include "log/log.h"

enum { UNREADABLE = '-', BATCH_ENTRIES = 128 };

struct batch {
    const struct source *source;
    size_t first, end;
    GString *records;
};

char *internal_name(struct arena *arena, const char *binary_name) {
    return g_strdelimit(arena_strdup(arena, binary_name), ".", '/');
}

const struct entry *source_file(const struct source *source, struct str name) {
    const struct entry *entry = loader_entry(source->loader, name);
    while (entry && entry->source != source)
        entry = entry->shadowed;
    return entry && !entry->is_directory ? entry : NULL;
}

struct scan *scan_new(struct webapp *app, struct arena *arena) {
    struct scan *scan = ARENA_NEW(arena, struct scan);
    *scan = (struct scan){app, arena,
                          ARENA_ARRAY(arena, struct scanned_class *, app->loader->source_count),
                          ARENA_OWN(arena, g_hash_table_new(NULL, NULL), g_hash_table_unref)};
    return scan;
}

static void append_name(GString *records, struct str name) {
    if (name.len && !memchr(name.data, 0, name.len))
        g_string_append_c(g_string_append_len(records, name.data, (gssize)name.len), 0);
}

static unsigned find_mentions(struct bytes bytes) {
    static const char package[] = "/servlet/";
    unsigned mentions = 0;
    struct str text = str_from_bytes(bytes);
    for (const char *at = text.data;
         (at = memmem(at, (size_t)(text.data + text.len - at), package, sizeof package - 1));
         at++) {
        struct str before = str_slice(text, 0, (size_t)(at - text.data));
        mentions |= (unsigned)str_ends_with(before, STR("jakarta")) << NAMESPACE_JAKARTA;
        mentions |= (unsigned)str_ends_with(before, STR("javax")) << NAMESPACE_JAVAX;
    }
    return mentions;
}

static void write_record(GString *records, const struct entry *entry, struct arena *scratch,
                         const char *app_name) {
    struct bytes bytes;
    struct class_skim skim;
    struct error err;
    err.kind = NULL;
    bool readable =
        entry_read(entry, scratch, &bytes, &err) && class_skim(scratch, bytes, &skim, &err);
    if (!readable)
        log_warning(app_name, "%s in %s is left out of the scan for annotations: %s",
                    entry->name.data, entry->source->name, err.message);
    if (!readable || !skim.name.len || !str_equal(skim.name, entry_class_name(entry))) {
        g_string_append_c(records, UNREADABLE);
        return;
    }
    g_string_append_c(records, (char)('0' + find_mentions(bytes)));
    append_name(records, skim.name);
    if (!str_equal(skim.super_name, STR("java/lang/Object")))
        append_name(records, skim.super_name);
    for (size_t i = 0; i < skim.interface_count; i++)
        append_name(records, skim.interfaces[i]);
    g_string_append_c(records, 0);
    struct str previous = {0};
    for (const struct annotation_use *use = skim.annotations; use; use = use->next) {
        if (!str_equal(use->type, previous))
            append_name(records, use->type);
        previous = use->type;
    }
    g_string_append_c(records, 0);
}

static const char *skip_run(const char *run) {
    while (*run)
        run += strlen(run) + 1;
    return run + 1;
}

static const char *read_record(const char *at, const struct entry *entry,
                               struct scanned_class *type) {
    if (*at == UNREADABLE)
        return at + 1;
    type->entry = entry;
    type->mentions = (unsigned)(*at - '0');
    type->name = at + 1;
    type->supertypes = type->name + strlen(type->name) + 1;
    type->annotations = skip_run(type->supertypes);
    return skip_run(type->annotations);
}

static void adopt_result(struct scan *scan, const struct source *source, const char *at) {
    struct scanned_class *classes =
        ARENA_ARRAY(scan->arena, struct scanned_class, source->entry_count + 1);
    for (size_t i = 0; i < source->entry_count; i++)
        if (entry_class_name(&source->entries[i]).data)
            at = read_record(at, &source->entries[i], &classes[i]);
    scan->sources[source->position] = classes;
}

struct job {
    const char *app_name;
    GArray *batches;
};

static void scan_batch(size_t item, size_t worker G_GNUC_UNUSED, void *arg) {
    const struct job *job = arg;
    struct batch *batch = &g_array_index(job->batches, struct batch, item);
    struct arena *scratch = arena_new();
    batch->records = g_string_new(NULL);
    for (size_t i = batch->first; i < batch->end; i++) {
        if (entry_class_name(&batch->source->entries[i]).data) {
            write_record(batch->records, &batch->source->entries[i], scratch, job->app_name);
            arena_reset(scratch);
        }
    }
    arena_free(scratch);
}

/* A jar of a few classes is scanned sooner than its result is found. */
static const char *cache_for(const struct scan *scan, const struct source *source) {
    return source->kind == SOURCE_JAR && source->entry_count > 16 ? scan->app->spec.cache_dir
                                                                  : NULL;
}

static void plan_source(struct scan *scan, const struct source *source, GArray *batches) {
    if (scan->sources[source->position])
        return;
    struct str kept = scan_cache_load(scan->arena, cache_for(scan, source), source);
    if (kept.data || !source->entry_count) {
        adopt_result(scan, source, kept.data);
        return;
    }
    for (size_t first = 0; first < source->entry_count; first += BATCH_ENTRIES) {
        struct batch batch = {source, first, MIN(first + BATCH_ENTRIES, source->entry_count), NULL};
        g_array_append_val(batches, batch);
    }
}

void scan_sources(struct scan *scan, const GPtrArray *fragments) {
    const struct source *sources = scan->app->loader->sources;
    g_autoptr(GArray) batches = g_array_new(false, false, sizeof(struct batch));
    plan_source(scan, &sources[0], batches);
    for (size_t i = 0; fragments && i < fragments->len; i++) {
        const struct fragment *fragment = fragments->pdata[i];
        if (fragment->source_index)
            plan_source(scan, &sources[fragment->source_index], batches);
    }
    parallel_for(batches->len, scan_batch, &(struct job){scan->app->spec.name, batches});

    g_autoptr(GString) joined = g_string_new(NULL);
    const char *grown_cache = NULL;
    for (size_t i = 0; i < batches->len; i++) {
        struct batch *batch = &g_array_index(batches, struct batch, i);
        g_string_append_len(joined, batch->records->str, (gssize)batch->records->len);
        g_string_free(batch->records, true);
        if (batch->end < batch->source->entry_count)
            continue;
        struct str result = arena_copy(scan->arena, (struct str){joined->str, joined->len});
        g_string_truncate(joined, 0);
        adopt_result(scan, batch->source, result.data);
        if (cache_for(scan, batch->source)) {
            grown_cache = scan->app->spec.cache_dir;
            scan_cache_store(grown_cache, batch->source, result);
        }
    }
    if (grown_cache)
        scan_cache_trim(grown_cache);
}

static GPtrArray *new_list(struct scan *scan) {
    return ARENA_OWN(scan->arena, g_ptr_array_new(), g_ptr_array_unref);
}

GPtrArray *scan_classes(struct scan *scan, size_t source_index) {
    const struct loader *loader = scan->app->loader;
    GPtrArray *classes = new_list(scan);
    for (size_t i = 0; i < loader->sources[source_index].entry_count; i++) {
        struct scanned_class *type = &scan->sources[source_index][i];
        if (type->entry && loader_entry(loader, type->entry->name) == type->entry)
            g_ptr_array_add(classes, type);
    }
    return classes;
}

static const struct scanned_class *read_single(struct scan *scan, const struct entry *entry) {
    struct scanned_class *type = g_hash_table_lookup(scan->singles, entry);
    if (type)
        return type;
    g_autoptr(GString) record = g_string_new(NULL);
    struct arena *scratch = arena_new();
    write_record(record, entry, scratch, scan->app->spec.name);
    arena_free(scratch);
    type = ARENA_NEW(scan->arena, struct scanned_class);
    read_record(arena_cstr(scan->arena, (struct str){record->str, record->len}), entry, type);
    g_hash_table_insert(scan->singles, (void *)entry, type);
    return type;
}

const struct scanned_class *scan_find(struct scan *scan, const char *name) {
    const struct entry *entry = loader_find_class(scan->app->loader, str_from(name), NULL).entry;
    if (!entry)
        return NULL;
    const struct source *source = entry->source;
    const struct scanned_class *type =
        source->loader == scan->app->loader && scan->sources[source->position]
            ? &scan->sources[source->position][entry - source->entries]
            : read_single(scan, entry);
    return type->entry ? type : NULL;
}

GPtrArray *scan_lineage(struct scan *scan, const char *name) {
    GPtrArray *lineage = new_list(scan);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    const struct scanned_class *type = scan_find(scan, name);
    if (type && g_hash_table_add(seen, (void *)type))
        g_ptr_array_add(lineage, (void *)type);
    for (size_t i = 0; i < lineage->len; i++)
        NAMES_EACH (super, ((struct scanned_class *)lineage->pdata[i])->supertypes)
            if ((type = scan_find(scan, super)) && g_hash_table_add(seen, (void *)type))
                g_ptr_array_add(lineage, (void *)type);
    return lineage;
}
