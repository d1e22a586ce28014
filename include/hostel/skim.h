/* skim.h: a fast look at a class file, for scanning: its name, supertypes and run-time visible
 * annotations. Safe on any bytes, but no format check. A result lives in its arena and points into
 * the bytes. A skim takes about four bytes of arena for each constant, so reset the arena between
 * classes and copy what you keep. Names are internal ones ("a/b/C"). */
#pragma once

#include "hostel/classfile.h"

enum { ANNOTATION_DEPTH_LIMIT = 64 };

enum annotation_target { ANNOTATED_CLASS, ANNOTATED_FIELD, ANNOTATED_METHOD };

struct annotation_use {
    const struct annotation_use *next;
    struct str type; /* "jakarta/servlet/annotation/WebServlet" */
    enum annotation_target target;
    uint16_t member_flags;
    struct str member_name, member_descriptor; /* unless the target is the class */
    struct bytes encoded;
};

struct class_skim {
    uint16_t major, flags, interface_count, constant_count;
    struct str name;
    struct str super_name; /* its data is NULL for java/lang/Object and module-info */
    const struct str *interfaces;
    const struct annotation_use *annotations; /* in file order: fields, methods, the class */
    struct bytes bytes;
    const uint32_t *constant_offsets;
};

/* Fails with a ClassFormatError. Accepts any version. */
bool class_skim(struct arena *arena, struct bytes bytes, struct class_skim *out, struct error *err);

/* `tag` is that of JVMS 4.7.16.1. Texts are UTF-8 copies in the arena. */
struct annotation_value {
    char tag;
    int64_t integer;  /* B C I J S Z */
    double real;      /* D F */
    const char *text; /* s: the string; e: the constant's name; c: the class's descriptor */
    const struct annotation *annotation; /* @ */
    size_t count;                        /* [ */
    const struct annotation_value *items;
};

struct annotation_element {
    const char *name;
    struct annotation_value value;
};

/* Holds only the elements that the source spelled out: defaults are the caller's business. */
struct annotation {
    const char *type; /* an internal name */
    size_t count;
    const struct annotation_element *elements;
};

/* The result lives wholly in `arena`, which need not be the skim's. NULL with `err` set if the
 * annotation is malformed. */
const struct annotation *annotation_read(struct arena *arena, const struct class_skim *skim,
                                         const struct annotation_use *use, struct error *err);

/* The element of that name, if it is there and has that tag. Otherwise NULL. */
const struct annotation_value *annotation_get(const struct annotation *annotation, const char *name,
                                              char tag);
