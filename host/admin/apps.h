/* apps.h: the endpoints under /api/apps that show and change an app's deployment. */
#pragma once

#include "admin/call.h"

void apps_list(const struct call *call);
void apps_show(const struct call *call);
void apps_put(const struct call *call);
void apps_delete(const struct call *call);
void apps_start(const struct call *call);
void apps_stop(const struct call *call);
void apps_reload(const struct call *call);
void apps_roll_back(const struct call *call);
void apps_log(const struct call *call);
void apps_findings(const struct call *call);
