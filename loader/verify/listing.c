#include "hostel/listing.h"

#include <glib.h>
#include <inttypes.h>
#include <math.h>

#include "classfile/reader.h"
#include "hostel/bytecode.h"

/* Many constants and instructions can name one long text, so each shows only so much of it. */
enum { TEXT_LIMIT = 1000 };

static const char *show_real(struct arena *arena, double value, bool narrow) {
    if (!isfinite(value))
        return isnan(value) ? "NaN" : value > 0 ? "Infinity" : "-Infinity";
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    for (int digits = 6; digits <= 17; digits++) { /* the fewest that give the value back */
        g_ascii_formatd(text, sizeof text, arena_printf(arena, "%%.%dg", digits), value);
        double back = g_ascii_strtod(text, NULL);
        if (narrow ? (float)back == (float)value : back == value)
            break;
    }
    return arena_printf(arena, "%s%s%s", text, strpbrk(text, ".e") ? "" : ".0", narrow ? "f" : "");
}

static const char *show_class(struct arena *arena, struct str name) {
    return name.len > TEXT_LIMIT ? classfile_quote(arena, name, TEXT_LIMIT)
                                 : classfile_show_class(arena, name);
}

static const char *show_member(struct arena *arena, struct member_ref member) {
    if (member.owner.len + member.name.len + member.descriptor.len <= 4 * TEXT_LIMIT)
        return classfile_show_member(arena, member);
    return classfile_quote(arena, member.name, TEXT_LIMIT);
}

static const char *show_handle(struct arena *arena, const struct classfile *file, size_t index) {
    static const char *const kinds[] = {NULL,
                                        "getField",
                                        "getStatic",
                                        "putField",
                                        "putStatic",
                                        "invokeVirtual",
                                        "invokeStatic",
                                        "invokeSpecial",
                                        "newInvokeSpecial",
                                        "invokeInterface"};
    const struct constant *handle = &file->constants[index];
    return arena_printf(arena, "%s %s", kinds[handle->first],
                        show_member(arena, classfile_member_ref(file, handle->second)));
}

static const char *show_dynamic(struct arena *arena, const struct classfile *file, size_t index) {
    size_t handle = file->bootstraps[file->constants[index].first].handle;
    struct member_ref bootstrap = classfile_member_ref(file, file->constants[handle].second);
    return arena_printf(arena, "%s by %s.%s", show_member(arena, classfile_member_ref(file, index)),
                        show_class(arena, bootstrap.owner), show_class(arena, bootstrap.name));
}

static const char *show_constant(struct arena *arena, const struct classfile *file, size_t index) {
    enum constant_tag tag = classfile_tag(file, index);
    const struct constant *c = &file->constants[tag ? index : 0];
    switch (tag) {
    case CONSTANT_UTF8:
        return classfile_quote(arena, classfile_utf8(file, index), UINT16_MAX);
    case CONSTANT_INTEGER:
    case CONSTANT_LONG:
        return arena_printf(arena, "%" PRId64 "%s", constant_integer(tag, c->data),
                            tag == CONSTANT_LONG ? "L" : "");
    case CONSTANT_FLOAT:
    case CONSTANT_DOUBLE:
        return show_real(arena, constant_real(tag, c->data), tag == CONSTANT_FLOAT);
    case CONSTANT_CLASS:
        return show_class(arena, classfile_text(file, index));
    case CONSTANT_STRING:
    case CONSTANT_METHOD_TYPE:
        return classfile_quote(arena, classfile_text(file, index), TEXT_LIMIT);
    case CONSTANT_FIELDREF ... CONSTANT_INTERFACE_METHODREF:
        return show_member(arena, classfile_member_ref(file, index));
    case CONSTANT_NAME_AND_TYPE:
        return show_member(arena,
                           (struct member_ref){.name = classfile_utf8(file, c->first),
                                               .descriptor = classfile_utf8(file, c->second)});
    case CONSTANT_METHOD_HANDLE:
        return show_handle(arena, file, index);
    case CONSTANT_DYNAMIC:
    case CONSTANT_INVOKE_DYNAMIC:
        return show_dynamic(arena, file, index);
    default:
        return "(no such constant)";
    }
}

