/* fields.h: header and trailer fields, and the small grammars inside their values (RFC 9110).
 * Pure functions; results point into the input or live in the arena. */
#pragma once

#include "hostel/arena.h"

struct http_field {
    struct str name;
    struct str value;
};

struct http_fields {
    struct http_field *items; /* in the order sent */
    size_t count;
};

/* The first value with this name, in any letter case. Its data is NULL if there is none. */
struct str http_fields_get(struct http_fields fields, struct str name);

/* Whether `text` can be a field name or a method. */
bool http_is_token(struct str text);

/* Takes the next item, trimmed, off a list such as `a, "b,c"`. Empty items are skipped, and a
 * separator inside quotes is text. Returns false at the end. */
bool http_list_next(struct str *rest, char separator, struct str *item);

/* Whether a comma-separated list holds `token`, in any letter case. */
bool http_list_contains(struct str list, struct str token);

/* A value with parameters, such as `text/html; charset="utf-8"`, without them: `text/html`. */
struct str http_media_type(struct str value);

/* One of its parameters, unquoted. The name matches in any letter case. Absent: data is NULL. */
struct str http_parameter(struct arena *arena, struct str value, struct str name);

/* The value without that parameter, as `type;a=b`. */
struct str http_without_parameter(struct arena *arena, struct str value, struct str name);

/* The items of an Accept-Language or Accept-Encoding value, best first, without their parameters.
 * Those with q=0 or a malformed quality are left out. Returns how many. */
size_t http_preferences(struct arena *arena, struct str value, struct str **items);

/* Digits only, with no sign or blank, up to INT64_MAX. */
bool http_parse_number(struct str text, int64_t *number);
