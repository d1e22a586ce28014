/* Attribute tables (JVMS 4.7). An attribute that is out of its place, or newer than the file's
 * version, is ignored like an unknown one. HotSpot leaves annotations to reflection. */
#include <glib.h>

#include "classfile/parser.h"

static bool read_nothing(struct parser *p G_GNUC_UNUSED, struct reader *in G_GNUC_UNUSED) {
    return true;
}

static bool read_class_list(struct parser *p, struct reader *in, struct index_list *out,
                            const char *what) {
    *out = read_index_list(in);
    for (size_t i = 0; i < out->count; i++)
        if (!parser_expect(p, index_list_at(*out, i), CONSTANT_CLASS, what))
            return false;
    return true;
}

static enum constant_tag tag_for_field(struct str descriptor) {
    switch (descriptor.data[0]) {
    case 'J':
        return CONSTANT_LONG;
    case 'F':
        return CONSTANT_FLOAT;
    case 'D':
        return CONSTANT_DOUBLE;
    case 'L':
    case '[':
        return str_equal(descriptor, STR("Ljava/lang/String;")) ? CONSTANT_STRING
                                                                : CONSTANT_UNUSABLE;
    default:
        return CONSTANT_INTEGER;
    }
}

static bool read_constant_value(struct parser *p, struct reader *in) {
    if (!(p->member->flags & ACC_STATIC))
        return read_span(in, reader_left(in));
    if (p->member->constant_value)
        return parser_fail(p, "more than one ConstantValue attribute");
    enum constant_tag tag = tag_for_field(p->member->descriptor);
    if (!tag)
        return parser_fail(p, "a field of this type cannot have a ConstantValue");
    p->member->constant_value = read_u2(in);
    return parser_expect(p, p->member->constant_value, tag, "the ConstantValue");
}

static bool read_exceptions(struct parser *p, struct reader *in) {
    struct index_list thrown;
    return read_class_list(p, in, &thrown, "a declared exception");
}

static bool read_method_parameters(struct parser *p G_GNUC_UNUSED, struct reader *in) {
    read_span(in, 4 * (size_t)read_u1(in));
    return true;
}

static bool read_signature(struct parser *p, struct reader *in) {
    return parser_expect(p, read_u2(in), CONSTANT_UTF8, "the Signature");
}

static bool read_source_file(struct parser *p, struct reader *in) {
    size_t index = read_u2(in);
    if (!parser_expect(p, index, CONSTANT_UTF8, "the SourceFile"))
        return false;
    p->file->source_file = classfile_utf8(p->file, index);
    return true;
}

static bool read_enclosing_method(struct parser *p, struct reader *in) {
    size_t class = read_u2(in), method = read_u2(in);
    return parser_expect(p, class, CONSTANT_CLASS, "the enclosing class") &&
           (!method || parser_expect(p, method, CONSTANT_NAME_AND_TYPE, "the enclosing method"));
}

static bool check_one_nest_role(struct parser *p) {
    return !p->file->nest_host.data || !p->file->nest_members.data ||
           parser_fail(p, "it has both NestHost and NestMembers");
}

static bool read_nest_host(struct parser *p, struct reader *in) {
    size_t index = read_u2(in);
    if (!parser_expect(p, index, CONSTANT_CLASS, "the NestHost"))
        return false;
    p->file->nest_host = classfile_text(p->file, index);
    return check_one_nest_role(p);
}

static bool read_nest_members(struct parser *p, struct reader *in) {
    return read_class_list(p, in, &p->file->nest_members, "a nest member") &&
           check_one_nest_role(p);
}

static bool read_permitted_subclasses(struct parser *p, struct reader *in) {
    if (p->file->flags & ACC_FINAL)
        return parser_fail(p, "a final class cannot have PermittedSubclasses");
    return read_class_list(p, in, &p->file->permitted_subclasses, "a permitted subclass");
}

static bool read_record(struct parser *p, struct reader *in) {
    for (size_t left = read_u2(in); left; left--) {
        size_t name = read_u2(in), descriptor = read_u2(in);
        struct attributes attributes;
        if (!parser_expect(p, name, CONSTANT_UTF8, "the name of a record component") ||
            !parser_expect(p, descriptor, CONSTANT_UTF8, "the type of a record component") ||
            !check_field_name(p, name) || !check_field_descriptor(p, descriptor) ||
            !attributes_read(p, in, IN_COMPONENT, &attributes))
            return false;
    }
    return true;
}

static bool read_bootstrap_methods(struct parser *p, struct reader *in) {
    uint16_t count = read_u2(in);
    struct bootstrap_method *methods = ARENA_ARRAY(p->arena, struct bootstrap_method, count);
    for (struct bootstrap_method *method = methods; method < methods + count; method++) {
        method->handle = read_u2(in);
        method->arguments = read_index_list(in);
        if (!parser_expect(p, method->handle, CONSTANT_METHOD_HANDLE, "a bootstrap method"))
            return false;
        for (size_t i = 0; i < method->arguments.count; i++) {
            unsigned index = index_list_at(method->arguments, i);
            if (!constant_is_loadable(classfile_tag(p->file, index)))
                return parser_fail(p, "a bootstrap argument, constant #%u, is not loadable", index);
        }
    }
    p->file->bootstraps = methods;
    p->file->bootstrap_count = count;
    return true;
}

