/* The ClassFile structure from top to bottom (JVMS 4.1). */
#include <glib.h>

#include "classfile/parser.h"

enum { PREVIEW_MINOR = 65535, ARGUMENT_SLOT_LIMIT = 255 };

static bool check_version(struct parser *p) {
    const struct classfile *file = p->file;
    int needed = file->major - CLASSFILE_VERSION_OFFSET;
    const char *why = NULL;
    if (file->major < CLASSFILE_OLDEST_VERSION)
        why = "is older than any Java";
    else if (needed > file->release)
        why = arena_printf(p->arena, "needs Java %d, and the JDK is %d", needed, file->release);
    else if (file->major >= JAVA_12 && file->minor == PREVIEW_MINOR)
        why = arena_printf(p->arena, "needs the preview features of Java %d", needed);
    else if (file->major >= JAVA_12 && file->minor)
        why = "has an illegal minor number";
    if (!why)
        return true;
    parser_fail(p, "class-file version %u.%u %s", file->major, file->minor, why);
    p->err->kind = "UnsupportedClassVersionError";
    return false;
}

static bool read_class_name(struct parser *p, size_t index, const char *what, struct str *out) {
    if (!parser_expect(p, index, CONSTANT_CLASS, what))
        return false;
    *out = classfile_text(p->file, index);
    return out->data[0] != '[' || parser_fail(p, "%s is an array", what);
}

/* Reads as far as the class's name before it judges anything, so that messages can give it. */
static bool read_header(struct parser *p, struct reader *in) {
    struct classfile *file = p->file;
    uint32_t magic = read_u4(in);
    file->minor = read_u2(in);
    file->major = read_u2(in);
    if (in->overrun)
        return false;
    if (magic != CLASSFILE_MAGIC)
        return parser_fail(p, "not a class file: it begins with 0x%08X, not 0xCAFEBABE", magic);
    bool pool_is_whole = pool_read(p, in);
    file->flags = read_u2(in);
    file->this_index = read_u2(in);
    if (classfile_tag(file, file->this_index) == CONSTANT_CLASS &&
        classfile_tag(file, file->constants[file->this_index].first) == CONSTANT_UTF8)
        file->name = classfile_text(file, file->this_index);
    if (!check_version(p) || !pool_is_whole) {
        in->overrun = false; /* the cause has been named */
        return false;
    }
    if (!check_class_flags(p, &file->flags))
        return false;
    file->flags &= ~(ACC_PRIVATE | ACC_PROTECTED | ACC_STATIC); /* of inner classes only */
    return pool_check(p) && read_class_name(p, file->this_index, "this class", &file->name);
}

static bool read_superclass(struct parser *p, struct reader *in) {
    struct classfile *file = p->file;
    size_t index = read_u2(in);
    if (!index && str_equal(file->name, STR("java/lang/Object")))
        return true;
    if (!read_class_name(p, index, "the superclass", &file->super_name))
        return false;
    return !(file->flags & ACC_INTERFACE) || str_equal(file->super_name, STR("java/lang/Object")) ||
           parser_fail(p, "the superclass of an interface must be java.lang.Object");
}

/* Equal 64-bit hashes only say where to look: the names decide. */
static bool read_interfaces(struct parser *p, struct reader *in) {
    struct index_list indices = read_index_list(in);
    if (indices.count && str_equal(p->file->name, STR("java/lang/Object")))
        return parser_fail(p, "it cannot implement an interface");
    struct str *names = arena_buffer(p->arena, indices.count * sizeof *names);
    keys_begin(p, indices.count);
    for (uint16_t i = 0; i < indices.count; i++) {
        if (!read_class_name(p, index_list_at(indices, i), "an interface", &names[i]))
            return false;
        if (!keys_add(p, str_hash(names[i])) &&
            classfile_lists(p->file, (struct index_list){indices.data, i}, names[i]))
            return parser_fail(p, "it lists the interface %s twice",
                               classfile_show_class(p->arena, names[i]));
    }
    p->file->interfaces = names;
    p->file->interface_count = indices.count;
    return true;
}

