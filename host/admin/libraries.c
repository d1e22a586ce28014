#include "admin/libraries.h"

#include "admin/describe.h"

struct matrix {
    struct arena *arena;
    GHashTable *described; /* struct source to its JSON, since apps share most of theirs */
    GHashTable *samples;   /* struct source to its struct str, likewise */
    json_t *rows;          /* library name to app name to cell */
};

static json_t *described(struct matrix *matrix, const struct source *source) {
    json_t *json = g_hash_table_lookup(matrix->described, source);
    if (!json) {
        json = describe_source(source, matrix->arena);
        json_object_set_new(json, "loader", describe_loader(source->loader));
        g_hash_table_insert(matrix->described, (void *)source, json);
    }
    return json;
}

/* One class stands for a jar: that with the shortest name, which its other releases likely have. */
static struct str sample_class(const struct source *source) {
    struct str sample = {0};
    for (size_t i = 0; i < source->entry_count; i++) {
        struct str name = entry_class_name(&source->entries[i]);
        if (name.data && (!sample.data || name.len < sample.len))
            sample = name;
    }
    return sample;
}

static struct str sample_of(struct matrix *matrix, const struct source *source) {
    struct str *sample = g_hash_table_lookup(matrix->samples, source);
    if (!sample) {
        sample = ARENA_NEW(matrix->arena, struct str);
        *sample = sample_class(source);
        g_hash_table_insert(matrix->samples, (void *)source, sample);
    }
    return *sample;
}

static json_t *member(json_t *object, const char *key) {
    if (!json_object_get(object, key))
        json_object_set_new(object, key, json_object());
    return json_object_get(object, key);
}

static void add_jar(struct matrix *matrix, const char *app, const struct loader *loader,
                    const struct source *jar) {
    struct str sample = sample_of(matrix, jar);
    struct found found = sample.data ? loader_find_class(loader, sample, NULL) : (struct found){0};
    const struct source *winner = sample.data ? (found.entry ? found.entry->source : NULL) : jar;
    const char *library = json_string_value(json_object_get(described(matrix, jar), "library"));
    if (!winner || !library)
        return;
    json_t *cell = member(member(matrix->rows, library), app);
    if (!json_object_get(cell, "gets"))
        json_object_update_new(
            cell, json_pack("{s:O, s:o, s:[]}", "gets", described(matrix, winner), "class",
                            json_text(sample.data ? g_strdelimit(arena_cstr(matrix->arena, sample),
                                                                 "/", '.')
                                                  : NULL),
                            "shadowed"));
    if (json_object_get(cell, "gets") != described(matrix, jar))
        json_array_append(json_object_get(cell, "shadowed"), described(matrix, jar));
}

static void add_app(struct matrix *matrix, const char *app, const struct loader *loader) {
    GPtrArray *loaders = loaders_in_reach(loader, matrix->arena);
    for (size_t i = 0; i < loaders->len; i++) {
        const struct loader *reached = loaders->pdata[i];
        for (size_t j = 0; j < reached->source_count; j++)
            if (reached->sources[j].kind == SOURCE_JAR && reached->sources[j].group == GROUP_PUBLIC)
                add_jar(matrix, app, loader, &reached->sources[j]);
    }
}

static void release_json(void *json) {
    json_decref(json);
}

void libraries_show(const struct call *call) {
    g_autoptr(GHashTable) sources = g_hash_table_new_full(NULL, NULL, NULL, release_json);
    g_autoptr(GPtrArray) apps = deployer_apps(call->admin->deployer);
    g_autoptr(GHashTable) samples = g_hash_table_new(NULL, NULL);
    struct matrix matrix = {call->arena, sources, samples, json_object()};
    json_t *names = json_array();
    for (size_t i = 0; i < apps->len; i++) {
        struct app *app = apps->pdata[i];
        const struct instance *running = app_status(app, call->arena).running;
        if (running) {
            json_array_append_new(names, json_string(app->name));
            add_app(&matrix, app->name, running->webapp->loader);
        }
    }
    call_reply(call, 200, json_pack("{s:o, s:o}", "apps", names, "libraries", matrix.rows));
}
