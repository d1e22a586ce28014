/* input.h: the bytes of an archive, in memory or in a file. Reads are safe on any thread.
 * Files share a bounded pool of descriptors: one that has been idle is closed, and opened again
 * when it is next read. */
#pragma once

#include <glib.h>
#include <stdatomic.h>
#include <time.h>

#include "hostel/error.h"
#include "hostel/str.h"

struct input {
    char *label; /* a file's path */
    uint64_t size;
    bool is_file;
    const uint8_t *memory;
    struct timespec modified;
    GRWLock lock; /* shared while `fd` is read, exclusive while it changes */
    int fd;
    atomic_bool was_read;
    GList place; /* in the pool, while `fd` is open */
};

struct input *input_open(const char *path, struct error *err);
struct input *input_from_memory(struct bytes content, const char *label);
void input_close(struct input *input);

/* Reads exactly `size` bytes. */
bool input_read(struct input *input, uint64_t offset, void *buffer, size_t size, struct error *err);

/* Whether the path no longer names the file as it was opened. */
bool input_has_changed(const struct input *input);
