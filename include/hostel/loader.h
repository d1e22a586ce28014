/* loader.h: class loaders as data, and the one function that says who defines a name and why.
 *
 * A loader is an ordered list of sources (jars and folders) under one hash index. It is
 * reference-counted and holds its parent. Once shared it never changes, and any thread may use it.
 * Sources and entries live as long as their loader. Class names are written "a/b/C". */
#pragma once

#include <glib.h>

#include "hostel/archive.h"
#include "hostel/jdk.h"
#include "hostel/manifest.h"

/* ---- Sources and their entries ---- */

/* A source in one of these groups exists only for the loaders that see that group. */
enum source_group {
    GROUP_PUBLIC = 0,
    GROUP_JAKARTA_API = 1,
    GROUP_JAVAX_API = 2,
    GROUP_HOST = 4, /* the facade and other internals */
    GROUP_BOTH_APIS = GROUP_JAKARTA_API | GROUP_JAVAX_API,
    GROUP_ALL = GROUP_BOTH_APIS | GROUP_HOST,
};

enum source_kind { SOURCE_FOLDER, SOURCE_JAR, SOURCE_MODULE };

/* A file or directory of a source. As in Java, a jar has only the directories that it lists. */
struct entry {
    struct str name; /* "a/b/C.class", with a NUL after it; no slash at either end */
    const struct source *source;
    const struct entry *shadowed;       /* the copy in a later source of the same loader, or NULL */
    const struct archive_entry *stored; /* in a jar; may lie under META-INF/versions */
    uint32_t hash;
    bool is_directory;
};

struct source {
    enum source_kind kind;
    enum source_group group;
    const char *path; /* absolute; an archive's label if it came open; a module's name */
    const char *name; /* the last part of the path */
    const char *url;  /* for CodeSource: "file:/a/b.jar", "file:/a/classes/", "jrt:/java.base" */
    struct loader *loader;
    size_t position;                 /* in loader->sources; not for modules, which are not listed */
    const struct manifest *manifest; /* NULL if it has none */
    struct archive *archive;         /* of a jar */
    const struct jdk_module *module; /* of a module */
    bool is_signed;
    bool is_multi_release;
    bool is_fragment;            /* it comes from a fragment of the loader's bundle */
    const struct entry *entries; /* as this JDK release sees them: each name once */
    size_t entry_count;
};

/* Reads an entry into the arena (the JDK's classes need no copy). */
bool entry_read(const struct entry *entry, struct arena *arena, struct bytes *out,
                struct error *err);

/* "a/b/C" for "a/b/C.class". Absent (NULL data) for all that is not a loadable class: other files,
 * module-info, and whatever lies under META-INF. */
struct str entry_class_name(const struct entry *entry);

/* "file:/...", "jar:file:/...!/..." or "jrt:/...", percent-encoded. A directory's ends in a slash
 * if `slash` is set: pass whether the name that was asked for did. */
char *entry_url(const struct entry *entry, bool slash, struct arena *arena);

/* The same spellings for any absolute path. A path that ends in a slash keeps it. */
char *url_of_file(struct arena *arena, const char *path);
char *url_of_jar_entry(struct arena *arena, const char *jar_path, struct str name);

struct library {
    const char *name;
    const char *version; /* NULL if nothing tells */
};

/* What a source is, going by its pom.properties, its manifest and its file name. Reads the jar. */
struct library source_library(const struct source *source, struct arena *arena);

/* A hash of the content, for caches. A jar's comes from the names, sizes and CRCs in its directory.
 * A folder's classes and META-INF are read; of its other files only the names count. */
uint64_t source_digest(const struct source *source);

/* ---- Loaders ---- */

enum loader_kind {
    LOADER_PLAIN, /* a class path: `hostel run`, or one of the host's own, such as Jasper's */
    LOADER_BOOTSTRAP,
    LOADER_PLATFORM,
    LOADER_SYSTEM,
    LOADER_COMMON,
    LOADER_WEBAPP,
    LOADER_BUNDLE,
};

enum loader_policy {
    POLICY_PARENT_FIRST, /* the JDK, the API, wired imports, the parent, its own, fallbacks */
    POLICY_CHILD_FIRST,  /* the JDK, the API, wired imports, its own, the parent, fallbacks */
    POLICY_BUNDLE,       /* OSGi's order: see docs/bundles.md */
};

struct loader {
    const char *name;
    enum loader_kind kind;
    enum loader_policy policy;
    unsigned sees; /* source groups, in its own sources and in those of all that it asks */
    struct loader *parent;
    const struct jdk *jdk;
    const struct source *sources;
    size_t source_count;
    const struct wiring *wiring; /* NULL unless it takes part in bundles */
    void *_Atomic user_data;     /* the JVM bridge's */
};

