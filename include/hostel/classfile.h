/* classfile.h: parses and format-checks one class file (JVMS 4.8), deciding as HotSpot does for an
 * application class loader. No I/O. A result lives in its arena and points into the bytes: keep
 * both while you use it. Threads may share a result. Names are internal ones ("a/b/C") in
 * modified UTF-8. For a quick look at many classes, see skim.h. */
#pragma once

#include "hostel/arena.h"
#include "hostel/error.h"

enum {
    CLASSFILE_OLDEST_VERSION = 45,
    CLASSFILE_VERSION_OFFSET = 44, /* a major version, less this, is a Java release */
    CLASSFILE_NEWEST_RELEASE = 25,
    CLASSFILE_SIZE_LIMIT = 64 << 20,
};

enum access_flag {
    ACC_PUBLIC = 0x0001,
    ACC_PRIVATE = 0x0002,
    ACC_PROTECTED = 0x0004,
    ACC_STATIC = 0x0008,
    ACC_FINAL = 0x0010,
    ACC_SUPER = 0x0020,
    ACC_SYNCHRONIZED = 0x0020,
    ACC_VOLATILE = 0x0040,
    ACC_BRIDGE = 0x0040,
    ACC_TRANSIENT = 0x0080,
    ACC_VARARGS = 0x0080,
    ACC_NATIVE = 0x0100,
    ACC_INTERFACE = 0x0200,
    ACC_ABSTRACT = 0x0400,
    ACC_STRICT = 0x0800,
    ACC_SYNTHETIC = 0x1000,
    ACC_ANNOTATION = 0x2000,
    ACC_ENUM = 0x4000,
    ACC_MODULE = 0x8000,
};

enum constant_tag {
    CONSTANT_UNUSABLE = 0, /* index 0, the slot after a long or double, or out of range */
    CONSTANT_UTF8 = 1,
    CONSTANT_INTEGER = 3,
    CONSTANT_FLOAT = 4,
    CONSTANT_LONG = 5,
    CONSTANT_DOUBLE = 6,
    CONSTANT_CLASS = 7,
    CONSTANT_STRING = 8,
    CONSTANT_FIELDREF = 9,
    CONSTANT_METHODREF = 10,
    CONSTANT_INTERFACE_METHODREF = 11,
    CONSTANT_NAME_AND_TYPE = 12,
    CONSTANT_METHOD_HANDLE = 15,
    CONSTANT_METHOD_TYPE = 16,
    CONSTANT_DYNAMIC = 17,
    CONSTANT_INVOKE_DYNAMIC = 18,
    CONSTANT_MODULE = 19,
    CONSTANT_PACKAGE = 20,
};

enum handle_kind {
    REF_GET_FIELD = 1,
    REF_GET_STATIC,
    REF_PUT_FIELD,
    REF_PUT_STATIC,
    REF_INVOKE_VIRTUAL,
    REF_INVOKE_STATIC,
    REF_INVOKE_SPECIAL,
    REF_NEW_INVOKE_SPECIAL,
    REF_INVOKE_INTERFACE,
};

/* `first` and `second` are the entry's operands in the order of JVMS 4.4: a MethodHandle has its
 * kind and its reference, a Dynamic or InvokeDynamic its bootstrap method and its NameAndType.
 * A Utf8 has its length in `first` and, as a method descriptor, its parameter slots in `second`. */
struct constant {
    const uint8_t *data; /* the text of a Utf8, or the bytes of a number */
    uint16_t first, second;
    uint8_t tag;
    uint8_t traits, attribute; /* the parser's notes on a Utf8 */
};

/* A table of big-endian 16-bit numbers, still in the file's bytes. */
struct index_list {
    const uint8_t *data; /* NULL if the attribute is absent */
    uint16_t count;
};

/* An attribute table, still in the file's bytes. */
struct attributes {
    const uint8_t *data;
    uint16_t count;
};

struct exception_handler {
    uint16_t start, end, handler;
    uint16_t catch_type; /* a Class constant, or 0 for any */
};

struct code {
    struct bytes bytecode;
    uint16_t max_stack, max_locals;
    uint16_t handler_count;
    const struct exception_handler *handlers;
    struct bytes stack_map; /* the body of StackMapTable; its data is NULL if there is none */
    struct attributes attributes;
};

/* A field or a method. */
struct member {
    struct str name, descriptor;
    const struct code *code; /* NULL for a field and for an abstract or native method */
    struct attributes attributes;
    uint16_t flags;
    uint16_t name_index, descriptor_index;
    uint16_t constant_value; /* of a static field: its ConstantValue constant, or 0 */
};

struct bootstrap_method {
    uint16_t handle; /* a MethodHandle constant */
    struct index_list arguments;
};

