/* reader.h: the one way in which untrusted bytes are read. A read past the end gives zeros and
 * marks the reader, so a caller may read a whole record and check once. */
#pragma once

#include "hostel/classfile.h"

struct reader {
    const uint8_t *at, *end;
    bool overrun;
};

static inline struct reader reader_over(struct bytes bytes) {
    return (struct reader){bytes.data, bytes.len ? bytes.data + bytes.len : bytes.data, false};
}

static inline size_t reader_left(const struct reader *r) {
    return (size_t)(r->end - r->at);
}

/* The next `size` bytes, or NULL. */
static inline const uint8_t *read_span(struct reader *r, size_t size) {
    if (__builtin_expect(size > reader_left(r), 0)) {
        r->overrun = true;
        r->at = r->end;
        return NULL;
    }
    r->at += size;
    return r->at - size;
}

static inline uint8_t read_u1(struct reader *r) {
    const uint8_t *at = read_span(r, 1);
    return at ? *at : 0;
}

static inline uint16_t read_u2(struct reader *r) {
    const uint8_t *at = read_span(r, 2);
    return at ? bytes_u2(at) : 0;
}

static inline uint32_t read_u4(struct reader *r) {
    const uint8_t *at = read_span(r, 4);
    return at ? bytes_u4(at) : 0;
}

static inline struct bytes read_bytes(struct reader *r, size_t size) {
    const uint8_t *at = read_span(r, size);
    return (struct bytes){at, at ? size : 0};
}

/* A count, then that many 16-bit numbers. */
static inline struct index_list read_index_list(struct reader *r) {
    uint16_t count = read_u2(r);
    const uint8_t *at = read_span(r, 2 * (size_t)count);
    return (struct index_list){at, at ? count : 0};
}

struct attribute {
    uint16_t name_index;
    struct bytes body;
};

static inline struct attribute read_attribute(struct reader *r) {
    uint16_t name_index = read_u2(r);
    return (struct attribute){name_index, read_bytes(r, read_u4(r))};
}

/* How many bytes follow a constant's tag: for a Utf8, those of its length. 0 for no tag at all. */
static inline size_t constant_size(uint8_t tag) {
    static const uint8_t sizes[256] = {
        [CONSTANT_UTF8] = 2,           [CONSTANT_INTEGER] = 4,
        [CONSTANT_FLOAT] = 4,          [CONSTANT_LONG] = 8,
        [CONSTANT_DOUBLE] = 8,         [CONSTANT_CLASS] = 2,
        [CONSTANT_STRING] = 2,         [CONSTANT_FIELDREF] = 4,
        [CONSTANT_METHODREF] = 4,      [CONSTANT_INTERFACE_METHODREF] = 4,
        [CONSTANT_NAME_AND_TYPE] = 4,  [CONSTANT_METHOD_HANDLE] = 3,
        [CONSTANT_METHOD_TYPE] = 2,    [CONSTANT_DYNAMIC] = 4,
        [CONSTANT_INVOKE_DYNAMIC] = 4, [CONSTANT_MODULE] = 2,
        [CONSTANT_PACKAGE] = 2,
    };
    return sizes[tag];
}

static inline bool constant_is_loadable(enum constant_tag tag) {
    return (tag >= CONSTANT_INTEGER && tag <= CONSTANT_STRING) ||
           (tag >= CONSTANT_METHOD_HANDLE && tag <= CONSTANT_DYNAMIC);
}

/* The rows of all of a method's LocalVariableTables, or of its LocalVariableTypeTables. */
enum { LOCAL_ROW_SIZE = 10 };

struct local_row {
    uint16_t start, length, name_index, type_index, slot;
};

struct local_rows {
    const struct classfile *file;
    struct attributes rest;
    struct str name;
    struct reader table;
};

static inline struct local_row local_row_at(const uint8_t *at) {
    return (struct local_row){bytes_u2(at), bytes_u2(at + 2), bytes_u2(at + 4), bytes_u2(at + 6),
                              bytes_u2(at + 8)};
}

static inline struct local_rows local_rows_of(const struct classfile *file, const struct code *code,
                                              struct str name) {
    return (struct local_rows){.file = file, .rest = code->attributes, .name = name};
}

bool local_rows_next(struct local_rows *rows, struct local_row *out);

/* The local-variable slots that a method's arguments fill, `this` included. */
static inline unsigned method_argument_slots(const struct classfile *file,
                                             const struct member *method) {
    return file->constants[method->descriptor_index].second + !(method->flags & ACC_STATIC);
}

/* A place in a table of 2^bits slots. The factor changes with the address at which the program was
 * loaded, so that no file can be made to pile its keys on one slot. */
static inline size_t scatter(uint64_t key, unsigned bits) {
    uint64_t factor = (uintptr_t)&local_rows_next * 0x9e3779b97f4a7c15U | 1;
    key *= factor;
    return (size_t)((key ^ key >> 32) * 0x9e3779b97f4a7c15U >> (64 - bits));
}

/* The value of an Integer or Long, and of a Float or Double, from the constant's bytes. */
int64_t constant_integer(enum constant_tag tag, const uint8_t *data);
double constant_real(enum constant_tag tag, const uint8_t *data);

/* Takes one code point of modified UTF-8 off `rest`, which is not empty. U+FFFD if malformed. */
uint32_t text_next_character(struct str *rest);

#define CLASSFILE_MAGIC 0xcafebabeU
