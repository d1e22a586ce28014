/* layout.h: where things lie in a zip file. libzip has no call for an entry's offset and cannot
 * skip a launch script, so those few facts are read here. */
#pragma once

#include "archive/input.h"

enum { LOCAL_HEADER_SIZE = 30 };

struct layout {
    uint64_t start;     /* what the zip's own offsets count from: the length of any prefix */
    uint64_t directory; /* positions in the input */
    uint64_t directory_size;
    uint64_t entries;
    uint64_t end; /* of the end record and its comment */
};

bool layout_find(struct input *input, struct layout *out, struct error *err);

/* Takes one record off the front of `directory` and gives the offset of its local header.
 * False at the end, or if what follows is not a whole record. */
bool layout_next_offset(struct bytes *directory, uint64_t *offset);

/* The length of a local header, with its name and extra fields; 0 if this is not one. */
size_t layout_header_length(const uint8_t header[LOCAL_HEADER_SIZE]);

/* Zip numbers are little-endian. */
uint64_t layout_number(const uint8_t *at, size_t width);
