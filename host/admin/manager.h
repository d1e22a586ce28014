/* manager.h: /manager/text/COMMAND, the protocol that Tomcat's deployment tools speak. A reply is
 * text whose first line starts with "OK - " or "FAIL - ". */
#pragma once

#include "admin/call.h"

void manager_serve(const struct call *call);

/* The Ant tasks log in with an OPTIONS request before they send an archive. */
void manager_confirm_login(const struct call *call);
