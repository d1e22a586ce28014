/* archive.h: jars and WARs, read as Java reads them. An archive is reference-counted and never
 * changes, so any number of threads may read it at once. Its file is not mapped: if it is
 * overwritten while open, reads fail with an error. Descriptors come from one bounded pool. */
#pragma once

#include <time.h>

#include "hostel/arena.h"
#include "hostel/error.h"

enum {
    ARCHIVE_MAX_ENTRIES = 2000000,
    ARCHIVE_MAX_DIRECTORY = 256 << 20,
    ARCHIVE_MAX_READ = 1 << 30, /* the largest entry that is read into memory */
};

struct archive;

struct archive_entry {
    struct str name; /* UTF-8 with a NUL after it; a directory's ends in a slash */
    uint64_t size;
    uint64_t packed_size;
    uint64_t offset; /* of its local header */
    uint32_t crc;
    uint32_t time;     /* see archive_entry_time */
    uint32_t position; /* in the zip directory */
    uint16_t method;
    bool encrypted;
    bool time_is_utc;
};

struct archive *archive_open(const char *path, struct error *err);

/* `content` must outlive the archive. `label` stands for the path in messages. */
struct archive *archive_open_memory(struct bytes content, const char *label, struct error *err);

/* Opens a jar inside an archive. The result holds its own copy, labelled "outer!/name". */
struct archive *archive_open_nested(const struct archive *outer, const struct archive_entry *entry,
                                    struct error *err);

struct archive *archive_ref(struct archive *archive);
void archive_unref(struct archive *archive); /* NULL is fine */

const char *archive_label(const struct archive *archive);

/* In the archive's order. Of entries with the same name only the last is listed. */
const struct archive_entry *archive_entries(const struct archive *archive, size_t *count);
const struct archive_entry *archive_find(const struct archive *archive, struct str name);

/* When it was last modified. Most zip files keep only wall-clock time, which is taken as local. */
time_t archive_entry_time(const struct archive_entry *entry);

/* Inflates an entry into the arena, with a NUL after it, and checks its size and CRC. */
bool archive_read(const struct archive *archive, const struct archive_entry *entry,
                  struct arena *arena, struct bytes *out, struct error *err);

/* The same into `buffer`, which has room for entry->size bytes. */
bool archive_read_into(const struct archive *archive, const struct archive_entry *entry,
                       uint8_t *buffer, struct error *err);

/* Writes an entry of any size to a descriptor, in constant memory. */
bool archive_write_to(const struct archive *archive, const struct archive_entry *entry, int fd,
                      struct error *err);

/* Drops empty and "." parts and resolves "..", which leaves no slash at either end. `buffer` holds
 * name.len + 1 bytes and may be the name's own. False if the name climbs out of its root. */
bool archive_normalise_name(struct str name, char *buffer, struct str *out);

/* Whether the file ends in a zip directory, which a half-copied one does not. Reads its tail. */
bool archive_is_complete(const char *path);

struct unpack_limits {
    uint64_t size; /* of all entries, unpacked */
    uint64_t entries;
};

/* Unpacks in parallel into `folder`, which it makes, and keeps modification times. An archive past
 * a limit, or with a name that leaves the folder, is refused before anything is written. After any
 * other failure the caller removes the folder. */
bool archive_unpack(const char *path, const char *folder, struct unpack_limits limits,
                    struct error *err);
