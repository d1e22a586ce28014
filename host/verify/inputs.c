#include "verify/inputs.h"

#include <sys/stat.h>

#include "hostel/parallel.h"
#include "jvm/runtime.h"

/* Archives that keep their classes and jars in a folder: WARs, and Spring Boot's jars. */
static const struct layout {
    const char *classes, *jars;
} layouts[] = {{"WEB-INF/classes/", "WEB-INF/lib/"}, {"BOOT-INF/classes/", "BOOT-INF/lib/"}};

static bool has_suffix(struct str name, struct str suffix) {
    return name.len >= suffix.len &&
           str_equal_nocase(str_slice(name, name.len - suffix.len, name.len), suffix);
}

static bool is_archive_name(struct str name) {
    return has_suffix(name, STR(".jar")) || has_suffix(name, STR(".war"));
}

struct loader *inputs_open_class_path(const char *class_path, struct error *err) {
    g_autofree char *jdk_home = runtime_find_jdk(NULL, err);
    return jdk_home ? loader_new_class_path(class_path, NULL, jdk_home, err) : NULL;
}

static void add_source(GArray *sources, struct source_spec source) {
    g_array_append_val(sources, source);
}

static bool list_layout(struct archive *archive, const struct layout *layout, GArray *sources,
                        struct arena *arena, struct error *err) {
    size_t count;
    const struct archive_entry *entries = archive_entries(archive, &count);
    for (size_t i = 0; i < count; i++)
        if (str_starts_with(entries[i].name, str_from(layout->classes))) {
            add_source(sources,
                       (struct source_spec){.archive = archive, .prefix = layout->classes});
            break;
        }
    for (size_t i = 0; i < count; i++) {
        if (!str_starts_with(entries[i].name, str_from(layout->jars)) ||
            !has_suffix(entries[i].name, STR(".jar")))
            continue;
        struct archive *jar = archive_open_nested(archive, &entries[i], err);
        if (!jar)
            return false;
        add_source(sources, (struct source_spec){.archive = ARENA_OWN(arena, jar, archive_unref)});
    }
    return true;
}

static bool list_archive(struct unit *unit, GArray *sources, struct arena *arena,
                         struct error *err) {
    struct archive *archive = archive_open(unit->path, err);
    if (!archive)
        return false;
    ARENA_OWN(arena, archive, archive_unref);
    for (size_t i = 0; i < G_N_ELEMENTS(layouts); i++)
        if (!list_layout(archive, &layouts[i], sources, arena, err))
            return false;
    unit->is_webapp = sources->len > 0;
    add_source(sources, (struct source_spec){.archive = archive});
    return true;
}

static struct loader *open_loader(struct unit *unit, struct arena *arena, struct error *err) {
    g_autoptr(GArray) sources = g_array_new(false, false, sizeof(struct source_spec));
    struct loader_spec spec = {
        .name = unit->source, .policy = POLICY_CHILD_FIRST, .parent = unit->inputs->class_path};
    if (unit->is_folder) {
        const char *classes = unit->path;
        unit->is_webapp =
            g_file_test(arena_printf(arena, "%s/WEB-INF", classes), G_FILE_TEST_IS_DIR);
        if (unit->is_webapp) {
            classes = arena_printf(arena, "%s/WEB-INF/classes", unit->path);
            spec.jar_folder = arena_printf(arena, "%s/WEB-INF/lib", unit->path);
        }
        add_source(sources, (struct source_spec){.path = classes});
    } else if (!list_archive(unit, sources, arena, err)) {
        return NULL;
    }
    spec.sources = (const struct source_spec *)(void *)sources->data;
    spec.source_count = sources->len;
    return loader_new(&spec, err);
}

static void open_unit(size_t item, size_t worker G_GNUC_UNUSED, void *arg) {
    struct unit *unit = ((struct unit **)arg)[item];
    struct arena *arena = arena_new();
    struct error err = {0};
    unit->loader = open_loader(unit, arena, &err);
    if (!unit->loader)
        unit->failure = g_strdup(err.message);
    arena_free(arena);
}

static void add_unit(struct inputs *inputs, const char *source, const char *path, bool is_folder) {
    struct unit *unit = g_new(struct unit, 1);
    *unit = (struct unit){.inputs = inputs,
                          .source = source,
                          .path = g_canonicalize_filename(path, NULL),
                          .is_folder = is_folder};
    g_ptr_array_add(inputs->units, unit);
}

static void free_unit(void *arg) {
    struct unit *unit = arg;
    class_table_free(unit->alone);
    class_table_free(unit->among_others);
    loader_unref(unit->loader);
    g_free(unit->failure);
    g_free(unit->path);
    g_free(unit);
}

static void add_input(struct inputs *inputs, struct input input) {
    g_array_append_val(inputs->classes, input);
}

