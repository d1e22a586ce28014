#include "http/multipart.h"

#include <fcntl.h>
#include <glib.h>
#include <unistd.h>

#include "hostel/files.h"
#include "http/uri.h"

enum { WINDOW = 64 * 1024, LONGEST_BOUNDARY = 256, LONGEST_PART_HEAD = 16 * 1024 };

struct parser {
    struct arena *arena;
    const struct multipart_options *options;
    multipart_reader *reader;
    void *source;
    struct error *err;
    enum multipart_result result;
    struct str delimiter; /* CRLF, "--" and the boundary */
    char *window;
    struct str unread; /* within the window */
    int64_t received;
    int64_t in_memory;          /* without the part being read */
    struct multipart_part part; /* being read; skipped if it has no name */
    GString *content;
    int file;
};

#define FAIL(parser, why, ...) ((parser)->result = (why), error_set((parser)->err, __VA_ARGS__))

static void skip(struct parser *p, size_t count) {
    p->unread = str_slice(p->unread, count, p->unread.len);
}

/* The body must go on: a form ends with its closing delimiter, never by running out. */
static bool read_more(struct parser *p) {
    memmove(p->window, p->unread.data, p->unread.len);
    p->unread.data = p->window;
    ssize_t count = p->reader(p->source, p->window + p->unread.len, WINDOW - p->unread.len);
    if (count < 0)
        return FAIL(p, MULTIPART_IO_ERROR, "the multipart body could not be read to its end");
    if (count == 0)
        return FAIL(p, MULTIPART_MALFORMED, "the multipart body ends before its last boundary");
    p->unread.len += (size_t)count;
    p->received += count;
    if (p->options->max_request_size >= 0 && p->received > p->options->max_request_size)
        return FAIL(p, MULTIPART_TOO_LARGE, "the multipart body is larger than %lld bytes",
                    (long long)p->options->max_request_size);
    return true;
}

static bool need(struct parser *p, size_t count) {
    while (p->unread.len < count)
        if (!read_more(p))
            return false;
    return true;
}

static bool fail_for_memory(struct parser *p) {
    return FAIL(p, MULTIPART_TOO_LARGE, "the form's fields and headers are larger than %lld bytes",
                (long long)p->options->max_memory);
}

static bool write_to_file(struct parser *p, struct str data) {
    if (file_write_all(p->file, bytes_from_str(data)))
        return true;
    p->result = MULTIPART_IO_ERROR;
    return error_set_errno(p->err, "cannot write %s", p->part.path);
}

static void remove_file(void *path) {
    unlink(path);
}

static bool move_to_file(struct parser *p) {
    char *path = arena_printf(p->arena, "%s/upload-XXXXXX", p->options->folder);
    p->file = mkostemp(path, O_CLOEXEC);
    if (p->file < 0) {
        p->result = MULTIPART_IO_ERROR;
        return error_set_errno(p->err, "cannot store an upload in %s", p->options->folder);
    }
    p->part.path = arena_own(p->arena, path, remove_file);
    return write_to_file(p, (struct str){p->content->str, p->content->len});
}

static bool store(struct parser *p, struct str data) {
    const struct multipart_options *options = p->options;
    if (!p->part.name.data)
        return true;
    p->part.size += (int64_t)data.len;
    if (options->max_file_size >= 0 && p->part.size > options->max_file_size)
        return FAIL(p, MULTIPART_TOO_LARGE, "the part \"%.*s\" is larger than %lld bytes",
                    STR_ARG(p->part.name), (long long)options->max_file_size);
    int64_t memory = p->in_memory + p->part.size;
    if (!p->part.file_name.data && memory > options->max_memory)
        return fail_for_memory(p);
    /* Files leave half of the memory to the fields that may follow. */
    if (p->part.file_name.data && p->file < 0 && data.len &&
        (p->part.size > options->file_threshold || memory > options->max_memory / 2) &&
        !move_to_file(p))
        return false;
    if (p->file >= 0)
        return write_to_file(p, data);
    g_string_append_len(p->content, data.data, (gssize)data.len);
    return true;
}

/* Stores what precedes the next delimiter and steps over it. A line that merely starts like one
 * is content. */
static bool read_content(struct parser *p) {
    for (;;) {
        if (!need(p, p->delimiter.len + 2))
            return false;
        struct str searched = str_slice(p->unread, 0, p->unread.len - 2);
        const char *found =
            memmem(searched.data, searched.len, p->delimiter.data, p->delimiter.len);
        const char *after = found ? found + p->delimiter.len : NULL;
        bool real = found && (g_ascii_isspace(after[0]) || !memcmp(after, "--", 2));
        size_t count = found ? (size_t)((real ? found : after) - searched.data)
                             : searched.len - p->delimiter.len + 1;
        if (!store(p, str_slice(p->unread, 0, count)))
            return false;
        skip(p, count + (real ? p->delimiter.len : 0));
        if (real)
            return true;
    }
}

