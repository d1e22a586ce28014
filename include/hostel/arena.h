/* arena.h: memory that is freed all at once. One thread uses an arena at a time.
 * Allocation never returns NULL: like HotSpot, the process ends when malloc fails. So check a
 * size that comes from input against its limit first. */
#pragma once

#include <stddef.h>

#include "hostel/str.h"

struct arena;

struct arena *arena_new(void);

/* Runs the clean-ups, newest first, and frees everything. NULL is fine. */
void arena_free(struct arena *arena);

/* The same, but keeps the first block for reuse, so that a recycled arena calls no malloc. */
void arena_reset(struct arena *arena);

/* Zeroed, and aligned for any type. */
void *arena_alloc(struct arena *arena, size_t size);
void *arena_array(struct arena *arena, size_t count, size_t size);

/* Not zeroed: for buffers that are filled at once. */
void *arena_buffer(struct arena *arena, size_t size);

#define ARENA_NEW(arena, type) ((type *)arena_alloc(arena, sizeof(type)))
#define ARENA_ARRAY(arena, type, count) ((type *)arena_array(arena, count, sizeof(type)))

/* The copies end in NUL. arena_strdup passes NULL through. */
char *arena_strdup(struct arena *arena, const char *text);
char *arena_cstr(struct arena *arena, struct str text);
struct str arena_copy(struct arena *arena, struct str text);
char *arena_printf(struct arena *arena, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Has `release(thing)` called when the arena is freed or reset. Returns `thing`. */
void *arena_own(struct arena *arena, void *thing, void (*release)(void *));

/* The same for a release function with a typed parameter, such as g_hash_table_unref. */
#define ARENA_OWN(arena, thing, release) arena_own(arena, thing, (void (*)(void *))(release))
