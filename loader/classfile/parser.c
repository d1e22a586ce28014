#include "classfile/parser.h"

#include <glib.h>

bool parser_fail(struct parser *p, const char *format, ...) {
    va_list args;
    va_start(args, format);
    g_autofree char *why = g_strdup_vprintf(format, args);
    va_end(args);
    const char *where = "";
    if (p->member) {
        struct member_ref member = {p->file->name, p->member->name, p->member->descriptor};
        where = classfile_show_member(p->arena, member);
    } else if (p->file->name.data) {
        where = classfile_show_class(p->arena, p->file->name);
    }
    return error_set_kind(p->err, "ClassFormatError", "%s%s%s", where, *where ? ": " : "", why);
}

const char *parser_quote(struct parser *p, size_t index) {
    return classfile_quote(p->arena, classfile_utf8(p->file, index), 200);
}

bool parser_wrong_constant(struct parser *p, size_t index, enum constant_tag tag,
                           const char *what) {
    return parser_fail(p, "%s is constant #%zu: expected %s, found %s", what, index,
                       classfile_tag_name(tag), classfile_tag_name(classfile_tag(p->file, index)));
}

void keys_begin(struct parser *p, size_t count) {
    struct key_set *set = &p->keys;
    set->bits = g_bit_storage(count) + 1;
    size_t size = (size_t)1 << set->bits;
    if (size > set->capacity) {
        g_free(set->slots);
        set->capacity = MAX(size, 64);
        set->slots = g_new(struct key_slot, set->capacity);
    }
    memset(set->slots, 0, size * sizeof *set->slots);
}

struct key_slot *keys_find(struct parser *p, uint64_t key) {
    struct key_set *set = &p->keys;
    size_t mask = ((size_t)1 << set->bits) - 1;
    for (size_t i = scatter(key, set->bits);; i = (i + 1) & mask)
        if (!set->slots[i].used || set->slots[i].key == key)
            return &set->slots[i];
}

bool keys_add(struct parser *p, uint64_t key) {
    struct key_slot *slot = keys_find(p, key);
    if (slot->used)
        return false;
    *slot = (struct key_slot){.key = key, .used = true};
    return true;
}
