/* tree.h: GET /api/loaders: the loaders that hostel built, joined with those that the JVM holds. */
#pragma once

#include "admin/call.h"

void tree_show(const struct call *call);
