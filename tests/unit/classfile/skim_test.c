#include <criterion/criterion.h>

#include "classfile/samples.h"
#include "hostel/skim.h"

static struct class_skim skim(struct bytes bytes) {
    struct class_skim result;
    struct error err = {0};
    cr_assert(class_skim(test_arena(), bytes, &result, &err), "%s", err.message);
    return result;
}

Test(skim, reads_every_kind_of_annotation_value) {
    struct class_skim circle = skim(sample_compiled("Shape$Circle"));
    cr_assert(str_equal(circle.super_name, STR("java/lang/Record")));
    cr_assert(circle.interface_count == 1 && str_equal(circle.interfaces[0], STR("modern/Shape")));

    const struct annotation_use *use = circle.annotations;
    cr_assert(use->target == ANNOTATED_FIELD && str_equal(use->member_name, STR("radius")));
    use = use->next;
    cr_assert(use->target == ANNOTATED_METHOD && str_equal(use->member_descriptor, STR("()D")));
    use = use->next;
    cr_assert(use->target == ANNOTATED_CLASS && str_equal(use->type, STR("modern/Shape$Note")));
    cr_assert_null(use->next);

    struct error err = {0};
    const struct annotation *note = annotation_read(test_arena(), &circle, use, &err);
    const struct annotation_value *texts = annotation_get(note, "value", '[');
    cr_assert_eq(texts->count, 2);
    cr_assert_str_eq(texts->items[0].text, "caf\u00e9");
    cr_assert_str_eq(texts->items[1].text, "\U0001f600");
    cr_assert_eq(annotation_get(note, "rank", 'I')->integer, -3);
    cr_assert_eq(annotation_get(note, "size", 'J')->integer, (int64_t)1 << 40);
    cr_assert_eq(annotation_get(note, "weight", 'D')->real, 0.5);
    cr_assert_eq(annotation_get(note, "fixed", 'Z')->integer, 1);
    cr_assert_str_eq(annotation_get(note, "kind", 'e')->text, "SQUARE");
    cr_assert_str_eq(annotation_get(note, "type", 'c')->text, "[I");
    const struct annotation *nested = annotation_get(note, "since", '@')->annotation;
    cr_assert_str_eq(nested->type, "java/lang/Deprecated");
    cr_assert_str_eq(annotation_get(nested, "since", 's')->text, "9");
    cr_assert_null(annotation_get(note, "rank", 's'));
}

Test(skim, fails_on_an_annotated_class_cut_short_at_any_byte) {
    struct bytes whole = sample_from_jdk("java/lang/Deprecated");
    for (size_t n = 0; n < whole.len; n++) {
        g_autofree uint8_t *part = g_memdup2(whole.data, n);
        struct class_skim result;
        struct error err = {0};
        cr_assert_not(class_skim(test_arena(), (struct bytes){part, n}, &result, &err), "%zu", n);
        cr_assert_str_eq(err.kind, "ClassFormatError");
    }
}

Test(skim, refuses_values_that_nest_past_the_limit) {
    struct class_skim class = skim(sample_from_jdk("java/lang/Deprecated"));
    struct annotation_use use = *class.annotations;
    for (int depth = ANNOTATION_DEPTH_LIMIT; depth <= ANNOTATION_DEPTH_LIMIT + 1; depth++) {
        const char *type = (const char *)class.annotations->encoded.data;
        g_autoptr(GString) encoded = g_string_new_len(type, 2);
        g_string_append_len(encoded, "\0\1", 2);
        g_string_append_len(encoded, type, 2); /* any text will do as the element's name */
        for (int i = 1; i <= depth; i++)
            g_string_append_len(encoded, i < depth ? "[\0\1" : "[\0\0", 3);
        use.encoded = (struct bytes){(uint8_t *)encoded->str, encoded->len};
        struct error err = {0};
        bool read = annotation_read(test_arena(), &class, &use, &err);
        cr_assert_eq(read, depth == ANNOTATION_DEPTH_LIMIT, "%d %s", depth, err.message);
    }
}