enum {
    DECLARATIONS = IN_CLASS | IN_FIELD | IN_METHOD,
    ANNOTATED = DECLARATIONS | IN_COMPONENT,
};

static const struct attribute_rule {
    const char *name;
    unsigned sites, first_version;
    bool (*read)(struct parser *p, struct reader *in); /* NULL if any body will do */
    bool repeats;
} rules[] = {
    {NULL, 0, 0, NULL, true}, /* unknown */
    {"Code", IN_METHOD, 0, read_code, false},
    {"LineNumberTable", IN_CODE, 0, read_line_numbers, true},
    {"LocalVariableTable", IN_CODE, 0, read_local_variables, true},
    {"LocalVariableTypeTable", IN_CODE, JAVA_5, read_local_variable_types, true},
    {"StackMapTable", IN_CODE, JAVA_6, read_stack_map, false},
    {"SourceFile", IN_CLASS, 0, read_source_file, false},
    {"Signature", ANNOTATED, JAVA_5, read_signature, false},
    {"InnerClasses", IN_CLASS, 0, read_inner_classes, false},
    {"Exceptions", IN_METHOD, 0, read_exceptions, false},
    {"ConstantValue", IN_FIELD, 0, read_constant_value, true},
    {"MethodParameters", IN_METHOD, 0, read_method_parameters, false},
    {"Synthetic", DECLARATIONS, 0, read_nothing, true},
    {"Deprecated", DECLARATIONS, 0, read_nothing, true},
    {"SourceDebugExtension", IN_CLASS, 0, NULL, false},
    {"EnclosingMethod", IN_CLASS, JAVA_5, read_enclosing_method, false},
    {"BootstrapMethods", IN_CLASS, JAVA_7, read_bootstrap_methods, false},
    {"NestHost", IN_CLASS, JAVA_11, read_nest_host, false},
    {"NestMembers", IN_CLASS, JAVA_11, read_nest_members, false},
    {"Record", IN_CLASS, JAVA_16, read_record, false},
    {"PermittedSubclasses", IN_CLASS, JAVA_17, read_permitted_subclasses, false},
    {"AnnotationDefault", IN_METHOD, JAVA_5, NULL, false},
    {"RuntimeVisibleAnnotations", ANNOTATED, JAVA_5, NULL, false},
    {"RuntimeInvisibleAnnotations", ANNOTATED, JAVA_5, NULL, false},
    {"RuntimeVisibleTypeAnnotations", ANNOTATED, JAVA_5, NULL, false},
    {"RuntimeInvisibleTypeAnnotations", ANNOTATED, JAVA_5, NULL, false},
    {"RuntimeVisibleParameterAnnotations", IN_METHOD, JAVA_5, NULL, false},
    {"RuntimeInvisibleParameterAnnotations", IN_METHOD, JAVA_5, NULL, false},
};

/* The row for a name. The constant remembers it, plus one. */
static size_t rule_number(struct parser *p, size_t name_index) {
    struct constant *constant = &p->constants[name_index];
    if (!constant->attribute) {
        struct str name = classfile_utf8(p->file, name_index);
        size_t row = name.len ? 1 : G_N_ELEMENTS(rules);
        while (row < G_N_ELEMENTS(rules) &&
               (rules[row].name[0] != name.data[0] || !str_equal(str_from(rules[row].name), name)))
            row++;
        constant->attribute = row % G_N_ELEMENTS(rules) + 1;
    }
    return constant->attribute - 1;
}

static bool read_body(struct parser *p, const struct attribute_rule *rule, struct bytes bytes) {
    struct reader body = reader_over(bytes);
    bool sound = rule->read(p, &body);
    /* What was read past the end is zeros, so this is the cause of any other complaint. */
    if (body.overrun || (sound && reader_left(&body)))
        return parser_fail(p, "the length of the %s attribute, %zu, is too %s for its content",
                           rule->name, bytes.len, body.overrun ? "small" : "large");
    return sound;
}

bool attributes_read(struct parser *p, struct reader *in, enum attribute_site site,
                     struct attributes *out) {
    out->count = read_u2(in);
    out->data = in->at;
    uint64_t seen = 0;
    for (size_t left = out->count; left; left--) {
        struct attribute attribute = read_attribute(in);
        if (in->overrun ||
            !parser_expect(p, attribute.name_index, CONSTANT_UTF8, "the name of an attribute"))
            return false;
        size_t row = rule_number(p, attribute.name_index);
        const struct attribute_rule *rule = &rules[row];
        if (!(rule->sites & site) || p->file->major < rule->first_version)
            continue;
        if (seen >> row & 1 && !rule->repeats)
            return parser_fail(p, "more than one %s attribute", rule->name);
        seen |= (uint64_t)1 << row;
        if (rule->read && !read_body(p, rule, attribute.body))
            return false;
    }
    return !in->overrun;
}
