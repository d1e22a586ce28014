#include <criterion/criterion.h>
#include <criterion/redirect.h>
#include <glib.h>

#include "log/log.h"

TestSuite(log, .init = cr_redirect_stderr);

static void append_record(const struct log_record *record, void *texts) {
    g_ptr_array_add(texts, g_strdup(record->text));
}

static GPtrArray *recent(const char *app) {
    GPtrArray *texts = g_ptr_array_new_with_free_func(g_free);
    log_recent(app, append_record, texts);
    return texts;
}

Test(log, no_text_can_pass_for_a_record_of_its_own) {
    log_text(LOG_LEVEL_INFO, "shop", STR("a\r\n2030-01-01 ERROR \x1b[0m\0\xff é\n"));
    g_autoptr(GPtrArray) texts = recent("shop");
    cr_assert_eq(texts->len, 1);
    cr_expect_str_eq(texts->pdata[0], "a\\u000d\n    2030-01-01 ERROR \\u001b[0m\\x00\\xff é");
}

Test(log, keeps_only_the_recent_records_of_each_app) {
    cr_assert_not_null(freopen("/dev/null", "w", stderr));
    for (int i = 0; i < 600; i++)
        log_info("shop", "%d", i);
    log_info("blog", "other");
    g_autoptr(GPtrArray) texts = recent("shop");
    cr_assert_eq(texts->len, 500);
    cr_expect_str_eq(texts->pdata[0], "100");
    log_forget("shop");
    g_autoptr(GPtrArray) forgotten = recent("shop");
    cr_expect_eq(forgotten->len, 0);
}
