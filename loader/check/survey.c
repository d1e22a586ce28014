/* Loads, verifies and resolves every class of a loader, and notes where that fails. */
#include "check/survey.h"
#include "hostel/parallel.h"
#include "hostel/verify.h"

enum { BATCH = 16, LONGEST_NAMED_CLASS = 250 };

struct worker {
    struct linker linker;
    struct arena *scratch;
    GArray *trail;
};

struct class_state *survey_state(struct linker *linker, struct link_class *class) {
    if (!class->user)
        class->user = ARENA_NEW(linker->arena, struct class_state);
    return class->user;
}

struct site *survey_new_site(struct linker *linker, enum site_kind kind, struct link_class *class,
                             const struct link_fault *fault) {
    struct site *site = ARENA_NEW(linker->arena, struct site);
    site->node = (struct node){.kind = NODE_SITE, .class = class, .built = true};
    site->kind = kind;
    site->fault = fault;
    site->entry = class ? class->loaded->entry : NULL;
    site->reach = REACH_NONE;
    return site;
}

struct found survey_find_named(const struct loader *loader, struct str text) {
    char name[LONGEST_NAMED_CLASS];
    if (text.len == 0 || text.len > sizeof name)
        return (struct found){0};
    for (size_t i = 0; i < text.len; i++) {
        if (text.data[i] == ' ' || text.data[i] == '/')
            return (struct found){0};
        name[i] = (char)(text.data[i] == '.' ? '/' : text.data[i]);
    }
    return loader_find_class(loader, (struct str){name, text.len}, NULL);
}

struct resolution survey_load_named(struct survey *survey, struct str binary_name) {
    char *name = g_strdelimit(arena_cstr(survey->linker.arena, binary_name), ".", '/');
    return link_load(&survey->linker, survey->spec->loader, str_from(name));
}

struct verifying {
    struct linker *linker;
    const struct loader *loader;
    struct str failed; /* the last class that the verifier asked for in vain */
};

static struct loaded_class *load_for_verifier(void *arg, struct str name,
                                              const struct class_fault **fault) {
    struct verifying *state = arg;
    struct link_class *class = link_try_load(state->linker, state->loader, name, fault);
    if (!class)
        state->failed = arena_copy(state->linker->arena, name);
    return class ? (struct loaded_class *)class->loaded : NULL;
}

const struct link_fault *survey_verify(struct linker *linker, struct arena *scratch,
                                       struct link_class *class) {
    struct verifying state = {.linker = linker, .loader = class->loaded->loader};
    const struct class_fault *cause =
        verify_bytecode(scratch, class->loaded, (struct class_lookup){load_for_verifier, &state});
    if (!cause)
        return NULL;
    const struct link_fault *needed =
        state.failed.data ? link_load(linker, state.loader, state.failed).fault : NULL;
    if (!needed || needed->error != link_error_of(cause))
        return link_fault_new(linker, link_error_of(cause),
                              (struct member_ref){.owner = class->file->name}, "%s",
                              cause->message);
    struct link_fault *fault = ARENA_NEW(linker->arena, struct link_fault);
    *fault = *needed;
    fault->message = arena_printf(linker->arena, "%s; the verifier needs it before %s can run",
                                  needed->message, link_show(linker, class));
    return fault;
}

static struct site **resolve_code(struct linker *linker, struct link_class *class,
                                  const struct member *method, struct site **tail) {
    struct instruction in;
    for (size_t at = 0; bytecode_decode(method->code->bytecode, at, &in); at += in.length) {
        if (bytecode_opcodes[in.opcode].operands != OPERANDS_CONSTANT ||
            classfile_tag(class->file, in.index) == CONSTANT_STRING)
            continue;
        struct link_use use = {class, method, in.opcode, in.index};
        const struct link_fault *fault =
            link_check_use(linker, use, link_resolve(linker, class, in.index));
        if (!fault)
            continue;
        struct site *site = *tail = survey_new_site(linker, SITE_INSTRUCTION, class, fault);
        site->node.method = method;
        site->use = use;
        site->offset = (uint16_t)at;
        tail = &site->next;
    }
    return tail;
}

static struct site *find_gaps(struct linker *linker, struct link_class *class) {
    struct site *gaps = NULL, **tail = &gaps;
    if (class->file->flags & (ACC_ABSTRACT | ACC_INTERFACE))
        return NULL;
    for (struct supertype_walk walk = {.start = class}; link_next_supertype(&walk);) {
        const struct classfile *file = walk.current->file;
        bool is_interface = link_is_interface(walk.current);
        for (size_t i = 0; file->flags & (ACC_ABSTRACT | ACC_INTERFACE) && i < file->method_count;
             i++) {
            const struct member *method = &file->methods[i];
            if (!link_is_virtual(method) || !(is_interface || method->flags & ACC_ABSTRACT))
                continue;
            const struct link_fault *fault = link_select(linker, class, walk.current, method).fault;
            if (!fault)
                continue;
            struct site *gap = *tail = survey_new_site(linker, SITE_GAP, class, fault);
            gap->node.holder = walk.current;
            gap->node.method = method;
            tail = &gap->next;
        }
    }
    return gaps;
}

