/* routes.h: which endpoint answers which request, and who may ask. */
#pragma once

#include "admin/call.h"

enum access {
    ACCESS_TOKEN,
    ACCESS_TOKEN_OR_BASIC,
    ACCESS_OPEN,
};

struct route {
    const char *method;  /* GET covers HEAD */
    const char *pattern; /* a segment "*" is the call's name; a last one, "**", its rest */
    void (*endpoint)(const struct call *call);
    enum access access;
};

/* Fills in the call's name and rest. If there is no route, `allowed` lists the path's methods. */
const struct route *route_find(struct call *call, GString *allowed);
