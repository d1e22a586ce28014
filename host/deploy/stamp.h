/* stamp.h: tells whether an app's archive or folder has changed, without reading it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct stamp {
    uint64_t hash;
    int64_t modified, changed; /* see struct drop */
};

struct stamp stamp_of_file(const char *path);

/* Covers the files of a folder app that it reads only as it starts. */
struct stamp stamp_of_folder(const char *root);

/* A cheap stand-in for either, for polling: it covers an archive, or the lists of names in a
 * folder app's main folders. Links are followed. */
uint64_t stamp_of_outline(const char *path);

/* Whether the folder, or anything in it, has changed between that time and now. */
bool stamp_changed_since(const char *path, int64_t time);

/* Whether this file or folder, named from the app's root, is or may hold one of those. Pages,
 * static files and the data that apps write under WEB-INF are not among them. */
bool stamp_covers(const char *relative, bool is_folder);

/* Calls `visit` for each covered folder, from `from` down; "" is the root. */
void stamp_each_folder(const char *root, const char *from,
                       void (*visit)(const char *relative, void *arg), void *arg);
