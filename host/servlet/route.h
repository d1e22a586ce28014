/* route.h: the paths that a request shows to its servlet, on arrival or after a dispatch.
 * For a sealed app, on any thread. Results point into the input, the app or the arena. */
#pragma once

#include "webapp/mapping.h"

struct route {
    struct mapping mapping;
    struct str context_path; /* encoded, like the next two */
    struct str uri;
    struct str query; /* data is NULL if there is none */
};

/* The route of a dispatch to `target`: an encoded path from the app's root, perhaps with a query.
 * False if it leads out of the app or cannot be decoded. */
bool route_resolve(const struct webapp *app, struct arena *arena, struct str target,
                   struct route *route);

/* The start of a request's raw `uri` that spells `context_path`, since frameworks cut the one off
 * the other. Of several leading slashes only one is kept, so that it cannot name another host. */
struct str route_context_path(struct arena *arena, struct str uri, struct str context_path);
