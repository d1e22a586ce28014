/* manifest.h: META-INF/MANIFEST.MF. A manifest lives in its arena and is read without locks.
 * Every getter takes a NULL manifest as an empty one. Header names match in any letter case. */
#pragma once

#include "hostel/arena.h"
#include "hostel/error.h"

#define MANIFEST_PATH "META-INF/MANIFEST.MF"

enum { MANIFEST_MAX_SIZE = 16 << 20 };

struct manifest;

/* Takes a BOM, any line ending, long lines and a last line with no ending. Lines that are not
 * headers are passed over, so it fails only on text that is too long or in UTF-16. */
const struct manifest *manifest_parse(struct arena *arena, struct bytes text, struct error *err);

/* A header of the main section, trimmed and valid as UTF-8; NULL if it is absent. */
const char *manifest_get(const struct manifest *manifest, const char *header);

/* Whether that header is "true". */
bool manifest_is_true(const struct manifest *manifest, const char *header);

/* What java.lang.Package reports. Absent values are NULL. */
struct package_info {
    const char *specification_title, *specification_version, *specification_vendor;
    const char *implementation_title, *implementation_version, *implementation_vendor;
    bool sealed;
};

/* For a package such as "a/b": its own section's headers, else those of the main section. */
struct package_info manifest_package(const struct manifest *manifest, struct str package);
