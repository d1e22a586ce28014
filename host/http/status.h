/* status.h: status codes in words, and the HTML page for an error. Pure functions. */
#pragma once

#include "hostel/arena.h"

#define HTTP_ERROR_PAGE_TYPE "text/html;charset=utf-8"

const char *http_status_text(int status);

/* `message` may be empty or any bytes; it is escaped. */
struct str http_error_page(struct arena *arena, int status, struct str message);