struct source_spec {
    const char *path;        /* a jar or a folder */
    struct archive *archive; /* or an open archive, of which the loader takes a reference */
    const char *prefix;      /* only this directory of the jar, such as "WEB-INF/classes/" */
    const char *manifest;    /* a file to take as a folder's manifest; it may be missing */
    enum source_group group;
    bool is_fragment;
};

struct loader_spec {
    const char *name;
    enum loader_kind kind;
    enum loader_policy policy;
    unsigned sees;
    struct loader *parent; /* required */
    const struct source_spec *sources;
    size_t source_count;
    const char *jar_folder; /* then the jars in this folder, in name order; it may be missing */
    bool follow_class_path; /* add what manifests name in Class-Path, as URLClassLoader does */
};

/* Returns the platform loader, whose parent is the bootstrap loader. They take over the JDK. The
 * rest of its modules belong to the LOADER_SYSTEM that is made below them. */
struct loader *loader_new_platform(struct jdk *jdk);

/* Indexes the sources in parallel. A jar that cannot be read is an error that names it. A folder
 * that is missing is empty until it is made. */
struct loader *loader_new(const struct loader_spec *spec, struct error *err);

/* A plain parent-first loader that sees no group, from a class path as `java -cp` reads it,
 * wildcards too. NULL is an empty one. With no parent it builds the chain of the JDK at `jdk_home`.
 */
struct loader *loader_new_class_path(const char *class_path, struct loader *parent,
                                     const char *jdk_home, struct error *err);

struct loader *loader_ref(struct loader *loader);
void loader_unref(struct loader *loader); /* NULL is fine */

/* Before it is shared: changes what it sees, once an app's namespace is known. */
void loader_set_sees(struct loader *loader, unsigned sees);

/* Before it is shared: names of classes or resources that start with one of the prefixes, and that
 * nobody else has, are looked for in the sources of the loader that `provider` returns. That is
 * called on each such look-up, from any thread, so the provider can be built at first need. It may
 * return NULL. The prefixes (NULL ends them) and the provider must outlive this loader. */
void loader_add_fallback(struct loader *loader, const char *const *prefixes,
                         struct loader *(*provider)(void *arg), void *arg);

/* The same, but asked right after the JDK, as the API is: the loader's own copies lose. */
void loader_add_override(struct loader *loader, const char *const *prefixes,
                         struct loader *(*provider)(void *arg), void *arg);

/* The first copy of a file or directory in the loader's own index, with no delegation. */
const struct entry *loader_entry(const struct loader *loader, struct str name);

/* Visits the entries whose names start with `prefix`, source by source, shadowed ones included. */
void loader_each_entry(const struct loader *loader, struct str prefix,
                       void (*visit)(const struct entry *entry, void *arg), void *arg);

/* ---- Delegation ---- */

/* The step of the search order in which a place was asked. */
enum reason {
    REASON_NOT_FOUND,
    REASON_JDK,
    REASON_API,
    REASON_OWN,
    REASON_PARENT,
    REASON_FALLBACK,
    REASON_BOOT_DELEGATION,
    REASON_IMPORT,
    REASON_REQUIRED_BUNDLE,
    REASON_FRAGMENT,
    REASON_DYNAMIC_IMPORT,
};

struct found {
    struct loader *loader;     /* the defining loader, borrowed; NULL if nobody has the name */
    const struct entry *entry; /* entry->source->module is set for a class of the JDK */
    enum reason reason;
};

enum outcome {
    OUTCOME_MISS,
    OUTCOME_WON,
    OUTCOME_SHADOWED, /* has a copy, which an earlier step beats or rules out */
    OUTCOME_HIDDEN,   /* has a copy that the asking loader may not see */
};

struct trail_step {
    struct loader *loader;
    const struct entry *entry; /* NULL on a miss */
    enum reason reason;
    enum outcome outcome;
};

/* Who defines this class for `loader`. Costs one hash probe for each loader asked. `trail` is NULL,
 * or an array of struct trail_step to which it adds every place asked and every copy, in order. */
struct found loader_find_class(const struct loader *loader, struct str name, GArray *trail);

/* The same for a resource. A directory is found with or without its last slash, and the empty name
 * is the root of each folder (for a webapp, of each jar too). Folders are asked as they are now,
 * so files that an app writes are found. Of the JDK's resources only classes are. */
struct found loader_find_resource(const struct loader *loader, struct str name, GArray *trail);

/* Every visible copy in search order, as struct found. The caller unreferences the array. */
GArray *loader_find_resources(const struct loader *loader, struct str name);

/* One word for JSON ("parent"), and a phrase for people. */
const char *reason_name(enum reason reason);
const char *reason_text(enum reason reason);
const char *outcome_name(enum outcome outcome);
const char *loader_kind_name(enum loader_kind kind);
const char *loader_policy_name(enum loader_policy policy);
