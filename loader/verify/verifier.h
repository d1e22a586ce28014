/* verifier.h: what type checking and type inference share. Both run instructions on one abstract
 * frame (execute.c, members.c), and differ in where the next frame comes from. A function that
 * returns bool returns false once it has set the fault. */
#pragma once

#include <glib.h>

#include "hostel/bytecode.h"
#include "hostel/verify.h"

/* A type is a kind, a number of array dimensions, and an id: the number of a class's name, the
 * offset of a `new`, or the offset of a subroutine. So a plain kind is a type too. */
typedef uint32_t vtype;

enum type_kind {
    TYPE_TOP,
    TYPE_INT,
    TYPE_FLOAT,
    TYPE_LONG,
    TYPE_DOUBLE,
    TYPE_LONG_HALF, /* the second slot */
    TYPE_DOUBLE_HALF,
    TYPE_NULL,
    TYPE_UNINITIALIZED_THIS,
    TYPE_UNINITIALIZED,
    TYPE_RETURN_ADDRESS,
    TYPE_CLASS,
    TYPE_BOOLEAN, /* these four only as an array's element */
    TYPE_BYTE,
    TYPE_CHAR,
    TYPE_SHORT,
};

enum {
    ONE_DIMENSION = 1 << 4,
    DIMENSION_LIMIT = 255,
    ID_SHIFT = 12,
    ID_LIMIT = 1 << 20,
    TYPE_OBJECT = TYPE_CLASS | 0 << ID_SHIFT,
    TYPE_THROWABLE = TYPE_CLASS | 1 << ID_SHIFT,
    TYPE_CLONEABLE = TYPE_CLASS | 2 << ID_SHIFT,
    TYPE_SERIALIZABLE = TYPE_CLASS | 3 << ID_SHIFT,
};

static inline vtype type_of(enum type_kind kind, size_t id) {
    return kind | (vtype)id << ID_SHIFT;
}

static inline enum type_kind type_kind(vtype type) {
    return type % ONE_DIMENSION;
}

static inline unsigned type_dimensions(vtype type) {
    return type / ONE_DIMENSION % 256;
}

static inline size_t type_id(vtype type) {
    return type >> ID_SHIFT;
}

static inline bool type_is_wide(vtype type) {
    return type == TYPE_LONG || type == TYPE_DOUBLE;
}

static inline bool type_is_half(vtype type) {
    return type == TYPE_LONG_HALF || type == TYPE_DOUBLE_HALF;
}

static inline vtype type_half(vtype wide) {
    return wide + (TYPE_LONG_HALF - TYPE_LONG);
}

/* An initialised object, an array or null. */
static inline bool type_is_object(vtype type) {
    return type_kind(type) == TYPE_CLASS || type_dimensions(type) || type == TYPE_NULL;
}

static inline bool type_is_uninitialized(vtype type) {
    return type == TYPE_UNINITIALIZED_THIS || type_kind(type) == TYPE_UNINITIALIZED;
}

enum frame_flag {
    THIS_UNINITIALIZED = 1,
    CANNOT_RETURN = 2, /* after the failure of a constructor's call of super() */
};

/* By slot. Locals from local_count on are TYPE_TOP. */
struct frame {
    vtype *locals, *stack;
    uint32_t local_count, stack_count;
    unsigned flags;
};

/* A method descriptor by slot. */
struct signature {
    vtype result; /* TYPE_TOP for void */
    uint32_t slot_count, parameter_count;
    vtype slots[];
};

struct class_name {
    struct str text;
    uint64_t hash;
    const struct loaded_class *class;
    bool was_asked_for;
};

/* What has been worked out about a constant. */
struct constant_note {
    const struct signature *signature;
    vtype type;
    enum { PROTECTION_UNKNOWN, UNPROTECTED, PROTECTED } protection;
};

enum code_mark { STARTS_INSTRUCTION = 1, STARTS_NEW = 2, STARTS_TRY = 4 };

struct verifier {
    struct arena *arena;  /* for the class */
    struct arena *faults; /* for what the caller gets */
    const struct loaded_class *class;
    const struct classfile *file;
    struct class_lookup lookup;
    vtype this_type;
    struct constant_note *notes;
    struct class_name *names;
    uint32_t *name_slots; /* an id plus one */
    size_t name_count;
    unsigned name_bits;
    bool infers;
    int64_t steps_left;
    const struct class_fault *fault;
    bool fault_is_final; /* version 50 gets no second chance after this one */
    /* The first class that could not be loaded. It is taken to fit, in case a sure fault follows.
     */
    const struct class_fault *load_fault;

