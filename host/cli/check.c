/* hostel check: opens an app as `serve` would, and reports its link errors. */
#include "bundles/folder.h"
#include "check/report.h"
#include "cli/commands.h"
#include "hostel/archive.h"
#include "hostel/files.h"
#include "jvm/runtime.h"

struct checking {
    struct arena *arena;
    const struct config *config;
    struct error err;
};

static bool has_ending(const char *path, const char *ending) {
    size_t length = strlen(path), wanted = strlen(ending);
    return length >= wanted && g_ascii_strcasecmp(path + length - wanted, ending) == 0;
}

/* A name is looked for in the base first, so that a folder which happens to share it, such as the
 * app's sources, is not taken for the app. */
static const char *find_app(struct checking *c, const char *operand) {
    static const char *const endings[] = {".war", ".jar", ""};
    bool is_name = !strchr(operand, '/') && *operand && *operand != '.';
    bool is_here = g_file_test(operand, G_FILE_TEST_IS_REGULAR);
    for (size_t i = 0; is_name && !is_here && i < G_N_ELEMENTS(endings); i++) {
        const char *path =
            arena_printf(c->arena, "%s/webapps/%s%s", c->config->base, operand, endings[i]);
        if (g_file_test(path, G_FILE_TEST_EXISTS))
            return path;
    }
    if (g_file_test(operand, G_FILE_TEST_EXISTS))
        return ARENA_OWN(c->arena, g_canonicalize_filename(operand, NULL), g_free);
    error_set(&c->err, "%s: no such file or folder, nor an app in %s/webapps", operand,
              c->config->base);
    return NULL;
}

static void remove_folder(void *path) {
    struct error ignored;
    tree_remove(path, &ignored);
}

static const char *make_temporary_folder(struct checking *c) {
    char *folder = arena_printf(c->arena, "%s/hostel-check-XXXXXX", g_get_tmp_dir());
    if (g_mkdtemp(folder))
        return arena_own(c->arena, folder, remove_folder);
    error_set_errno(&c->err, "cannot make a folder in %s", g_get_tmp_dir());
    return NULL;
}

/* The folder or the plain jar that webapp_open takes. */
static const char *unpack(struct checking *c, const char *path, const char *temporary) {
    if (g_file_test(path, G_FILE_TEST_IS_DIR) || has_ending(path, ".jar"))
        return path;
    const char *root = arena_printf(c->arena, "%s/app", temporary);
    struct unpack_limits limits = {(uint64_t)c->config->limits.archive_size,
                                   (uint64_t)c->config->limits.archive_entries};
    return archive_unpack(path, root, limits, &c->err) ? root : NULL;
}

static struct webapp *open_app(struct checking *c, const char *operand) {
    const char *path = find_app(c, operand);
    struct runtime *runtime = path ? runtime_open(c->config, &c->err) : NULL;
    if (!runtime)
        return NULL;
    ARENA_OWN(c->arena, runtime, runtime_close);
    runtime->bundles = bundle_folder_read(c->config, runtime->common, &c->err);
    const char *temporary = runtime->bundles ? make_temporary_folder(c) : NULL;
    const char *root = temporary ? unpack(c, path, temporary) : NULL;
    if (!root)
        return NULL;
    char *name = ARENA_OWN(c->arena, g_path_get_basename(path), g_free);
    if (has_ending(name, ".war") || has_ending(name, ".jar"))
        name[strlen(name) - strlen(".war")] = '\0';
    struct webapp_spec spec = {.name = name,
                               .context_path = "",
                               .root = root,
                               .temp_dir = temporary,
                               .common = runtime->common,
                               .bundles = runtime->bundles,
                               .config = c->config,
                               .settings = config_app(c->config, name)};
    struct webapp *app = webapp_open(&spec, &c->err);
    if (app)
        return ARENA_OWN(c->arena, app, webapp_free);
    error_rename(&c->err, root, operand);
    if (!g_str_has_prefix(c->err.message, operand))
        error_prefix(&c->err, "%s", operand);
    return NULL;
}

static struct check_report *check(struct checking *c, const char *base, const char *operand) {
    struct config *config = config_load(base, &c->err);
    if (!config)
        return NULL;
    c->config = ARENA_OWN(c->arena, config, config_free);
    const struct webapp *app = open_app(c, operand);
    if (!app)
        return NULL;
    if (app->loader->source_count == 1 && app->loader->sources[0].entry_count == 0)
        fprintf(stderr, "hostel: %s has nothing in WEB-INF/classes or WEB-INF/lib to check\n",
                operand);
    struct check_job *job = ARENA_OWN(c->arena, check_job_new(app), check_job_free);
    return check_job_run(job, NULL, CHECK_PACE_FULL, &c->err);
}

int command_check(int argc, char **argv) {
    gboolean json = false, all = false;
    g_autofree char *base = NULL;
    const GOptionEntry options[] = {
        {"json", 0, 0, G_OPTION_ARG_NONE, &json, "Print the findings as JSON", NULL},
        {"all", 0, 0, G_OPTION_ARG_NONE, &all, "Show warnings and notes in full", NULL},
        {"base", 0, 0, G_OPTION_ARG_FILENAME, &base,
         "The folder with conf/, lib/ and webapps/ (default: .)", "DIR"},
        {0}};
    cli_parse_options(options, &argc, &argv);
    if (argc != 2)
        return cli_usage_error("name one app: a WAR, a jar, a folder, or a name in webapps/");
    struct checking c = {.arena = arena_new()};
    struct check_report *report = check(&c, base ? base : ".", argv[1]);
    arena_free(c.arena); /* before any output, so that a closed pipe leaves no files behind */
    if (!report)
        return cli_fail(&c.err);
    if (json) {
        json_t *tree = check_report_json(report);
        json_dumpf(tree, stdout, JSON_INDENT(2));
        putchar('\n');
        json_decref(tree);
    } else {
        report_print(stdout, report, all);
    }
    int status = report->errors ? EXIT_FAULT : EXIT_FINE;
    check_report_free(report);
    return status;
}
