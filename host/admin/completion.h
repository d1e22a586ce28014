/* completion.h: GET /api/apps/NAME/names?q=: the classes and resources that an app can get whose
 * names hold some text, best first. */
#pragma once

#include "admin/call.h"

void completion_suggest(const struct call *call);
