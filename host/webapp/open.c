/* From an app's files to its model, in the order of Servlet 6.1, 8.2.3. */
#include <errno.h>
#include <sys/stat.h>

#include "hostel/bundle.h"
#include "hostel/files.h"
#include "jvm/libraries.h"
#include "webapp/registry.h"
#include "webapp/scan/scan.h"

struct opening {
    struct webapp *app;
    struct arena *scratch;
    struct descriptor web_xml;
    const struct xml_node *context_xml;
    GPtrArray *fragments; /* struct fragment: every jar, then those that the ordering keeps */
    struct error *err;
};

const char *webapp_namespace_name(enum servlet_namespace namespace) {
    return namespace == NAMESPACE_JAVAX ? "javax" : "jakarta";
}

static bool parse(struct opening *opening, const char *source, struct bytes content,
                  const struct xml_node **root) {
    *root =
        xml_parse(opening->scratch, content, opening->app->spec.config->jvm.options, opening->err);
    return *root || error_prefix(opening->err, "%s", source);
}

/* A descriptor that is overlooked takes its security constraints with it. */
static bool check_spelling(struct opening *opening, const char *folder, const char *name) {
    struct error ignored = {0};
    g_autoptr(GPtrArray) names = folder_list(folder, &ignored);
    if (!names || g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
        return true;
    for (size_t i = 0; i < names->len; i++)
        if (g_ascii_strcasecmp(names->pdata[i], name) == 0)
            return error_set(opening->err, "%s must be spelt %s", (char *)names->pdata[i], name);
    return true;
}

static bool read_own_descriptor(struct opening *opening, const char *folder, const char *name,
                                const struct xml_node **root) {
    const char *app_root = opening->app->spec.root;
    const char *source = arena_printf(opening->scratch, "%s/%s", folder, name);
    const char *path = arena_printf(opening->scratch, "%s/%s", app_root, source);
    struct stat status;
    if (lstat(path, &status) != 0 && (errno == ENOENT || errno == ENOTDIR))
        return check_spelling(opening, app_root, folder) &&
               check_spelling(opening, arena_printf(opening->scratch, "%s/%s", app_root, folder),
                              name);
    struct bytes content;
    return file_read(opening->scratch, path, XML_SIZE_LIMIT, &content, opening->err) &&
           parse(opening, source, content, root);
}

static bool build_loader(struct opening *opening) {
    struct webapp *app = opening->app;
    const char *root = app->spec.root;
    bool parent_first = app->spec.settings->delegation == DELEGATION_PARENT_FIRST ||
                        context_xml_wants_parent_first(opening->context_xml);
    const struct source_spec own = {
        .path = app->is_jar ? root : arena_printf(opening->scratch, "%s/WEB-INF/classes", root),
        .manifest =
            app->is_jar ? NULL : arena_printf(opening->scratch, "%s/META-INF/MANIFEST.MF", root)};
    const struct loader_spec spec = {
        .name = app->spec.name,
        .kind = LOADER_WEBAPP,
        .policy = parent_first ? POLICY_PARENT_FIRST : POLICY_CHILD_FIRST,
        .sees = GROUP_BOTH_APIS,
        .parent = app->spec.common,
        .sources = &own,
        .source_count = 1,
        .jar_folder = app->is_jar ? NULL : arena_printf(opening->scratch, "%s/WEB-INF/lib", root),
    };
    app->loader = loader_new(&spec, opening->err);
    if (!ARENA_OWN(app->arena, app->loader, loader_unref))
        return false;
    ARENA_OWN(app->arena, app->loader, bundles_leave);
    const struct text_list *imports = &app->spec.settings->imports;
    return !app->spec.bundles ||
           bundles_join(app->spec.bundles, app->loader, app->loader->sources[0].manifest,
                        imports->items, imports->count, opening->err);
}

static bool read_fragment(struct opening *opening, const struct source *source) {
    struct fragment *fragment = ARENA_NEW(opening->scratch, struct fragment);
    fragment->jar_name = source->name;
    fragment->source_index = source->position;
    g_ptr_array_add(opening->fragments, fragment);
    const struct entry *entry = source_file(source, STR("META-INF/web-fragment.xml"));
    if (!entry)
        return true;
    const char *name = fragment->descriptor.source =
        arena_printf(opening->scratch, "META-INF/web-fragment.xml of %s", source->name);
    if (entry->stored->size > XML_SIZE_LIMIT)
        return error_set(opening->err, "%s is larger than %d MiB", name, XML_SIZE_LIMIT >> 20);
    struct bytes content;
    return entry_read(entry, opening->scratch, &content, opening->err) &&
           parse(opening, name, content, &fragment->descriptor.root);
}

static void note_resource_jar(struct webapp *app, const struct source *source) {
    for (size_t i = 0; i < source->entry_count; i++) {
        if (str_starts_with(source->entries[i].name, STR("META-INF/resources/"))) {
            g_ptr_array_add(app->resource_jars, (void *)source);
            return;
        }
    }
}

static bool order_jars(struct opening *opening) {
    struct webapp *app = opening->app;
    const struct source *sources = app->loader->sources;
    for (size_t i = 0; i < app->loader->source_count; i++)
        if (sources[i].kind == SOURCE_JAR && !read_fragment(opening, &sources[i]))
            return false;
    bool declared;
    if (!fragments_order(opening->fragments, opening->web_xml.root, &declared, opening->err))
        return false;
    app->ordered_libs = declared ? webapp_new_list(app) : NULL;
    bool *kept = ARENA_ARRAY(opening->scratch, bool, app->loader->source_count);
    for (size_t i = 0; i < opening->fragments->len; i++) {
        const struct fragment *fragment = opening->fragments->pdata[i];
        kept[fragment->source_index] = true;
        note_resource_jar(app, &sources[fragment->source_index]);
        if (declared)
            g_ptr_array_add(app->ordered_libs, (void *)fragment->jar_name);
    }
    /* A jar that the ordering excludes still lends its resources. */
    for (size_t i = 0; i < app->loader->source_count; i++)
        if (!kept[i] && sources[i].kind == SOURCE_JAR)
            note_resource_jar(app, &sources[i]);
    return true;
}

static bool merge_all(struct opening *opening, struct scan *scan) {
    struct merge *merge = merge_new(opening->app, opening->scratch);
    struct error *err = opening->err;
    if (opening->web_xml.root && !merge_descriptor(merge, &opening->web_xml, err))
        return false;
    if (opening->app->metadata_complete)
        return merge_finish(merge, err);
    if (!annotations_merge(scan, 0, merge, err))
        return false;
    for (size_t i = 0; i < opening->fragments->len; i++) {
        const struct fragment *fragment = opening->fragments->pdata[i];
        if (fragment->descriptor.root && !merge_descriptor(merge, &fragment->descriptor, err))
            return false;
        if (fragment->source_index && !descriptor_is_complete(fragment->descriptor.root) &&
            !annotations_merge(scan, fragment->source_index, merge, err))
            return false;
    }
    return merge_finish(merge, err);
}

static void apply_settings(struct webapp *app) {
    const struct app_settings *settings = app->spec.settings;
    for (size_t i = 0; i < settings->parameters.count; i++)
        webapp_set_param(app, app->params, settings->parameters.keys[i],
                         settings->parameters.values[i]);
    for (size_t i = 0; i < settings->env.count; i++)
        webapp_bind_naming_entry(app, NAMING_ENV_ENTRY, settings->env.keys[i])->value =
            settings->env.values[i];
}

static bool assemble(struct opening *opening) {
    struct webapp *app = opening->app;
    app->is_jar = g_file_test(app->spec.root, G_FILE_TEST_IS_REGULAR);
    if (!read_own_descriptor(opening, "WEB-INF", "web.xml", &opening->web_xml.root) ||
        !read_own_descriptor(opening, "META-INF", "context.xml", &opening->context_xml) ||
        !build_loader(opening) || !order_jars(opening))
        return false;
    app->metadata_complete = descriptor_is_complete(opening->web_xml.root);
    struct scan *scan = scan_new(app, opening->scratch);
    if (!namespace_detect(scan, &opening->web_xml, opening->fragments, opening->err))
        return false;
    bool javax = app->namespace == NAMESPACE_JAVAX;
    loader_set_sees(app->loader, javax ? GROUP_JAVAX_API : GROUP_JAKARTA_API);
    libraries_lend(app->loader, javax);
    app->major_version = javax ? 4 : 6;
    app->minor_version = javax ? 0 : 1;
    if (!merge_all(opening, scan) || !initializers_find(scan, opening->fragments, opening->err) ||
        (opening->context_xml && !context_xml_apply(app, opening->context_xml, opening->err)))
        return false;
    /* Tomcat has made UTF-8 the default since its first jakarta release, and apps count on it. */
    if (!javax && !app->request_encoding)
        app->request_encoding = "UTF-8";
    if (!javax && !app->response_encoding)
        app->response_encoding = "UTF-8";
    apply_settings(app);
    return true;
}

struct webapp *webapp_open(const struct webapp_spec *spec, struct error *err) {
    g_autoptr(GPtrArray) fragments = g_ptr_array_new();
    struct opening opening = {.app = webapp_new(spec),
                              .scratch = arena_new(),
                              .web_xml = {.source = "WEB-INF/web.xml", .is_main = true},
                              .fragments = fragments,
                              .err = err};
    if (!assemble(&opening))
        g_clear_pointer(&opening.app, webapp_free);
    arena_free(opening.scratch);
    return opening.app;
}
