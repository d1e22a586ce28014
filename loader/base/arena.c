#include "hostel/arena.h"

#include <glib.h>
#include <sanitizer/asan_interface.h>
#include <stdalign.h>
#include <stdarg.h>
#include <stdio.h>

enum { FIRST_BLOCK = 4000, LARGEST_BLOCK = 256 * 1024 };

struct block {
    struct block *next;
    alignas(max_align_t) char data[];
};

struct cleanup {
    struct cleanup *next;
    void (*release)(void *);
    void *thing;
};

struct arena {
    char *next;
    size_t room;
    size_t block_size;
    struct block *blocks;
    struct cleanup *cleanups;
    alignas(max_align_t) char first[FIRST_BLOCK];
};

static void start_empty(struct arena *arena) {
    arena->next = arena->first;
    arena->room = FIRST_BLOCK;
    arena->block_size = 8192;
    arena->blocks = NULL;
    arena->cleanups = NULL;
    ASAN_POISON_MEMORY_REGION(arena->first, FIRST_BLOCK);
}

struct arena *arena_new(void) {
    struct arena *arena = g_new(struct arena, 1);
    start_empty(arena);
    return arena;
}

void arena_reset(struct arena *arena) {
    for (struct cleanup *cleanup = arena->cleanups; cleanup; cleanup = cleanup->next)
        cleanup->release(cleanup->thing);
    while (arena->blocks) {
        struct block *block = arena->blocks;
        arena->blocks = block->next;
        g_free(block);
    }
    start_empty(arena);
}

void arena_free(struct arena *arena) {
    if (!arena)
        return;
    arena_reset(arena);
    g_free(arena);
}

static char *add_block(struct arena *arena, size_t size) {
    if (size > G_MAXSSIZE)
        g_error("cannot allocate %zu bytes", size);
    struct block *block = g_malloc(sizeof *block + size);
    block->next = arena->blocks;
    arena->blocks = block;
    return block->data;
}

void *arena_buffer(struct arena *arena, size_t size) {
    if (size > arena->room) {
        if (size > arena->block_size / 4)
            return add_block(arena, size); /* on its own, so the current block stays in use */
        arena->next = add_block(arena, arena->block_size);
        arena->room = arena->block_size;
        ASAN_POISON_MEMORY_REGION(arena->next, arena->room);
        arena->block_size = MIN(arena->block_size * 2, LARGEST_BLOCK);
    }
    size_t padded = (size + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
    char *memory = arena->next;
    arena->next += padded;
    arena->room -= padded;
    ASAN_UNPOISON_MEMORY_REGION(memory, size);
    return memory;
}

void *arena_alloc(struct arena *arena, size_t size) {
    return memset(arena_buffer(arena, size), 0, size);
}

void *arena_array(struct arena *arena, size_t count, size_t size) {
    gsize total;
    if (!g_size_checked_mul(&total, count, size))
        g_error("cannot allocate %zu items of %zu bytes", count, size);
    return arena_alloc(arena, total);
}

char *arena_cstr(struct arena *arena, struct str text) {
    char *copy = arena_buffer(arena, text.len + 1);
    if (text.len)
        memcpy(copy, text.data, text.len);
    copy[text.len] = '\0';
    return copy;
}

char *arena_strdup(struct arena *arena, const char *text) {
    return text ? arena_cstr(arena, str_from(text)) : NULL;
}

struct str arena_copy(struct arena *arena, struct str text) {
    return (struct str){arena_cstr(arena, text), text.len};
}

char *arena_printf(struct arena *arena, const char *format, ...) {
    va_list args;
    va_start(args, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, args) + 1;
    va_end(args);
    char *text = arena_buffer(arena, size);
    va_start(args, format);
    vsnprintf(text, size, format, args);
    va_end(args);
    return text;
}

void *arena_own(struct arena *arena, void *thing, void (*release)(void *)) {
    struct cleanup *cleanup = ARENA_NEW(arena, struct cleanup);
    *cleanup = (struct cleanup){arena->cleanups, release, thing};
    arena->cleanups = cleanup;
    return thing;
}
