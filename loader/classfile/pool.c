/* The constant pool (JVMS 4.4). */
#include <glib.h>

#include "classfile/parser.h"

static const uint8_t first_version[CONSTANT_PACKAGE + 1] = {
    [CONSTANT_METHOD_HANDLE] = JAVA_7,  [CONSTANT_METHOD_TYPE] = JAVA_7,
    [CONSTANT_INVOKE_DYNAMIC] = JAVA_7, [CONSTANT_DYNAMIC] = JAVA_11,
    [CONSTANT_MODULE] = JAVA_9,         [CONSTANT_PACKAGE] = JAVA_9,
};

static bool truncated(struct parser *p, size_t index) {
    return parser_fail(p, "truncated at byte %zu, in constant #%zu", p->file->bytes.len, index);
}

static bool read_constant(struct parser *p, struct reader *in, size_t index) {
    uint8_t tag = read_u1(in);
    size_t size = constant_size(tag);
    const uint8_t *data = read_span(in, size);
    if (in->overrun)
        return truncated(p, index);
    if (!size)
        return parser_fail(p, "constant #%zu has the unknown tag %u", index, tag);
    struct constant *constant = &p->constants[index];
    *constant = (struct constant){.data = data, .first = bytes_u2(data), .tag = tag};
    if (tag == CONSTANT_UTF8) {
        constant->data = read_span(in, constant->first);
        return constant->data ? check_encoding(p, index) : truncated(p, index);
    }
    if (size > 2)
        constant->second = bytes_u2(data + size - 2);
    if (tag == CONSTANT_METHOD_HANDLE)
        constant->first = data[0];
    if (tag >= CONSTANT_MODULE)
        p->module_tag = tag;
    return p->file->major >= first_version[tag] ||
           parser_fail(p, "constant #%zu is a %s, which needs class-file version %u", index,
                       classfile_tag_name(tag), first_version[tag]);
}

bool pool_read(struct parser *p, struct reader *in) {
    size_t count = read_u2(in);
    if (!count)
        return in->overrun ? truncated(p, 0) : parser_fail(p, "the constant pool has size 0");
    p->file->constants = p->constants = arena_buffer(p->arena, count * sizeof *p->constants);
    p->constants[0] = (struct constant){0};
    for (size_t i = 1; i < count; i++) {
        if (!read_constant(p, in, i))
            return false;
        if (p->constants[i].tag != CONSTANT_LONG && p->constants[i].tag != CONSTANT_DOUBLE)
            continue;
        if (++i == count)
            return parser_fail(p, "the last constant, #%zu, needs two slots", i - 1);
        p->constants[i] = (struct constant){0};
    }
    p->file->constant_count = (uint16_t)count;
    return true;
}

static bool describes_method(const struct parser *p, const struct constant *name_and_type) {
    return str_starts_with(classfile_utf8(p->file, name_and_type->second), STR("("));
}

static bool check_name_and_type(struct parser *p, const struct constant *c) {
    if (!parser_expect(p, c->first, CONSTANT_UTF8, "the name of a NameAndType") ||
        !parser_expect(p, c->second, CONSTANT_UTF8, "the descriptor of a NameAndType"))
        return false;
    if (!describes_method(p, c))
        return check_field_name(p, c->first) && check_field_descriptor(p, c->second);
    /* From Java 18 the last check waits for a Methodref. */
    return check_method_name(p, c->first) && check_method_descriptor(p, c->second) &&
           (p->file->release >= 18 || check_initializer_descriptor(p, c->first, c->second));
}

