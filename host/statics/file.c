#include "statics/file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "hostel/loader.h"
#include "log/log.h"
#include "statics/version.h"
#include "webapp/resources.h"

enum {
    SMALL_FILE = 64 << 10,
    CACHE_BUDGET = 16 << 20,
    ENTRY_COST = 1 << 10,
    DESCRIPTOR_COST = CACHE_BUDGET / 64, /* so that an app keeps at most 64 open */
};

/* The library sends a file 128 KB at a call, and memory all at once, for half the CPU. So files of
 * middling size are kept too, while a budget that all apps share lasts. None makes way for another,
 * so that a large site costs no rereading. */
enum { MIDDLING_FILE = 2 << 20, MIDDLING_BUDGET = 64 << 20 };
static _Atomic int64_t middling_bytes;

struct kept_file {
    struct static_file file;
    char *disk_path;    /* NULL if it came from a jar */
    struct stat status; /* when it was read */
    char *shadow_path;  /* where a file of the app's own would hide the jar's */
    int64_t reserved;   /* of the middling files' budget */
    _Atomic int64_t checked_at;
};

struct static_cache {
    GRWLock lock;
    GHashTable *files; /* struct kept_file, by path */
    size_t cost;
};

static void clear_file(void *thing) {
    struct kept_file *kept = thing;
    middling_bytes -= kept->reserved;
    if (kept->file.fd >= 0)
        close(kept->file.fd);
    g_free((void *)kept->file.content);
    g_free((void *)kept->file.path.data);
    g_free(kept->disk_path);
    g_free(kept->shadow_path);
}

static void release_file(void *kept) {
    g_atomic_rc_box_release_full(kept, clear_file);
}

static void free_cache(struct static_cache *cache) {
    g_hash_table_unref(cache->files);
    g_rw_lock_clear(&cache->lock);
    g_free(cache);
}

/* Once an app is sealed nothing else adds to its arena. */
static struct static_cache *cache_of(const struct webapp *app) {
    static GMutex making;
    if (!app->static_cache) {
        g_autoptr(GMutexLocker) held G_GNUC_UNUSED = g_mutex_locker_new(&making);
        if (!app->static_cache) {
            struct static_cache *cache = g_new0(struct static_cache, 1);
            cache->files = g_hash_table_new_full(str_key_hash, str_key_equal, NULL, release_file);
            ((struct webapp *)app)->static_cache = ARENA_OWN(app->arena, cache, free_cache);
        }
    }
    return app->static_cache;
}

static bool matches_disk(const struct kept_file *kept) {
    struct stat now;
    if (!kept->disk_path)
        return !kept->shadow_path || stat(kept->shadow_path, &now) != 0;
    const struct stat *then = &kept->status;
    return stat(kept->disk_path, &now) == 0 && now.st_ino == then->st_ino &&
           now.st_dev == then->st_dev && now.st_size == then->st_size &&
           now.st_ctim.tv_sec == then->st_ctim.tv_sec &&
           now.st_ctim.tv_nsec == then->st_ctim.tv_nsec;
}

static bool is_current(struct kept_file *kept, int64_t asked_at) {
    if (asked_at && kept->checked_at > asked_at)
        return true;
    int64_t now = g_get_monotonic_time();
    if (!matches_disk(kept))
        return false;
    kept->checked_at = now;
    return true;
}

/* A file's times move in ticks, so a second change within the same tick would go unseen. */
static bool has_settled(const struct stat *status, int64_t read_at) {
    int64_t tick = status->st_ctim.tv_nsec ? G_USEC_PER_SEC / 20 : 2 * G_USEC_PER_SEC;
    return read_at >
           status->st_ctim.tv_sec * G_USEC_PER_SEC + status->st_ctim.tv_nsec / 1000 + tick;
}

static size_t cost_of(const struct kept_file *kept) {
    if (kept->reserved)
        return ENTRY_COST;
    return ENTRY_COST + (kept->file.content ? (size_t)kept->file.size : DESCRIPTOR_COST);
}

static bool earns_memory(struct kept_file *kept) {
    int64_t size = kept->file.size;
    if (size <= SMALL_FILE || size > MIDDLING_FILE)
        return size <= SMALL_FILE;
    if (atomic_fetch_add(&middling_bytes, size) + size <= MIDDLING_BUDGET)
        kept->reserved = size;
    else
        middling_bytes -= size;
    return kept->reserved > 0;
}

