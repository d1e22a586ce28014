#include "statics/version.h"

#include <glib.h>
#include <libdeflate.h>
#include <unistd.h>

#include "hostel/str.h"

enum { LARGEST_READ = 16 << 20, CHUNK = 64 << 10, FILES_REMEMBERED = 1 << 16 };

static struct {
    GMutex lock;
    GHashTable *checksums; /* by identity */
} known;

static uint64_t identity_of(const struct stat *status) {
    const uint64_t facts[] = {status->st_dev, status->st_ino, (uint64_t)status->st_size,
                              (uint64_t)status->st_ctim.tv_sec, (uint64_t)status->st_ctim.tv_nsec};
    return str_hash((struct str){(const char *)facts, sizeof facts});
}

static bool recall(uint64_t identity, uint32_t *checksum) {
    g_autoptr(GMutexLocker) held G_GNUC_UNUSED = g_mutex_locker_new(&known.lock);
    void *value = NULL;
    bool found =
        known.checksums && g_hash_table_lookup_extended(known.checksums, &identity, NULL, &value);
    *checksum = GPOINTER_TO_UINT(value);
    return found;
}

static void remember(uint64_t identity, uint32_t checksum) {
    g_autoptr(GMutexLocker) held G_GNUC_UNUSED = g_mutex_locker_new(&known.lock);
    if (!known.checksums)
        known.checksums = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    if (g_hash_table_size(known.checksums) == FILES_REMEMBERED)
        g_hash_table_remove_all(known.checksums);
    g_hash_table_insert(known.checksums, g_memdup2(&identity, sizeof identity),
                        GUINT_TO_POINTER(checksum));
}

uint64_t file_version(int fd, const struct stat *status, bool settled) {
    uint64_t identity = identity_of(status);
    if (status->st_size > LARGEST_READ)
        return identity;
    uint32_t checksum;
    if (recall(identity, &checksum))
        return checksum;
    g_autofree uint8_t *chunk = g_malloc(CHUNK);
    for (off_t at = 0; at < status->st_size;) {
        ssize_t count = pread(fd, chunk, CHUNK, at);
        if (count <= 0)
            return identity;
        checksum = libdeflate_crc32(checksum, chunk, (size_t)count);
        at += count;
    }
    if (settled)
        remember(identity, checksum);
    return checksum;
}
