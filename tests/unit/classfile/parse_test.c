#include <criterion/criterion.h>

#include "classfile/samples.h"
#include "hostel/bytecode.h"

static const struct classfile *parse(struct bytes bytes, struct error *err) {
    return classfile_parse(test_arena(), bytes, CLASSFILE_NEWEST_RELEASE, err);
}

Test(parse, rejects_a_class_cut_short_at_any_byte) {
    struct bytes whole = sample_from_jdk("java/util/Optional");
    struct arena *arena = arena_new();
    for (size_t n = 0; n < whole.len; n++) {
        g_autofree uint8_t *part = g_memdup2(whole.data, n); /* so that ASan sees its end */
        struct error err = {0};
        arena_reset(arena);
        cr_assert_null(
            classfile_parse(arena, (struct bytes){part, n}, CLASSFILE_NEWEST_RELEASE, &err),
            "accepted %zu bytes", n);
        cr_assert_str_eq(err.kind, "ClassFormatError");
        cr_assert_not_null(strstr(err.message, "truncated"), "at %zu bytes: %s", n, err.message);
    }
    arena_free(arena);
}

Test(parse, rejects_a_byte_too_many) {
    struct bytes whole = bytes_from_str(
        arena_copy(test_arena(), str_from_bytes(sample_from_jdk("java/lang/Runnable"))));
    struct error err = {0};
    cr_assert_null(parse((struct bytes){whole.data, whole.len + 1}, &err));
    cr_assert_str_eq(err.message, "java.lang.Runnable: extra bytes at the end: 1");
}

Test(parse, gives_members_nests_lines_and_variable_names) {
    struct error err = {0};
    const struct classfile *file = parse(sample_compiled("Shape$Grid"), &err);
    cr_assert_not_null(file, "%s", err.message);
    cr_assert(str_equal(file->super_name, STR("java/util/AbstractList")));
    cr_assert(str_equal(file->nest_host, STR("modern/Shape")));
    cr_assert(str_equal(file->source_file, STR("Shape.java")));
    cr_assert(classfile_lists(file, file->permitted_subclasses, STR("modern/Shape$Board")));
    cr_assert_neq(classfile_field(file, STR("SIDE"), STR("I"))->constant_value, 0);
    cr_assert_null(classfile_field(file, STR("SIDE"), STR("J")));

    const struct code *code = classfile_method(file, STR("area"), STR("()D"))->code;
    size_t last = code->bytecode.len - 1;
    cr_assert_eq(classfile_line(file, code, last) - classfile_line(file, code, 0), 4);
    struct str type;
    cr_assert(str_equal(classfile_local_name(file, code, 1, last, &type), STR("total")));
    cr_assert(str_equal(type, STR("D")));
    cr_assert_null(classfile_local_name(file, code, 1, 0, &type).data);
}

Test(descriptor, is_walked_past_a_parenthesis_in_a_class_name) {
    struct member_ref method = {STR("a/B"), STR("m"), STR("(La)b;[[J)[Lc/D;")};
    cr_assert_str_eq(classfile_show_member(test_arena(), method), "c.D[] a.B.m(a)b, long[][])");
    cr_assert(str_equal(descriptor_class(descriptor_result(method.descriptor)), STR("c/D")));
    cr_assert_null(descriptor_class(STR("[I")).data);
}

Test(text, becomes_valid_utf8_whatever_it_held) {
    struct str odd = STR("\xc0\x80 \xed\xa0\xbd\xed\xb8\x80 \xed\xa0\xbd \xff\n");
    cr_assert_str_eq(classfile_decode(test_arena(), odd), "\ufffd \U0001f600 \ufffd \ufffd\n");
    cr_assert_str_eq(classfile_quote(test_arena(), odd, 5), "\"\\u0000 \U0001f600 \\ud83d\"...");
    cr_assert_str_eq(classfile_show_class(test_arena(), STR("a/\x1b[2J")), "a.\ufffd[2J");
}

Test(bytecode, decodes_wide_and_switch_forms_only_when_they_are_whole) {
    struct bytes code = bytes_from_str(STR("\xc4\x84\x01\x00\xff\xfe"
                                           "\xaa\0"
                                           "\xff\xff\xff\xfa"
                                           "\0\0\0\7"
                                           "\0\0\0\7"
                                           "\x7f\xff\xff\xff"));
    struct instruction in;
    cr_assert(bytecode_decode(code, 0, &in));
    cr_assert(in.wide && in.opcode == OP_IINC && in.index == 256 && in.value == -2);
    cr_assert(bytecode_decode(code, in.length, &in));
    cr_assert(in.target == 0 && in.case_count == 1 && in.offset + in.length == code.len);
    cr_assert(bytecode_case(&in, 0).key == 7 && bytecode_case(&in, 0).target == -1);
    for (size_t n = 0; n < code.len; n++)
        cr_assert_not(bytecode_decode((struct bytes){code.data, n}, n < 6 ? 0 : 6, &in));
}
