#include "archive/layout.h"

#include "hostel/archive.h"

#define LOCAL_SIGNATURE "PK\3\4"
#define RECORD_SIGNATURE "PK\1\2"
#define END_SIGNATURE "PK\5\6"
#define END64_SIGNATURE "PK\6\6"
#define LOCATOR_SIGNATURE "PK\6\7"

enum {
    SIGNATURE_SIZE = 4,
    RECORD_SIZE = 46,
    END_SIZE = 22,
    END64_SIZE = 56,
    LOCATOR_SIZE = 20,
    ZIP64_FIELD = 1,
    USUAL_TAIL = 512,
    LONGEST_TAIL = END_SIZE + 0xffff,
    LONGEST_SCRIPT = 64 * 1024,
};

uint64_t layout_number(const uint8_t *at, size_t width) {
    uint64_t value = 0;
    while (width > 0)
        value = value << 8 | at[--width];
    return value;
}

static bool has_signature(const uint8_t *at, const char *signature) {
    return memcmp(at, signature, SIGNATURE_SIZE) == 0;
}

static bool read_signed(struct input *input, uint64_t offset, const char *signature,
                        uint8_t *buffer, size_t size) {
    struct error ignored;
    return input_read(input, offset, buffer, size, &ignored) && has_signature(buffer, signature);
}

/* A WAR that is cut short just after one of its jars looks like that jar behind a prefix. */
static bool prefix_holds_entries(struct input *input, uint64_t length) {
    size_t size = MIN(length, LONGEST_SCRIPT);
    g_autofree uint8_t *prefix = g_malloc(size);
    struct error ignored;
    if (size < SIGNATURE_SIZE || !input_read(input, 0, prefix, size, &ignored))
        return false;
    return has_signature(prefix, LOCAL_SIGNATURE) ||
           (memcmp(prefix, "#!", 2) == 0 && memmem(prefix, size, LOCAL_SIGNATURE, SIGNATURE_SIZE));
}

/* Where the zip64 end record before `position` lies, or `position` if there is none. */
static uint64_t read_end64(struct input *input, uint64_t position, uint8_t end64[END64_SIZE]) {
    uint8_t locator[LOCATOR_SIZE];
    if (position < LOCATOR_SIZE + END64_SIZE ||
        !read_signed(input, position - LOCATOR_SIZE, LOCATOR_SIGNATURE, locator, LOCATOR_SIZE))
        return position;
    uint64_t places[] = {position - LOCATOR_SIZE - END64_SIZE, layout_number(locator + 8, 8)};
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++)
        if (places[i] < position &&
            read_signed(input, places[i], END64_SIGNATURE, end64, END64_SIZE))
            return places[i];
    return position;
}

static bool try_end_record(struct input *input, const uint8_t *end, uint64_t position,
                           struct layout *out) {
    uint8_t end64[END64_SIZE] = {0};
    uint64_t directory_end = read_end64(input, position, end64);
    bool wide = directory_end != position;
    uint64_t size = wide ? layout_number(end64 + 40, 8) : layout_number(end + 12, 4);
    uint64_t offset = wide ? layout_number(end64 + 48, 8) : layout_number(end + 16, 4);
    if (size > directory_end || offset > directory_end - size)
        return false;
    *out =
        (struct layout){.start = directory_end - size - offset,
                        .directory = directory_end - size,
                        .directory_size = size,
                        .entries = wide ? layout_number(end64 + 32, 8) : layout_number(end + 10, 2),
                        .end = position + END_SIZE + layout_number(end + 20, 2)};
    uint8_t first[SIGNATURE_SIZE];
    bool plausible = size == 0 ? out->end == input->size
                               : read_signed(input, out->directory, RECORD_SIGNATURE, first, 4);
    return plausible && out->end <= input->size && !prefix_holds_entries(input, out->start);
}

static bool search_tail(struct input *input, size_t length, struct layout *out) {
    size_t size = MIN(input->size, length);
    g_autofree uint8_t *tail = g_malloc(size);
    struct error ignored;
    if (size < END_SIZE || !input_read(input, input->size - size, tail, size, &ignored))
        return false;
    for (size_t at = size - END_SIZE + 1; at-- > 0;)
        if (has_signature(tail + at, END_SIGNATURE) &&
            try_end_record(input, tail + at, input->size - size + at, out))
            return true;
    return false;
}

bool layout_find(struct input *input, struct layout *out, struct error *err) {
    if (search_tail(input, USUAL_TAIL, out) || search_tail(input, LONGEST_TAIL, out))
        return true;
    uint8_t first[SIGNATURE_SIZE];
    if (input->size == 0)
        return error_set(err, "not a zip archive: it is empty");
    if (read_signed(input, 0, LOCAL_SIGNATURE, first, sizeof first))
        return error_set(err, "not a complete zip archive: its directory is missing or damaged");
    return error_set(err, "not a zip archive");
}

/* The zip64 field holds only the values that overflowed: the two sizes, then the offset. */
static bool read_wide_offset(const uint8_t *record, struct bytes extra, uint64_t *offset) {
    size_t skip = (layout_number(record + 20, 4) == UINT32_MAX ? 8 : 0) +
                  (layout_number(record + 24, 4) == UINT32_MAX ? 8 : 0);
    for (size_t at = 0; at + 4 + skip + 8 <= extra.len;
         at += 4 + layout_number(extra.data + at + 2, 2)) {
        if (layout_number(extra.data + at, 2) == ZIP64_FIELD) {
            *offset = layout_number(extra.data + at + 4 + skip, 8);
            return true;
        }
    }
    return false;
}

bool layout_next_offset(struct bytes *directory, uint64_t *offset) {
    const uint8_t *record = directory->data;
    if (directory->len < RECORD_SIZE || !has_signature(record, RECORD_SIGNATURE))
        return false;
    size_t extra_at = RECORD_SIZE + layout_number(record + 28, 2);
    size_t extra_size = layout_number(record + 30, 2);
    size_t length = extra_at + extra_size + layout_number(record + 32, 2);
    if (length > directory->len)
        return false;
    *directory = (struct bytes){record + length, directory->len - length};
    *offset = layout_number(record + 42, 4);
    return *offset != UINT32_MAX ||
           read_wide_offset(record, (struct bytes){record + extra_at, extra_size}, offset);
}

size_t layout_header_length(const uint8_t header[LOCAL_HEADER_SIZE]) {
    if (!has_signature(header, LOCAL_SIGNATURE))
        return 0;
    return LOCAL_HEADER_SIZE + layout_number(header + 26, 2) + layout_number(header + 28, 2);
}

bool archive_is_complete(const char *path) {
    struct error ignored;
    struct layout layout;
    struct input *input = input_open(path, &ignored);
    if (!input)
        return false;
    bool complete = layout_find(input, &layout, &ignored);
    input_close(input);
    return complete;
}
