#include <criterion/criterion.h>

#include "hostel/check.h"
#include "support/chain.h"

static atomic_bool cancelled;

static struct link_check_spec spec_of(const char *class_path) {
    const struct loader *loader = chain_of(chain_common(FILES("a.txt")), class_path);
    return (struct link_check_spec){
        .loader = loader, .own_code = &loader->sources[0], .cancelled = &cancelled};
}

TestSuite(cancel, .fini = chain_free);

Test(cancel, a_cancelled_check_has_no_result_and_the_next_one_is_whole) {
    struct link_check_spec spec = spec_of(test_jar("app.jar", FILES("a/Empty.class")));
    cancelled = true;
    cr_assert_null(link_check(test_arena(), &spec));
    cancelled = false;
    const struct findings *findings = link_check(test_arena(), &spec);
    cr_assert_eq(findings->count, 1);
    cr_assert_str_eq(findings->items[0].error, "ClassFormatError");
}

static void *cancel_later(void *delay) {
    g_usleep(GPOINTER_TO_UINT(delay));
    cancelled = true;
    return NULL;
}

Test(cancel, a_check_that_is_cancelled_at_any_time_gives_all_or_nothing) {
    g_autofree char *jar = NULL;
    size_t size;
    cr_assert(g_file_get_contents("/usr/share/java/junit4.jar", &jar, &size, NULL));
    struct link_check_spec spec =
        spec_of(test_write("junit.jar", (struct bytes){(uint8_t *)jar, size}));
    gint64 start = g_get_monotonic_time();
    const struct findings *whole = link_check(test_arena(), &spec);
    gint64 took = g_get_monotonic_time() - start;
    cr_assert_gt(whole->count, 0); /* it lacks Hamcrest */
    for (int step = 0; step < 20; step++) {
        cancelled = false;
        spec.single_threaded = step % 2;
        GThread *thread = g_thread_new("cancel", cancel_later, GUINT_TO_POINTER(took * step / 20));
        const struct findings *findings = link_check(test_arena(), &spec);
        g_thread_join(thread);
        cr_assert(!findings || findings->count == whole->count, "at step %d", step);
    }
}
