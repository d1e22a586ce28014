/* Entries are read by offset and inflated by libdeflate, so readers share no state. Only entries
 * too large for memory stream through libzip. */
#include <libdeflate.h>

#include "archive/internal.h"
#include "archive/zip_view.h"
#include "hostel/files.h"

enum {
    SCRATCH_SIZE = 32 * 1024,
    USUAL_EXTRA_FIELDS = 64,
    BEST_DEFLATE_RATIO = 1032,
    LARGEST_UNSTREAMED = 16 << 20,
    STREAM_BUFFER = 256 * 1024,
};

struct inflater {
    struct libdeflate_decompressor *decompressor;
    uint8_t scratch[SCRATCH_SIZE];
};

static void inflater_free(void *arg) {
    struct inflater *inflater = arg;
    libdeflate_free_decompressor(inflater->decompressor);
    g_free(inflater);
}

static struct inflater *thread_inflater(void) {
    static GPrivate key = G_PRIVATE_INIT(inflater_free);
    struct inflater *inflater = g_private_get(&key);
    if (!inflater) {
        inflater = g_new(struct inflater, 1);
        inflater->decompressor = libdeflate_alloc_decompressor();
        if (!inflater->decompressor)
            g_error("cannot allocate a decompressor");
        g_private_set(&key, inflater);
    }
    return inflater;
}

static bool name_the_entry(const struct archive *archive, const struct archive_entry *entry,
                           struct error *err) {
    if (input_has_changed(archive->input))
        error_set(err, "the file was changed or removed while it was in use");
    return error_prefix(err, "%s: entry %s", archive_label(archive), entry->name.data);
}

static bool check_entry(const struct archive *archive, const struct archive_entry *entry,
                        struct error *err) {
    if (entry->encrypted)
        return error_set(err, "it is encrypted");
    if (entry->method != ZIP_CM_STORE && entry->method != ZIP_CM_DEFLATE)
        return error_set(err, "it uses compression method %u; Java reads only stored and deflated",
                         entry->method);
    bool possible = entry->method == ZIP_CM_STORE
                        ? entry->size == entry->packed_size
                        : entry->size / BEST_DEFLATE_RATIO <= entry->packed_size;
    if (!possible || entry->packed_size > archive->input->size)
        return error_set(err, "it is damaged: its stated sizes are impossible");
    return true;
}

static bool check_fits_memory(const struct archive *archive, const struct archive_entry *entry,
                              struct error *err) {
    if (MAX(entry->size, entry->packed_size) > ARCHIVE_MAX_READ)
        return error_set(err, "it is larger than the limit of %d MiB for reading into memory",
                         ARCHIVE_MAX_READ >> 20);
    return check_entry(archive, entry, err);
}

static bool decode(const struct archive_entry *entry, const uint8_t *packed, uint8_t *buffer,
                   struct error *err) {
    if (entry->method == ZIP_CM_STORE)
        memmove(buffer, packed, entry->size);
    else if (libdeflate_deflate_decompress(thread_inflater()->decompressor, packed,
                                           entry->packed_size, buffer, entry->size,
                                           NULL) != LIBDEFLATE_SUCCESS)
        return error_set(err, "it is damaged: it does not inflate to its stated size");
    if (libdeflate_crc32(0, buffer, entry->size) != entry->crc)
        return error_set(err, "it is damaged: its CRC is wrong");
    return true;
}

/* One read fetches both the header and the data of a small entry. */
static bool read_entry(const struct archive *archive, const struct archive_entry *entry,
                       uint8_t *buffer, struct error *err) {
    if (entry->size == 0)
        return true;
    struct input *input = archive->input;
    uint8_t *scratch = thread_inflater()->scratch;
    uint64_t size = LOCAL_HEADER_SIZE + entry->name.len + USUAL_EXTRA_FIELDS + entry->packed_size;
    if (size > SCRATCH_SIZE || entry->offset + size > input->size)
        size = LOCAL_HEADER_SIZE;
    if (!input_read(input, entry->offset, scratch, size, err))
        return false;
    size_t header = layout_header_length(scratch);
    if (header == 0)
        return error_set(err, "it is damaged: its header is missing");
    if (header + entry->packed_size <= size)
        return decode(entry, scratch + header, buffer, err);

    g_autofree uint8_t *own = entry->method == ZIP_CM_STORE ? NULL : g_malloc(entry->packed_size);
    uint8_t *packed = own ? own : buffer;
    return input_read(input, entry->offset + header, packed, entry->packed_size, err) &&
           decode(entry, packed, buffer, err);
}

bool archive_read_into(const struct archive *archive, const struct archive_entry *entry,
                       uint8_t *buffer, struct error *err) {
    return (check_fits_memory(archive, entry, err) && read_entry(archive, entry, buffer, err)) ||
           name_the_entry(archive, entry, err);
}

bool archive_read(const struct archive *archive, const struct archive_entry *entry,
                  struct arena *arena, struct bytes *out, struct error *err) {
    if (!check_fits_memory(archive, entry, err))
        return name_the_entry(archive, entry, err);
    uint8_t *buffer = arena_buffer(arena, entry->size + 1);
    buffer[entry->size] = '\0';
    *out = (struct bytes){buffer, entry->size};
    return read_entry(archive, entry, buffer, err) || name_the_entry(archive, entry, err);
}

static bool write_out(int fd, const uint8_t *data, size_t size, struct error *err) {
    return file_write_all(fd, (struct bytes){data, size}) ||
           error_set_errno(err, "cannot write it");
}

/* libzip checks the CRC on the read that finds the end, and may give more than the stated size. */
static bool copy_stream(zip_file_t *file, uint64_t size, int fd, struct error *err) {
    g_autofree uint8_t *buffer = g_malloc(STREAM_BUFFER);
    zip_int64_t count;
    while ((count = zip_fread(file, buffer, STREAM_BUFFER)) > 0 && (uint64_t)count <= size) {
        if (!write_out(fd, buffer, (size_t)count, err))
            return false;
        size -= (uint64_t)count;
    }
    if (count < 0)
        return error_set(err, "it is damaged: %s", zip_file_strerror(file));
    return (count == 0 && size == 0) ||
           error_set(err, "it is damaged: it does not inflate to its stated size");
}

static bool write_streamed(const struct archive *archive, const struct archive_entry *entry, int fd,
                           struct error *err) {
    struct zip_view view;
    if (!zip_view_open(&view, archive->input, archive->layout, err))
        return false;
    zip_file_t *file = zip_fopen_index(view.zip, entry->position, 0);
    bool ok = file ? copy_stream(file, entry->size, fd, err)
                   : error_set(err, "it is damaged: %s", zip_strerror(view.zip));
    if (file)
        zip_fclose(file);
    zip_view_close(&view);
    return ok;
}

static bool write_whole(const struct archive *archive, const struct archive_entry *entry, int fd,
                        struct error *err) {
    g_autofree uint8_t *buffer = g_malloc(entry->size + 1);
    return read_entry(archive, entry, buffer, err) && write_out(fd, buffer, entry->size, err);
}

bool archive_write_to(const struct archive *archive, const struct archive_entry *entry, int fd,
                      struct error *err) {
    bool huge = MAX(entry->size, entry->packed_size) > LARGEST_UNSTREAMED;
    return (check_entry(archive, entry, err) &&
            (huge ? write_streamed : write_whole)(archive, entry, fd, err)) ||
           name_the_entry(archive, entry, err);
}
