#include "hostel/loader.h"

static uint64_t content_mark(const struct entry *entry, struct arena *scratch) {
    if (entry->stored)
        return entry->stored->size << 32 | entry->stored->crc;
    if (entry->is_directory ||
        !(entry_class_name(entry).data || str_starts_with(entry->name, STR("META-INF/"))))
        return 0;
    struct bytes content;
    struct error ignored;
    arena_reset(scratch);
    return entry_read(entry, scratch, &content, &ignored) ? str_hash(str_from_bytes(content)) : 0;
}

uint64_t source_digest(const struct source *source) {
    struct arena *scratch = arena_new();
    uint64_t sum = 0; /* the same in any order, since a folder's listing has none */
    for (size_t i = 0; i < source->entry_count; i++) {
        uint64_t row[] = {str_hash(source->entries[i].name),
                          content_mark(&source->entries[i], scratch)};
        sum += str_hash((struct str){(const char *)row, sizeof row});
    }
    arena_free(scratch);
    return sum;
}
