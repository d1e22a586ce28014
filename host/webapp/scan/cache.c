/* Scan results on disk. Any failure here only costs a new scan, so none is reported. */
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "hostel/files.h"
#include "webapp/scan/scan.h"

enum { FORMAT = 1, RESULT_SIZE_LIMIT = 256 << 20, FILES_KEPT = 4096 };

/* The digest covers the name, size and CRC of every entry, which the jar's directory gives. */
static char *result_path(const char *folder, const struct source *source) {
    g_autoptr(GArray) facts = g_array_new(false, false, sizeof(uint64_t));
    for (size_t i = 0; i < source->entry_count; i++) {
        const struct entry *entry = &source->entries[i];
        uint64_t row[] = {str_hash(entry->name),
                          entry->stored ? entry->stored->size << 32 | entry->stored->crc : 0};
        g_array_append_vals(facts, row, G_N_ELEMENTS(row));
    }
    uint64_t digest = str_hash((struct str){facts->data, facts->len * sizeof(uint64_t)});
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

struct aged_file {
    time_t used;
    char *path;
};

static int newest_first(const void *a, const void *b) {
    time_t first = ((const struct aged_file *)a)->used;
    time_t second = ((const struct aged_file *)b)->used;
    return (first < second) - (first > second);
}

void scan_cache_trim(const char *folder) {
    struct error ignored = {0};
    g_autoptr(GPtrArray) names = folder_list(folder, &ignored);
    if (!names || names->len <= FILES_KEPT)
        return;
    g_autoptr(GArray) files = g_array_new(false, false, sizeof(struct aged_file));
    struct arena *arena = arena_new();
    for (size_t i = 0; i < names->len; i++) {
        struct aged_file file = {0, arena_printf(arena, "%s/%s", folder, (char *)names->pdata[i])};
        struct stat status;
        if (strstr(names->pdata[i], ".scan") && stat(file.path, &status) == 0) {
            file.used = status.st_mtime;
            g_array_append_val(files, file);
        }
    }
    g_array_sort(files, newest_first);
    for (size_t i = FILES_KEPT * 3 / 4; i < files->len; i++)
        unlink(g_array_index(files, struct aged_file, i).path);
    arena_free(arena);
}
