/* libraries.h: GET /api/libraries: each library, and the version of it that each app really gets.
 */
#pragma once

#include "admin/call.h"

void libraries_show(const struct call *call);