static struct kept_file *recall(struct static_cache *cache, struct str path, int64_t asked_at) {
    g_rw_lock_reader_lock(&cache->lock);
    struct kept_file *kept = g_hash_table_lookup(cache->files, &path);
    if (kept)
        kept = g_atomic_rc_box_acquire(kept);
    g_rw_lock_reader_unlock(&cache->lock);
    if (kept && !is_current(kept, asked_at))
        g_clear_pointer(&kept, release_file);
    return kept;
}

/* A full cache starts afresh, and what is in demand comes back at once. */
static void remember(struct static_cache *cache, struct kept_file *kept) {
    g_rw_lock_writer_lock(&cache->lock);
    cache->cost += cost_of(kept);
    if (cache->cost > CACHE_BUDGET) {
        g_hash_table_remove_all(cache->files);
        cache->cost = cost_of(kept);
    }
    g_hash_table_replace(cache->files, &kept->file.path, g_atomic_rc_box_acquire(kept));
    g_rw_lock_writer_unlock(&cache->lock);
}

static bool load_from_disk(struct kept_file *kept, const char *path, int64_t read_at,
                           struct error *err) {
    struct static_file *file = &kept->file;
    kept->disk_path = g_strdup(path);
    file->fd = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (file->fd < 0 || fstat(file->fd, &kept->status) != 0)
        return error_set_errno(err, "%s", path);
    file->size = kept->status.st_size;
    uint64_t version = file_version(file->fd, &kept->status, has_settled(&kept->status, read_at));
    if (earns_memory(kept)) {
        uint8_t *content = g_malloc((size_t)file->size + 1);
        file->content = content;
        file->size = read(file->fd, content, (size_t)file->size);
        if (file->size < 0)
            return error_set_errno(err, "%s", path);
        close(file->fd);
        file->fd = -1;
    }
    file->modified = kept->status.st_mtim.tv_sec;
    snprintf(file->etag, sizeof file->etag, "\"%" PRIx64 "-%" PRIx64 "\"", (uint64_t)file->size,
             version);
    return true;
}

/* A large entry is inflated once, into a file with no name. */
static bool load_from_jar(const struct webapp *app, struct kept_file *kept,
                          const struct web_resource *resource, struct error *err) {
    struct static_file *file = &kept->file;
    const struct entry *entry = resource->entry;
    kept->shadow_path = app->is_jar ? NULL : g_strconcat(app->spec.root, resource->path, NULL);
    file->size = (int64_t)resource->size;
    file->modified = resource->modified / 1000;
    snprintf(file->etag, sizeof file->etag, "\"%" PRIx64 "-%" PRIx32 "\"", resource->size,
             entry->stored->crc);
    if (resource->size <= SMALL_FILE) {
        uint8_t *content = g_malloc(resource->size + 1);
        file->content = content;
        return archive_read_into(entry->source->archive, entry->stored, content, err);
    }
    g_autofree char *name = g_strconcat(app->spec.temp_dir, "/static-XXXXXX", NULL);
    file->fd = g_mkstemp_full(name, O_RDWR | O_CLOEXEC, 0600);
    if (file->fd < 0)
        return error_set_errno(err, "%s", name);
    unlink(name);
    return archive_write_to(entry->source->archive, entry->stored, file->fd, err);
}

static enum static_lookup load(const struct webapp *app, struct arena *arena, struct str path,
                               const struct static_file **file) {
    struct web_resource resource;
    if (!webapp_find_resource(app, arena, path, &resource))
        return STATIC_MISSING;
    if (resource.is_folder)
        return STATIC_FOLDER;
    struct kept_file *kept = arena_own(arena, g_atomic_rc_box_new0(struct kept_file), release_file);
    kept->file.fd = -1;
    kept->file.path = str_from(g_strdup(resource.path));
    int64_t read_at = g_get_real_time();
    struct error err = {0};
    if (!(resource.file ? load_from_disk(kept, resource.file, read_at, &err)
                        : load_from_jar(app, kept, &resource, &err))) {
        log_warning(app->spec.name, "cannot serve %s: %s", resource.path, err.message);
        return STATIC_UNREADABLE;
    }
    kept->file.content_type = webapp_mime_type(app, kept->file.path);
    http_date_format(kept->file.modified, kept->file.last_modified);
    if (!resource.file || (kept->file.content && has_settled(&kept->status, read_at)))
        remember(cache_of(app), kept);
    *file = &kept->file;
    return STATIC_FOUND;
}

enum static_lookup static_file_open(const struct webapp *app, struct arena *arena, struct str path,
                                    int64_t asked_at, const struct static_file **file) {
    struct kept_file *kept = recall(cache_of(app), path, asked_at);
    if (!kept)
        return load(app, arena, path, file);
    arena_own(arena, kept, release_file);
    *file = &kept->file;
    return STATIC_FOUND;
}
