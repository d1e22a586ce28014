#include "support/files.h"

#include <criterion/criterion.h>
#include <libdeflate.h>
#include <stdlib.h>

#include "hostel/files.h"

enum { DOS_TIME = 12 << 11 | 30 << 5, DOS_DATE = (2020 - 1980) << 9 | 6 << 5 | 15 };

static struct arena *arena;
static char *folder;

struct arena *test_arena(void) {
    if (!arena)
        arena = arena_new();
    return arena;
}

static void remove_folder(void) {
    struct error ignored;
    tree_remove(folder, &ignored);
}

const char *test_path(const char *name) {
    if (!folder) {
        g_autofree char *made = g_dir_make_tmp("hostel-test-XXXXXX", NULL);
        cr_assert_not_null(made, "cannot make a temporary folder");
        folder = realpath(made, NULL);
        atexit(remove_folder);
    }
    return *name ? arena_printf(test_arena(), "%s/%s", folder, name) : folder;
}

const char *test_write(const char *name, struct bytes content) {
    const char *path = test_path(name);
    g_autofree char *parent = g_path_get_dirname(path);
    struct error err = {0};
    cr_assert(folder_make(parent, &err), "%s", err.message);
    cr_assert(g_file_set_contents_full(path, (const char *)content.data, (gssize)content.len,
                                       G_FILE_SET_CONTENTS_NONE, 0644, NULL),
              "cannot write %s", path);
    cr_assert_eq(truncate(path, (off_t)content.len), 0); /* GLib 2.74 leaves the old tail */
    return path;
}

const char *test_write_text(const char *name, const char *text) {
    return test_write(name, bytes_from_str(str_from(text)));
}

static void put(GString *out, uint64_t value, size_t width) {
    for (; width > 0; width--, value >>= 8)
        g_string_append_c(out, (char)value);
}

static struct bytes deflated(struct bytes content) {
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(1);
    size_t room = libdeflate_deflate_compress_bound(compressor, content.len);
    uint8_t *packed = arena_buffer(test_arena(), room);
    size_t size = libdeflate_deflate_compress(compressor, content.data, content.len, packed, room);
    libdeflate_free_compressor(compressor);
    return (struct bytes){packed, size};
}

static void put_entry(GString *zip, GString *directory, const struct test_entry *entry, bool wide) {
    struct bytes content = entry->bytes;
    if (!content.data)
        content = bytes_from_str(str_from(entry->text ? entry->text : ""));
    struct bytes packed = entry->stored ? content : deflated(content);
    size_t offset = zip->len;

    g_autoptr(GString) shared = g_string_new(NULL);
    put(shared, wide ? 45 : 20, 4); /* the version needed, and no flags */
    put(shared, entry->stored ? 0 : 8, 2);
    put(shared, DOS_TIME, 2);
    put(shared, DOS_DATE, 2);
    put(shared, libdeflate_crc32(0, content.data, content.len), 4);
    put(shared, wide ? UINT32_MAX : packed.len, 4);
    put(shared, wide ? UINT32_MAX : content.len, 4);
    put(shared, strlen(entry->name), 2);
    put(shared, wide ? 28 : 0, 2);

    g_autoptr(GString) tail = g_string_new(entry->name);
    if (wide) {
        put(tail, 24 << 16 | 1, 4);
        put(tail, content.len, 8);
        put(tail, packed.len, 8);
        put(tail, offset, 8);
    }
    g_string_append(zip, "PK\3\4");
    g_string_append_len(zip, shared->str, (gssize)shared->len);
    g_string_append_len(zip, tail->str, (gssize)tail->len);
    g_string_append_len(zip, (const char *)packed.data, (gssize)packed.len);

    put(g_string_append(directory, "PK\1\2"), 45, 2);
    g_string_append_len(directory, shared->str, (gssize)shared->len);
    put(directory, 0, 10); /* no comment, disk or attributes */
    put(directory, wide ? UINT32_MAX : offset, 4);
    g_string_append_len(directory, tail->str, (gssize)tail->len);
}

static void put_end(GString *zip, size_t count, size_t offset, bool wide) {
    size_t size = zip->len - offset;
    if (wide) {
        put(g_string_append(zip, "PK\6\6"), 44, 8);
        put(zip, 45 << 16 | 45, 12);
        put(zip, count, 8);
        put(zip, count, 8);
        put(zip, size, 8);
        put(zip, offset, 8);
        put(g_string_append(zip, "PK\6\7"), 0, 4);
        put(zip, offset + size, 8);
        put(zip, 1, 4);
    }
    put(g_string_append(zip, "PK\5\6"), 0, 4);
    put(zip, wide ? UINT16_MAX : count, 2);
    put(zip, wide ? UINT16_MAX : count, 2);
    put(zip, wide ? UINT32_MAX : size, 4);
    put(zip, wide ? UINT32_MAX : offset, 6); /* and no comment */
}

static struct bytes build_zip(const struct test_entry *entries, bool wide) {
    g_autoptr(GString) zip = g_string_new(NULL);
    g_autoptr(GString) directory = g_string_new(NULL);
    size_t count = 0;
    for (; entries[count].name; count++)
        put_entry(zip, directory, &entries[count], wide);
    size_t offset = zip->len;
    g_string_append_len(zip, directory->str, (gssize)directory->len);
    put_end(zip, count, offset, wide);
    return bytes_from_str(arena_copy(test_arena(), (struct str){zip->str, zip->len}));
}

struct bytes test_zip(const struct test_entry *entries) {
    return build_zip(entries, false);
}

struct bytes test_zip64(const struct test_entry *entries) {
    return build_zip(entries, true);
}

const char *test_jar(const char *name, const struct test_entry *entries) {
    return test_write(name, test_zip(entries));
}

const char *test_jdk_home(void) {
    const char *home = getenv("JAVA_HOME");
    if (home && *home)
        return home;
    g_autofree char *link = g_find_program_in_path("javac");
    g_autofree char *javac = link ? realpath(link, NULL) : NULL;
    cr_assert_not_null(javac, "no javac on PATH");
    return arena_cstr(test_arena(), str_before_last(str_before_last(str_from(javac), '/'), '/'));
}