static const char *show_modifiers(struct arena *arena, unsigned flags,
                                  const char *const words[16]) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (unsigned bit = 0; bit < 16; bit++)
        if (flags >> bit & 1 && words[bit])
            g_string_append_printf(text, "%s%s", text->len ? " " : "", words[bit]);
    return arena_strdup(arena, text->str);
}

#define COMMON_WORDS "public", "private", "protected", "static", "final", [12] = "synthetic"

static const char *show_class_kind(struct arena *arena, const struct classfile *file) {
    static const char *const words[16] = {COMMON_WORDS, [10] = "abstract"};
    unsigned flags = file->flags & ~(file->flags & ACC_INTERFACE ? ACC_ABSTRACT : 0);
    const char *modifiers = show_modifiers(arena, flags, words);
    const char *kind = flags & ACC_ENUM ? "enum" : "class";
    if (flags & ACC_INTERFACE)
        kind = flags & ACC_ANNOTATION ? "@interface" : "interface";
    return arena_printf(arena, "%s%s%s%s", modifiers, *modifiers ? " " : "",
                        file->permitted_subclasses.data ? "sealed " : "", kind);
}

/* The value of a static once its class is prepared, narrowed to its type as HotSpot does. */
static const char *show_prepared(struct arena *arena, const struct classfile *file,
                                 const struct member *field) {
    const struct constant *constant = &file->constants[field->constant_value];
    int64_t value =
        constant->tag == CONSTANT_INTEGER ? constant_integer(CONSTANT_INTEGER, constant->data) : 0;
    switch (field->descriptor.data[0]) {
    case 'Z':
        return value & 1 ? "true" : "false";
    case 'C':
        value &= UINT16_MAX;
        return arena_printf(arena, value < 128 && g_ascii_isalnum(value) ? "'%c'" : "'\\u%04x'",
                            (int)value);
    case 'B':
        return arena_printf(arena, "%d", (int8_t)value);
    case 'S':
        return arena_printf(arena, "%d", (int16_t)value);
    default:
        break;
    }
    static const char *const zeros[128] = {
        ['I'] = "0", ['J'] = "0L", ['F'] = "0.0f", ['D'] = "0.0", ['L'] = "null", ['['] = "null"};
    return field->constant_value ? show_constant(arena, file, field->constant_value)
                                 : zeros[(uint8_t)field->descriptor.data[0]];
}

static struct listed_field list_field(struct arena *arena, const struct classfile *file,
                                      const struct member *field) {
    static const char *const words[16] = {COMMON_WORDS, [6] = "volatile",
                                          "transient", [14] = "enum"};
    return (struct listed_field){
        .modifiers = show_modifiers(arena, field->flags, words),
        .type = field->descriptor.len > TEXT_LIMIT ? show_class(arena, field->descriptor)
                                                   : classfile_show_type(arena, field->descriptor),
        .name = show_class(arena, field->name),
        .prepared = field->flags & ACC_STATIC ? show_prepared(arena, file, field) : NULL,
        .is_constant = field->constant_value,
    };
}

static const char *show_switch(struct arena *arena, const struct instruction *in) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < in->case_count; i++) {
        struct switch_case branch = bytecode_case(in, i);
        g_string_append_printf(text, "%d: %d, ", branch.key, branch.target);
    }
    return arena_printf(arena, "%sdefault: %d", text->str, in->target);
}

static const char *show_operands(struct arena *arena, const struct classfile *file,
                                 const struct instruction *in) {
    char element = in->opcode == OP_NEWARRAY ? bytecode_array_element(in) : 0;
    if (element)
        return classfile_show_type(arena, (struct str){&element, 1});
    switch (bytecode_opcodes[in->opcode].operands) {
    case OPERANDS_BYTE:
    case OPERANDS_SHORT:
        return arena_printf(arena, "%d", in->value);
    case OPERANDS_CONSTANT: {
        const char *text = classfile_tag(file, in->index) == CONSTANT_UTF8
                               ? "(a Utf8)"
                               : show_constant(arena, file, in->index);
        if (in->opcode == OP_MULTIANEWARRAY)
            return arena_printf(arena, "#%u %s, %d", in->index, text, in->value);
        return arena_printf(arena, "#%u %s", in->index, text);
    }
    case OPERANDS_LOCAL:
        return arena_printf(arena, "%u", in->index);
    case OPERANDS_INCREMENT:
        return arena_printf(arena, "%u, %d", in->index, in->value);
    case OPERANDS_BRANCH:
        return arena_printf(arena, "%d", in->target);
    case OPERANDS_SWITCH:
        return show_switch(arena, in);
    default:
        return "";
    }
}

