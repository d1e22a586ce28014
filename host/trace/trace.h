/* trace.h: the agent behind `hostel run --trace` and `--step` (docs/class-lifecycle.md). It follows
 * the classes that are not the JDK's, and writes to standard error. */
#pragma once

#include "hostel/error.h"

/* The JVM option that starts the agent. */
#define TRACE_AGENT_OPTION "-agentlib:hostel"

/* The text must last as long as the JVM. */
struct trace_settings {
    bool lifecycle;
    const char *step; /* "a.b.Class.method", or NULL */
    const char *main_class;
    const char *class_path;
    const char *jdk_home;
};

/* Call it once, before the JVM starts. */
bool trace_prepare(const struct trace_settings *settings, struct error *err);
