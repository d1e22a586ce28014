/* cookie.h: the Cookie and Set-Cookie headers (RFC 6265). Pure functions. */
#pragma once

#include "hostel/error.h"
#include "http/fields.h"

/* The cookies in all the Cookie fields of `headers`, in order, pointing into them. Quotes around
 * a value are kept, as Servlet 6 asks. Malformed cookies are skipped. */
struct http_fields cookies_parse(struct arena *arena, struct http_fields headers);

/* Makes a Set-Cookie value in the arena. An attribute with an empty value is written as a flag
 * (Secure, HttpOnly, Partitioned); Max-Age also gives Expires, and is left out if negative. Fails
 * on a character that the name, value or an attribute cannot hold. */
bool cookie_format(struct arena *arena, struct str name, struct str value,
                   struct http_fields attributes, struct str *header, struct error *err);
