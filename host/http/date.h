/* date.h: HTTP dates (RFC 9110, 5.6.7), as seconds since the epoch. Pure functions. */
#pragma once

#include "hostel/str.h"

enum { HTTP_DATE_SIZE = 30 };

/* Writes "Sun, 09 Sep 2001 01:46:40 GMT" and a NUL. Clamps to the years 1 to 9999. */
struct str http_date_format(int64_t seconds, char text[HTTP_DATE_SIZE]);

/* Reads that form and the two older ones. */
bool http_date_parse(struct str text, int64_t *seconds);
