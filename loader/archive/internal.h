/* internal.h: what the files of the archive module share. */
#pragma once

#include "archive/layout.h"
#include "archive/name_table.h"
#include "hostel/archive.h"

struct archive {
    gatomicrefcount references;
    struct arena *arena;
    struct input *input;
    struct layout layout;
    struct archive_entry *entries;
    size_t count;
    struct name_table by_name;
};

/* archive_open with a lower limit of entries, which is checked before they are listed. */
struct archive *archive_open_limited(const char *path, uint64_t max_entries, struct error *err);
