/* workdir.h: the base's work/ folder, which one host owns at a time.
 *
 *   format         the version of this layout
 *   lock           locked while a host runs, and holds its process id
 *   admin-token    unless it comes from the environment
 *   apps/NAME/     see versions.h
 *   cache/         class-data archives, scan results and link checks; safe to delete
 *   tmp/           uploads, spooled bodies and copies of bundles; emptied at start */
#pragma once

#include "hostel/arena.h"
#include "hostel/error.h"

struct workdir {
    const char *path;
    const char *apps;
    const char *tmp;
    const char *class_cache, *scan_cache, *check_cache;
};

/* Makes the folder if need be, and locks it until the process ends. The paths live in `arena`. */
bool workdir_open(struct workdir *work, const char *base, struct arena *arena, struct error *err);
