#include "http/engine/gzip.h"

#define ZLIB_CONST
#include <zlib.h>

enum { SMALLEST = 1024, LEVEL = 4, GZIP_FORMAT = 16 + MAX_WBITS, MEMORY_LEVEL = 8, STEP = 16384 };

struct gzip {
    z_stream stream;
};

static bool is_text(struct str content_type) {
    static const char *const endings[] = {"/json", "+json",       "/xml",      "+xml",
                                          "/wasm", "/javascript", "/x-ndjson", "/yaml"};
    struct str type = http_media_type(content_type);
    /* Proxies and browsers tend to hold compressed events back. */
    if (type.len > 5 && str_equal_nocase(str_slice(type, 0, 5), STR("text/")))
        return !str_equal_nocase(type, STR("text/event-stream"));
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        struct str ending = str_from(endings[i]);
        if (type.len > ending.len &&
            str_equal_nocase(str_slice(type, type.len - ending.len, type.len), ending))
            return true;
    }
    return false;
}

bool gzip_suits(int status, struct http_fields headers, int64_t size) {
    return (size < 0 || size >= SMALLEST) && status != 206 &&
           is_text(http_fields_get(headers, STR("Content-Type"))) &&
           !http_fields_get(headers, STR("Content-Encoding")).data &&
           !http_list_contains(http_fields_get(headers, STR("Cache-Control")), STR("no-transform"));
}

bool gzip_is_accepted(struct http_fields headers) {
    struct arena *arena = arena_new();
    struct str *codings;
    size_t count =
        http_preferences(arena, http_fields_get(headers, STR("Accept-Encoding")), &codings);
    bool accepted = false;
    for (size_t i = 0; i < count; i++)
        accepted |= str_equal_nocase(codings[i], STR("gzip"));
    arena_free(arena);
    return accepted;
}

struct gzip *gzip_new(void) {
    struct gzip *gzip = g_new0(struct gzip, 1);
    if (deflateInit2(&gzip->stream, LEVEL, Z_DEFLATED, GZIP_FORMAT, MEMORY_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        g_error("cannot allocate a compressor");
    return gzip;
}

void gzip_free(struct gzip *gzip) {
    if (!gzip)
        return;
    deflateEnd(&gzip->stream);
    g_free(gzip);
}

static void deflate_into(z_stream *stream, int mode, GString *out) {
    do {
        size_t len = out->len;
        g_string_set_size(out, len + STEP);
        stream->next_out = (Bytef *)out->str + len;
        stream->avail_out = STEP;
        deflate(stream, mode);
        g_string_truncate(out, out->len - stream->avail_out);
    } while (!stream->avail_out);
}

void gzip_write(struct gzip *gzip, struct bytes data, GString *out) {
    gzip->stream.next_in = data.data;
    gzip->stream.avail_in = (uInt)data.len;
    deflate_into(&gzip->stream, Z_NO_FLUSH, out);
}

void gzip_flush(struct gzip *gzip, GString *out) {
    deflate_into(&gzip->stream, Z_SYNC_FLUSH, out);
}

void gzip_finish(struct gzip *gzip, GString *out) {
    deflate_into(&gzip->stream, Z_FINISH, out);
}
