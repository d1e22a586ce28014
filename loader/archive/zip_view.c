#include "archive/zip_view.h"

#include <errno.h>

#include "hostel/archive.h"

static _Thread_local bool in_libzip;

static time_t seconds_as_utc(const struct tm *time) {
    int month = CLAMP(time->tm_mon, 0, 11);
    GDate first = {0};
    g_date_set_dmy(&first, 1, (GDateMonth)(month + 1), (GDateYear)(time->tm_year + 1900));
    const time_t julian_epoch = 719163;
    time_t days = g_date_get_julian(&first) - julian_epoch + time->tm_mday - 1;
    return ((days * 24 + time->tm_hour) * 60 + time->tm_min) * 60 + time->tm_sec;
}

/* libzip calls mktime for each entry, and glibc's takes a global lock and stats the zone file each
 * time: three quarters of the cost of opening a jar. Setting TZ would stop that but also change
 * the JVM's zone, so this takes the place of mktime. Other callers get glibc's, by its alias. */
time_t mktime(struct tm *time) { // NOLINT(readability-inconsistent-declaration-parameter-name)
    return in_libzip ? seconds_as_utc(time) : timelocal(time);
}

/* While it opens, libzip sees zeros before the directory: its search for the end record then reads
 * no file, and cannot be misled by the end record of a jar stored inside. */
static zip_int64_t read_bytes(struct zip_view *view, uint8_t *buffer, uint64_t wanted) {
    uint64_t at = view->layout.start + view->position;
    uint64_t size = MIN(wanted, view->layout.end - at);
    uint64_t before = at < view->layout.directory ? MIN(size, view->layout.directory - at) : 0;
    struct error ignored;
    if (!view->zip) {
        memset(buffer, 0, before);
    } else if (!input_read(view->input, at, buffer, before, &ignored)) {
        zip_error_set(&view->error, ZIP_ER_READ, EIO);
        return -1;
    }
    if (size > before)
        memcpy(buffer + before, view->directory.data + (at + before - view->layout.directory),
               size - before);
    view->position += size;
    return (zip_int64_t)size;
}

static zip_int64_t serve(void *arg, void *data, zip_uint64_t length, zip_source_cmd_t command) {
    struct zip_view *view = arg;
    uint64_t size = view->layout.end - view->layout.start;
    switch (command) {
    case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_SEEKABLE;
    case ZIP_SOURCE_READ:
        return read_bytes(view, data, length);
    case ZIP_SOURCE_SEEK: {
        zip_int64_t to =
            zip_source_seek_compute_offset(view->position, size, data, length, &view->error);
        if (to >= 0)
            view->position = (uint64_t)to;
        return MIN(to, 0);
    }
    case ZIP_SOURCE_TELL:
        return (zip_int64_t)view->position;
    case ZIP_SOURCE_STAT: {
        zip_stat_t *status = data;
        status->size = size;
        status->valid |= ZIP_STAT_SIZE;
        return sizeof *status;
    }
    case ZIP_SOURCE_ERROR:
        return zip_error_to_data(&view->error, data, length);
    default: /* open, close and free */
        return 0;
    }
}

static bool open_handle(struct zip_view *view, struct error *err) {
    zip_error_t why;
    zip_error_init(&why);
    zip_source_t *source = zip_source_function_create(serve, view, &why);
    view->zip = source ? zip_open_from_source(source, ZIP_RDONLY, &why) : NULL;
    if (!view->zip) {
        error_set(err, "its zip directory is damaged (%s)", zip_error_strerror(&why));
        zip_source_free(source);
    }
    zip_error_fini(&why);
    return view->zip;
}

bool zip_view_open(struct zip_view *view, struct input *input, struct layout layout,
                   struct error *err) {
    uint64_t tail_size = layout.end - layout.directory;
    if (tail_size > ARCHIVE_MAX_DIRECTORY)
        return error_set(err, "its zip directory is larger than the limit of %d MiB",
                         ARCHIVE_MAX_DIRECTORY >> 20);
    uint8_t *tail = g_malloc(tail_size);
    *view = (struct zip_view){
        .directory = {tail, layout.directory_size}, .input = input, .layout = layout};
    zip_error_init(&view->error);
    in_libzip = true;
    if (input_read(input, layout.directory, tail, tail_size, err) && open_handle(view, err))
        return true;
    zip_view_close(view);
    return false;
}

void zip_view_close(struct zip_view *view) {
    in_libzip = false;
    if (view->zip)
        zip_discard(view->zip);
    zip_error_fini(&view->error);
    g_free((void *)view->directory.data);
}
