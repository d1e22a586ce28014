/* webapp.h: one version of an app, as far as it can be known without a JVM: its loader, its
 * namespace and all that it declares. One thread edits it (registry.h, or its plain fields with
 * text from `arena`) until webapp_seal; from then on any thread reads it without locks. */
#pragma once

#include "config/config.h"
#include "hostel/arena.h"
#include "hostel/error.h"
#include "webapp/model.h"

struct loader;

enum servlet_namespace { NAMESPACE_JAKARTA, NAMESPACE_JAVAX };

/* The app copies the text, takes a reference to `common`, and borrows the settings. */
struct webapp_spec {
    const char *name;
    const char *context_path; /* "" for the root */
    const char *root;         /* absolute: the unpacked folder, or a plain jar */
    const char *temp_dir;
    const char *cache_dir; /* for scan results, shared by all apps; NULL keeps none */
    struct loader *common;
    struct bundles *bundles; /* NULL wires nothing */
    const struct config *config;
    const struct app_settings *settings;
};

struct webapp {
    struct webapp_spec spec;
    struct arena *arena;
    struct loader *loader;
    enum servlet_namespace namespace;
    bool is_jar; /* a plain jar, whose only web resources are its META-INF/resources */
    bool sealed;

    int major_version, minor_version; /* of the descriptor, else of the namespace's API */
    bool metadata_complete;
    bool distributable;
    const char *display_name;
    const char *request_encoding, *response_encoding;
    bool all_take_parts;     /* servlets with no multipart configuration too */
    GPtrArray *params;       /* struct param */
    GPtrArray *ordered_libs; /* names of jars; NULL when no ordering is declared */
    GPtrArray *initializers; /* struct initializer, in the order in which they run */
    GPtrArray *listeners;    /* class names */

    GPtrArray *servlets;         /* struct servlet_def, by index */
    GPtrArray *filters;          /* struct filter_def, by index */
    GPtrArray *servlet_mappings; /* struct servlet_mapping */
    GPtrArray *filter_mappings;  /* struct filter_mapping */
    GPtrArray *welcome_files;
    GPtrArray *error_pages;      /* struct error_page */
    GPtrArray *mime_types;       /* struct param: extension, type */
    GPtrArray *locale_encodings; /* struct param: locale, encoding */
    struct session_config session;

    GPtrArray *constraints; /* struct constraint */
    GPtrArray *roles;
    bool deny_uncovered_methods;
    struct login_config login;

    GPtrArray *taglibs;    /* struct param: URI, location */
    GPtrArray *jsp_groups; /* struct jsp_property_group */

    GPtrArray *naming;                       /* struct naming_entry */
    GPtrArray *post_construct, *pre_destroy; /* struct param: class, method */

    /* Private to host/webapp and host/statics. */
    size_t filter_mappings_before; /* how many were added by code to match first */
    GHashTable *servlets_by_name, *filters_by_name, *mappings_by_pattern;
    struct routes *routes;
    GPtrArray *resource_jars; /* the sources that have META-INF/resources, in order */
    GHashTable *jar_folders;  /* made at first use */
    struct static_cache *_Atomic static_cache; /* likewise */
};

/* Builds the loader and the model. Blocks, and needs no JVM. */
struct webapp *webapp_open(const struct webapp_spec *spec, struct error *err);

/* Ends registration: applies @ServletSecurity and @MultipartConfig, checks that every servlet and
 * filter is complete, and builds the tables for mapping.h. Call it once the app's start-up
 * code has run. */
bool webapp_seal(struct webapp *app, struct error *err);

/* NULL is fine. */
void webapp_free(struct webapp *app);

/* "jakarta" or "javax". */
const char *webapp_namespace_name(enum servlet_namespace namespace);

/* The media type for a file's name or path, or NULL. */
const char *webapp_mime_type(const struct webapp *app, struct str file);

/* The encoding for a locale such as "ja" and "JP" (the country may be empty), or NULL. */
const char *webapp_locale_encoding(const struct webapp *app, struct str language,
                                   struct str country);

/* The location of the page for exactly this exception class, or NULL: the caller walks up the
 * superclasses, then tries the root cause, then status 500. */
const char *webapp_exception_page(const struct webapp *app, struct str class_name);

/* The location of the page for this status, else of the app's default error page, else NULL. */
const char *webapp_status_page(const struct webapp *app, int status);
