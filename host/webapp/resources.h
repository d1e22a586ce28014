/* resources.h: an app's web resources: its own files, then META-INF/resources of its jars.
 * Safe on any thread, before and after sealing. Paths start with "/" and may hold dot segments;
 * none leads out of the app, by those or by a symbolic link. Results live in the arena. */
#pragma once

#include "webapp/webapp.h"

struct entry;

struct web_resource {
    bool is_folder;
    const char *path; /* normalised */
    const char *file; /* its place on disk; NULL if it is in a jar */
    const struct entry
        *entry; /* of the app's loader, if it is in a jar: for a folder, one below it */
    uint64_t size;
    int64_t modified; /* milliseconds since the epoch */
};

bool webapp_find_resource(const struct webapp *app, struct arena *arena, struct str path,
                          struct web_resource *found);

/* ServletContext.getResource: a file: or jar:file: URL, or NULL. */
const char *webapp_resource_url(const struct webapp *app, struct arena *arena, struct str path);

/* ServletContext.getResourcePaths: sorted full paths, those of folders ending in "/". NULL if the
 * folder is missing or empty. */
GPtrArray *webapp_resource_paths(const struct webapp *app, struct arena *arena, struct str path);

/* ServletContext.getRealPath, whether or not the file exists; here the leading "/" is optional.
 * NULL for a plain jar or a path that leaves the app. */
const char *webapp_real_path(const struct webapp *app, struct arena *arena, struct str path);

/* What follows the last dot of the last segment. Its data is NULL if there is no dot. */
struct str path_extension(struct str path);
