#include <criterion/criterion.h>
#include <sys/resource.h>
#include <unistd.h>

#include "hostel/archive.h"
#include "hostel/files.h"
#include "hostel/parallel.h"
#include "support/files.h"

#define SCRIPT "#!/bin/sh\nexec java -jar \"$0\"\n"

static struct error err;

static struct archive *open_bytes(struct bytes zip) {
    struct archive *archive = archive_open(test_write("a.jar", zip), &err);
    cr_assert_not_null(archive, "%s", err.message);
    return ARENA_OWN(test_arena(), archive, archive_unref);
}

/* NULL if the read fails. */
static const char *text_of(const struct archive *archive, const char *name) {
    const struct archive_entry *entry = archive_find(archive, str_from(name));
    cr_assert_not_null(entry, "no %s", name);
    struct bytes content;
    return archive_read(archive, entry, test_arena(), &content, &err) ? (const char *)content.data
                                                                      : NULL;
}

static struct bytes joined(struct str first, struct str second) {
    char *both = arena_buffer(test_arena(), first.len + second.len);
    memcpy(mempcpy(both, first.data, first.len), second.data, second.len);
    return (struct bytes){(uint8_t *)both, first.len + second.len};
}

static const struct test_entry sample[] = {
    TEXT_ENTRY("dir/packed.txt", "packed packed packed packed packed packed"),
    {.name = "stored.txt", .text = "stored", .stored = true},
    TEXT_ENTRY("empty", ""),
    TEXT_ENTRY("größe/名前.txt", "wide"),
    {0},
};

static void assert_is_sample(const struct archive *archive) {
    for (const struct test_entry *entry = sample; entry->name; entry++)
        cr_assert_str_eq(text_of(archive, entry->name), entry->text, "%s", err.message);
}

Test(archive, reads_plain_and_zip64_with_a_script_in_front_or_junk_behind) {
    struct bytes forms[] = {test_zip(sample), test_zip64(sample)};
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        assert_is_sample(open_bytes(forms[i]));
        assert_is_sample(open_bytes(joined(STR(SCRIPT), str_from_bytes(forms[i]))));
        assert_is_sample(open_bytes(joined(str_from_bytes(forms[i]), STR("\r\n\0\0\0"))));
    }
}

Test(archive, takes_the_last_of_duplicates) {
    struct archive *archive = open_bytes(test_zip(
        TEST_ENTRIES(TEXT_ENTRY("a", "first"), TEXT_ENTRY("b", "b"), TEXT_ENTRY("a", "last"))));
    cr_assert_str_eq(text_of(archive, "a"), "last");
    size_t count;
    archive_entries(archive, &count);
    cr_assert_eq(count, 2);
}

Test(archive, takes_a_name_that_is_not_utf8_as_cp437) {
    cr_assert_str_eq(
        text_of(open_bytes(test_zip(TEST_ENTRIES(TEXT_ENTRY("gr\x81n", "x")))), "grün"), "x");
}

Test(archive, opens_an_empty_zip) {
    cr_assert_null(archive_find(open_bytes(test_zip((struct test_entry[]){{0}})), STR("a")));
}

Test(archive, opens_a_nested_jar) {
    struct archive *war = open_bytes(
        test_zip(TEST_ENTRIES({"lib/in.jar", .bytes = test_zip(sample), .stored = true})));
    struct archive *jar = archive_open_nested(war, archive_find(war, STR("lib/in.jar")), &err);
    cr_assert_not_null(jar, "%s", err.message);
    cr_assert(g_str_has_suffix(archive_label(jar), "/a.jar!/lib/in.jar"));
    assert_is_sample(jar);
    archive_unref(jar);
}

