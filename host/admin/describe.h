/* describe.h: how loaders and their sources appear in the API, wherever they are mentioned. */
#pragma once

#include "admin/call.h"
#include "hostel/loader.h"

/* {"id", "name", "kind"}. The id is the same in every reply for as long as the loader lives. */
json_t *describe_loader(const struct loader *loader);

/* {"name", "path", "library", "version"}. */
json_t *describe_source(const struct source *source, struct arena *arena);

/* The loader of the app that the path names, which lasts as long as the call. If there is no such
 * app or it is not running, it replies so and returns NULL. */
struct loader *call_loader(const struct call *call);

/* The loaders whose classes `loader` may get, itself first, each once. In the arena. */
GPtrArray *loaders_in_reach(const struct loader *loader, struct arena *arena);
