/* name_table.h: a hash table of fixed capacity for items that start with a `struct str` name.
 * It is the hot path of every look-up: a miss reads one run of hashes and no item. */
#pragma once

#include "hostel/arena.h"

struct name_table {
    uint32_t *hashes; /* 0 marks a free slot */
    void **items;
    size_t mask;
};

static inline uint32_t name_hash(struct str name) {
    uint32_t hash = (uint32_t)str_hash(name);
    return hash ? hash : 1;
}

static inline struct name_table name_table_new(struct arena *arena, size_t capacity) {
    size_t size = 4;
    while (size < capacity + capacity / 2 + 1)
        size *= 2;
    return (struct name_table){ARENA_ARRAY(arena, uint32_t, size), ARENA_ARRAY(arena, void *, size),
                               size - 1};
}

static inline size_t name_table_slot(const struct name_table *table, struct str name,
                                     uint32_t hash) {
    size_t slot = hash & table->mask;
    while (table->hashes[slot] &&
           (table->hashes[slot] != hash || !str_equal(*(struct str *)table->items[slot], name)))
        slot = (slot + 1) & table->mask;
    return slot;
}

static inline void *name_table_get(const struct name_table *table, struct str name, uint32_t hash) {
    size_t slot = name_table_slot(table, name, hash);
    return table->hashes[slot] ? table->items[slot] : NULL;
}

/* Returns the item that it displaces, or NULL. */
static inline void *name_table_put(struct name_table *table, void *item, uint32_t hash) {
    size_t slot = name_table_slot(table, *(struct str *)item, hash);
    void *displaced = table->items[slot];
    table->hashes[slot] = hash;
    table->items[slot] = item;
    return displaced;
}
