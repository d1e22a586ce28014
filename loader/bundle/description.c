#include "bundle/description.h"

GPtrArray *bundle_list_new(struct arena *arena) {
    return ARENA_OWN(arena, g_ptr_array_new(), g_ptr_array_unref);
}

struct str package_from_dotted(struct arena *arena, struct str dotted) {
    return (struct str){g_strdelimit(arena_cstr(arena, dotted), ".", '/'), dotted.len};
}

const char *package_to_dotted(struct arena *arena, struct str package) {
    return g_strdelimit(arena_cstr(arena, package), "/", '.');
}

bool package_matches(struct str pattern, struct str package) {
    return str_ends_with(pattern, STR("*"))
               ? str_starts_with(package, str_slice(pattern, 0, pattern.len - 1))
               : str_equal(package, pattern);
}

struct bundle *bundle_new(const char *label) {
    struct arena *arena = arena_new();
    struct bundle *bundle = ARENA_NEW(arena, struct bundle);
    g_atomic_ref_count_init(&bundle->references);
    bundle->arena = arena;
    bundle->label = arena_strdup(arena, label);
    bundle->identity.name = str_from(bundle->label);
    bundle->exports = bundle_list_new(arena);
    bundle->requirements = bundle_list_new(arena);
    bundle->dynamic_imports = bundle_list_new(arena);
    bundle->class_path = bundle_list_new(arena);
    return bundle;
}

struct bundle *bundle_ref(const struct bundle *bundle) {
    struct bundle *counted = (struct bundle *)bundle;
    g_atomic_ref_count_inc(&counted->references);
    return counted;
}

void bundle_unref(struct bundle *bundle) {
    if (bundle && g_atomic_ref_count_dec(&bundle->references))
        arena_free(bundle->arena);
}

/* ---- One clause ---- */

static bool directive_is(const struct clause *clause, const char *name, const char *value) {
    return g_strcmp0(clause_directive(clause->parameters, name), value) == 0;
}

static struct str package_version(const struct clause *clause) {
    const char *version = clause_attribute(clause->parameters, "version");
    return str_from(version ? version
                            : clause_attribute(clause->parameters, "specification-version"));
}

static void read_uses(struct arena *arena, struct capability *export) {
    struct str list = str_from(clause_directive(export->parameters, "uses"));
    for (struct str rest = list; rest.data; export->use_count++)
        str_split(&rest, ',');
    struct str *uses = ARENA_ARRAY(arena, struct str, export->use_count);
    for (size_t i = 0; i < export->use_count; i++)
        uses[i] = package_from_dotted(arena, str_trim(str_split(&list, ',')));
    export->uses = uses;
}

static bool add_export(struct bundle *bundle, const struct clause *clause, struct error *err) {
    if (g_str_has_prefix(clause->name, "java."))
        return error_set(err, "only the JDK may export it");
    struct capability *export = ARENA_NEW(bundle->arena, struct capability);
    const struct capability *previous = bundle_list_at(bundle->exports, bundle->exports->len - 1);
    if (previous && previous->parameters == clause->parameters) {
        *export = *previous;
    } else {
        export->parameters = clause->parameters;
        read_uses(bundle->arena, export);
    }
    export->name = package_from_dotted(bundle->arena, str_from(clause->name));
    g_ptr_array_add(bundle->exports, export);
    return version_parse(package_version(clause), &export->version, err);
}

static struct requirement *requirement_new(struct bundle *bundle, enum requirement_kind kind,
                                           const struct clause *clause, struct error *err) {
    struct requirement *requirement = ARENA_NEW(bundle->arena, struct requirement);
    bool of_package = kind == IMPORT_PACKAGE || kind == DYNAMIC_IMPORT;
    struct str name = str_from(clause->name);
    *requirement =
        (struct requirement){.kind = kind,
                             .name = of_package ? package_from_dotted(bundle->arena, name) : name,
                             .parameters = clause->parameters,
                             .is_optional = directive_is(clause, "resolution", "optional"),
                             .reexports = directive_is(clause, "visibility", "reexport"),
                             .owner = bundle};
    struct str of_bundle = str_from(clause_attribute(clause->parameters, "bundle-version"));
    bool ok = version_parse_range(of_bundle, &requirement->bundle_range, err) &&
              version_parse_range(of_package ? package_version(clause) : of_bundle,
                                  &requirement->range, err);
    return ok ? requirement : NULL;
}