struct classfile {
    struct bytes bytes;
    int release; /* of the JDK whose rules it was checked by */
    uint16_t major, minor, flags;
    struct str name;
    struct str super_name; /* its data is NULL for java/lang/Object */
    uint16_t this_index;
    uint16_t constant_count, interface_count, field_count, method_count, bootstrap_count;
    const struct constant *constants;
    const struct str *interfaces;
    const struct member *fields, *methods;
    const struct bootstrap_method *bootstraps;
    struct str source_file, nest_host;                    /* data is NULL if absent */
    struct index_list nest_members, permitted_subclasses; /* of Class constants */
    struct attributes attributes;
};

/* `release` (17 to 25) picks the HotSpot to agree with. Returns NULL with `err` set, of kind
 * ClassFormatError, UnsupportedClassVersionError, or NoClassDefFoundError for a module-info. */
const struct classfile *classfile_parse(struct arena *arena, struct bytes bytes, int release,
                                        struct error *err);

static inline uint16_t bytes_u2(const uint8_t *at) {
    return (uint16_t)(at[0] << 8 | at[1]);
}

static inline uint32_t bytes_u4(const uint8_t *at) {
    return (uint32_t)bytes_u2(at) << 16 | bytes_u2(at + 2);
}

static inline uint16_t index_list_at(struct index_list list, size_t i) {
    return bytes_u2(list.data + 2 * i);
}

/* Safe for any index. The accessors below need an index that has the right tag. The parser has
 * checked the indices in the pool and the attributes, but not those in bytecode. */
static inline enum constant_tag classfile_tag(const struct classfile *file, size_t index) {
    return index < file->constant_count ? file->constants[index].tag : CONSTANT_UNUSABLE;
}

static inline struct str classfile_utf8(const struct classfile *file, size_t index) {
    return (struct str){(const char *)file->constants[index].data, file->constants[index].first};
}

/* The text behind a Class (a name, or an array descriptor), a String or a MethodType. */
static inline struct str classfile_text(const struct classfile *file, size_t index) {
    return classfile_utf8(file, file->constants[index].first);
}

struct member_ref {
    struct str owner; /* its data is NULL for a Dynamic or InvokeDynamic */
    struct str name, descriptor;
};

/* Of a Fieldref, Methodref, InterfaceMethodref, Dynamic or InvokeDynamic. */
struct member_ref classfile_member_ref(const struct classfile *file, size_t index);

/* Declared by this very class, or NULL. These search from the start of the table. */
const struct member *classfile_field(const struct classfile *file, struct str name,
                                     struct str descriptor);
const struct member *classfile_method(const struct classfile *file, struct str name,
                                      struct str descriptor);

/* Whether a list of Class constants, such as nest_members, holds this name. */
bool classfile_lists(const struct classfile *file, struct index_list classes, struct str name);

/* The source line of a bytecode offset, or 0. */
unsigned classfile_line(const struct classfile *file, const struct code *code, size_t offset);

/* The same for every offset at once. */
const uint16_t *classfile_lines(struct arena *arena, const struct classfile *file,
                                const struct code *code);

/* The name of the local variable in `slot` at `offset`. Its data is NULL if none is recorded. */
struct str classfile_local_name(const struct classfile *file, const struct code *code, size_t slot,
                                size_t offset, struct str *descriptor);

/* Descriptors that the parser has checked. */

/* Takes one type off the front of `rest`. Walk a method's parameters like this:
 *     for (struct str rest = descriptor_parameters(d); rest.len;) use(descriptor_next(&rest)); */
struct str descriptor_next(struct str *rest);
struct str descriptor_parameters(struct str method_descriptor);
struct str descriptor_result(struct str method_descriptor);

/* The class in a type: "a/B" for "La/B;" and "[[La/B;". Its data is NULL for "I" or "[I". */
struct str descriptor_class(struct str type);

/* Text for people: valid UTF-8, in the arena. These are safe for any bytes. */

/* Modified UTF-8 as UTF-8. NUL, a lone surrogate and a malformed byte become U+FFFD. */
char *classfile_decode(struct arena *arena, struct str text);

/* The first `limit` characters as a Java string literal, with "..." after it if there are more. */
char *classfile_quote(struct arena *arena, struct str text, size_t limit);

/* "Methodref". */
const char *classfile_tag_name(enum constant_tag tag);

/* "java.lang.String" for a class name, and "int[]" for an array descriptor. */
char *classfile_show_class(struct arena *arena, struct str name);

/* "java.lang.String" for "Ljava/lang/String;", and "int" for "I". */
char *classfile_show_type(struct arena *arena, struct str descriptor);

/* "int a.B.size(java.lang.String)" or "int a.B.count". The owner may be absent. */
char *classfile_show_member(struct arena *arena, struct member_ref member);
