/* Questions about a class file that has been parsed. */
#include "hostel/classfile.h"

#include "classfile/reader.h"

int64_t constant_integer(enum constant_tag tag, const uint8_t *data) {
    if (tag == CONSTANT_INTEGER)
        return (int32_t)bytes_u4(data);
    return (int64_t)((uint64_t)bytes_u4(data) << 32 | bytes_u4(data + 4));
}

double constant_real(enum constant_tag tag, const uint8_t *data) {
    if (tag == CONSTANT_FLOAT) {
        union {
            uint32_t bits;
            float value;
        } narrow = {bytes_u4(data)};
        return narrow.value;
    }
    union {
        int64_t bits;
        double value;
    } wide = {constant_integer(CONSTANT_LONG, data)};
    return wide.value;
}

struct member_ref classfile_member_ref(const struct classfile *file, size_t index) {
    const struct constant *ref = &file->constants[index];
    const struct constant *name_and_type = &file->constants[ref->second];
    bool dynamic = ref->tag == CONSTANT_DYNAMIC || ref->tag == CONSTANT_INVOKE_DYNAMIC;
    return (struct member_ref){
        .owner = dynamic ? (struct str){0} : classfile_text(file, ref->first),
        .name = classfile_utf8(file, name_and_type->first),
        .descriptor = classfile_utf8(file, name_and_type->second),
    };
}

static const struct member *find_member(const struct member *members, size_t count, struct str name,
                                        struct str descriptor) {
    for (size_t i = 0; i < count; i++)
        if (members[i].descriptor.len == descriptor.len && str_equal(members[i].name, name) &&
            str_equal(members[i].descriptor, descriptor))
            return &members[i];
    return NULL;
}

const struct member *classfile_field(const struct classfile *file, struct str name,
                                     struct str descriptor) {
    return find_member(file->fields, file->field_count, name, descriptor);
}

const struct member *classfile_method(const struct classfile *file, struct str name,
                                      struct str descriptor) {
    return find_member(file->methods, file->method_count, name, descriptor);
}

bool classfile_lists(const struct classfile *file, struct index_list classes, struct str name) {
    for (size_t i = 0; i < classes.count; i++)
        if (str_equal(classfile_text(file, index_list_at(classes, i)), name))
            return true;
    return false;
}

/* Steps `rest` past the next attribute of that name, and returns its body. */
static struct bytes next_attribute(const struct classfile *file, struct attributes *rest,
                                   struct str name) {
    struct reader r = {rest->data, file->bytes.data + file->bytes.len, false};
    while (rest->count) {
        struct attribute attribute = read_attribute(&r);
        *rest = (struct attributes){r.at, rest->count - 1};
        if (classfile_tag(file, attribute.name_index) == CONSTANT_UTF8 &&
            str_equal(classfile_utf8(file, attribute.name_index), name))
            return attribute.body;
    }
    return (struct bytes){0};
}

const uint16_t *classfile_lines(struct arena *arena, const struct classfile *file,
                                const struct code *code) {
    uint16_t *lines = ARENA_ARRAY(arena, uint16_t, code->bytecode.len);
    struct attributes rest = code->attributes;
    for (struct bytes table; (table = next_attribute(file, &rest, STR("LineNumberTable"))).data;)
        for (size_t at = 2; at < table.len; at += 4)
            lines[bytes_u2(table.data + at)] = bytes_u2(table.data + at + 2);
    for (size_t offset = 1; offset < code->bytecode.len; offset++)
        if (!lines[offset])
            lines[offset] = lines[offset - 1];
    return lines;
}

unsigned classfile_line(const struct classfile *file, const struct code *code, size_t offset) {
    struct arena *arena = arena_new();
    unsigned line = offset < code->bytecode.len ? classfile_lines(arena, file, code)[offset] : 0;
    arena_free(arena);
    return line;
}

bool local_rows_next(struct local_rows *rows, struct local_row *out) {
    while (!reader_left(&rows->table)) {
        struct bytes body = next_attribute(rows->file, &rows->rest, rows->name);
        if (!body.data)
            return false;
        rows->table = reader_over(body);
        read_u2(&rows->table);
    }
    *out = local_row_at(read_span(&rows->table, LOCAL_ROW_SIZE));
    return true;
}

struct str classfile_local_name(const struct classfile *file, const struct code *code, size_t slot,
                                size_t offset, struct str *descriptor) {
    struct local_rows rows = local_rows_of(file, code, STR("LocalVariableTable"));
    for (struct local_row local; local_rows_next(&rows, &local);) {
        if (local.slot != slot || offset - local.start >= local.length)
            continue;
        if (descriptor)
            *descriptor = classfile_utf8(file, local.type_index);
        return classfile_utf8(file, local.name_index);
    }
    return (struct str){0};
}

const char *classfile_tag_name(enum constant_tag tag) {
    static const char *const names[] = {
        [CONSTANT_UNUSABLE] = "nothing",
        [CONSTANT_UTF8] = "Utf8",
        [CONSTANT_INTEGER] = "Integer",
        [CONSTANT_FLOAT] = "Float",
        [CONSTANT_LONG] = "Long",
        [CONSTANT_DOUBLE] = "Double",
        [CONSTANT_CLASS] = "Class",
        [CONSTANT_STRING] = "String",
        [CONSTANT_FIELDREF] = "Fieldref",
        [CONSTANT_METHODREF] = "Methodref",
        [CONSTANT_INTERFACE_METHODREF] = "InterfaceMethodref",
        [CONSTANT_NAME_AND_TYPE] = "NameAndType",
        [CONSTANT_METHOD_HANDLE] = "MethodHandle",
        [CONSTANT_METHOD_TYPE] = "MethodType",
        [CONSTANT_DYNAMIC] = "Dynamic",
        [CONSTANT_INVOKE_DYNAMIC] = "InvokeDynamic",
        [CONSTANT_MODULE] = "Module",
        [CONSTANT_PACKAGE] = "Package",
    };
    return names[tag];
}