static void add_entry(const struct entry *entry, void *arg) {
    const struct unit *unit = arg;
    struct inputs *inputs = unit->inputs;
    if (unit->is_folder && !unit->is_webapp && entry->source->kind == SOURCE_FOLDER &&
        !entry->is_directory && is_archive_name(entry->name))
        add_unit(inputs, unit->source,
                 arena_printf(inputs->arena, "%s/%s", unit->path, entry->name.data), false);
    struct str name = entry_class_name(entry);
    for (size_t i = 0; unit->is_webapp && i < G_N_ELEMENTS(layouts); i++)
        if (str_starts_with(name, str_from(layouts[i].classes)))
            return; /* it has been seen under its own name */
    if (!name.data)
        return;
    add_input(inputs, (struct input){unit->source, unit, entry});
    if (inputs->units->len > 1 && !g_hash_table_contains(inputs->first_copy, &name))
        g_hash_table_insert(inputs->first_copy,
                            memcpy(arena_buffer(inputs->arena, sizeof name), &name, sizeof name),
                            (void *)entry);
}

/* A folder may hold jars, which join the list and are opened in a second round. */
static void open_units(struct inputs *inputs) {
    GPtrArray *units = inputs->units;
    for (size_t done = 0; done < units->len;) {
        size_t end = units->len;
        parallel_for(end - done, open_unit, units->pdata + done);
        for (; done < end; done++) {
            struct unit *unit = units->pdata[done];
            if (unit->loader)
                loader_each_entry(unit->loader, STR(""), add_entry, unit);
            else
                add_input(inputs, (struct input){unit->source, unit, NULL});
        }
    }
}

const struct entry *unit_find(void *unit, struct str name) {
    const struct unit *own = unit;
    const struct entry *entry = loader_find_class(own->loader, name, NULL).entry;
    if (!entry && own->is_webapp && own->inputs->servlet_api)
        entry = loader_find_class(own->inputs->servlet_api, name, NULL).entry;
    return entry;
}

static const struct entry *find_among_others(void *arg, struct str name) {
    const struct unit *unit = arg;
    const struct entry *entry = unit_find(arg, name);
    return entry ? entry : g_hash_table_lookup(unit->inputs->first_copy, &name);
}

static void make_tables(struct inputs *inputs) {
    inputs->shared = class_table_new(jdk_release(inputs->class_path->jdk));
    inputs->loose = (struct unit){.inputs = inputs, .loader = inputs->class_path};
    inputs->loose.alone = class_table_view(inputs->shared, unit_find, &inputs->loose);
    for (size_t i = 0; i < inputs->units->len; i++) {
        struct unit *unit = inputs->units->pdata[i];
        unit->alone = class_table_view(inputs->shared, unit_find, unit);
        if (inputs->units->len > 1)
            unit->among_others = class_table_view(inputs->shared, find_among_others, unit);
        if (unit->is_webapp && !inputs->servlet_api) {
            g_auto(GStrv) jars = runtime_class_path();
            g_autofree char *path = g_strjoinv(":", jars);
            struct error ignored; /* without the API some classes are undecided, no more */
            inputs->servlet_api = loader_new_class_path(path, inputs->class_path, NULL, &ignored);
        }
    }
}

static bool add_path(struct inputs *inputs, const char *path, struct error *err) {
    struct stat status;
    if (stat(path, &status) != 0)
        return error_set_errno(err, "cannot read %s", path);
    struct str name = str_from(path);
    if (S_ISDIR(status.st_mode) || is_archive_name(name) ||
        (!has_suffix(name, STR(".class")) && S_ISREG(status.st_mode) && archive_is_complete(path)))
        add_unit(inputs, path, path, S_ISDIR(status.st_mode));
    else
        add_input(inputs, (struct input){.source = path});
    return true;
}

struct inputs *inputs_open(char *const *paths, const char *class_path, struct error *err) {
    struct inputs *inputs = g_new(struct inputs, 1);
    *inputs = (struct inputs){
        .class_path = inputs_open_class_path(class_path, err),
        .units = g_ptr_array_new_with_free_func(free_unit),
        .classes = g_array_new(false, false, sizeof(struct input)),
        .first_copy = g_hash_table_new(str_key_hash, str_key_equal),
        .arena = arena_new(),
    };
    bool sound = inputs->class_path;
    while (sound && *paths)
        sound = add_path(inputs, *paths++, err);
    if (!sound) {
        inputs_free(inputs);
        return NULL;
    }
    open_units(inputs);
    make_tables(inputs);
    return inputs;
}

void inputs_free(struct inputs *inputs) {
    g_ptr_array_unref(inputs->units);
    class_table_free(inputs->loose.alone);
    class_table_free(inputs->shared);
    g_array_unref(inputs->classes);
    g_hash_table_unref(inputs->first_copy);
    loader_unref(inputs->servlet_api);
    loader_unref(inputs->class_path);
    arena_free(inputs->arena);
    g_free(inputs);
}

const char *input_inner_path(const struct input *input, struct arena *arena) {
    if (!input->unit)
        return NULL;
    const struct entry *entry = input->entry;
    const char *whole = input->unit->path;
    if (entry && entry->stored)
        whole = arena_printf(arena, "%s!/%s", entry->source->path, entry->stored->name.data);
    else if (entry)
        whole = arena_printf(arena, "%s/%s", entry->source->path, entry->name.data);
    g_autofree char *source = g_canonicalize_filename(input->source, NULL);
    if (!g_str_has_prefix(whole, source))
        return whole;
    whole += strlen(source);
    whole += strspn(whole, "!/");
    return *whole ? whole : NULL;
}
