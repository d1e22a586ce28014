/* listing.h: a class laid out for people, as data: its constants, its statics as preparation
 * (JVMS 5.4.2) leaves them, and its code with the frame at each instruction. Everything lives in
 * the arena and is valid UTF-8 with no control characters. Safe on any thread. */
#pragma once

#include <stdio.h>

#include "hostel/verify.h"

struct listed_constant {
    uint16_t index;
    const char *kind, *text; /* "Methodref", "void java.lang.Object.<init>()" */
};

struct listed_field {
    const char *modifiers, *type, *name;
    const char *prepared; /* a static's value before any code runs; NULL for an instance field */
    bool is_constant;     /* that value comes from ConstantValue */
};

struct listed_instruction {
    uint32_t offset;
    unsigned line; /* 0 if unknown */
    const char *mnemonic, *operands;
    const struct frame_types *frame; /* NULL in dead code and past a fault */
};

struct listed_handler {
    uint16_t start, end, handler;
    const char *catches; /* "any" for a finally block */
};

struct listed_method {
    const struct member *member;
    const char *modifiers, *signature; /* "public static", "void main(java.lang.String[])" */
    size_t instruction_count, handler_count;
    const struct listed_instruction *instructions;
    const struct listed_handler *handlers;
    const struct class_fault *fault; /* NULL if it verifies */
};

struct class_listing {
    const struct classfile *file;
    const char *modifiers; /* "public final class", "interface" */
    const char *name, *super_name /* or NULL */, *const *interfaces;
    size_t constant_count;
    const struct listed_constant *constants;
    const struct listed_field *fields;   /* file->field_count of them */
    const struct listed_method *methods; /* file->method_count of them */
};

/* `class` may be one that failed to load, with only `file` set. */
const struct class_listing *listing_of_class(struct arena *arena, const struct loaded_class *class,
                                             struct class_lookup lookup);

struct listed_method listing_of_method(struct arena *arena, const struct loaded_class *class,
                                       const struct member *method, struct class_lookup lookup);

void listing_print(FILE *out, const struct class_listing *listing);
