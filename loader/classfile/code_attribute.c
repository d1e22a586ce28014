/* The Code attribute and the tables inside it. The instructions are the verifier's business. */
#include "classfile/parser.h"

static bool read_handlers(struct parser *p, struct reader *in) {
    struct code *code = p->code;
    size_t count = read_u2(in);
    const uint8_t *row = read_span(in, 8 * count);
    if (!row || !count)
        return row;
    struct exception_handler *handlers = arena_buffer(p->arena, count * sizeof *handlers);
    for (size_t i = 0; i < count; i++, row += 8) {
        struct exception_handler h = {bytes_u2(row), bytes_u2(row + 2), bytes_u2(row + 4),
                                      bytes_u2(row + 6)};
        if (h.start >= h.end || h.end > code->bytecode.len || h.handler >= code->bytecode.len)
            return parser_fail(p, "the handler at %u for %u to %u does not fit %zu bytes of code",
                               h.handler, h.start, h.end, code->bytecode.len);
        if (h.catch_type && !parser_expect(p, h.catch_type, CONSTANT_CLASS, "a catch type"))
            return false;
        handlers[i] = h;
    }
    code->handlers = handlers;
    code->handler_count = (uint16_t)count;
    return true;
}

bool read_line_numbers(struct parser *p, struct reader *in) {
    struct bytes rows = read_bytes(in, 4 * (size_t)read_u2(in));
    for (size_t at = 0; at < rows.len; at += 4)
        if (bytes_u2(rows.data + at) >= p->code->bytecode.len)
            return parser_fail(p, "LineNumberTable names offset %u, past the end of the code",
                               bytes_u2(rows.data + at));
    return true;
}

static bool check_local(struct parser *p, struct local_row local, bool generic) {
    if (!parser_expect(p, local.name_index, CONSTANT_UTF8, "the name of a local variable") ||
        !parser_expect(p, local.type_index, CONSTANT_UTF8, "the type of a local variable") ||
        !check_field_name(p, local.name_index) ||
        (!generic && !check_field_descriptor(p, local.type_index)))
        return false;
    size_t length = p->code->bytecode.len;
    if (local.start >= length || local.length > length - local.start)
        return parser_fail(p, "the scope of local variable %s ends outside the code",
                           parser_quote(p, local.name_index));
    struct str type = classfile_utf8(p->file, local.type_index);
    bool wide = !generic && (type.data[0] == 'J' || type.data[0] == 'D');
    return local.slot + wide < p->code->max_locals ||
           parser_fail(p, "local variable %s is in slot %u, but max_locals is %u",
                       parser_quote(p, local.name_index), local.slot, p->code->max_locals);
}

static bool read_locals(struct parser *p, struct reader *in, bool generic) {
    size_t count = read_u2(in);
    struct bytes rows = read_bytes(in, LOCAL_ROW_SIZE * count);
    if (!generic)
        p->local_rows += count;
    for (size_t at = 0; at < rows.len; at += LOCAL_ROW_SIZE)
        if (!check_local(p, local_row_at(rows.data + at), generic))
            return false;
    return true;
}

bool read_local_variables(struct parser *p, struct reader *in) {
    return read_locals(p, in, false);
}

bool read_local_variable_types(struct parser *p, struct reader *in) {
    return read_locals(p, in, true);
}

bool read_stack_map(struct parser *p, struct reader *in) {
    if (reader_left(in))
        p->code->stack_map = read_bytes(in, reader_left(in));
    return true;
}

static uint64_t local_key(struct local_row local) {
    return (uint64_t)local.start << 48 | (uint64_t)local.length << 32 |
           (uint64_t)local.name_index << 16 | local.slot;
}

/* No variable is listed twice, and each generic type belongs to a variable of its own. */
static bool match_locals(struct parser *p) {
    keys_begin(p, p->local_rows);
    struct local_row local;
    struct local_rows rows = local_rows_of(p->file, p->code, STR("LocalVariableTable"));
    while (local_rows_next(&rows, &local))
        if (!keys_add(p, local_key(local)))
            return parser_fail(p, "LocalVariableTable lists %s twice",
                               parser_quote(p, local.name_index));
    rows = local_rows_of(p->file, p->code, STR("LocalVariableTypeTable"));
    while (local_rows_next(&rows, &local)) {
        struct key_slot *slot = keys_find(p, local_key(local));
        if (!slot->used || slot->marked)
            return parser_fail(p, "LocalVariableTypeTable lists %s %s",
                               parser_quote(p, local.name_index),
                               slot->used ? "twice" : "but LocalVariableTable does not");
        slot->marked = true;
    }
    return true;
}

bool read_code(struct parser *p, struct reader *in) {
    struct member *method = p->member;
    if (method->flags & (ACC_NATIVE | ACC_ABSTRACT))
        return parser_fail(p, "a native or abstract method cannot have code");
    struct code *code = ARENA_NEW(p->arena, struct code);
    method->code = p->code = code;
    p->local_rows = 0;
    code->max_stack = read_u2(in);
    code->max_locals = read_u2(in);
    code->bytecode = read_bytes(in, read_u4(in));
    if (!code->bytecode.len || code->bytecode.len > UINT16_MAX)
        return parser_fail(p, "the code has %zu bytes: expected 1 to 65535", code->bytecode.len);
    if (method_argument_slots(p->file, method) > code->max_locals)
        return parser_fail(p, "the arguments do not fit max_locals, which is %u", code->max_locals);
    return read_handlers(p, in) && attributes_read(p, in, IN_CODE, &code->attributes) &&
           (!p->local_rows || p->file->major < JAVA_5 || match_locals(p));
}