/* The constants that refer only to texts. */
static bool check_simple(struct parser *p, const struct constant *c) {
    switch (c->tag) {
    case CONSTANT_CLASS:
        return parser_expect(p, c->first, CONSTANT_UTF8, "the name of a Class") &&
               check_class_name(p, c->first);
    case CONSTANT_STRING:
        return parser_expect(p, c->first, CONSTANT_UTF8, "the text of a String");
    case CONSTANT_METHOD_TYPE:
        return parser_expect(p, c->first, CONSTANT_UTF8, "the descriptor of a MethodType") &&
               check_method_descriptor(p, c->first);
    case CONSTANT_NAME_AND_TYPE:
        return check_name_and_type(p, c);
    default:
        return true;
    }
}

static bool check_reference(struct parser *p, size_t index) {
    const struct constant *c = &p->constants[index];
    if (c->tag == CONSTANT_DYNAMIC || c->tag == CONSTANT_INVOKE_DYNAMIC)
        p->bootstraps_needed = MAX(p->bootstraps_needed, c->first + 1);
    else if (!parser_expect(p, c->first, CONSTANT_CLASS, "the class of a reference"))
        return false;
    if (!parser_expect(p, c->second, CONSTANT_NAME_AND_TYPE, "the member of a reference"))
        return false;
    const struct constant *member = &p->constants[c->second];
    if (describes_method(p, member) == (c->tag == CONSTANT_FIELDREF || c->tag == CONSTANT_DYNAMIC))
        return parser_fail(p, "%s #%zu cannot have the descriptor %s", classfile_tag_name(c->tag),
                           index, parser_quote(p, member->second));
    if (c->tag != CONSTANT_METHODREF)
        return true;
    if (str_equal(classfile_utf8(p->file, member->first), STR("<clinit>")))
        return parser_fail(p, "Methodref #%zu names <clinit>", index);
    return check_initializer_descriptor(p, member->first, member->second);
}

static bool check_handle(struct parser *p, size_t index) {
    unsigned kind = p->constants[index].first;
    size_t target = p->constants[index].second;
    if (kind < REF_GET_FIELD || kind > REF_INVOKE_INTERFACE)
        return parser_fail(p, "MethodHandle #%zu has the unknown kind %u", index, kind);
    bool either =
        (kind == REF_INVOKE_STATIC || kind == REF_INVOKE_SPECIAL) && p->file->major >= JAVA_8;
    enum constant_tag tag = kind <= REF_PUT_STATIC ? CONSTANT_FIELDREF : CONSTANT_METHODREF;
    if (kind == REF_INVOKE_INTERFACE ||
        (either && classfile_tag(p->file, target) == CONSTANT_INTERFACE_METHODREF))
        tag = CONSTANT_INTERFACE_METHODREF;
    if (!parser_expect(p, target, tag, "the target of a MethodHandle"))
        return false;
    if (kind <= REF_PUT_STATIC || kind == REF_INVOKE_INTERFACE)
        return true;
    if (!check_reference(p, target))
        return false;
    bool constructs = str_equal(classfile_member_ref(p->file, target).name, STR("<init>"));
    return constructs == (kind == REF_NEW_INVOKE_SPECIAL) ||
           parser_fail(p, "MethodHandle #%zu is of kind %u, so it must %sname <init>", index, kind,
                       constructs ? "not " : "");
}

bool pool_check(struct parser *p) {
    size_t count = p->file->constant_count;
    for (size_t i = 1; i < count; i++)
        if (!check_simple(p, &p->constants[i]))
            return false;
    const unsigned references = 1U << CONSTANT_FIELDREF | 1U << CONSTANT_METHODREF |
                                1U << CONSTANT_INTERFACE_METHODREF | 1U << CONSTANT_DYNAMIC |
                                1U << CONSTANT_INVOKE_DYNAMIC;
    for (size_t i = 1; i < count; i++) {
        unsigned tag = p->constants[i].tag;
        if (references >> tag & 1 && !check_reference(p, i))
            return false;
        if (tag == CONSTANT_METHOD_HANDLE && !check_handle(p, i))
            return false;
    }
    return !p->module_tag || parser_fail(p, "only a module-info may hold a %s constant",
                                         classfile_tag_name(p->module_tag));
}