Test(archive, is_incomplete_when_cut_at_any_byte_even_just_after_a_stored_jar) {
    struct bytes war =
        test_zip(TEST_ENTRIES({"in.jar", .bytes = test_zip(sample), .stored = true}));
    struct bytes forms[] = {war, joined(STR(SCRIPT), str_from_bytes(war))};
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        const char *path = test_write("a.war", forms[i]);
        cr_assert(archive_is_complete(path));
        for (size_t size = forms[i].len; size-- > 0;) {
            cr_assert_eq(truncate(path, (off_t)size), 0);
            cr_assert_not(archive_is_complete(path), "at %zu bytes", size);
            cr_assert_null(archive_open(path, &err), "at %zu bytes", size);
            cr_assert_not_null(strstr(err.message, "zip archive"), "%s", err.message);
        }
    }
}

Test(archive, gives_the_right_bytes_or_an_error_whichever_byte_is_damaged) {
    struct bytes forms[] = {test_zip(sample), test_zip64(sample)};
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    size_t refused = 0;
    for (size_t round = 0; round < 6000; round++) {
        struct bytes whole = forms[round % 2];
        g_autofree uint8_t *copy = g_memdup2(whole.data, whole.len);
        copy[round / 2 % whole.len] ^= (uint8_t)g_rand_int_range(random, 1, 256);
        struct archive *archive = archive_open_memory((struct bytes){copy, whole.len}, "m", &err);
        if (archive && archive_find(archive, str_from(sample[0].name))) {
            const char *text = text_of(archive, sample[0].name);
            refused += !text;
            if (text && strcmp(text, sample[0].text) != 0)
                cr_assert_fail("round %zu read \"%s\"", round, text);
        }
        archive_unref(archive);
    }
    cr_assert_gt(refused, 0);
}

Test(archive, names_a_file_that_was_overwritten_while_open) {
    struct archive *archive = open_bytes(test_zip(sample));
    cr_assert_eq(truncate(test_path("a.jar"), 10), 0);
    cr_assert_null(text_of(archive, "stored.txt"));
    cr_assert_not_null(strstr(err.message, "changed or removed"), "%s", err.message);
}

Test(archive, refuses_what_is_not_a_file) {
    cr_assert_null(archive_open(test_path(""), &err));
    cr_assert_not_null(strstr(err.message, "not a regular file"), "%s", err.message);
}

enum { MANY = 300 };

static void read_own_number(size_t item, size_t worker G_GNUC_UNUSED, void *arg) {
    struct archive **archives = arg;
    size_t number = item * 7 % MANY;
    char text[8] = "";
    struct error why;
    if (!archive_read_into(archives[number], archive_find(archives[number], STR("n")),
                           (uint8_t *)text, &why))
        cr_assert_fail("%s", why.message);
    if (strtoul(text, NULL, 10) != number)
        cr_assert_fail("read %s from jar %zu", text, number);
}

Test(archive, reads_more_jars_in_parallel_than_there_are_descriptors) {
    cr_assert_eq(setrlimit(RLIMIT_NOFILE, &(struct rlimit){100, 100}), 0);
    struct archive *archives[MANY];
    for (int i = 0; i < MANY; i++) {
        const char *number = arena_printf(test_arena(), "%d", i);
        archives[i] =
            archive_open(test_jar(number, TEST_ENTRIES({"n", number, .stored = true})), &err);
        cr_assert_not_null(archives[i], "%s", err.message);
        if (i == 0)
            unlink(test_path(number)); /* this one has to keep its descriptor */
    }
    parallel_for(20000, read_own_number, archives);
    for (int i = 0; i < MANY; i++)
        archive_unref(archives[i]);
}

Test(archive, takes_times_as_local_and_leaves_mktime_alone) {
    setenv("TZ", "EET-2EEST,M3.5.0,M10.5.0", 1);
    struct archive *archive = open_bytes(test_zip(sample));
    struct tm noon = {
        .tm_year = 120, .tm_mon = 5, .tm_mday = 15, .tm_hour = 12, .tm_min = 30, .tm_isdst = -1};
    cr_assert_eq(mktime(&noon), 1592213400);
    cr_assert_eq(archive_entry_time(archive_find(archive, STR("empty"))), 1592213400);
}
