/* assets.h: the files of host/admin/page, which the build puts into the program. */
#pragma once

#include "admin/call.h"

struct asset {
    const char *name; /* NULL ends the table */
    const uint8_t *data, *end;
};

/* Made by scripts/embed-files. */
extern const struct asset assets[];

/* Serves the file that the call's rest names, or the page itself. */
void assets_serve(const struct call *call);
