/* uri.h: request targets, canonical paths, percent-encoding and form data.
 * Pure functions; results live in the arena and end in NUL. */
#pragma once

#include "http/fields.h"

/* Decodes and normalises a path as section 3.5.2 of Servlet 6.1 says: path parameters go, then
 * escapes, empty segments and dot segments. The result is valid UTF-8 and starts with "/".
 * Returns NULL, or for a path that must be refused a static text that says why. */
const char *uri_canonical_path(struct arena *arena, struct str raw, struct str *path);

/* The value of the last `;name=value` in a raw path, undecoded. Absent: data is NULL.
 * Unlike the other results, it points into `raw`. */
struct str uri_path_parameter(struct str raw, struct str name);

/* Resolves empty and dot segments in a path that starts with "/", decoding nothing. False if it
 * climbs above the root. */
bool uri_normalize_path(struct arena *arena, struct str path, struct str *normal);

/* Decodes %XX, and no "+". False if an escape is malformed. */
bool uri_decode(struct arena *arena, struct str text, struct str *decoded);

/* Escapes a decoded path so that it can stand in a URL. Keeps the slashes. */
struct str uri_encode_path(struct arena *arena, struct str path);

/* A decoded path and a raw query, which may be absent, as a Location. */
struct str uri_target(struct arena *arena, struct str path, struct str query);

enum form_result {
    FORM_OK,
    FORM_MALFORMED, /* a pair with a bad escape or no name was left out; the rest are there */
    FORM_TOO_MANY,  /* the first `limit` pairs are there */
};

/* Decodes a query string or an application/x-www-form-urlencoded body into pairs of bytes, to
 * which the caller applies the charset. A name with no "=" has an empty value. */
enum form_result form_parse(struct arena *arena, struct str text, size_t limit,
                            struct http_fields *pairs);