static void survey_class(struct linker *linker, struct arena *scratch, struct link_class *class) {
    struct class_state *state = survey_state(linker, class);
    state->surveyed = true;
    const struct link_fault *fault = survey_verify(linker, scratch, class);
    if (!fault)
        fault = link_check_overrides(linker, class);
    if (fault)
        state->link_site = survey_new_site(linker, SITE_LINK, class, fault);
    struct site **tail = &state->instruction_sites;
    for (size_t i = 0; i < class->file->method_count; i++)
        if (class->file->methods[i].code)
            tail = resolve_code(linker, class, &class->file->methods[i], tail);
    if (state->instruction_sites)
        state->first_sites = ARENA_ARRAY(linker->arena, struct site *, class->file->method_count);
    for (struct site *site = state->instruction_sites; site; site = site->next) {
        struct site **first = &state->first_sites[site->node.method - class->file->methods];
        *first = *first ? *first : site;
    }
    state->gaps = find_gaps(linker, class);
}

static void collect_sites(struct survey *survey, const struct class_state *state) {
    struct site *lists[] = {state->link_site, state->instruction_sites, state->gaps};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        for (struct site *site = lists[i]; site; site = site->next)
            g_ptr_array_add(survey->sites, site);
}

struct class_state *survey_visit(struct survey *survey, struct link_class *class) {
    struct class_state *state = survey_state(&survey->linker, class);
    if (!state->surveyed && !survey_is_opaque(survey, class)) {
        survey_class(&survey->linker, survey->scratch, class);
        collect_sites(survey, state);
    }
    return state;
}

static void survey_unit(struct worker *worker, struct unit *unit) {
    arena_reset(worker->scratch);
    copies_compare(unit, worker->trail, worker->scratch);
    if (!unit->wins)
        return;
    struct resolution loaded =
        link_load(&worker->linker, unit->entry->source->loader, entry_class_name(unit->entry));
    unit->class = loaded.class;
    if (loaded.class) {
        survey_class(&worker->linker, worker->scratch, loaded.class);
    } else {
        unit->load_site = survey_new_site(&worker->linker, SITE_LOAD, NULL, loaded.fault);
        unit->load_site->entry = unit->entry;
    }
}

struct batches {
    struct survey *survey;
    struct worker *workers;
};

static void survey_batch(size_t batch, size_t worker, void *arg) {
    const struct batches *batches = arg;
    struct survey *survey = batches->survey;
    size_t end = MIN((batch + 1) * BATCH, survey->unit_count);
    for (size_t i = batch * BATCH; i < end && !survey_cancelled(survey); i++)
        survey_unit(&batches->workers[worker], &survey->units[i]);
}

static void add_unit(const struct entry *entry, void *units) {
    struct unit unit = {.entry = entry};
    if (entry_class_name(entry).data)
        g_array_append_val(units, unit);
}

static struct arena *child_arena(struct arena *parent) {
    return ARENA_OWN(parent, arena_new(), arena_free);
}

static void survey_units(struct survey *survey) {
    struct arena *arena = survey->linker.arena;
    size_t width = parallel_width();
    struct batches batches = {survey, ARENA_ARRAY(arena, struct worker, width)};
    for (size_t i = 0; i < width; i++)
        batches.workers[i] = (struct worker){
            {survey->linker.table, child_arena(arena), survey->linker.exports, NULL},
            child_arena(arena),
            ARENA_OWN(arena, g_array_new(false, false, sizeof(struct trail_step)), g_array_unref)};
    size_t count = (survey->unit_count + BATCH - 1) / BATCH;
    if (survey->spec->single_threaded)
        for (size_t i = 0; i < count; i++)
            survey_batch(i, 0, &batches);
    else
        parallel_for(count, survey_batch, &batches);
}

struct survey *survey_run(struct arena *arena, const struct link_check_spec *spec) {
    struct class_table *table = class_table_new(jdk_release(spec->loader->jdk));
    GArray *units = ARENA_OWN(arena, g_array_new(false, false, sizeof(struct unit)), g_array_unref);
    loader_each_entry(spec->loader, STR(""), add_unit, units);
    struct survey *survey = ARENA_NEW(arena, struct survey);
    *survey = (struct survey){
        .spec = spec,
        .linker = {ARENA_OWN(arena, table, class_table_free), arena, spec->exports, NULL},
        .scratch = child_arena(arena),
        .units = (void *)units->data,
        .unit_count = units->len,
        .sites = ARENA_OWN(arena, g_ptr_array_new(), g_ptr_array_unref),
        .load_sites = ARENA_OWN(arena, g_hash_table_new(NULL, NULL), g_hash_table_unref),
    };
    survey_units(survey);
    for (const struct unit *unit = survey->units; unit < survey->units + units->len; unit++) {
        if (unit->class) {
            collect_sites(survey, unit->class->user);
        } else if (unit->load_site) {
            g_ptr_array_add(survey->sites, unit->load_site);
            g_hash_table_insert(survey->load_sites, (void *)unit->entry, unit->load_site);
        }
    }
    return survey;
}