static void list_code(struct arena *arena, const struct classfile *file,
                      const struct frame_types *const *frames, struct listed_method *listed) {
    const struct code *code = listed->member->code;
    const uint16_t *lines = classfile_lines(arena, file, code);
    struct instruction in;
    for (size_t at = 0; bytecode_decode(code->bytecode, at, &in); at += in.length)
        listed->instruction_count++;
    struct listed_instruction *next =
        ARENA_ARRAY(arena, struct listed_instruction, listed->instruction_count);
    listed->instructions = next;
    for (uint32_t at = 0; bytecode_decode(code->bytecode, at, &in); at += in.length)
        *next++ = (struct listed_instruction){at, lines[at], bytecode_opcodes[in.opcode].name,
                                              show_operands(arena, file, &in), frames[at]};

    struct listed_handler *handlers =
        ARENA_ARRAY(arena, struct listed_handler, code->handler_count);
    for (size_t i = 0; i < code->handler_count; i++) {
        const struct exception_handler *h = &code->handlers[i];
        const char *catches = h->catch_type ? show_constant(arena, file, h->catch_type) : "any";
        handlers[i] = (struct listed_handler){h->start, h->end, h->handler, catches};
    }
    listed->handlers = handlers;
    listed->handler_count = code->handler_count;
}

struct listed_method listing_of_method(struct arena *arena, const struct loaded_class *class,
                                       const struct member *method, struct class_lookup lookup) {
    static const char *const words[16] = {COMMON_WORDS, [5] = "synchronized", "bridge",  "varargs",
                                          "native",     [10] = "abstract",    "strictfp"};
    struct member_ref ref = {.name = method->name, .descriptor = method->descriptor};
    struct listed_method listed = {
        .member = method,
        .modifiers = show_modifiers(arena, method->flags, words),
        .signature = show_member(arena, ref),
    };
    if (method->code)
        list_code(arena, class->file, verify_frames(arena, class, method, lookup, &listed.fault),
                  &listed);
    return listed;
}

const struct class_listing *listing_of_class(struct arena *arena, const struct loaded_class *class,
                                             struct class_lookup lookup) {
    const struct classfile *file = class->file;
    const char **interfaces = ARENA_ARRAY(arena, const char *, file->interface_count);
    for (size_t i = 0; i < file->interface_count; i++)
        interfaces[i] = show_class(arena, file->interfaces[i]);

    struct listed_constant *constants =
        ARENA_ARRAY(arena, struct listed_constant, file->constant_count);
    size_t count = 0;
    for (uint16_t i = 1; i < file->constant_count; i++)
        if (classfile_tag(file, i))
            constants[count++] = (struct listed_constant){
                i, classfile_tag_name(classfile_tag(file, i)), show_constant(arena, file, i)};

    struct listed_field *fields = ARENA_ARRAY(arena, struct listed_field, file->field_count);
    for (size_t i = 0; i < file->field_count; i++)
        fields[i] = list_field(arena, file, &file->fields[i]);

    struct listed_method *methods = ARENA_ARRAY(arena, struct listed_method, file->method_count);
    for (size_t i = 0; i < file->method_count; i++)
        methods[i] = listing_of_method(arena, class, &file->methods[i], lookup);

    struct class_listing *listing = ARENA_NEW(arena, struct class_listing);
    *listing = (struct class_listing){
        .file = file,
        .modifiers = show_class_kind(arena, file),
        .name = show_class(arena, file->name),
        .super_name = file->super_name.data ? show_class(arena, file->super_name) : NULL,
        .interfaces = interfaces,
        .constant_count = count,
        .constants = constants,
        .fields = fields,
        .methods = methods,
    };
    return listing;
}