static bool add_to(GPtrArray *list, struct requirement *requirement) {
    if (requirement)
        g_ptr_array_add(list, requirement);
    return requirement;
}

/* Newer tools list java.* packages too, which always come from the JDK. */
static bool add_import(struct bundle *bundle, const struct clause *clause, struct error *err) {
    return g_str_has_prefix(clause->name, "java.") ||
           add_to(bundle->requirements, requirement_new(bundle, IMPORT_PACKAGE, clause, err));
}

static bool add_dynamic_import(struct bundle *bundle, const struct clause *clause,
                               struct error *err) {
    return add_to(bundle->dynamic_imports, requirement_new(bundle, DYNAMIC_IMPORT, clause, err));
}

static bool add_required_bundle(struct bundle *bundle, const struct clause *clause,
                                struct error *err) {
    return add_to(bundle->requirements, requirement_new(bundle, REQUIRE_BUNDLE, clause, err));
}

static bool set_host(struct bundle *bundle, const struct clause *clause, struct error *err) {
    if (bundle->host)
        return error_set(err, "a fragment names one host");
    bundle->host = requirement_new(bundle, FRAGMENT_HOST, clause, err);
    return bundle->host;
}

static bool set_name(struct bundle *bundle, const struct clause *clause, struct error *err) {
    if (bundle->identity.name.data)
        return error_set(err, "a bundle has one name");
    bundle->identity.name = str_from(clause->name);
    bundle->identity.parameters = clause->parameters;
    bundle->is_singleton = directive_is(clause, "singleton", "true");
    return true;
}

static bool add_class_path(struct bundle *bundle, const struct clause *clause, struct error *err) {
    char *buffer = arena_strdup(bundle->arena, clause->name);
    struct str normal;
    if (!archive_normalise_name(str_from(buffer), buffer, &normal))
        return error_set(err, "it lies outside the bundle");
    g_ptr_array_add(bundle->class_path, buffer);
    return true;
}

/* ---- Headers ---- */

struct header {
    const char *name;
    bool (*add)(struct bundle *bundle, const struct clause *clause, struct error *err);
};

static const struct header headers[] = {
    {"Export-Package", add_export},          {"Import-Package", add_import},
    {"Require-Bundle", add_required_bundle}, {"DynamicImport-Package", add_dynamic_import},
    {"Bundle-SymbolicName", set_name},       {"Fragment-Host", set_host},
    {"Bundle-ClassPath", add_class_path},
};

enum { HEADERS_OF_APPS = 4 };

static bool read_header(struct bundle *bundle, struct header header, const char *text,
                        struct error *err) {
    g_autoptr(GArray) clauses = g_array_new(FALSE, FALSE, sizeof(struct clause));
    if (!clause_parse(bundle->arena, text, clauses, err))
        return error_prefix(err, "%s", header.name);
    for (size_t i = 0; i < clauses->len; i++) {
        const struct clause *clause = &g_array_index(clauses, struct clause, i);
        if (!header.add(bundle, clause, err))
            return error_prefix(err, "%s: %s", header.name, clause->name);
    }
    return true;
}

static bool read_headers(struct bundle *bundle, const struct manifest *manifest, size_t count,
                         struct error *err) {
    for (size_t i = 0; i < count; i++)
        if (!read_header(bundle, headers[i], manifest_get(manifest, headers[i].name), err))
            return false;
    return true;
}

void bundle_export_all(struct bundle *bundle, const struct source *source) {
    GPtrArray *exports = bundle->exports;
    guint first = exports->len;
    struct error ignored;
    if (!read_headers(bundle, source->manifest, 1, &ignored))
        g_ptr_array_set_size(exports, (gint)first);
    g_autoptr(GHashTable) exported = g_hash_table_new(str_key_hash, str_key_equal);
    for (size_t i = first; i < exports->len; i++)
        g_hash_table_add(exported, exports->pdata[i]);

    struct version version = version_guess(source_library(source, bundle->arena).version);
    for (size_t i = 0; i < source->entry_count; i++) {
        struct str package = str_before_last(entry_class_name(&source->entries[i]), '/');
        if (package.len == 0 || g_hash_table_contains(exported, &package))
            continue;
        struct capability *export = ARENA_NEW(bundle->arena, struct capability);
        *export =
            (struct capability){.name = arena_copy(bundle->arena, package), .version = version};
        g_hash_table_add(exported, export);
        g_ptr_array_add(exports, export);
    }
}

