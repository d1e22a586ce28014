#include <criterion/criterion.h>
#include <glib.h>

#include "hostel/manifest.h"
#include "support/files.h"

static const struct manifest *parse(const char *text) {
    struct error err = {0};
    const struct manifest *manifest =
        manifest_parse(test_arena(), bytes_from_str(str_from(text)), &err);
    cr_assert_not_null(manifest, "%s", err.message);
    return manifest;
}

Test(manifest, reads_a_header_however_it_was_saved) {
    const char *forms[] = {"Title: größe\n",
                           "\xef\xbb\xbfTitle: größe\r\n",
                           "A: b\rTitle: größe\r",
                           "title:größe  ",
                           "Title: gr\xc3\r\n \xb6\r\n ße\r\n",
                           "Title: old\nTitle: größe\n",
                           "no colon\nTitle: größe\n\nName: a/\nTitle: other\n"};
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++)
        cr_assert_str_eq(manifest_get(parse(forms[i]), "Title"), "größe", "form %zu", i);
}

Test(manifest, gives_valid_utf8_for_other_bytes) {
    cr_assert_str_eq(manifest_get(parse("Vendor: M\xfcller\n"), "Vendor"), "M\uFFFDller");
}

Test(manifest, names_utf16_as_the_cause) {
    struct error err = {0};
    cr_assert_null(manifest_parse(test_arena(), bytes_from_str(STR("\xff\xfeM\0")), &err));
    cr_assert_not_null(strstr(err.message, "UTF-16"));
}

Test(manifest, a_package_section_overrides_the_main_one) {
    const struct manifest *manifest =
        parse("Implementation-Version: 1\nImplementation-Title: All\nSealed: TRUE\n\n"
              "Name: a/b/C.class\nImplementation-Version: file\n\n"
              "Name: a/\n b/\nImplementation-Version: 2\nSealed: false\n");
    struct package_info own = manifest_package(manifest, STR("a/b"));
    cr_assert_str_eq(own.implementation_version, "2");
    cr_assert_str_eq(own.implementation_title, "All");
    cr_assert_null(own.specification_title);
    cr_assert_not(own.sealed);
    struct package_info other = manifest_package(manifest, STR("a"));
    cr_assert_str_eq(other.implementation_version, "1");
    cr_assert(other.sealed);
    cr_assert_not(manifest_package(NULL, STR("a")).sealed);
}

Test(manifest, joins_a_value_that_is_folded_anywhere) {
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    const char *endings[] = {"\n", "\r\n", "\r"};
    const char *line = "Import-Package: a.b;version=\"[1,2)\", c.d; resolution:=optional";
    for (int round = 0; round < 500; round++) {
        g_autoptr(GString) text = g_string_new(NULL);
        for (const char *at = line; *at; at++) {
            g_string_append_c(text, *at);
            if (g_rand_int_range(random, 0, 6) == 0)
                g_string_append_printf(text, "%s ", endings[round % 3]);
        }
        cr_assert_str_eq(manifest_get(parse(text->str), "Import-Package"), strchr(line, ' ') + 1);
    }
}
