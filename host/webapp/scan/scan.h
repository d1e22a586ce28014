/* scan.h: what an app's classes extend and are annotated with, found without loading them.
 * Sources are scanned when first needed, in parallel, and a jar's result is kept on disk under a
 * digest of its content. Names are internal ones. All results live in the scan's arena. */
#pragma once

#include "hostel/loader.h"
#include "hostel/skim.h"
#include "webapp/descriptor/descriptor.h"

/* A run of NUL-ended names, ended by an empty one. */
// NOLINTNEXTLINE(bugprone-macro-parentheses): `name` is a name to declare
#define NAMES_EACH(name, run) for (const char *name = (run); *name; name += strlen(name) + 1)

struct scanned_class {
    const struct entry *entry; /* NULL in the slot of an entry that is no readable class */
    const char *name;
    const char *supertypes;  /* a run; without java/lang/Object */
    const char *annotations; /* a run: those on the class and on its members */
    unsigned mentions;       /* a bit for each enum servlet_namespace whose API it refers to */
};

struct scan {
    struct webapp *app;
    struct arena *arena;
    struct scanned_class **sources; /* by source and then by entry; NULL until scanned */
    GHashTable *singles;            /* classes that were read alone, by entry */
};

struct scan *scan_new(struct webapp *app, struct arena *arena);

/* Scans the app's own classes (source 0) and the jars of a list of struct fragment, or NULL. */
void scan_sources(struct scan *scan, const GPtrArray *fragments);

/* The classes of a scanned source that the app would load from it, as struct scanned_class. */
GPtrArray *scan_classes(struct scan *scan, size_t source_index);

/* The class that the app's loader would find, wherever it is. NULL if there is none. */
const struct scanned_class *scan_find(struct scan *scan, const char *name);

/* That class, then all its supertypes that can be found, each once, however they loop. */
GPtrArray *scan_lineage(struct scan *scan, const char *name);

/* cache.c: `folder` may be NULL. A missing or damaged result has no data. */
struct str scan_cache_load(struct arena *arena, const char *folder, const struct source *source);
void scan_cache_store(const char *folder, const struct source *source, struct str result);
void scan_cache_trim(const char *folder);

/* namespace.c: sets the app's namespace; fails if what it declares needs both. */
bool namespace_detect(struct scan *scan, const struct descriptor *web_xml,
                      const GPtrArray *fragments, struct error *err);

/* annotations.c: merges the @WebServlet, @WebFilter and @WebListener classes of a source. */
bool annotations_merge(struct scan *scan, size_t source_index, struct merge *merge,
                       struct error *err);

/* Applies the annotations on a servlet's class: multipart, security and roles. */
void annotations_apply_to_servlet(struct webapp *app, struct servlet_def *servlet);

/* Which namespace's @WebServlet, @WebFilter or @WebListener a class has, as bits. */
unsigned annotations_namespaces(const struct scanned_class *type);

/* The annotation `simple_name` of the app's servlet.annotation package on a class, or NULL. */
const struct annotation *annotation_on(const struct webapp *app, struct arena *arena,
                                       const struct entry *entry, const char *simple_name);

/* initializers.c: finds the ServletContainerInitializers and the classes that they handle. */
bool initializers_find(struct scan *scan, const GPtrArray *fragments, struct error *err);

/* A source's service file of initializers, or NULL. */
const struct entry *initializers_file(const struct source *source,
                                      enum servlet_namespace namespace);

/* The copy of a file in one source, or NULL. */
const struct entry *source_file(const struct source *source, struct str name);

/* "a/b/C" for "a.b.C". */
char *internal_name(struct arena *arena, const char *binary_name);
