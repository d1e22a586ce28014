/* hostel verify: judges each class on all cores, then reports in the order of the inputs. */
#include <jansson.h>
#include <stdio.h>

#include "cli/commands.h"
#include "hostel/files.h"
#include "hostel/parallel.h"
#include "hostel/skim.h"
#include "hostel/verify.h"
#include "verify/inputs.h"
#include "json/text.h"

struct survey {
    const struct inputs *inputs;
    struct arena **scratch; /* for each worker */
    json_t **verdicts;      /* for each input; NULL if it is sound */
    atomic_size_t classes;
};

static json_t *describe(struct arena *arena, const struct input *input, struct str name,
                        const struct class_fault *fault) {
    if (!name.data && input->entry)
        name = entry_class_name(input->entry);
    json_t *verdict =
        json_pack("{so ss ss ss so}", "source", json_text(input->source), "class",
                  classfile_show_class(arena, name), "stage", verify_stage_name(fault->stage),
                  "error", fault->kind, "message", json_text(fault->message));
    const char *inner = input_inner_path(input, arena);
    if (inner)
        json_object_set_new(verdict, "entry", json_text(inner));
    if (fault->absent.data)
        json_object_set_new(verdict, "needs",
                            json_text(classfile_show_class(arena, fault->absent)));
    return verdict;
}

static bool read_input(const struct input *input, struct arena *arena, struct bytes *out,
                       struct error *err) {
    if (!input->unit)
        return file_read(arena, input->source, CLASSFILE_SIZE_LIMIT, out, err);
    if (!input->entry)
        return error_set(err, "%s", input->unit->failure);
    return entry_read(input->entry, arena, out, err);
}

/* A class that the table would not find changes what its supertypes see, so they are verified anew.
 * Other classes leave their supertypes to be judged in their own right. */
static const struct class_fault *judge_in(struct class_table *table, struct arena *arena,
                                          const struct loader *loader, struct bytes bytes,
                                          bool is_tables_copy) {
    const struct class_fault *fault;
    const struct loaded_class *class;
    if (is_tables_copy) {
        class = class_table_define_own(table, arena, loader, bytes, &fault);
        return class ? verify_bytecode(arena, class, class_lookup_for(class)) : fault;
    }
    class = class_table_define(table, arena, loader, bytes, &fault);
    return class ? verify_with_supertypes(arena, class) : fault;
}

/* Only the JDK may define a class under java/. A file that is named after one is taken for a part
 * of a JDK, so that those can be verified too. */
static const struct class_fault *check_package(const struct input *input, struct arena *arena,
                                               struct str name) {
    if (!str_starts_with(name, STR("java/")))
        return NULL;
    g_autofree char *file =
        g_path_get_basename(input->entry ? input->entry->name.data : input->source);
    if (g_str_has_suffix(arena_printf(arena, "%.*s.class", STR_ARG(name)),
                         arena_printf(arena, "/%s", file)))
        return NULL;
    struct class_fault *fault = ARENA_NEW(arena, struct class_fault);
    *fault = (struct class_fault){.stage = STAGE_METADATA, .kind = "SecurityException"};
    fault->message = arena_printf(arena, "%s is in a package that only the JDK may define",
                                  classfile_show_class(arena, name));
    return fault;
}

/* The other inputs may help a class to pass, but never make it fail: they need not belong with it.
 */
static const struct class_fault *judge(const struct inputs *inputs, const struct input *input,
                                       struct arena *arena, struct bytes bytes, struct str name) {
    const struct unit *unit = input->unit ? input->unit : &inputs->loose;
    bool own = input->entry && name.data && unit_find((void *)unit, name) == input->entry;
    const struct class_fault *fault = NULL;
    if (unit->among_others) {
        fault = judge_in(unit->among_others, arena, inputs->class_path, bytes, own);
        if (!fault || fault->absent.data)
            return fault;
    }
    return judge_in(unit->alone, arena, inputs->class_path, bytes, own);
}

static void survey_one(size_t item, size_t worker, void *arg) {
    struct survey *survey = arg;
    const struct input *input = &g_array_index(survey->inputs->classes, struct input, item);
    struct arena *arena = survey->scratch[worker];
    arena_reset(arena);
    struct bytes bytes;
    struct error err;
    struct class_skim skim = {0};
    struct class_fault unreadable = {STAGE_FORMAT, "IOException", err.message, {0}};
    const struct class_fault *fault = &unreadable;
    if (read_input(input, arena, &bytes, &err)) {
        class_skim(arena, bytes, &skim, &err); /* only for the name, if it has one */
        if (skim.flags & ACC_MODULE && str_equal(skim.name, STR("module-info")))
            return;
        fault = judge(survey->inputs, input, arena, bytes, skim.name);
        if (!fault)
            fault = check_package(input, arena, skim.name);
    }
    if (input->entry || !input->unit)
        atomic_fetch_add_explicit(&survey->classes, 1, memory_order_relaxed);
    if (fault)
        survey->verdicts[item] = describe(arena, input, skim.name, fault);
}

