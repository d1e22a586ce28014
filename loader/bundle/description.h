/* description.h: what a bundle offers and needs, as its headers say. A description is reference-
 * counted and does not change once it is read. Package names are kept with slashes. */
#pragma once

#include "bundle/clause.h"
#include "bundle/version.h"
#include "hostel/loader.h"

/* An exported package, or the bundle itself. */
struct capability {
    struct str name;
    struct version version;
    const struct parameter *parameters;
    const struct str *uses;
    size_t use_count;
};

enum requirement_kind { IMPORT_PACKAGE, DYNAMIC_IMPORT, REQUIRE_BUNDLE, FRAGMENT_HOST };

struct requirement {
    enum requirement_kind kind;
    struct str name; /* a dynamic import's, or an app's, may be a pattern */
    struct range range;
    struct range bundle_range; /* of a package's exporter */
    const struct parameter *parameters;
    bool is_optional;
    bool reexports;
    bool is_lenient;   /* from an app's manifest, which other containers ignore: see app.c */
    bool has_own_copy; /* that app finds the package without any bundle */
    const struct bundle *owner;
};

struct bundle {
    gatomicrefcount references;
    struct arena *arena;
    uint64_t id;       /* of the file's name and content */
    const char *file;  /* NULL for an app and for the container */
    const char *label; /* "name version", for messages */
    struct capability identity;
    const char *activator;
    bool is_singleton;
    const struct requirement *host; /* of a fragment */
    GPtrArray *exports, *requirements, *dynamic_imports;
    GPtrArray *class_path; /* of text: "" for the root, else a directory or a jar inside */
    struct archive *archive;
    GHashTable *inner_jars; /* name to archive */
};

struct bundle *bundle_new(const char *label);
struct bundle *bundle_ref(const struct bundle *bundle);
void bundle_unref(struct bundle *bundle); /* NULL is fine */

/* Reads all the headers of a jar. One that has none exports all its packages and imports any. */
bool bundle_describe_jar(struct bundle *bundle, const struct source *jar, struct error *err);

/* NULL with no message in `err` if the app asks for nothing. */
struct bundle *bundle_describe_app(const char *name, const struct manifest *manifest,
                                   const char *const *imports, size_t import_count,
                                   struct error *err);

/* Exports each package of the source: at the version in its Export-Package, else at its own. */
void bundle_export_all(struct bundle *bundle, const struct source *source);

/* NULL if `offer`, which `provider` makes, fits; else why not. The names are not compared. */
const char *requirement_mismatch(const struct requirement *requirement,
                                 const struct capability *offer, const struct bundle *provider);

struct str package_from_dotted(struct arena *arena, struct str dotted);
const char *package_to_dotted(struct arena *arena, struct str package);

/* The pattern is "*", a package, or a package and a slash and "*" for those below it. */
bool package_matches(struct str pattern, struct str package);

/* A GPtrArray that is freed with the arena. */
GPtrArray *bundle_list_new(struct arena *arena);

/* Loops over a GPtrArray, which may be NULL, may grow meanwhile, and holds no NULL. */
#define EACH(type, item, array)                                                                    \
    for (size_t item##_at = 0, item##_on = 1; item##_on; item##_on = 0)                            \
        for (type * item; (item = bundle_list_at(array, item##_at)); item##_at++) // NOLINT

static inline void *bundle_list_at(const GPtrArray *array, size_t index) {
    return array && index < array->len ? array->pdata[index] : NULL;
}