    struct arena *method_arena;
    int64_t memory_left;
    const struct member *method;
    const struct code *code;
    vtype result;
    uint8_t *marks; /* for each byte of code */
    size_t instruction_count;
    struct instruction instruction;
    const struct instruction *at; /* NULL while no one instruction is in hand */
    struct frame frame;
    bool locals_changed;
    vtype constructed; /* what the last constructor call initialised */
    uint32_t *touched; /* if not NULL, gets a bit for each local that is read or written */
    const struct frame_types **recorded; /* if not NULL, by offset */
    const struct frame_types *last_recorded;
    struct frame last_recorded_frame;
};

/* verifier.c */
bool verifier_fail(struct verifier *v, const char *format, ...)
    __attribute__((format(printf, 2, 3), cold));
bool verifier_malformed(struct verifier *v, const char *format, ...)
    __attribute__((format(printf, 2, 3), cold));
bool verifier_mismatch(struct verifier *v, const char *expected, const char *place, vtype found);
bool verifier_give_up(struct verifier *v);
const char *verifier_place(struct verifier *v);
bool verifier_record(struct verifier *v, size_t offset, const struct frame *frame);

/* Work and memory that can grow faster than the file are counted, and capped. */
static inline bool verifier_spend(struct verifier *v, size_t steps) {
    return (v->steps_left -= (int64_t)steps) >= 0 || verifier_give_up(v);
}

/* Not zeroed. It never fails, but past the cap the next verifier_spend does. */
void *verifier_buffer(struct verifier *v, size_t size);

/* types.c */
void types_begin(struct verifier *v);
vtype type_of_name(struct verifier *v, struct str name);
vtype type_of_class(struct verifier *v, size_t class_index);
vtype type_of_field(struct verifier *v, size_t descriptor_index);
const struct signature *signature_of(struct verifier *v, size_t descriptor_index);
const char *type_show(struct verifier *v, struct arena *arena, vtype type);

/* relations.c */
bool type_fits_slowly(struct verifier *v, vtype from, vtype to);

static inline bool type_fits(struct verifier *v, vtype from, vtype to) {
    return from == to || to == TYPE_TOP || type_fits_slowly(v, from, to);
}

vtype type_merge(struct verifier *v, vtype incoming, vtype present);

/* NULL for an array, and for a class that cannot be loaded. */
const struct loaded_class *type_load(struct verifier *v, vtype type);

/* A class that is only being shown may lack its supertypes. It is taken to fit anywhere. */
bool lacks_supertypes(const struct loaded_class *class);

/* The superclass of the class under test that has this name, or NULL. */
const struct loaded_class *superclass_named(struct verifier *v, struct str name);

/* operands.c: the checks that need no frame. */
bool code_mark_instructions(struct verifier *v);
bool code_check_handlers(struct verifier *v);
bool code_check_operands(struct verifier *v, const struct instruction *in);

static inline bool code_starts_instruction(const struct verifier *v, int64_t offset) {
    return offset >= 0 && (size_t)offset < v->code->bytecode.len &&
           v->marks[offset] & STARTS_INSTRUCTION;
}

static inline vtype type_caught(struct verifier *v, const struct exception_handler *handler) {
    return handler->catch_type ? type_of_class(v, handler->catch_type) : TYPE_THROWABLE;
}

/* execute.c */
void frame_begin(struct verifier *v);
void frame_adopt(struct verifier *v, const struct frame *frame);
bool frame_push(struct verifier *v, vtype type);
bool frame_pop(struct verifier *v, vtype expected);
bool frame_peek(struct verifier *v, vtype *out);
bool frame_replace(struct verifier *v, vtype from, vtype to);
bool execute(struct verifier *v, const struct instruction *in);

/* members.c */
bool check_call_operands(struct verifier *v, const struct instruction *in);
bool execute_field_access(struct verifier *v, const struct instruction *in);
bool execute_call(struct verifier *v, const struct instruction *in);
bool calls_constructor(const struct verifier *v, const struct instruction *in);

/* stack_map.c */
struct mapped_frame {
    uint32_t offset;
    struct frame frame;
};

struct stack_map {
    struct mapped_frame *frames;
    size_t count;
};

bool stack_map_read(struct verifier *v, struct stack_map *out);

/* type_check.c and inference.c: each verifies v->method, from the frame of its arguments. */
bool check_types(struct verifier *v);
bool infer_types(struct verifier *v);
