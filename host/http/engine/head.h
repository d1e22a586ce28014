/* head.h: copies a request's head out of the library and refuses what could be read in two ways.
 * For the loop's thread. */
#pragma once

#include "http/engine/state.h"

/* Pointers into the library's buffer, as its callback gets them. */
struct request_line {
    const char *method;
    const char *target;
    const char *version;
};

/* Fills in exchange->request as far as it can. The status of the result is 0 if all is well. */
struct http_failure head_read(struct exchange *exchange, struct request_line line);

/* The trailers of a chunked request. Malformed ones are left out. */
struct http_fields head_read_trailers(struct MHD_Connection *handle, struct arena *arena);

enum http_method head_method(struct str name);

/* Releases before 1.0 let malformed header lines through. */
bool head_library_is_lax(void);
