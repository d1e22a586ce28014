#include "jdk/image.h"

#include <libdeflate.h>

#define IMAGE_MAGIC 0xCAFEDADAu
#define COMPRESSED_MAGIC 0xCAFEFAFAu

enum { HASH_MULTIPLIER = 0x01000193, LONGEST_NAME = 1024, LARGEST_RESOURCE = 64 << 20 };

/* Numbers are in the byte order of the machine. */
struct image_header {
    uint32_t magic, version, flags, resource_count, slot_count, locations_size, strings_size;
};

struct __attribute__((packed)) compressed_header {
    uint32_t magic;
    uint64_t packed_size, size;
    uint32_t method, configuration;
    uint8_t is_terminal;
};

enum attribute { END, MODULE, PARENT, BASE, EXTENSION, OFFSET, PACKED_SIZE, SIZE, ATTRIBUTE_COUNT };

static bool read_header(struct image *image) {
    const uint8_t *start = (const uint8_t *)g_mapped_file_get_contents(image->file);
    size_t size = g_mapped_file_get_length(image->file);
    const struct image_header *header = (const void *)start;
    if (size < sizeof *header || header->magic != IMAGE_MAGIC || header->version >> 16 != 1)
        return false;
    uint64_t locations = sizeof *header + 2 * sizeof(uint32_t) * (uint64_t)header->slot_count;
    uint64_t strings = locations + header->locations_size;
    uint64_t content = strings + header->strings_size;
    if (content > size || !header->slot_count || !header->strings_size || start[content - 1])
        return false;
    image->slot_count = header->slot_count;
    image->redirects = (const int32_t *)(header + 1);
    image->offsets = (const uint32_t *)(header + 1) + header->slot_count;
    image->locations = (struct bytes){start + locations, header->locations_size};
    image->strings = (struct bytes){start + strings, header->strings_size};
    image->content = (struct bytes){start + content, size - content};
    return true;
}

bool image_open(struct image *image, const char *path, struct error *err) {
    g_autoptr(GError) why = NULL;
    image->file = g_mapped_file_new(path, FALSE, &why);
    if (!image->file)
        return error_set(err, "%s", why->message);
    return read_header(image) || error_set(err, "%s is not a JDK's module image", path);
}

void image_close(struct image *image) {
    g_clear_pointer(&image->file, g_mapped_file_unref);
}

const char *image_string(const struct image *image, uint64_t offset) {
    return offset < image->strings.len ? (const char *)image->strings.data + offset : "";
}

/* Each attribute is a byte of kind and length, then a big-endian value. */
struct resource image_resource(const struct image *image, uint32_t slot) {
    uint64_t values[ATTRIBUTE_COUNT] = {0};
    struct bytes table = image->locations;
    for (size_t at = image->offsets[slot]; at < table.len;) {
        size_t kind = table.data[at] >> 3;
        size_t end = at + 2 + (table.data[at] & 7);
        if (kind == END || kind >= ATTRIBUTE_COUNT || end > table.len)
            break;
        while (++at < end)
            values[kind] = values[kind] << 8 | table.data[at];
    }
    return (struct resource){slot,
                             image_string(image, values[MODULE]),
                             image_string(image, values[PARENT]),
                             image_string(image, values[BASE]),
                             image_string(image, values[EXTENSION]),
                             values[OFFSET],
                             values[PACKED_SIZE],
                             values[SIZE]};
}

static uint32_t hash_name(const char *name, uint32_t seed) {
    for (; *name; name++)
        seed = (seed * HASH_MULTIPLIER) ^ (uint8_t)*name;
    return seed & INT32_MAX;
}

static bool skip_text(const char **name, const char *text) {
    size_t length = strlen(text);
    if (strncmp(*name, text, length) != 0)
        return false;
    *name += length;
    return true;
}

static bool has_name(const struct resource *resource, const char *name) {
    return skip_text(&name, "/") && skip_text(&name, resource->module) && skip_text(&name, "/") &&
           (!*resource->parent || (skip_text(&name, resource->parent) && skip_text(&name, "/"))) &&
           skip_text(&name, resource->base) &&
           (!*resource->extension ||
            (skip_text(&name, ".") && skip_text(&name, resource->extension))) &&
           !*name;
}

bool image_find(const struct image *image, const char *module, struct str path, const char *suffix,
                struct resource *out) {
    char name[LONGEST_NAME];
    if (strlen(module) + path.len + strlen(suffix) + sizeof "//" > sizeof name ||
        memchr(path.data, '\0', path.len))
        return false;
    char *end = stpcpy(stpcpy(stpcpy(name, "/"), module), "/");
    stpcpy(mempcpy(end, path.data, path.len), suffix);

    /* A negative redirect is the slot itself, and a positive one the seed that finds it. */
    int32_t redirect = image->redirects[hash_name(name, HASH_MULTIPLIER) % image->slot_count];
    if (redirect == 0)
        return false;
    uint32_t slot = redirect < 0 ? (uint32_t)(-1 - redirect) : hash_name(name, (uint32_t)redirect);
    *out = image_resource(image, slot % image->slot_count);
    return has_name(out, name);
}

static bool decompress(const struct image *image, struct arena *arena, struct bytes *content,
                       struct error *err) {
    const struct compressed_header *header = (const void *)content->data;
    if (!arena || content->len < sizeof *header || header->magic != COMPRESSED_MAGIC ||
        header->size > LARGEST_RESOURCE)
        return error_set(err, "the JDK's module image is damaged");
    const char *method = image_string(image, header->method);
    if (strcmp(method, "zip") != 0)
        return error_set(err, "the JDK was linked with \"%s\" compression; only zip is read",
                         method);
    uint8_t *plain = arena_buffer(arena, header->size);
    struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();
    bool ok = decompressor &&
              libdeflate_zlib_decompress(decompressor, header + 1, content->len - sizeof *header,
                                         plain, header->size, NULL) == LIBDEFLATE_SUCCESS;
    libdeflate_free_decompressor(decompressor);
    *content = (struct bytes){plain, header->size};
    return ok || error_set(err, "the JDK's module image is damaged");
}

bool image_read(const struct image *image, const struct resource *resource, struct arena *arena,
                struct bytes *out, struct error *err) {
    uint64_t size = resource->packed_size ? resource->packed_size : resource->size;
    if (resource->offset > image->content.len || size > image->content.len - resource->offset)
        return error_set(err, "the JDK's module image is cut short");
    *out = (struct bytes){image->content.data + resource->offset, size};
    return !resource->packed_size || decompress(image, arena, out, err);
}
