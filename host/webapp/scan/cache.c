/* Scan results on disk. Any failure here only costs a new scan, so none is reported. */
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "hostel/files.h"
#include "webapp/scan/scan.h"

enum { FORMAT = 1, RESULT_SIZE_LIMIT = 256 << 20, FILES_KEPT = 4096 };

static char *result_path(const char *folder, const struct source *source) {
    uint64_t digest = source_digest(source);
    return g_strdup_printf("%s/%016" PRIx64 "-%zu.scan%d", folder, digest, source->entry_count,
                           FORMAT);
}

struct str scan_cache_load(struct arena *arena, const char *folder, const struct source *source) {
    if (!folder)
        return (struct str){0};
    g_autofree char *path = result_path(folder, source);
    struct bytes file;
    struct error ignored = {0};
    uint64_t checksum;
    if (!file_read(arena, path, RESULT_SIZE_LIMIT, &file, &ignored) || file.len < sizeof checksum)
        return (struct str){0};
    memcpy(&checksum, file.data, sizeof checksum);
    struct str result = str_slice(str_from_bytes(file), sizeof checksum, file.len);
    if (str_hash(result) != checksum)
        return (struct str){0};
    utimensat(AT_FDCWD, path, NULL, 0);
    return result;
}

/* The checksum finds a file that a crash or a second writer left in pieces. */
void scan_cache_store(const char *folder, const struct source *source, struct str result) {
    g_autofree char *path = result_path(folder, source);
    g_mkdir_with_parents(folder, 0755);
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644);
    if (fd < 0)
        return;
    uint64_t checksum = str_hash(result);
    if (!file_write_all(fd, (struct bytes){(const uint8_t *)&checksum, sizeof checksum}) ||
        !file_write_all(fd, bytes_from_str(result)))
        unlink(path);
    close(fd);
}

void scan_cache_trim(const char *folder) {
    folder_trim(folder, ".scan", FILES_KEPT);
}