static json_t *survey_all(const struct inputs *inputs) {
    size_t count = inputs->classes->len;
    struct arena *arena = arena_new();
    struct survey survey = {inputs, ARENA_ARRAY(arena, struct arena *, parallel_width()),
                            ARENA_ARRAY(arena, json_t *, count), 0};
    for (size_t i = 0; i < parallel_width(); i++)
        survey.scratch[i] = ARENA_OWN(arena, arena_new(), arena_free);
    json_t *rejected = json_array(), *undecided = json_array();
    parallel_for(count, survey_one, &survey);
    for (size_t i = 0; i < count; i++) {
        json_t *verdict = survey.verdicts[i];
        if (verdict)
            json_array_append_new(json_object_get(verdict, "needs") ? undecided : rejected,
                                  verdict);
    }
    arena_free(arena);
    return json_pack("{sI so so}", "classes", (json_int_t)survey.classes, "rejected", rejected,
                     "undecided", undecided);
}

static const char *text_of(const json_t *verdict, const char *key) {
    return json_string_value(json_object_get(verdict, key));
}

/* A path is the user's text: its control characters must not reach the terminal. */
static void print_safely(const char *text) {
    for (; *text; text++)
        putchar(g_ascii_iscntrl(*text) ? '?' : *text);
}

static void print_rejected(const json_t *verdict) {
    print_safely(text_of(verdict, "source"));
    if (text_of(verdict, "entry")) {
        fputs(": ", stdout);
        print_safely(text_of(verdict, "entry"));
    }
    printf("\n  %s in the %s stage: ", text_of(verdict, "error"), text_of(verdict, "stage"));
    print_safely(text_of(verdict, "message"));
    putchar('\n');
}

static void print_absent(const json_t *undecided) {
    enum { SHOWN = 10 };
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    puts("Undecided for want of these classes, which --classpath can supply:");
    for (size_t i = 0; i < json_array_size(undecided); i++) {
        const json_t *verdict = json_array_get(undecided, i);
        const char *needs = text_of(verdict, "needs");
        if (g_hash_table_add(seen, (void *)needs) && g_hash_table_size(seen) <= SHOWN)
            printf("  %s, for %s\n", needs, text_of(verdict, "class"));
    }
    if (g_hash_table_size(seen) > SHOWN)
        printf("  and %u more; --json lists all\n", g_hash_table_size(seen) - SHOWN);
}

static void print_report(const json_t *report) {
    const json_t *rejected = json_object_get(report, "rejected");
    const json_t *undecided = json_object_get(report, "undecided");
    for (size_t i = 0; i < json_array_size(rejected); i++)
        print_rejected(json_array_get(rejected, i));
    if (json_array_size(undecided))
        print_absent(undecided);
    json_int_t classes = json_integer_value(json_object_get(report, "classes"));
    printf("%" JSON_INTEGER_FORMAT " %s, %zu rejected, %zu undecided\n", classes,
           classes == 1 ? "class" : "classes", json_array_size(rejected),
           json_array_size(undecided));
}

int command_verify(int argc, char **argv) {
    gboolean as_json = false;
    g_autofree char *class_path = NULL;
    const GOptionEntry options[] = {
        {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print the result as JSON", NULL},
        {"classpath", 0, 0, G_OPTION_ARG_FILENAME, &class_path,
         "Jars and folders that hold the classes that these need", "CP"},
        {0}};
    cli_parse_options(options, &argc, &argv);
    if (argc < 2)
        return cli_usage_error("name a class file, folder, jar or WAR");
    struct error err = {0};
    struct inputs *inputs = inputs_open(argv + 1, class_path, &err);
    if (!inputs)
        return cli_fail(&err);
    json_t *report = survey_all(inputs);
    if (as_json) {
        json_dumpf(report, stdout, JSON_INDENT(2));
        putchar('\n');
    } else {
        print_report(report);
    }
    bool sound = json_array_size(json_object_get(report, "rejected")) == 0;
    json_decref(report);
    inputs_free(inputs);
    return sound ? EXIT_FINE : EXIT_FAULT;
}
