/* From names and descriptors to types, and back to text. */
#include "classfile/reader.h"
#include "verify/verifier.h"

static uint32_t *find_name(const struct verifier *v, struct str text, uint64_t hash) {
    size_t mask = ((size_t)1 << v->name_bits) - 1;
    for (size_t i = scatter(hash, v->name_bits);; i = (i + 1) & mask) {
        uint32_t id = v->name_slots[i];
        if (!id || (v->names[id - 1].hash == hash && str_equal(v->names[id - 1].text, text)))
            return &v->name_slots[i];
    }
}

/* The table is kept at most half full. */
static void resize_names(struct verifier *v, unsigned bits) {
    size_t size = (size_t)1 << bits;
    const struct class_name *old = v->names;
    v->name_bits = bits;
    v->name_slots = ARENA_ARRAY(v->arena, uint32_t, size);
    v->names = arena_buffer(v->arena, size / 2 * sizeof *v->names);
    for (uint32_t id = 0; id < v->name_count; id++) {
        v->names[id] = old[id];
        *find_name(v, old[id].text, old[id].hash) = id + 1;
    }
}

vtype type_of_name(struct verifier *v, struct str name) {
    if (v->name_count == ID_LIMIT) {
        v->steps_left = -1;
        return TYPE_OBJECT;
    }
    if (v->name_count == (size_t)1 << (v->name_bits - 1))
        resize_names(v, v->name_bits + 1);
    uint64_t hash = str_hash(name);
    uint32_t *slot = find_name(v, name, hash);
    if (!*slot) {
        v->names[v->name_count++] = (struct class_name){.text = name, .hash = hash};
        *slot = (uint32_t)v->name_count;
    }
    return type_of(TYPE_CLASS, *slot - 1);
}

void types_begin(struct verifier *v) {
    v->notes = ARENA_ARRAY(v->arena, struct constant_note, v->file->constant_count);
    resize_names(v, 7);
    type_of_name(v, STR("java/lang/Object"));
    type_of_name(v, STR("java/lang/Throwable"));
    type_of_name(v, STR("java/lang/Cloneable"));
    type_of_name(v, STR("java/io/Serializable"));
    v->this_type = type_of_name(v, v->file->name);
    v->names[type_id(v->this_type)].class = v->class;
    v->names[type_id(v->this_type)].was_asked_for = true;
}

static vtype type_of_descriptor(struct verifier *v, struct str descriptor) {
    static const uint8_t kinds[128] = {
        ['B'] = TYPE_BYTE, ['C'] = TYPE_CHAR, ['D'] = TYPE_DOUBLE, ['F'] = TYPE_FLOAT,
        ['I'] = TYPE_INT,  ['J'] = TYPE_LONG, ['S'] = TYPE_SHORT,  ['Z'] = TYPE_BOOLEAN,
    };
    size_t dimensions = 0;
    while (descriptor.data[dimensions] == '[')
        dimensions++;
    uint8_t letter = (uint8_t)descriptor.data[dimensions];
    vtype element = kinds[letter];
    if (letter == 'L')
        element = type_of_name(v, str_slice(descriptor, dimensions + 1, descriptor.len - 1));
    else if (!dimensions && element >= TYPE_BOOLEAN)
        element = TYPE_INT;
    return element + (vtype)dimensions * ONE_DIMENSION;
}

vtype type_of_class(struct verifier *v, size_t class_index) {
    vtype *type = &v->notes[class_index].type;
    if (!*type) {
        struct str name = classfile_text(v->file, class_index);
        v->steps_left -= (int64_t)name.len / 8;
        *type = name.data[0] == '[' ? type_of_descriptor(v, name) : type_of_name(v, name);
    }
    return *type;
}

vtype type_of_field(struct verifier *v, size_t descriptor_index) {
    vtype *type = &v->notes[descriptor_index].type;
    if (!*type)
        *type = type_of_descriptor(v, classfile_utf8(v->file, descriptor_index));
    return *type;
}

const struct signature *signature_of(struct verifier *v, size_t descriptor_index) {
    struct constant_note *note = &v->notes[descriptor_index];
    if (note->signature)
        return note->signature;
    struct str rest = classfile_utf8(v->file, descriptor_index);
    size_t slots = v->file->constants[descriptor_index].second;
    if (slots == UINT16_MAX)
        slots = 2 * rest.len; /* the parser's count stops there */
    struct signature *s = arena_buffer(v->arena, sizeof *s + slots * sizeof(vtype));
    s->slot_count = s->parameter_count = 0;
    for (rest = str_slice(rest, 1, rest.len); rest.data[0] != ')'; s->parameter_count++) {
        vtype type = type_of_descriptor(v, descriptor_next(&rest));
        s->slots[s->slot_count++] = type;
        if (type_is_wide(type))
            s->slots[s->slot_count++] = type_half(type);
    }
    s->result = type_of_descriptor(v, str_slice(rest, 1, rest.len));
    return note->signature = s;
}

const char *type_show(struct verifier *v, struct arena *arena, vtype type) {
    static const char *const words[] = {
        [TYPE_TOP] = "-",
        [TYPE_INT] = "int",
        [TYPE_FLOAT] = "float",
        [TYPE_LONG] = "long",
        [TYPE_DOUBLE] = "double",
        [TYPE_LONG_HALF] = "long",
        [TYPE_DOUBLE_HALF] = "double",
        [TYPE_NULL] = "null",
        [TYPE_UNINITIALIZED_THIS] = "uninitialized this",
        [TYPE_BOOLEAN] = "boolean",
        [TYPE_BYTE] = "byte",
        [TYPE_CHAR] = "char",
        [TYPE_SHORT] = "short",
    };
    size_t id = type_id(type);
    if (type_kind(type) == TYPE_RETURN_ADDRESS)
        return arena_printf(arena, "return address of subroutine %zu", id);
    if (type_kind(type) == TYPE_UNINITIALIZED) {
        size_t index = bytes_u2(v->code->bytecode.data + id + 1);
        bool named = classfile_tag(v->file, index) == CONSTANT_CLASS;
        return arena_printf(
            arena, "uninitialized %s from %zu",
            named ? classfile_show_class(arena, classfile_text(v->file, index)) : "object", id);
    }
    const char *element = type_kind(type) == TYPE_CLASS
                              ? classfile_show_class(arena, v->names[id].text)
                              : words[type_kind(type)];
    if (!type_dimensions(type))
        return element;
    g_autoptr(GString) text = g_string_new(element);
    for (unsigned i = type_dimensions(type); i; i--)
        g_string_append(text, "[]");
    return arena_strdup(arena, text->str);
}
