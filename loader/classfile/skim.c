#include "hostel/skim.h"

#include "classfile/reader.h"

#define VISIBLE_ANNOTATIONS "RuntimeVisibleAnnotations"

static bool malformed(struct error *err, const char *why) {
    return error_set_kind(err, "ClassFormatError", "%s", why);
}

/* The bytes after the tag of a constant, if it has that tag. */
static const uint8_t *constant_at(const struct class_skim *skim, size_t index, uint8_t tag) {
    uint32_t offset = index < skim->constant_count ? skim->constant_offsets[index] : 0;
    return offset && skim->bytes.data[offset] == tag ? skim->bytes.data + offset + 1 : NULL;
}

static struct str utf8_at(const struct class_skim *skim, size_t index) {
    const uint8_t *at = constant_at(skim, index, CONSTANT_UTF8);
    return at ? (struct str){(const char *)at + 2, bytes_u2(at)} : (struct str){0};
}

static struct str class_at(const struct class_skim *skim, size_t index) {
    const uint8_t *at = constant_at(skim, index, CONSTANT_CLASS);
    return utf8_at(skim, at ? bytes_u2(at) : 0);
}

static struct str annotation_type_at(const struct class_skim *skim, size_t index) {
    struct str type = utf8_at(skim, index);
    return type.len > 2 && type.data[0] == 'L' ? str_slice(type, 1, type.len - 1) : (struct str){0};
}

/* Annotation values. With no arena they are only stepped over. */

struct value_reader {
    struct reader in;
    const struct class_skim *skim;
    struct arena *arena;
    size_t text_room; /* many values may name one long text, so their copies are capped */
};

static bool read_annotation(struct value_reader *r, struct annotation *out, int depth);

static bool copy_text(struct value_reader *r, struct str text, const char **out) {
    if (!r->arena)
        return true;
    if (!text.data || text.len > r->text_room)
        return false;
    r->text_room -= text.len;
    *out = classfile_decode(r->arena, text);
    return true;
}

static bool read_number(struct value_reader *r, uint8_t tag, struct annotation_value *out) {
    const uint8_t *data = constant_at(r->skim, read_u2(&r->in), tag);
    if (!data)
        return !r->arena;
    if (tag == CONSTANT_FLOAT || tag == CONSTANT_DOUBLE)
        out->real = constant_real(tag, data);
    else
        out->integer = constant_integer(tag, data);
    return true;
}

/* These recurse no deeper than ANNOTATION_DEPTH_LIMIT. */

static bool read_value(struct value_reader *r, struct annotation_value *out, int depth);

static bool read_array(struct value_reader *r, struct annotation_value *out, int depth) {
    out->count = read_u2(&r->in);
    struct annotation_value unused, *items = NULL;
    if (r->arena)
        out->items = items = ARENA_ARRAY(r->arena, struct annotation_value, out->count);
    for (size_t i = 0; i < out->count; i++)
        if (!read_value(r, items ? &items[i] : &unused, depth))
            return false;
    return true;
}

static bool read_value(struct value_reader *r, struct annotation_value *out, int depth) {
    if (depth >= ANNOTATION_DEPTH_LIMIT)
        return false;
    out->tag = (char)read_u1(&r->in);
    switch (out->tag) {
    case 'B':
    case 'C':
    case 'I':
    case 'S':
    case 'Z':
        return read_number(r, CONSTANT_INTEGER, out);
    case 'J':
        return read_number(r, CONSTANT_LONG, out);
    case 'F':
        return read_number(r, CONSTANT_FLOAT, out);
    case 'D':
        return read_number(r, CONSTANT_DOUBLE, out);
    case 'e':
        read_u2(&r->in); /* the enum's type */
        __attribute__((fallthrough));
    case 's':
    case 'c':
        return copy_text(r, utf8_at(r->skim, read_u2(&r->in)), &out->text);
    case '@': {
        struct annotation unused, *nested = NULL;
        if (r->arena)
            out->annotation = nested = ARENA_NEW(r->arena, struct annotation);
        return read_annotation(r, nested ? nested : &unused, depth + 1);
    }
    case '[':
        return read_array(r, out, depth + 1);
    default:
        return false;
    }
}

static bool read_annotation(struct value_reader *r, struct annotation *out, int depth) {
    if (!copy_text(r, annotation_type_at(r->skim, read_u2(&r->in)), &out->type))
        return false;
    out->count = read_u2(&r->in);
    struct annotation_element unused, *elements = NULL;
    if (r->arena)
        out->elements = elements = ARENA_ARRAY(r->arena, struct annotation_element, out->count);
    for (size_t i = 0; i < out->count; i++) {
        struct annotation_element *element = elements ? &elements[i] : &unused;
        if (!copy_text(r, utf8_at(r->skim, read_u2(&r->in)), &element->name) ||
            !read_value(r, &element->value, depth))
            return false;
    }
    return !r->in.overrun;
}

const struct annotation *annotation_read(struct arena *arena, const struct class_skim *skim,
                                         const struct annotation_use *use, struct error *err) {
    struct value_reader r = {reader_over(use->encoded), skim, arena, CLASSFILE_SIZE_LIMIT};
    struct annotation *annotation = ARENA_NEW(arena, struct annotation);
    if (read_annotation(&r, annotation, 0))
        return annotation;
    error_set_kind(err, "ClassFormatError", "the values of @%s on %s are malformed",
                   classfile_show_class(arena, use->type), classfile_show_class(arena, skim->name));
    return NULL;
}

