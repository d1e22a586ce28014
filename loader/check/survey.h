/* survey.h: the state of one link check, which goes in four steps:
 *   survey.c    on all cores, loads, verifies and resolves every class, and notes each fault's site
 *   graph.c     says what each class and method (calls.c) leads to, past which guards (guards.c)
 *   reach.c     walks that graph from the app's code, to find the best path to each site
 *   findings.c  ranks and groups the sites, with the copies that copies.c finds
 * Only the first step uses threads. */
#pragma once

#include "hostel/check.h"
#include "link/linking.h"

/* A set of enum link_error. */
typedef uint16_t error_set_t;
#define ERROR_BIT(error) ((error_set_t)(1U << (error)))

/* What stands between a method's start and one of its instructions. */
struct guard {
    error_set_t caught;
    uint8_t reach; /* enum reach */
};

struct edge {
    struct node *to;
    struct guard guard;
    uint16_t offset;
};

enum node_kind {
    NODE_METHOD,   /* runs */
    NODE_CALL,     /* `holder`'s `method` is called on some instance of `class` */
    NODE_INIT,     /* the class is linked and initialised */
    NODE_INSTANCE, /* the class has instances */
    NODE_MADE,     /* reflection makes one */
    NODE_OWN,      /* one of the app's classes is in use, so a framework may call any part of it */
    NODE_ENTRY,    /* the container makes and calls an entry point */
    NODE_SITE,     /* the first member of a struct site */
};

struct node {
    struct link_class *class, *holder;
    const struct member *method;
    const struct entry_point *entry_point;
    struct site *gaps; /* of a NODE_INSTANCE that stands for one lambda */
    const struct edge *edges;
    uint32_t edge_count;
    uint8_t kind;
    bool built;  /* its edges are */
    bool called; /* a method that the app's own code calls by name */

    /* Of the walk numbered `walk`. */
    bool settled;
    uint8_t walk, reach;
    uint16_t via_offset;
    const struct node *via;
};

struct step {
    const struct node *node; /* NULL for steps that are left out */
    int offset;              /* of the instruction that leads on, or -1 */
};

enum site_kind {
    SITE_INSTRUCTION,
    SITE_LOAD,  /* a class that cannot be loaded */
    SITE_LINK,  /* a class that fails verification or a loader constraint */
    SITE_GAP,   /* a method that a class lacks: the node's `holder` and `method` declare it */
    SITE_ENTRY, /* an entry point that cannot be loaded */
};

/* A place at which a fault would be thrown. */
struct site {
    struct node node; /* its `class` is NULL for SITE_LOAD and SITE_ENTRY */
    struct site *next;
    const struct link_fault *fault;
    const struct entry *entry; /* of the class; NULL for SITE_ENTRY */
    enum site_kind kind;
    struct link_use use; /* of SITE_INSTRUCTION, as is `offset` */
    uint16_t offset;
    bool told_elsewhere; /* by the site that needs this class */
    enum reach reach;
    const struct step *path;
    size_t path_length;
};

struct node_list {
    struct node *node;
    struct node_list *next;
};

/* In a link_class's user slot. */
struct class_state {
    bool surveyed;
    bool used;        /* code that some path reaches makes the JVM load it */
    bool implemented; /* by a concrete class of the loader under test */
    struct link_class *sole_implementation;
    struct site *instruction_sites; /* in the order of the file */
    struct site **first_sites;      /* each method's first among those; NULL if there are none */
    struct site *link_site, *gaps;
    struct node *class_nodes[NODE_ENTRY], **method_nodes;
    uint8_t *method_probes; /* probes.c's notes */
    bool *field_flags;
    uint8_t *field_answers; /* enum answer */
    uint8_t walk;           /* of these two */
    struct node_list *instances, *calls;
};

/* A class file of the loader under test. */
struct unit {
    const struct entry *entry;
    struct link_class *class; /* NULL if another copy wins or it cannot be loaded */
    struct site *load_site;
    const struct entry *rival; /* the copy that wins over this one, or a different one that loses */
    bool wins;
};

struct survey {
    const struct link_check_spec *spec;
    struct linker linker; /* for the steps that use no threads */
    struct arena *scratch;
    struct unit *units;
    size_t unit_count;
    GPtrArray *sites;
    GHashTable *load_sites; /* by entry */
    GArray *edges;          /* graph.c's working space */
    GHashTable *calls;      /* the NODE_CALL nodes */
    GHashTable *services;   /* an interface's name to its providers' NODE_MADE nodes */
};

static inline bool survey_cancelled(const struct survey *survey) {
    return survey->spec->cancelled && *survey->spec->cancelled;
}

static inline bool survey_is_own(const struct survey *survey, const struct link_class *class) {
    return class->loaded->entry && class->loaded->entry->source == survey->spec->own_code;
}

/* The JDK's and the container's classes are sound, and the check does not look into their code. */
static inline bool survey_is_opaque(const struct survey *survey, const struct link_class *class) {
    const struct loader *loader = class->loaded->loader;
    return !class->loaded->entry ||
           (loader != survey->spec->loader &&
            (loader->kind == LOADER_SYSTEM || loader->kind == LOADER_PLAIN));
}

/* Whether it is `wide`, or one of the four short forms from `first` on. */
static inline bool instruction_is(const struct instruction *in, enum opcode wide,
                                  enum opcode first) {
    return in->opcode == wide || (in->opcode >= first && in->opcode < first + 4);
}

