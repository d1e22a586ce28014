/* parser.h: what the parts of the format check share. Each check returns false once it has set the
 * error. */
#pragma once

#include "classfile/reader.h"

/* The class-file versions at which a rule changes. */
enum {
    JAVA_1_4 = 48,
    JAVA_5 = 49,
    JAVA_6 = 50,
    JAVA_7 = 51,
    JAVA_8 = 52,
    JAVA_9 = 53,
    JAVA_11 = 55,
    JAVA_12 = 56,
    JAVA_16 = 60,
    JAVA_17 = 61,
};

/* A set of 64-bit keys, each with a mark, for finding duplicates. */
struct key_slot {
    uint64_t key;
    bool used, marked;
};

struct key_set {
    struct key_slot *slots;
    size_t capacity;
    unsigned bits;
};

struct parser {
    struct arena *arena;
    struct error *err;
    struct classfile *file;
    struct constant *constants;
    struct member *member; /* the field or method being read, if any */
    struct code *code;     /* and its code */
    size_t local_rows;     /* in that code's LocalVariableTables */
    int bootstraps_needed;
    uint8_t module_tag; /* of a constant that only a module-info may hold */
    struct key_set keys;
};

/* Sets a ClassFormatError that names the class and the member. */
bool parser_fail(struct parser *p, const char *format, ...)
    __attribute__((format(printf, 2, 3), cold));

/* A Utf8 constant, made fit for a message. */
const char *parser_quote(struct parser *p, size_t index);

bool parser_wrong_constant(struct parser *p, size_t index, enum constant_tag tag, const char *what);

/* Checks that `index`, which is `what`, is that of a constant with this tag. */
static inline bool parser_expect(struct parser *p, size_t index, enum constant_tag tag,
                                 const char *what) {
    return classfile_tag(p->file, index) == tag || parser_wrong_constant(p, index, tag, what);
}

/* Empties the parser's set and makes room for `count` keys. */
void keys_begin(struct parser *p, size_t count);

/* The slot that holds the key, or the unused one where it belongs. */
struct key_slot *keys_find(struct parser *p, uint64_t key);

/* False if the key was there already. */
bool keys_add(struct parser *p, uint64_t key);

/* pool.c */
bool pool_read(struct parser *p, struct reader *in);
bool pool_check(struct parser *p);

/* names.c: each takes the index of a Utf8 constant. */
bool check_encoding(struct parser *p, size_t index);
bool check_class_name(struct parser *p, size_t index);
bool check_field_name(struct parser *p, size_t index);
bool check_method_name(struct parser *p, size_t index);
bool check_field_descriptor(struct parser *p, size_t index);
bool check_method_descriptor(struct parser *p, size_t index);
bool check_initializer_descriptor(struct parser *p, size_t name_index, size_t descriptor_index);

/* flags.c: each also drops the bits that HotSpot ignores. */
bool check_class_flags(struct parser *p, uint16_t *flags);
bool check_field_flags(struct parser *p, uint16_t *flags);
bool check_method_flags(struct parser *p, struct str name, uint16_t *flags);

/* attributes.c */
enum attribute_site { IN_CLASS = 1, IN_FIELD = 2, IN_METHOD = 4, IN_CODE = 8, IN_COMPONENT = 16 };
bool attributes_read(struct parser *p, struct reader *in, enum attribute_site site,
                     struct attributes *out);

/* The bodies of attributes, in code_attribute.c and inner_classes.c. */
bool read_code(struct parser *p, struct reader *in);
bool read_line_numbers(struct parser *p, struct reader *in);
bool read_local_variables(struct parser *p, struct reader *in);
bool read_local_variable_types(struct parser *p, struct reader *in);
bool read_stack_map(struct parser *p, struct reader *in);
bool read_inner_classes(struct parser *p, struct reader *in);