const struct annotation_value *annotation_get(const struct annotation *annotation, const char *name,
                                              char tag) {
    for (size_t i = 0; i < annotation->count; i++) {
        const struct annotation_element *element = &annotation->elements[i];
        if (element->value.tag == tag && strcmp(element->name, name) == 0)
            return &element->value;
    }
    return NULL;
}

/* The skim itself. */

struct skimmer {
    struct reader in;
    struct arena *arena;
    struct class_skim *skim;
    const struct annotation_use **tail;
    bool annotated; /* the pool names the attribute; if not, the members need no look */
};

static bool index_constants(struct skimmer *s) {
    struct class_skim *skim = s->skim;
    size_t count = skim->constant_count = read_u2(&s->in);
    uint32_t *offsets = arena_buffer(s->arena, (count + 1) * sizeof *offsets);
    skim->constant_offsets = offsets;
    offsets[0] = 0;
    const uint8_t *data = skim->bytes.data;
    size_t at = skim->bytes.len - reader_left(&s->in);
    for (size_t i = 1; i < count; i++) {
        if (at + 3 > skim->bytes.len)
            return false;
        offsets[i] = (uint32_t)at;
        if (data[at] == CONSTANT_UTF8) {
            size_t length = bytes_u2(data + at + 1);
            at += 3 + length;
            if (length == sizeof VISIBLE_ANNOTATIONS - 1 && at <= skim->bytes.len)
                s->annotated |= memcmp(data + at - length, VISIBLE_ANNOTATIONS, length) == 0;
            continue;
        }
        size_t size = constant_size(data[at]);
        if (!size)
            return false;
        if (size == 8)
            offsets[++i] = 0;
        at += 1 + size;
    }
    return read_span(&s->in, at - (size_t)(s->in.at - data)) != NULL;
}

/* The JVM loads a class whose annotations are malformed, so a bad one only ends the list. */
static void note_annotations(struct skimmer *s, struct bytes body, struct annotation_use site) {
    struct value_reader r = {.in = reader_over(body), .skim = s->skim};
    for (size_t left = read_u2(&r.in); left; left--) {
        const uint8_t *start = r.in.at;
        struct annotation unused;
        if (!read_annotation(&r, &unused, 0))
            return;
        site.type = annotation_type_at(s->skim, bytes_u2(start));
        site.encoded = (struct bytes){start, (size_t)(r.in.at - start)};
        if (!site.type.data)
            continue;
        struct annotation_use *use = arena_buffer(s->arena, sizeof *use);
        *use = site;
        *s->tail = use;
        s->tail = &use->next;
    }
}

/* `member` is the start of a field or method, or NULL for the class. */
static void skim_attributes(struct skimmer *s, enum annotation_target target,
                            const uint8_t *member) {
    for (size_t left = read_u2(&s->in); left && !s->in.overrun; left--) {
        struct attribute attribute = read_attribute(&s->in);
        if (!str_equal(utf8_at(s->skim, attribute.name_index), STR(VISIBLE_ANNOTATIONS)))
            continue;
        struct annotation_use site = {.target = target};
        if (member) {
            site.member_flags = bytes_u2(member);
            site.member_name = utf8_at(s->skim, bytes_u2(member + 2));
            site.member_descriptor = utf8_at(s->skim, bytes_u2(member + 4));
            if (!site.member_name.data || !site.member_descriptor.data)
                continue;
        }
        note_annotations(s, attribute.body, site);
    }
}

static void skim_members(struct skimmer *s, enum annotation_target target) {
    for (size_t left = read_u2(&s->in); left && !s->in.overrun; left--)
        skim_attributes(s, target, read_span(&s->in, 6));
}

static bool skim_supertypes(struct skimmer *s) {
    struct class_skim *skim = s->skim;
    skim->super_name = class_at(skim, read_u2(&s->in));
    struct index_list indices = read_index_list(&s->in);
    struct str *interfaces = arena_buffer(s->arena, indices.count * sizeof *interfaces);
    for (size_t i = 0; i < indices.count; i++) {
        interfaces[i] = class_at(skim, index_list_at(indices, i));
        if (!interfaces[i].data)
            return false;
    }
    skim->interfaces = interfaces;
    skim->interface_count = indices.count;
    return true;
}

bool class_skim(struct arena *arena, struct bytes bytes, struct class_skim *out,
                struct error *err) {
    *out = (struct class_skim){.bytes = bytes};
    struct skimmer s = {reader_over(bytes), arena, out, &out->annotations, false};
    if (bytes.len > CLASSFILE_SIZE_LIMIT)
        return malformed(err, "the class file is over the size limit");
    if (read_u4(&s.in) != CLASSFILE_MAGIC)
        return malformed(err, "not a class file: it does not begin with 0xCAFEBABE");
    read_u2(&s.in);
    out->major = read_u2(&s.in);
    if (!index_constants(&s))
        return malformed(err, "the constant pool is truncated or holds an unknown tag");
    out->flags = read_u2(&s.in);
    out->name = class_at(out, read_u2(&s.in));
    bool named = skim_supertypes(&s) && out->name.data;
    if (s.annotated) {
        skim_members(&s, ANNOTATED_FIELD);
        skim_members(&s, ANNOTATED_METHOD);
        skim_attributes(&s, ANNOTATED_CLASS, NULL);
    }
    if (s.in.overrun)
        return malformed(err, "the class file is truncated");
    return named || malformed(err, "the class or one of its interfaces is not a Class constant");
}
