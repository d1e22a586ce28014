/* mapping.h: from a path to a servlet and its filters (Servlet 6.1, chapters 6 and 12).
 * For a sealed app, on any thread. Paths are decoded, normalised and relative to the context.
 * Results point into the path, the app or the arena; nothing else is allocated. */
#pragma once

#include "webapp/webapp.h"

/* In the order of MappingMatch's constants. */
enum mapping_match { MATCH_CONTEXT_ROOT, MATCH_DEFAULT, MATCH_EXACT, MATCH_EXTENSION, MATCH_PATH };

struct mapping {
    const struct servlet_def *servlet; /* never NULL: "/" always has a servlet */
    enum mapping_match match;
    const char *pattern;
    struct str match_value;
    struct str path; /* with any welcome file added: choose filters and constraints by this */
    struct str servlet_path;
    struct str path_info; /* data is NULL if there is none */
};

/* `path` starts with "/": the caller redirects a request for the bare context path. */
void webapp_map(const struct webapp *app, struct arena *arena, struct str path,
                struct mapping *mapping);

/* Whether a path lies in WEB-INF or META-INF, however it is spelt. A client gets a 404 for those
 * before any mapping; dispatches may go there. */
bool webapp_path_is_private(struct str path);

struct filter_chain {
    const int32_t *filters; /* indices, in calling order */
    size_t count;
    bool async_supported; /* by the servlet and every filter */
};

/* For a dispatch by name, `path.data` is NULL. */
struct filter_chain webapp_filter_chain(const struct webapp *app, struct arena *arena,
                                        enum dispatch_type type, struct str path,
                                        const struct servlet_def *servlet);

#define URL_PATTERN_EXACT SIZE_MAX

/* How closely a URL pattern matches a path: 0 for not at all, and the best match is the highest. */
size_t url_pattern_rank(const char *pattern, struct str path);

/* For webapp_seal. The tables live in the app's arena. */
struct routes *routes_build(struct webapp *app);
