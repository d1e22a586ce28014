/* multipart.h: a streaming reader of multipart/form-data (RFC 7578). Parts go to memory or to
 * temporary files. Results live in the arena, which removes the files when it is freed. */
#pragma once

#include <sys/types.h>

#include "hostel/error.h"
#include "http/fields.h"

struct multipart_options {
    const char *folder;       /* for the files */
    int64_t file_threshold;   /* a part with a file name goes to a file once it is larger */
    int64_t max_file_size;    /* of one part; negative for no limit */
    int64_t max_request_size; /* negative for no limit */
    int64_t max_memory;       /* all headers and fields; files spill to disk to stay within it */
    int64_t max_parts;
};

struct multipart_part {
    struct str name;        /* bytes, in the form's charset */
    struct str file_name;   /* data is NULL for a plain field, which is always in memory */
    bool file_name_is_utf8; /* it came from `filename*`, so the form's charset does not apply */
    struct http_fields headers;
    int64_t size;
    struct bytes content; /* if `path` is NULL */
    const char *path;     /* the caller may rename or remove the file */
};

struct multipart {
    struct multipart_part *parts;
    size_t count;
};

enum multipart_result {
    MULTIPART_OK,
    MULTIPART_MALFORMED,
    MULTIPART_TOO_LARGE, /* one of the limits */
    MULTIPART_IO_ERROR,
};

/* Gives up to `size` bytes; 0 at the end, negative on failure. */
typedef ssize_t multipart_reader(void *source, void *buffer, size_t size);

/* `content_type` is the request's, with its boundary. Sets `err` unless the result is OK. */
enum multipart_result multipart_parse(struct arena *arena, struct str content_type,
                                      const struct multipart_options *options,
                                      multipart_reader *reader, void *source,
                                      struct multipart *form, struct error *err);