static bool read_member(struct parser *p, struct reader *in, struct member *m, bool is_method) {
    m->flags = read_u2(in);
    m->name_index = read_u2(in);
    m->descriptor_index = read_u2(in);
    if (!parser_expect(p, m->name_index, CONSTANT_UTF8, "the name of a member") ||
        !parser_expect(p, m->descriptor_index, CONSTANT_UTF8, "the descriptor of a member"))
        return false;
    m->name = classfile_utf8(p->file, m->name_index);
    m->descriptor = classfile_utf8(p->file, m->descriptor_index);
    p->member = m;
    if (!is_method)
        return check_field_name(p, m->name_index) &&
               check_field_descriptor(p, m->descriptor_index) && check_field_flags(p, &m->flags) &&
               attributes_read(p, in, IN_FIELD, &m->attributes);
    if (!check_method_name(p, m->name_index) || !check_method_descriptor(p, m->descriptor_index) ||
        !check_initializer_descriptor(p, m->name_index, m->descriptor_index) ||
        !check_method_flags(p, m->name, &m->flags))
        return false;
    if (method_argument_slots(p->file, m) > ARGUMENT_SLOT_LIMIT)
        return parser_fail(p, "its arguments take more than %d slots", ARGUMENT_SLOT_LIMIT);
    return attributes_read(p, in, IN_METHOD, &m->attributes) &&
           (m->code || m->flags & (ACC_NATIVE | ACC_ABSTRACT) ||
            parser_fail(p, "it has no code, and is neither native nor abstract"));
}

static bool read_members(struct parser *p, struct reader *in, bool methods,
                         const struct member **out, uint16_t *count) {
    *count = read_u2(in);
    if (*count > reader_left(in) / 8)
        return read_span(in, SIZE_MAX);
    struct member *members = ARENA_ARRAY(p->arena, struct member, *count);
    *out = members;
    for (size_t i = 0; i < *count; i++) {
        if (!read_member(p, in, &members[i], methods))
            return false;
        p->member = NULL;
    }
    keys_begin(p, *count);
    for (struct member *m = members; m < members + *count; m++) {
        if (keys_add(p, str_hash(m->name) * 31 + str_hash(m->descriptor)) ||
            (methods ? classfile_method : classfile_field)(p->file, m->name, m->descriptor) == m)
            continue;
        p->member = m;
        return parser_fail(p, "it is declared twice");
    }
    return true;
}

static bool read_class(struct parser *p, struct reader *in) {
    struct classfile *file = p->file;
    if (file->bytes.len > CLASSFILE_SIZE_LIMIT)
        return parser_fail(p, "the class file is over the limit of %d MiB",
                           CLASSFILE_SIZE_LIMIT >> 20);
    bool sound = read_header(p, in) && read_superclass(p, in) && read_interfaces(p, in) &&
                 read_members(p, in, false, &file->fields, &file->field_count) &&
                 read_members(p, in, true, &file->methods, &file->method_count) &&
                 attributes_read(p, in, IN_CLASS, &file->attributes);
    /* What was read past the end is zeros, so this is the cause of any other complaint. */
    if (in->overrun)
        return parser_fail(p, "truncated at byte %zu", file->bytes.len);
    if (!sound)
        return false;
    if (p->bootstraps_needed > file->bootstrap_count)
        return parser_fail(p, "a constant uses bootstrap method %d, but BootstrapMethods has %u",
                           p->bootstraps_needed - 1, file->bootstrap_count);
    return !reader_left(in) || parser_fail(p, "extra bytes at the end: %zu", reader_left(in));
}

const struct classfile *classfile_parse(struct arena *arena, struct bytes bytes, int release,
                                        struct error *err) {
    struct classfile *file = ARENA_NEW(arena, struct classfile);
    file->bytes = bytes;
    file->release = release;
    struct parser p = {.arena = arena, .err = err, .file = file};
    struct reader in = reader_over(bytes);
    bool sound = read_class(&p, &in);
    g_free(p.keys.slots);
    return sound ? file : NULL;
}
