/* router.h: finds the app for a request, by the longest context path. Safe on any thread. */
#pragma once

#include "http/server.h"

struct router;

struct router *router_new(void);

/* Takes a reference to the lane. NULL removes the path. */
void router_set(struct router *router, const char *context_path, struct http_lane *lane);

/* An http_router whose `arg` is the router. */
struct http_lane *router_route(struct exchange *exchange, void *arg);