/* `head` holds lines that each end in CRLF. It is unfolded in place. */
static struct http_fields split_headers(struct arena *arena, char *head, size_t size) {
    size_t lines = 0;
    for (size_t i = 1; i < size; i++) {
        if (head[i] == '\n' && i + 1 < size && (head[i + 1] == ' ' || head[i + 1] == '\t'))
            head[i] = head[i - 1] = ' ';
        lines += head[i] == ':' || head[i] == '\n';
    }
    struct http_fields headers = {ARENA_ARRAY(arena, struct http_field, lines / 2 + 1), 0};
    for (struct str rest = {head, size}; rest.data;) {
        struct str value = str_split(&rest, '\n');
        struct str name = str_trim(str_split(&value, ':'));
        if (name.len && value.data)
            headers.items[headers.count++] =
                (struct http_field){arena_copy(arena, name), arena_copy(arena, str_trim(value))};
    }
    return headers;
}

/* RFC 8187: charset'language'percent-encoded. */
static struct str extended_file_name(struct arena *arena, struct str value) {
    struct str charset = value.data ? str_split(&value, '\'') : value, name = {0};
    if (value.data)
        str_split(&value, '\'');
    if (!value.data || !uri_decode(arena, value, &name))
        return (struct str){0};
    g_autofree char *utf8 = g_convert(name.data, (gssize)name.len, "UTF-8",
                                      arena_cstr(arena, charset), NULL, NULL, NULL);
    return str_from(arena_strdup(arena, utf8));
}

static void describe_part(struct arena *arena, struct multipart_part *part) {
    struct str disposition = http_fields_get(part->headers, STR("Content-Disposition"));
    if (!str_equal_nocase(http_media_type(disposition), STR("form-data")))
        return;
    part->name = http_parameter(arena, disposition, STR("name"));
    part->file_name =
        extended_file_name(arena, http_parameter(arena, disposition, STR("filename*")));
    part->file_name_is_utf8 = part->file_name.data != NULL;
    if (!part->file_name.data)
        part->file_name = http_parameter(arena, disposition, STR("filename"));
}

/* Reads from the end of a delimiter to the blank line. */
static bool read_head(struct parser *p) {
    const char *end;
    for (size_t searched = 0;; searched = MAX(p->unread.len, 3) - 3) {
        if (searched && searched <= LONGEST_PART_HEAD && !read_more(p))
            return false;
        end = memmem(p->unread.data + searched, p->unread.len - searched, "\r\n\r\n", 4);
        if ((end ? (size_t)(end - p->unread.data) : searched) > LONGEST_PART_HEAD)
            return FAIL(p, MULTIPART_TOO_LARGE, "a part's headers are larger than %d bytes",
                        LONGEST_PART_HEAD);
        if (end)
            break;
    }
    struct str head = {p->unread.data, (size_t)(end - p->unread.data) + 2};
    p->in_memory += (int64_t)head.len;
    if (p->in_memory > p->options->max_memory)
        return fail_for_memory(p);
    p->part = (struct multipart_part){
        .headers = split_headers(p->arena, arena_cstr(p->arena, head), head.len)};
    describe_part(p->arena, &p->part);
    skip(p, head.len + 2);
    return true;
}

static void close_file(struct parser *p) {
    if (p->file >= 0)
        close(p->file);
    p->file = -1;
}

static bool read_parts(struct parser *p, GArray *parts) {
    if (!read_content(p)) /* the preamble */
        return false;
    for (int64_t count = 0; !str_starts_with(p->unread, STR("--")); count++) {
        if (count == p->options->max_parts)
            return FAIL(p, MULTIPART_TOO_LARGE, "the form has more than %lld parts",
                        (long long)count);
        g_string_truncate(p->content, 0);
        if (!need(p, 4) || !read_head(p) || !read_content(p))
            return false;
        close_file(p);
        if (!p->part.path) {
            struct str content = {p->content->str, p->content->len};
            p->part.content = bytes_from_str(arena_copy(p->arena, content));
            p->in_memory += p->part.size;
        }
        if (p->part.name.data)
            g_array_append_val(parts, p->part);
    }
    return true;
}

enum multipart_result multipart_parse(struct arena *arena, struct str content_type,
                                      const struct multipart_options *options,
                                      multipart_reader *reader, void *source,
                                      struct multipart *form, struct error *err) {
    *form = (struct multipart){0};
    struct str boundary = http_parameter(arena, content_type, STR("boundary"));
    if (!boundary.len || boundary.len > LONGEST_BOUNDARY) {
        error_set(err, "the Content-Type needs a boundary of 1 to %d characters", LONGEST_BOUNDARY);
        return MULTIPART_MALFORMED;
    }
    g_autofree char *window = g_malloc(WINDOW);
    g_autoptr(GString) content = g_string_new(NULL);
    GArray *parts = g_array_new(FALSE, FALSE, sizeof(struct multipart_part));
    ARENA_OWN(arena, parts, g_array_unref);
    struct parser parser = {
        .arena = arena,
        .options = options,
        .reader = reader,
        .source = source,
        .err = err,
        .delimiter = str_from(arena_printf(arena, "\r\n--%s", boundary.data)),
        .window = window,
        .unread = STR("\r\n"), /* so that the first delimiter looks like the others */
        .content = content,
        .file = -1,
    };
    if (read_parts(&parser, parts))
        *form = (struct multipart){(struct multipart_part *)(void *)parts->data, parts->len};
    close_file(&parser);
    return parser.result;
}
