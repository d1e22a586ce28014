#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "archive/internal.h"
#include "hostel/files.h"
#include "hostel/parallel.h"

/* A file or folder to make. */
struct target {
    struct str path;
    bool is_folder;
    const struct archive_entry *entry; /* NULL for a folder that the archive only implies */
};

struct unpacking {
    const struct archive *archive;
    struct unpack_limits limits;
    struct arena *arena;
    GHashTable *targets;
    GPtrArray *folders; /* parents first */
    GPtrArray *files;
    int root;
    atomic_bool failed;
    struct error *err; /* written by the first to fail */
};

static bool plan_target(struct unpacking *job, struct str path, bool is_folder,
                        const struct archive_entry *entry) {
    struct target *target = g_hash_table_lookup(job->targets, &path);
    if (target && target->is_folder != is_folder)
        return error_set(job->err, "%.*s is both a file and a folder", STR_ARG(path));
    if (!target) {
        struct str parent = str_before_last(path, '/');
        if (parent.len > 0 && !plan_target(job, parent, true, NULL))
            return false;
        if (g_hash_table_size(job->targets) >= job->limits.entries)
            return error_set(job->err,
                             "with its folders it has more entries than the limit of %" PRIu64,
                             job->limits.entries);
        target = ARENA_NEW(job->arena, struct target);
        *target = (struct target){arena_copy(job->arena, path), is_folder, NULL};
        g_hash_table_add(job->targets, target);
        g_ptr_array_add(is_folder ? job->folders : job->files, target);
    }
    if (entry)
        target->entry = entry;
    return true;
}

static bool plan_entry(struct unpacking *job, const struct archive_entry *entry) {
    char buffer[PATH_MAX];
    if (entry->name.len >= sizeof buffer)
        return error_set(job->err, "the name of entry %.60s... is too long", entry->name.data);
    memcpy(buffer, entry->name.data, entry->name.len + 1);
    g_strdelimit(buffer, "\\", '/'); /* as some Windows tools write them */
    struct str path = {buffer, entry->name.len};
    bool is_absolute = buffer[0] == '/';
    bool is_folder = str_ends_with(path, STR("/"));
    if (!archive_normalise_name(path, buffer, &path) || (is_absolute && path.len > 0))
        return error_set(job->err, "entry %s would escape the app's folder", entry->name.data);
    return path.len == 0 || plan_target(job, path, is_folder, entry);
}

static bool plan(struct unpacking *job) {
    uint64_t room = job->limits.size;
    for (size_t i = 0; i < job->archive->count; i++) {
        const struct archive_entry *entry = &job->archive->entries[i];
        if (entry->size > room)
            return error_set(job->err, "unpacked, it is larger than the limit of %" PRIu64 " bytes",
                             job->limits.size);
        room -= entry->size;
        if (!plan_entry(job, entry))
            return false;
    }
    return true;
}

static void times_of(const struct archive_entry *entry, struct timespec times[2]) {
    times[0] = (struct timespec){.tv_nsec = UTIME_OMIT};
    times[1] = (struct timespec){.tv_sec = archive_entry_time(entry)};
}

static bool write_file(const struct unpacking *job, const struct target *file, struct error *err) {
    int fd = openat(job->root, file->path.data,
                    O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0666);
    if (fd < 0)
        return error_set_errno(err, "cannot create %s", file->path.data);
    bool ok = archive_write_to(job->archive, file->entry, fd, err);
    struct timespec times[2];
    times_of(file->entry, times);
    futimens(fd, times);
    if (close(fd) != 0 && ok)
        return error_set_errno(err, "cannot write %s", file->path.data);
    return ok;
}

static void write_one(size_t item, size_t worker G_GNUC_UNUSED, void *arg) {
    struct unpacking *job = arg;
    if (job->failed)
        return;
    struct error err;
    if (!write_file(job, job->files->pdata[item], &err) && !atomic_exchange(&job->failed, true))
        error_set(job->err, "%s", err.message);
}

/* The largest go first, so that no thread is left alone with one at the end. */
static int by_falling_size(const void *a, const void *b) {
    uint64_t left = (*(struct target *const *)a)->entry->size;
    uint64_t right = (*(struct target *const *)b)->entry->size;
    return (left < right) - (left > right);
}

static bool write_all(struct unpacking *job) {
    for (size_t i = 0; i < job->folders->len; i++) {
        const struct target *folder = job->folders->pdata[i];
        if (mkdirat(job->root, folder->path.data, 0777) != 0 && errno != EEXIST)
            return error_set_errno(job->err, "cannot create %s", folder->path.data);
    }
    g_ptr_array_sort(job->files, by_falling_size);
    parallel_for(job->files->len, write_one, job);
    for (size_t i = 0; i < job->folders->len; i++) {
        const struct target *folder = job->folders->pdata[i];
        struct timespec times[2];
        if (folder->entry) {
            times_of(folder->entry, times);
            utimensat(job->root, folder->path.data, times, 0);
        }
    }
    return !job->failed;
}

static bool write_into(struct unpacking *job, const char *folder) {
    if (!folder_make(folder, job->err))
        return false;
    job->root = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (job->root < 0)
        return error_set_errno(job->err, "cannot open %s", folder);
    bool ok = write_all(job);
    close(job->root);
    return ok;
}

bool archive_unpack(const char *path, const char *folder, struct unpack_limits limits,
                    struct error *err) {
    struct archive *archive = archive_open_limited(path, limits.entries, err);
    if (!archive)
        return false;
    g_autoptr(GHashTable) targets = g_hash_table_new(str_key_hash, str_key_equal);
    g_autoptr(GPtrArray) folders = g_ptr_array_new();
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    struct unpacking job = {archive, limits, arena_new(), targets, folders, files, .err = err};
    bool ok = (plan(&job) || error_prefix(err, "%s", path)) && write_into(&job, folder);
    arena_free(job.arena);
    archive_unref(archive);
    return ok;
}
