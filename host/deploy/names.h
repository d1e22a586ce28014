/* names.h: what an app may be called, and where that puts it. */
#pragma once

#include "hostel/error.h"

bool app_name_check(const char *name, struct error *err);

/* "/shop" for shop, "/a/b" for a#b, "" for ROOT. For g_free. */
char *app_context_path(const char *name);

/* The other way round; "/" is ROOT too. For g_free. */
char *app_name_of_path(const char *context_path);
