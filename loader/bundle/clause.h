/* clause.h: the syntax that OSGi headers share: name;name;attribute=value;directive:=value, ... */
#pragma once

#include <glib.h>

#include "hostel/arena.h"
#include "hostel/error.h"

enum { CLAUSE_MAX_PARAMETERS = 100 };

struct parameter {
    const struct parameter *next;
    const char *name, *value;
    bool is_directive;
};

struct clause {
    const char *name;
    const struct parameter *parameters; /* shared by the names that were written together */
};

/* Adds a struct clause for each name. `header` may be NULL. The texts go into the arena. */
bool clause_parse(struct arena *arena, const char *header, GArray *clauses, struct error *err);

/* NULL if it is absent. */
const char *clause_attribute(const struct parameter *parameters, const char *name);
const char *clause_directive(const struct parameter *parameters, const char *name);
