/* check.h: finds the link errors of all classes of a loader, and ranks them by how the app's code
 * can reach them (docs/link-check.md). No JVM. Safe on any thread. */
#pragma once

#include <stdatomic.h>

#include "hostel/loader.h"

/* A class that the container makes and calls. */
struct entry_point {
    const char *class_name; /* a binary name, with dots */
    const char *role;       /* "servlet shop" */
    bool tentative;         /* it is only offered to other code, which may ignore it */
};

struct link_check_spec {
    const struct loader *loader;
    const struct source *own_code; /* the source that holds the app's own classes, or NULL */
    const struct entry_point *entry_points;
    size_t entry_point_count;
    const char *const *accept;  /* patterns; NULL-ended, or NULL */
    const char *const *exports; /* as in struct linker */
    bool single_threaded;
    const atomic_bool *cancelled; /* may be NULL */
};

enum severity { SEVERITY_ERROR, SEVERITY_WARNING, SEVERITY_INFO, SEVERITY_COUNT };

/* The best way from the app to a place, strongest first. */
enum reach {
    REACH_DIRECT,      /* no library decides whether to go there */
    REACH_CONDITIONAL, /* through a branch or a callback in a library */
    REACH_INDIRECT,    /* only through reflection or a service file */
    REACH_GUARDED,     /* only behind a handler, a probe or a flag */
    REACH_NONE,
};

/* Class names have dots. A jar is given by its file name; a folder or a JDK module likewise. */
struct finding {
    enum severity severity;
    enum reach reach;
    bool accepted;
    const char *error; /* "NoSuchMethodError", or a report such as "DuplicateClass" */
    const char *from, *from_jar /* or NULL */;
    const char *target, *target_jar /* the one that won, or NULL */;
    const char *message;
    const char *fitting_jar; /* holds a shadowed copy that would have fitted; or NULL */
    const char *const *path; /* from the app's code to the fault, as in a stack trace reversed */
    size_t path_length;
    size_t count; /* of the places that this finding stands for */
};

struct findings {
    size_t classes;
    size_t count;
    const struct finding *items; /* by severity, then by jar */
};

/* The result lives in `arena`. NULL if the check was cancelled. */
const struct findings *link_check(struct arena *arena, const struct link_check_spec *spec);

const char *severity_name(enum severity severity);
const char *reach_name(enum reach reach);
