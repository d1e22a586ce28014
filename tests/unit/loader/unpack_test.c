#include <criterion/criterion.h>
#include <sys/stat.h>

#include "hostel/archive.h"
#include "hostel/files.h"
#include "support/files.h"

static const struct unpack_limits roomy = {1 << 30, 100000};
static struct error err;

static bool unpack(struct bytes zip, struct unpack_limits limits) {
    return archive_unpack(test_write("a.war", zip), test_path("out"), limits, &err);
}

static struct str unpacked(const char *name) {
    struct bytes content;
    cr_assert(file_read(test_arena(), test_path(name), roomy.size, &content, &err), "%s",
              err.message);
    return str_from_bytes(content);
}

static void assert_refused(const struct test_entry *entries, struct unpack_limits limits,
                           const char *cause) {
    cr_assert_not(unpack(test_zip(entries), limits), "%s", cause);
    cr_assert_not_null(strstr(err.message, cause), "%s", err.message);
    cr_assert_not(g_file_test(test_path("out"), G_FILE_TEST_EXISTS), "it wrote something");
}

Test(unpack, makes_folders_and_keeps_times) {
    setenv("TZ", "UTC", 1);
    cr_assert(
        unpack(test_zip(TEST_ENTRIES(TEXT_ENTRY("a/b/c.txt", "old"), {.name = "/"}, {.name = "a/"},
                                     {.name = "empty/"}, TEXT_ENTRY("./a/b/c.txt", "new"),
                                     TEXT_ENTRY("WEB-INF\\web.xml", "xml"))),
               roomy),
        "%s", err.message);
    cr_assert_str_eq(unpacked("out/a/b/c.txt").data, "new");
    cr_assert_str_eq(unpacked("out/WEB-INF/web.xml").data, "xml");
    const char *dated[] = {"out/a/b/c.txt", "out/a", "out/empty"};
    for (size_t i = 0; i < G_N_ELEMENTS(dated); i++) {
        struct stat status;
        cr_assert_eq(stat(test_path(dated[i]), &status), 0);
        cr_assert_eq(status.st_mtime, 1592224200, "%s", dated[i]);
    }
}

Test(unpack, refuses_names_that_leave_the_folder) {
    const char *names[] = {"../x", "a/../../x", "/etc/x", "..\\x", "\\x", "a/./../..", "../out/x"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        assert_refused(TEST_ENTRIES({.name = "fine"}, {.name = names[i]}), roomy, "would escape");
}

Test(unpack, refuses_archives_past_its_limits) {
    const struct test_entry *two = TEST_ENTRIES(TEXT_ENTRY("a", "12345"), TEXT_ENTRY("b", "12345"));
    assert_refused(two, (struct unpack_limits){9, 2}, "limit of 9 bytes");
    assert_refused(two, (struct unpack_limits){10, 1}, "limit of 1");
    assert_refused(TEST_ENTRIES({.name = "a/b/c/d"}), (struct unpack_limits){10, 3}, "limit of 3");
    cr_assert(unpack(test_zip(two), (struct unpack_limits){10, 2}), "%s", err.message);
}

Test(unpack, refuses_a_file_where_a_folder_is) {
    assert_refused(TEST_ENTRIES({.name = "a"}, {.name = "a/b"}), roomy, "both a file and a folder");
}

static struct bytes patterned(size_t size) {
    uint8_t *data = arena_buffer(test_arena(), size);
    for (size_t i = 0; i < size; i++)
        data[i] = (uint8_t)(i * i >> 9);
    return (struct bytes){data, size};
}

Test(unpack, writes_entries_of_every_size_class) {
    const size_t sizes[] = {1, 32700, 300000, 17 << 20};
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
        struct bytes content = patterned(sizes[i]);
        cr_assert(unpack(test_zip(TEST_ENTRIES({"packed", .bytes = content},
                                               {"stored", .bytes = content, .stored = true})),
                         roomy),
                  "%s", err.message);
        cr_assert(str_equal(unpacked("out/packed"), str_from_bytes(content)));
        cr_assert(str_equal(unpacked("out/stored"), str_from_bytes(content)));
    }
}

Test(unpack, stops_an_entry_that_is_larger_than_it_says) {
    const size_t sizes[] = {1 << 20, 18 << 20};
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
        struct bytes zip = test_zip(TEST_ENTRIES({"big", .bytes = patterned(sizes[i])}));
        uint8_t *record = (uint8_t *)zip.data + zip.len - 22 - 46 - strlen("big");
        record[26]--; /* 64 KiB off the size */
        cr_assert_not(unpack(zip, roomy));
        cr_assert_not_null(strstr(err.message, "entry big: it is damaged"), "%s", err.message);
        cr_assert_leq(unpacked("out/big").len, sizes[i] - 65536);
    }
}