static inline bool instruction_loads(const struct classfile *file, const struct instruction *in,
                                     enum constant_tag tag) {
    return (in->opcode == OP_LDC || in->opcode == OP_LDC_W) &&
           classfile_tag(file, in->index) == tag;
}

/* Code that does not verify is looked at too, so the constant may be of any kind. */
static inline bool instruction_uses_member(const struct classfile *file,
                                           const struct instruction *in) {
    if (in->opcode < OP_GETSTATIC || in->opcode > OP_INVOKEINTERFACE)
        return false;
    enum constant_tag tag = classfile_tag(file, in->index);
    return tag >= CONSTANT_FIELDREF && tag <= CONSTANT_INTERFACE_METHODREF;
}

/* survey.c */
struct survey *survey_run(struct arena *arena, const struct link_check_spec *spec);
struct class_state *survey_state(struct linker *linker, struct link_class *class);
/* The state with its sites, for a class of any loader. */
struct class_state *survey_visit(struct survey *survey, struct link_class *class);
struct site *survey_new_site(struct linker *linker, enum site_kind kind, struct link_class *class,
                             const struct link_fault *fault);
const struct link_fault *survey_verify(struct linker *linker, struct arena *scratch,
                                       struct link_class *class);
/* Who defines the class whose name is this text with dots, if it can be one. */
struct found survey_find_named(const struct loader *loader, struct str text);
/* The class that the loader under test gets for a name with dots. */
struct resolution survey_load_named(struct survey *survey, struct str binary_name);

/* providers.c: fills `services`, and each class's `sole_implementation`. */
void providers_find(struct survey *survey);
/* The classes that a file names one a line, as far as they load. The caller frees the array. */
GPtrArray *providers_listed(struct survey *survey, const struct entry *list);

/* spring.c: the nodes that Spring Boot's auto-configuration runs. The caller frees the array. */
GPtrArray *spring_roots(struct survey *survey);

/* lambdas.c: new sites for the methods of `type` that the lambda of this call site lacks. */
struct site *lambda_gaps(struct survey *survey, struct link_class *maker, uint16_t constant,
                         struct link_class *type);

/* guards.c: an item for each byte of the method's code, in the survey's scratch arena. */
const struct guard *guards_of_method(struct survey *survey, struct link_class *class,
                                     const struct member *method);

/* probes.c */
enum flag_kind {
    FLAG_NONE,
    FLAG_SWITCH, /* a static boolean that may change */
    FLAG_PROBE,  /* tells what is installed, or is a constant of the installation */
};
/* What the value is that this instruction pushes. */
enum flag_kind probe_flag_of(struct survey *survey, struct link_class *class,
                             const struct instruction *in);
/* Whether it looks for a class or a member by name. */
bool probe_is_lookup(const struct classfile *file, const struct instruction *in);
/* Whether it uses a field or method that is named after a version number. */
bool probe_reads_version(const struct classfile *file, const struct instruction *in);
/* The link errors that a handler's type covers. */
error_set_t probe_handler_catches(const struct classfile *file,
                                  const struct exception_handler *handler);

/* answers.c */
enum answer { ANSWER_UNKNOWN, ANSWER_NO, ANSWER_YES };
/* The boolean that the instruction pushes. `string` is the last string constant before it, or 0. */
enum answer answer_of(struct survey *survey, struct link_class *class, const struct instruction *in,
                      uint16_t string);

/* graph.c and calls.c */
void graph_open(struct survey *survey);
void graph_build_edges(struct survey *survey, struct node *node);
struct node *graph_class_node(struct survey *survey, struct link_class *class, enum node_kind kind);
struct node *graph_method_node(struct survey *survey, struct link_class *class,
                               const struct member *method);
struct node *graph_entry_node(struct survey *survey, const struct entry_point *entry_point);
/* Where a virtual call arrives for one class of receiver: a method, a gap, or NULL. */
struct node *graph_dispatch(struct survey *survey, const struct node *instance,
                            struct link_class *holder, const struct member *method);

/* reach.c: sets each site's reach and path. */
void reach_sites(struct survey *survey);

/* copies.c */
/* Sets `wins` and `rival`. `trail` is working space. */
void copies_compare(struct unit *unit, GArray *trail, struct arena *scratch);
/* Appends struct finding items about classes that exist twice. */
void copies_report(const struct survey *survey, struct arena *arena, GArray *findings);
/* A copy that lost, but with which the site would have linked; or NULL. */
const struct entry *copies_find_fitting(struct survey *survey, const struct site *site);

/* optional.c: tells dependencies that a library can do without from those that it needs. */
struct needs;
struct needs *needs_count(struct survey *survey);
/* Whether the fault is that something is not installed, rather than in the wrong version. */
bool needs_is_lack(const struct needs *needs, const struct site *site);
/* Whether it is that two of the user's jars were not built for each other. */
bool needs_is_conflict(const struct needs *needs, const struct site *site);
bool needs_is_optional(const struct needs *needs, const struct site *site);

/* The class whose reference is at fault, and the loader in which it is resolved. */
static inline const struct entry *site_referrer(const struct site *site) {
    return site->fault->referrer ? site->fault->referrer : site->entry;
}

static inline const struct loader *site_loader(const struct survey *survey,
                                               const struct site *site) {
    return site_referrer(site) ? site_referrer(site)->source->loader : survey->spec->loader;
}
