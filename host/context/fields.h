/* fields.h: an app's model as named fields of text, which is how the Java facade reads and sets it.
 * `index` picks the servlet, filter or property group of a field that belongs to one. No JNI. */
#pragma once

#include "webapp/webapp.h"

struct field_query {
    struct webapp *app;
    size_t index;
    const char *argument; /* of a field that is a question, such as a path */
    struct arena *arena;  /* for the answer's text */
    GPtrArray *answer;    /* receives text; a list of pairs gives a name, its value, a name... */
};

/* False if the field is absent, as opposed to empty. */
bool field_read(const char *name, struct field_query *query);

/* Sets a single value, or adds to a list of text. */
void field_write(const char *name, struct webapp *app, size_t index, const char *value);

/* The list of struct param that is a field. */
GPtrArray *field_params(const char *name, struct webapp *app, size_t index);
