#include "hostel/files.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

static bool read_open_file(struct arena *arena, int fd, const char *path, size_t limit,
                           struct bytes *out, struct error *err) {
    struct stat status;
    if (fstat(fd, &status) != 0)
        return error_set_errno(err, "cannot read %s", path);
    if (!S_ISREG(status.st_mode))
        return error_set(err, "cannot read %s: it is not a regular file", path);
    size_t size = (size_t)status.st_size;
    if (size > limit)
        return error_set(err, "%s has %zu bytes, over the limit of %zu", path, size, limit);
    uint8_t *data = arena_buffer(arena, size + 1);
    size_t len = 0;
    while (len < size) {
        ssize_t got = TEMP_FAILURE_RETRY(read(fd, data + len, size - len));
        if (got < 0)
            return error_set_errno(err, "cannot read %s", path);
        if (got == 0)
            break;
        len += (size_t)got;
    }
    data[len] = 0;
    *out = (struct bytes){data, len};
    return true;
}

bool file_read(struct arena *arena, const char *path, size_t limit, struct bytes *out,
               struct error *err) {
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK); /* a pipe must not hang the open */
    if (fd < 0)
        return error_set_errno(err, "cannot read %s", path);
    bool ok = read_open_file(arena, fd, path, limit, out, err);
    close(fd);
    return ok;
}

bool file_write_all(int fd, struct bytes content) {
    for (size_t done = 0; done < content.len;) {
        ssize_t put = TEMP_FAILURE_RETRY(write(fd, content.data + done, content.len - done));
        if (put < 0)
            return false;
        done += (size_t)put;
    }
    return true;
}

bool file_replace(const char *path, struct bytes content, int mode, struct error *err) {
    g_autoptr(GError) failure = NULL;
    GFileSetContentsFlags flags = G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE;
    if (!g_file_set_contents_full(path, (const char *)content.data, (gssize)content.len, flags,
                                  mode, &failure))
        return error_set(err, "%s", failure->message);
    return true;
}

static bool copy_open_file(int in, const char *to, struct error *err) {
    int out = open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (out < 0)
        return error_set_errno(err, "cannot write %s", to);
    ssize_t sent;
    do
        sent = TEMP_FAILURE_RETRY(sendfile(out, in, NULL, 1 << 30));
    while (sent > 0);
    bool ok = sent == 0 || error_set_errno(err, "cannot write %s", to);
    return (close(out) == 0 || error_set_errno(err, "cannot write %s", to)) && ok;
}

bool file_copy(const char *from, const char *to, struct error *err) {
    int in = open(from, O_RDONLY | O_CLOEXEC);
    if (in < 0)
        return error_set_errno(err, "cannot read %s", from);
    bool ok = copy_open_file(in, to, err);
    close(in);
    return ok;
}

bool files_equal(const char *a, const char *b) {
    enum { CHUNK = 64 * 1024 };
    FILE *files[] = {fopen(a, "rbe"), fopen(b, "rbe")};
    g_autofree char *chunks = g_malloc(2 * CHUNK);
    bool equal = files[0] && files[1];
    for (size_t got = CHUNK; equal && got == CHUNK;) {
        got = fread(chunks, 1, CHUNK, files[0]);
        equal = fread(chunks + CHUNK, 1, CHUNK, files[1]) == got && !ferror(files[0]) &&
                memcmp(chunks, chunks + CHUNK, got) == 0;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        if (files[i])
            fclose(files[i]);
    return equal;
}

bool file_sync(const char *path, struct error *err) {
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    bool ok = (fd >= 0 && fsync(fd) == 0) || error_set_errno(err, "cannot write %s", path);
    if (fd >= 0)
        close(fd);
    return ok;
}

bool folder_make(const char *path, struct error *err) {
    return g_mkdir_with_parents(path, 0777) == 0 ||
           error_set_errno(err, "cannot make the folder %s", path);
}

static int compare_names(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

GPtrArray *folder_list(const char *path, struct error *err) {
    g_autoptr(GError) failure = NULL;
    g_autoptr(GDir) folder = g_dir_open(path, 0, &failure);
    if (!folder && failure->code != G_FILE_ERROR_NOENT) {
        error_set(err, "%s", failure->message);
        return NULL;
    }
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; folder && (name = g_dir_read_name(folder));)
        g_ptr_array_add(names, g_strdup(name));
    g_ptr_array_sort(names, compare_names);
    return names;
}

static int remove_visited(const char *path, const struct stat *status, int type, struct FTW *at) {
    (void)status, (void)type, (void)at;
    return remove(path) == 0 || errno == ENOENT ? 0 : -1;
}

bool tree_remove(const char *path, struct error *err) {
    return nftw(path, remove_visited, 16, FTW_DEPTH | FTW_PHYS | FTW_MOUNT) == 0 ||
           errno == ENOENT || error_set_errno(err, "cannot remove %s", path);
}

bool folder_sweep(const char *path, bool (*keep)(const char *name, void *arg), void *arg,
                  struct error *err) {
    g_autoptr(GPtrArray) names = folder_list(path, err);
    bool ok = names != NULL;
    for (size_t i = 0; names && i < names->len; i++) {
        g_autofree char *inner = g_build_filename(path, names->pdata[i], NULL);
        if (!keep || !keep(names->pdata[i], arg))
            ok &= tree_remove(inner, err);
    }
    return ok;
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

void folder_trim(const char *folder, const char *mark, size_t limit) {
    struct error ignored = {0};
    g_autoptr(GPtrArray) names = folder_list(folder, &ignored);
    if (!names || names->len <= limit)
        return;
    g_autoptr(GArray) files = g_array_new(false, false, sizeof(struct aged_file));
    struct arena *arena = arena_new();
    for (size_t i = 0; i < names->len; i++) {
        struct aged_file file = {0, arena_printf(arena, "%s/%s", folder, (char *)names->pdata[i])};
        struct stat status;
        if (strstr(names->pdata[i], mark) && stat(file.path, &status) == 0) {
            file.used = status.st_mtime;
            g_array_append_val(files, file);
        }
    }
    g_array_sort(files, newest_first);
    for (size_t i = limit * 3 / 4; i < files->len; i++)
        unlink(g_array_index(files, struct aged_file, i).path);
    arena_free(arena);
}
