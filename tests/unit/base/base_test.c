#include <criterion/criterion.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <unistd.h>

#include "hostel/files.h"
#include "hostel/parallel.h"
#include "support/files.h"

Test(arena, allocations_are_zeroed_aligned_and_apart) {
    enum { COUNT = 500 };
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);
    struct arena *arena = arena_new();
    for (int round = 0; round < 3; round++) {
        struct bytes blocks[COUNT];
        for (int i = 0; i < COUNT; i++) {
            size_t size =
                1 + (size_t)g_rand_int_range(chance, 0, 1 << g_rand_int_range(chance, 1, 17));
            uint8_t *block = arena_alloc(arena, size);
            cr_assert((uintptr_t)block % alignof(max_align_t) == 0 && !block[0] &&
                      !block[size - 1]);
            blocks[i] = (struct bytes){memset(block, i, size), size};
        }
        for (int i = 0; i < COUNT; i++)
            cr_assert(blocks[i].data[0] == (uint8_t)i &&
                      blocks[i].data[blocks[i].len - 1] == (uint8_t)i);
        arena_reset(arena);
    }
    arena_free(arena);
}

Test(error, context_goes_before_the_cause_and_keeps_the_kind) {
    struct error err = {0};
    cr_expect_not(error_set_kind(&err, "VerifyError", "bad %s", "type"));
    error_prefix(&err, "deploying %s", "shop");
    cr_expect_str_eq(err.message, "deploying shop: bad type");
    cr_expect_str_eq(err.kind, "VerifyError");
}

Test(files, a_copy_is_equal_until_one_differs) {
    struct error err = {0};
    g_autofree char *text = g_strnfill(200000, 'x');
    const char *original = test_write_text("a", text);
    cr_assert(file_copy(original, test_path("b"), &err), "%s", err.message);
    cr_expect(files_equal(original, test_path("b")));
    text[199999] = 'y';
    cr_expect_not(files_equal(original, test_write_text("c", text)));
    cr_expect_not(files_equal(test_write_text("d", "x"), original));
}

Test(files, removing_a_tree_follows_no_link) {
    struct error err = {0};
    const char *outside = test_write_text("outside/file", "kept");
    test_write_text("tree/deep/file", "");
    cr_assert_eq(symlink(test_path("outside"), test_path("tree/link")), 0);
    cr_assert(tree_remove(test_path("tree"), &err), "%s", err.message);
    cr_expect_neq(access(test_path("tree"), F_OK), 0);
    cr_expect_eq(access(outside, F_OK), 0);
}

static void count_visit(size_t item, size_t worker, void *visits) {
    ((atomic_int *)visits)[item] += worker < parallel_width();
}

Test(parallel, visits_each_item_once) {
    static atomic_int visits[10000];
    parallel_for(G_N_ELEMENTS(visits), count_visit, visits);
    for (size_t i = 0; i < G_N_ELEMENTS(visits); i++)
        cr_assert_eq(visits[i], 1);
}
