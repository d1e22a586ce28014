#include "jdk/exports.h"

#include "hostel/classfile.h"

struct descriptor {
    struct bytes rest;
    struct bytes *constants; /* the body of each */
    size_t constant_count;
};

/* Past the end everything is empty and zero, which ends every loop. */
static struct bytes take(struct bytes *rest, size_t size) {
    struct bytes taken = {rest->data, MIN(size, rest->len)};
    *rest = (struct bytes){rest->data + taken.len, rest->len - taken.len};
    return taken;
}

static size_t take_number(struct bytes *rest, size_t width) {
    struct bytes digits = take(rest, width);
    size_t value = 0;
    for (size_t i = 0; i < digits.len; i++)
        value = value << 8 | digits.data[i];
    return value;
}

static void read_constants(struct arena *arena, struct descriptor *file) {
    file->constant_count = take_number(&file->rest, 2);
    file->constants = ARENA_ARRAY(arena, struct bytes, file->constant_count);
    for (size_t i = 1; i < file->constant_count; i++) {
        size_t tag = take_number(&file->rest, 1);
        bool is_wide = tag == CONSTANT_LONG || tag == CONSTANT_DOUBLE;
        size_t size = tag == CONSTANT_UTF8 ? take_number(&file->rest, 2)
                      : tag == CONSTANT_INTEGER || tag == CONSTANT_FLOAT ? 4
                      : is_wide                                          ? 8
                                                                         : 2;
        file->constants[i] = take(&file->rest, size);
        i += is_wide;
    }
}

static struct bytes take_constant(const struct descriptor *file, struct bytes *from) {
    size_t index = take_number(from, 2);
    return index > 0 && index < file->constant_count ? file->constants[index]
                                                     : bytes_from_str(STR(""));
}

/* The name behind the index of a Package or Module constant. */
static struct str take_name(struct descriptor *file) {
    struct bytes constant = take_constant(file, &file->rest);
    return str_from_bytes(take_constant(file, &constant));
}

static void read_module_attribute(struct arena *arena, struct descriptor *file, GHashTable *set) {
    take(&file->rest, 6);                               /* name, flags and version */
    take(&file->rest, 6 * take_number(&file->rest, 2)); /* requires */
    for (size_t count = take_number(&file->rest, 2); count > 0; count--) {
        struct str package = take_name(file);
        take(&file->rest, 2); /* flags */
        size_t targets = take_number(&file->rest, 2);
        if (targets == 0)
            g_hash_table_add(set, arena_cstr(arena, package));
        for (; targets > 0; targets--) {
            struct str target = take_name(file);
            g_hash_table_add(set,
                             arena_printf(arena, "%.*s %.*s", STR_ARG(package), STR_ARG(target)));
        }
    }
}

GHashTable *exports_read(struct arena *arena, struct bytes module_info) {
    GHashTable *set =
        ARENA_OWN(arena, g_hash_table_new(g_str_hash, g_str_equal), g_hash_table_unref);
    struct descriptor file = {.rest = module_info};
    take(&file.rest, 8); /* magic and version */
    read_constants(arena, &file);
    take(&file.rest, 12); /* flags, this and super; it has no interfaces, fields or methods */
    for (size_t count = take_number(&file.rest, 2); count > 0; count--) {
        struct str name = str_from_bytes(take_constant(&file, &file.rest));
        size_t size = take_number(&file.rest, 4);
        if (str_equal(name, STR("Module"))) {
            read_module_attribute(arena, &file, set);
            break;
        }
        take(&file.rest, size);
    }
    return set;
}
