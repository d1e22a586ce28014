/* service_manager.h: tells systemd how the host is doing (sd_notify(3)), if it runs the host. */
#pragma once

#include <stdbool.h>

/* Takes NOTIFY_SOCKET out of the environment, so call it before any thread starts. */
void service_manager_connect(void);

/* Sends a state such as "READY=1". */
void service_manager_notify(const char *state);

/* Whether standard output goes to the journal, where a secret does not belong. */
bool service_manager_keeps_output(void);
