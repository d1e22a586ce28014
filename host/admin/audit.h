/* audit.h: a line of JSON in work/audit.log for each change asked of the admin port. When the file
 * grows past 16 MiB it becomes audit.log.1. Safe on any thread. */
#pragma once

#include "admin/call.h"

/* `error` is NULL if the change was made. */
void audit_record(const struct call *call, const char *action, const char *app, const char *error);
