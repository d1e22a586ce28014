/* image.h: the jimage container (a JDK's lib/modules): a perfect hash from resource names to
 * bytes. The file is mapped, as the JVM maps it. Reads take no lock. */
#pragma once

#include <glib.h>

#include "hostel/arena.h"
#include "hostel/error.h"

struct image {
    GMappedFile *file;
    uint32_t slot_count;
    const int32_t *redirects;
    const uint32_t *offsets;
    struct bytes locations, strings, content;
};

/* A resource named "/module/parent/base.extension". Only the base is never empty. */
struct resource {
    uint32_t slot;
    const char *module, *parent, *base, *extension;
    uint64_t offset, packed_size, size;
};

bool image_open(struct image *image, const char *path, struct error *err);
void image_close(struct image *image);

/* The empty string if the offset is out of range. */
const char *image_string(const struct image *image, uint64_t offset);

struct resource image_resource(const struct image *image, uint32_t slot);

/* Looks for "/module/" + path + suffix. */
bool image_find(const struct image *image, const char *module, struct str path, const char *suffix,
                struct resource *out);

/* Uses the arena only for a compressed resource, and fails on one if the arena is NULL. */
bool image_read(const struct image *image, const struct resource *resource, struct arena *arena,
                struct bytes *out, struct error *err);