bool bundle_describe_jar(struct bundle *bundle, const struct source *jar, struct error *err) {
    struct arena *arena = bundle->arena;
    struct capability *identity = &bundle->identity;
    identity->name = (struct str){0};
    if (!read_headers(bundle, jar->manifest, G_N_ELEMENTS(headers), err))
        return false;
    const char *version = arena_strdup(arena, manifest_get(jar->manifest, "Bundle-Version"));
    if (!version_parse(str_from(version), &identity->version, err))
        return error_prefix(err, "Bundle-Version");
    if (!identity->name.data) {
        struct library library = source_library(jar, arena);
        identity->name = str_from(library.name);
        if (!version)
            identity->version = version_guess(library.version);
        if (bundle->exports->len == 0 && bundle->requirements->len == 0 && !bundle->host) {
            bundle_export_all(bundle, jar);
            add_dynamic_import(bundle, &(struct clause){.name = "*"}, err);
        }
    }
    if (bundle->class_path->len == 0)
        g_ptr_array_add(bundle->class_path, "");
    bundle->activator = arena_strdup(arena, manifest_get(jar->manifest, "Bundle-Activator"));
    bundle->label =
        arena_printf(arena, "%s %s", identity->name.data, version_text(arena, &identity->version));
    return true;
}

/* Many released WARs also run in an OSGi container, and say so by one of these headers. They must
 * still start here, where most of what they import does not exist. */
static bool is_for_osgi_container(const struct manifest *manifest) {
    return manifest_get(manifest, "Web-ContextPath") || manifest_get(manifest, "Webapp-Context");
}

/* Other containers never read these headers, so broken ones are ignored as a whole. */
static void read_app_manifest(struct bundle *app, const struct manifest *manifest) {
    size_t configured = app->requirements->len;
    struct error ignored;
    if (!read_headers(app, manifest, HEADERS_OF_APPS, &ignored)) {
        g_ptr_array_set_size(app->requirements, (int)configured);
        g_ptr_array_set_size(app->dynamic_imports, 0);
        g_ptr_array_set_size(app->exports, 0);
    }
    bool is_foreign = is_for_osgi_container(manifest);
    EACH (struct requirement, requirement, app->requirements) {
        requirement->is_lenient = requirement_at >= configured;
        requirement->is_optional |= requirement->is_lenient && is_foreign;
    }
    EACH (struct requirement, requirement, app->dynamic_imports)
        requirement->is_lenient = true;
}

struct bundle *bundle_describe_app(const char *name, const struct manifest *manifest,
                                   const char *const *imports, size_t import_count,
                                   struct error *err) {
    struct bundle *app = bundle_new(name);
    bool ok = true;
    for (size_t i = 0; ok && i < import_count; i++)
        ok = read_header(app, (struct header){"imports", add_import}, imports[i], err);
    if (ok) {
        read_app_manifest(app, manifest);
        if (app->requirements->len + app->dynamic_imports->len > 0)
            return app;
        *err->message = '\0';
    }
    bundle_unref(app);
    return NULL;
}

/* ---- Matching ---- */

static bool has_its_own_rule(const char *attribute) {
    static const char *const special[] = {"version", "specification-version", "bundle-version",
                                          "bundle-symbolic-name", NULL};
    return g_strv_contains(special, attribute);
}

static bool names_mandatory_attributes(const struct requirement *requirement,
                                       const struct capability *offer) {
    const char *list = clause_directive(offer->parameters, "mandatory");
    g_auto(GStrv) names = list ? g_strsplit(list, ",", -1) : NULL;
    for (size_t i = 0; names && names[i]; i++)
        if (!clause_attribute(requirement->parameters, g_strstrip(names[i])))
            return false;
    return true;
}

const char *requirement_mismatch(const struct requirement *requirement,
                                 const struct capability *offer, const struct bundle *provider) {
    if (!version_in_range(&offer->version, &requirement->range))
        return "outside the range";
    const char *name = clause_attribute(requirement->parameters, "bundle-symbolic-name");
    if ((name && !str_equal(str_from(name), provider->identity.name)) ||
        !version_in_range(&provider->identity.version, &requirement->bundle_range))
        return "not the bundle that is asked for";
    for (const struct parameter *asked = requirement->parameters; asked; asked = asked->next)
        if (!asked->is_directive && !has_its_own_rule(asked->name) &&
            g_strcmp0(clause_attribute(offer->parameters, asked->name), asked->value) != 0)
            return "an attribute differs";
    return names_mandatory_attributes(requirement, offer) ? NULL : "it has a mandatory attribute";
}
