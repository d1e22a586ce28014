/* What to check of an app, and running that through the cache. */
#include <fcntl.h>
#include <malloc.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "check/report.h"
#include "hostel/bundle.h"
#include "hostel/files.h"

enum { RESULTS_KEPT = 1024, LOWEST_PRIORITY = 19 };

struct check_job {
    struct arena *arena;
    struct link_check_spec spec;
    atomic_bool cancelled;
};

static void add_entry_point(struct check_job *job, GArray *list, const char *class_name,
                            const char *kind, const char *name, bool tentative) {
    if (!class_name)
        return;
    struct entry_point point = {arena_strdup(job->arena, class_name),
                                arena_printf(job->arena, "%s %s", kind, name), tentative};
    g_array_append_val(list, point);
}

/* Code may register an instance of a class that it has generated, or got from another loader. */
static const char *checkable(const struct webapp *app, const char *class_name) {
    if (!app->sealed || !class_name)
        return class_name;
    g_autofree char *name = g_strdelimit(g_strdup(class_name), ".", '/');
    return loader_find_class(app->loader, str_from(name), NULL).entry || !strchr(class_name, '$')
               ? class_name
               : NULL;
}

static void list_entry_points(struct check_job *job, const struct webapp *app) {
    GArray *list =
        ARENA_OWN(job->arena, g_array_new(false, false, sizeof(struct entry_point)), g_array_unref);
    for (size_t i = 0; i < app->servlets->len; i++) {
        const struct servlet_def *servlet = app->servlets->pdata[i];
        if (servlet->kind == SERVLET_CLASS && !servlet->disabled)
            add_entry_point(job, list, checkable(app, servlet->component.class_name), "servlet",
                            servlet->component.name, false);
    }
    for (size_t i = 0; i < app->filters->len; i++) {
        const struct component *filter = &((struct filter_def *)app->filters->pdata[i])->component;
        add_entry_point(job, list, checkable(app, filter->class_name), "filter", filter->name,
                        false);
    }
    for (size_t i = 0; i < app->listeners->len; i++)
        add_entry_point(job, list, checkable(app, app->listeners->pdata[i]), "listener",
                        app->listeners->pdata[i], false);
    for (size_t i = 0; i < app->initializers->len; i++) {
        const struct initializer *initializer = app->initializers->pdata[i];
        add_entry_point(job, list, initializer->class_name, "initializer", initializer->class_name,
                        false);
        for (size_t k = 0; initializer->handled && k < initializer->handled->len; k++)
            add_entry_point(job, list, initializer->handled->pdata[k], "a class handed to",
                            initializer->class_name, true);
    }
    job->spec.entry_points = (void *)list->data;
    job->spec.entry_point_count = list->len;
}

/* "java.base/sun.nio.ch" for --add-exports=java.base/sun.nio.ch=ALL-UNNAMED. To open a package is
 * to export it too. */
static const char *const *list_exports(struct arena *arena, const struct jvm_settings *settings) {
    g_autoptr(GString) options = g_string_new(getenv("JAVA_TOOL_OPTIONS"));
    for (size_t i = 0; i < settings->options.count; i++)
        g_string_append_printf(options, " %s", settings->options.items[i]);
    GPtrArray *exports =
        ARENA_OWN(arena, g_ptr_array_new_with_free_func(g_free), g_ptr_array_unref);
    g_autoptr(GRegex) option =
        g_regex_new("--add-(?:exports|opens)[= ]+([^= ]+)=\\S*ALL-UNNAMED", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(option, options->str, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL))
        g_ptr_array_add(exports, g_match_info_fetch(match, 1));
    g_ptr_array_add(exports, NULL);
    return (const char *const *)exports->pdata;
}

struct check_job *check_job_new(const struct webapp *app) {
    struct arena *arena = arena_new();
    struct check_job *job = ARENA_NEW(arena, struct check_job);
    struct text_list patterns = app->spec.settings->accept;
    const char **accept = ARENA_ARRAY(arena, const char *, patterns.count + 1);
    for (size_t i = 0; i < patterns.count; i++)
        accept[i] = arena_strdup(arena, patterns.items[i]);
    job->arena = arena;
    job->spec = (struct link_check_spec){
        .loader = ARENA_OWN(arena, loader_ref(app->loader), loader_unref),
        .own_code = &app->loader->sources[0],
        .accept = accept,
        .exports = list_exports(arena, &app->spec.config->jvm),
        .cancelled = &job->cancelled,
    };
    list_entry_points(job, app);
    return job;
}

