/* Classes as resolution sees them: members by hash, and every superinterface in one list. */
#include "link/linking.h"

struct member_key member_key_make(struct str name, struct str descriptor) {
    return (struct member_key){name, descriptor,
                               (uint32_t)(str_hash(name) * 31 + str_hash(descriptor))};
}

struct member_key member_key_of(const struct member_index *index, const struct member *member) {
    return (struct member_key){member->name, member->descriptor,
                               index->hashes[member - index->members]};
}

const struct member *member_index_find(const struct member_index *index, struct member_key key) {
    for (uint32_t at = key.hash & index->mask; index->slots[at]; at = (at + 1) & index->mask) {
        size_t position = index->slots[at] - 1U;
        const struct member *member = &index->members[position];
        if (index->hashes[position] == key.hash && str_equal(member->name, key.name) &&
            str_equal(member->descriptor, key.descriptor))
            return member;
    }
    return NULL;
}

static struct member_index index_members(struct arena *arena, const struct member *members,
                                         uint16_t count) {
    uint32_t mask = (1U << g_bit_storage(2UL * count)) - 1;
    uint32_t *hashes = ARENA_ARRAY(arena, uint32_t, count);
    uint16_t *slots = ARENA_ARRAY(arena, uint16_t, mask + 1);
    for (uint16_t i = 0; i < count; i++) {
        hashes[i] = member_key_make(members[i].name, members[i].descriptor).hash;
        uint32_t at = hashes[i] & mask;
        while (slots[at])
            at = (at + 1) & mask;
        slots[at] = i + 1;
    }
    return (struct member_index){members, hashes, slots, mask};
}

static void add_interfaces(GPtrArray *list, GHashTable *listed, struct link_class **interfaces,
                           size_t count) {
    for (size_t i = 0; i < count; i++)
        if (g_hash_table_add(listed, interfaces[i]))
            g_ptr_array_add(list, interfaces[i]);
}

static void list_interfaces(struct linker *linker, struct link_class *class) {
    const struct link_class *super = class->super;
    if (!super)
        return;
    if (class->file->interface_count == 0) {
        class->interfaces = super->interfaces;
        class->interface_count = super->interface_count;
        return;
    }
    g_autoptr(GPtrArray) list = g_ptr_array_new();
    g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < class->file->interface_count; i++) {
        struct link_class *direct = link_class_of(linker, class->loaded->interfaces[i]);
        add_interfaces(list, listed, &direct, 1);
        add_interfaces(list, listed, direct->interfaces, direct->interface_count);
    }
    class->own_interface_count = list->len;
    add_interfaces(list, listed, super->interfaces, super->interface_count);
    class->interface_count = list->len;
    class->interfaces = ARENA_ARRAY(linker->arena, struct link_class *, list->len);
    for (size_t i = 0; i < list->len; i++)
        class->interfaces[i] = list->pdata[i];
}

struct link_class *link_class_of(struct linker *linker, struct loaded_class *loaded) {
    void *known = loaded->user;
    if (known)
        return known;
    const struct classfile *file = loaded->file;
    struct link_class *class = ARENA_NEW(linker->arena, struct link_class);
    class->loaded = loaded;
    class->file = file;
    class->super = loaded->super ? link_class_of(linker, loaded->super) : NULL;
    class->fields = index_members(linker->arena, file->fields, file->field_count);
    class->methods = index_members(linker->arena, file->methods, file->method_count);
    list_interfaces(linker, class);
    return atomic_compare_exchange_strong(&loaded->user, &known, class) ? class : known;
}

bool link_is_subtype(const struct link_class *class, const struct link_class *ancestor) {
    if (!link_is_interface(ancestor))
        return class_extends(class->loaded, ancestor->loaded);
    for (size_t i = 0; i < class->interface_count; i++)
        if (class->interfaces[i] == ancestor)
            return true;
    return class == ancestor;
}

bool link_next_supertype(struct supertype_walk *walk) {
    if (!walk->current)
        walk->current = walk->start;
    else if (walk->interfaces_done == 0 && walk->current->super)
        walk->current = walk->current->super;
    else if (walk->interfaces_done < walk->start->interface_count)
        walk->current = walk->start->interfaces[walk->interfaces_done++];
    else
        return false;
    return true;
}

bool link_next_class_name(struct str *descriptor, struct str *name) {
    const char *start = memchr(descriptor->data, 'L', descriptor->len);
    if (!start)
        return false;
    *descriptor = str_slice(*descriptor, (size_t)(start + 1 - descriptor->data), descriptor->len);
    *name = str_split(descriptor, ';');
    return true;
}
