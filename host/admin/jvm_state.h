/* jvm_state.h: the endpoints about the JVM as a whole: its memory, its threads and its leaks. */
#pragma once

#include "admin/call.h"

void jvm_state_host(const struct call *call);

/* Of the app that the path names, or of all threads. */
void jvm_state_threads(const struct call *call);

void jvm_state_leaks(const struct call *call);

/* These two pause every app. */
void jvm_state_collect(const struct call *call);
void jvm_state_leak_path(const struct call *call);