void check_job_cancel(struct check_job *job) {
    job->cancelled = true;
}

void check_job_free(struct check_job *job) {
    if (job)
        arena_free(job->arena);
}

static void add_file_identity(GString *facts, const char *path) {
    struct stat status = {0};
    stat(path, &status);
    g_string_append_printf(facts, "%jd %jd.%ld\n", (intmax_t)status.st_size,
                           (intmax_t)status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

static void add_texts(GString *facts, const char *label, const char *const *texts) {
    for (; *texts; texts++)
        g_string_append_printf(facts, "%s %zu %s\n", label, strlen(*texts), *texts);
}

/* NULL for an app whose wires have no signature. */
static char *cache_path(const struct link_check_spec *spec, const char *cache_dir, uint64_t wires) {
    if (!cache_dir || (spec->loader->wiring && !wires))
        return NULL;
    g_autoptr(GString) facts = g_string_new(jdk_home(spec->loader->jdk));
    g_autofree char *image = g_build_filename(facts->str, "lib/modules", NULL);
    add_file_identity(facts, image);
    add_file_identity(facts, "/proc/self/exe");
    g_string_append_printf(facts, "wires %jx\n", (uintmax_t)wires);
    for (const struct loader *loader = spec->loader; loader; loader = loader->parent) {
        g_string_append_printf(facts, "%s %d %u\n", loader->name, loader->policy, loader->sees);
        for (size_t i = 0; i < loader->source_count && !*spec->cancelled; i++)
            g_string_append_printf(facts, "%s %jx\n", loader->sources[i].name,
                                   (uintmax_t)source_digest(&loader->sources[i]));
    }
    for (const struct entry_point *point = spec->entry_points;
         point != spec->entry_points + spec->entry_point_count; point++)
        add_texts(facts, "entry", (const char *[]){point->class_name, point->role, NULL});
    add_texts(facts, "accept", spec->accept);
    add_texts(facts, "export", spec->exports);
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, facts->str, -1);
    return g_strdup_printf("%s/%.32s.check.json", cache_dir, hash);
}

static struct check_report *read_cached(const char *path) {
    json_t *json = json_load_file(path, 0, NULL);
    struct check_report *report = report_new(json, true);
    json_decref(json);
    if (report)
        utimensat(AT_FDCWD, path, NULL, 0);
    return report;
}

/* A failure only costs another check. So does a file that a crash cuts short: it will not parse. */
static void write_cached(const char *cache_dir, const char *path, const json_t *json) {
    g_autofree char *text = json_dumps(json, JSON_COMPACT);
    g_mkdir_with_parents(cache_dir, 0755);
    g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0644, NULL);
    folder_trim(cache_dir, ".check.json", RESULTS_KEPT);
}

struct run {
    struct link_check_spec spec;
    const char *cache_dir;
};

static struct check_report *run_check(const struct run *run) {
    uint64_t wires = loader_wiring_signature(run->spec.loader);
    g_autofree char *path = cache_path(&run->spec, run->cache_dir, wires);
    struct check_report *report = path ? read_cached(path) : NULL;
    if (report)
        return report;
    struct arena *arena = arena_new();
    const struct findings *findings = link_check(arena, &run->spec);
    /* After a cancellation, files may have gone from under the check. */
    if (findings && !*run->spec.cancelled) {
        json_t *json = report_to_json(findings);
        report = report_new(json, false);
        if (path && wires == loader_wiring_signature(run->spec.loader))
            write_cached(run->cache_dir, path, json);
        json_decref(json);
    }
    arena_free(arena);
    return report;
}

/* On Linux a priority belongs to one thread, and cannot be raised again. */
static void *run_idly(void *run) {
    setpriority(PRIO_PROCESS, (id_t)gettid(), LOWEST_PRIORITY);
    return run_check(run);
}

struct check_report *check_job_run(struct check_job *job, const char *cache_dir,
                                   enum check_pace pace, struct error *err) {
    struct run run = {job->spec, cache_dir};
    run.spec.single_threaded = pace == CHECK_PACE_IDLE;
    struct check_report *report = pace == CHECK_PACE_IDLE
                                      ? g_thread_join(g_thread_new("link-check", run_idly, &run))
                                      : run_check(&run);
    if (!report || !report->cached)
        malloc_trim(0);
    if (!report)
        error_set(err, "the link check was cancelled");
    return report;
}
