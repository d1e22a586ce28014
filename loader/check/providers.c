/* Classes that are made with no `new`: those in service files, and those that are injected. */
#include "check/survey.h"

enum { SERVICE_FILE_LIMIT = 1 << 20 };

#define SERVICES "META-INF/services/"

GPtrArray *providers_listed(struct survey *survey, const struct entry *list) {
    GPtrArray *classes = g_ptr_array_new();
    struct bytes content;
    struct error ignored;
    if (list->is_directory || (list->stored && list->stored->size > SERVICE_FILE_LIMIT) ||
        !entry_read(list, survey->linker.arena, &content, &ignored))
        return classes;
    for (struct str rest = str_from_bytes(content); rest.data;) {
        struct str line = str_split(&rest, '\n');
        struct str name = str_trim(str_split(&line, '#'));
        struct link_class *class = name.len ? survey_load_named(survey, name).class : NULL;
        if (class && !survey_is_opaque(survey, class))
            g_ptr_array_add(classes, class);
    }
    return classes;
}

static void read_service_file(const struct entry *entry, void *arg) {
    struct survey *survey = arg;
    struct arena *arena = survey->linker.arena;
    struct str *service = ARENA_NEW(arena, struct str);
    *service =
        str_from(g_strdelimit(arena_strdup(arena, entry->name.data + strlen(SERVICES)), ".", '/'));
    GPtrArray *providers = g_hash_table_lookup(survey->services, service);
    if (!providers) {
        providers = ARENA_OWN(arena, g_ptr_array_new(), g_ptr_array_unref);
        g_hash_table_insert(survey->services, service, providers);
    }
    g_autoptr(GPtrArray) classes = providers_listed(survey, entry);
    for (size_t i = 0; i < classes->len; i++)
        g_ptr_array_add(providers, graph_class_node(survey, classes->pdata[i], NODE_MADE));
}

/* Lambdas implement such an interface too, and are in no class file. */
static bool is_functional(const struct link_class *type) {
    size_t abstract = 0;
    for (size_t i = 0; i < type->file->method_count; i++)
        abstract += (type->file->methods[i].flags & ACC_ABSTRACT) != 0;
    return link_is_interface(type) && abstract <= 1;
}

static void note_implementation(struct survey *survey, struct link_class *class) {
    if (class->file->flags & (ACC_ABSTRACT | ACC_INTERFACE))
        return;
    for (struct supertype_walk walk = {.start = class}; link_next_supertype(&walk);) {
        struct class_state *state = survey_state(&survey->linker, walk.current);
        state->sole_implementation =
            state->implemented || is_functional(walk.current) ? NULL : class;
        state->implemented = true;
    }
}

void providers_find(struct survey *survey) {
    struct arena *arena = survey->linker.arena;
    survey->services =
        ARENA_OWN(arena, g_hash_table_new(str_key_hash, str_key_equal), g_hash_table_unref);
    loader_each_entry(survey->spec->loader, STR(SERVICES), read_service_file, survey);
    for (size_t i = 0; i < survey->unit_count; i++)
        if (survey->units[i].class)
            note_implementation(survey, survey->units[i].class);
}
