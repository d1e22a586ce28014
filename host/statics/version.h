/* version.h: tells the versions of a file apart, for its ETag. Reproducible builds give every
 * file one time, so it goes by the content, which is read once. Safe on any thread. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>

/* `status` is that of `fd`. With `settled`, no change to the file can leave that status as it is.
 */
uint64_t file_version(int fd, const struct stat *status, bool settled);
