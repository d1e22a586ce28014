/* classes.h: the endpoints that explain one name for one app. They ask the delegation function
 * that real loading asks, and load nothing into the JVM. */
#pragma once

#include "admin/call.h"

void classes_explain(const struct call *call);
void classes_explain_resource(const struct call *call);

/* The members and code of a class, with the frame at each instruction. */
void classes_list(const struct call *call);
