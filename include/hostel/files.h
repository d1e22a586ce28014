/* files.h: whole files and folders, with errors that name the path. Safe on any thread. */
#pragma once

#include <glib.h>

#include "hostel/arena.h"
#include "hostel/error.h"

/* Reads at most `limit` bytes into the arena, with a NUL after them. A longer file is an error. */
bool file_read(struct arena *arena, const char *path, size_t limit, struct bytes *out,
               struct error *err);

/* Writes all of `content`, carrying on after short writes. Leaves errno set on failure. */
bool file_write_all(int fd, struct bytes content);

/* Replaces the file durably: after a crash it holds the old content or the new. */
bool file_replace(const char *path, struct bytes content, int mode, struct error *err);

/* Copies a regular file to a new one, and does not flush it. */
bool file_copy(const char *from, const char *to, struct error *err);

/* Whether both files can be read, and hold the same bytes. */
bool files_equal(const char *a, const char *b);

/* Flushes a file, or a folder's list of names, to the disk. */
bool file_sync(const char *path, struct error *err);

/* Makes the folder and its parents. */
bool folder_make(const char *path, struct error *err);

/* The names in a folder, in byte order; none if it is missing. NULL with `err` set if it cannot
 * be read. The caller unreferences the array. */
GPtrArray *folder_list(const char *path, struct error *err);

/* Removes a file, or a folder with all that it holds. Follows no links. Missing is fine. */
bool tree_remove(const char *path, struct error *err);

/* Removes all that a folder holds, but for the names that `keep` accepts. `keep` may be NULL. */
bool folder_sweep(const char *path, bool (*keep)(const char *name, void *arg), void *arg,
                  struct error *err);

/* For a cache. Once the folder has more than `limit` names, removes the oldest of the files with
 * `mark` in their name, leaving three quarters of `limit`. Failures are ignored. */
void folder_trim(const char *folder, const char *mark, size_t limit);
