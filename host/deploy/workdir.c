#include "deploy/workdir.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

#include "hostel/files.h"

#define FORMAT "1"

/* Reads a file of one short word, which is empty if the file is missing. */
static struct str read_word(struct arena *arena, const char *path) {
    struct bytes content = {0};
    struct error ignored;
    file_read(arena, path, 64, &content, &ignored);
    return str_trim(str_from_bytes(content));
}

static bool take_lock(struct arena *arena, const char *base, const char *path, struct error *err) {
    int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0644);
    if (fd < 0)
        return error_set_errno(err, "cannot write %s", path);
    if (flock(fd, LOCK_EX | LOCK_NB) != 0) {
        if (errno == EWOULDBLOCK)
            error_set(err, "another hostel (process %s) already uses the base %s",
                      arena_cstr(arena, read_word(arena, path)), base);
        else
            error_set_errno(err, "cannot lock %s", path);
        close(fd);
        return false;
    }
    dprintf(fd, "%-10d\n", getpid()); /* over the old one, so that a full disk has room for it */
    return true;
}

/* The first write is not flushed, which would hold up the start: an empty file counts as none. */
static bool check_format(struct arena *arena, const char *path, struct error *err) {
    struct str format = read_word(arena, path);
    if (format.len > 0)
        return str_equal(format, STR(FORMAT)) ||
               error_set(err,
                         "%s says format %.*s, and this hostel knows only format " FORMAT
                         "; run the newer hostel that wrote it",
                         path, STR_ARG(format));
    g_autoptr(GError) failure = NULL;
    return g_file_set_contents_full(path, FORMAT "\n", -1, G_FILE_SET_CONTENTS_NONE, 0644,
                                    &failure) ||
           error_set(err, "%s", failure->message);
}

bool workdir_open(struct workdir *work, const char *base, struct arena *arena, struct error *err) {
    const char *path = arena_printf(arena, "%s/work", base);
    *work = (struct workdir){
        .path = path,
        .apps = arena_printf(arena, "%s/apps", path),
        .tmp = arena_printf(arena, "%s/tmp", path),
        .class_cache = arena_printf(arena, "%s/cache/classes", path),
        .scan_cache = arena_printf(arena, "%s/cache/scans", path),
        .check_cache = arena_printf(arena, "%s/cache/checks", path),
    };
    return folder_make(path, err) &&
           take_lock(arena, base, arena_printf(arena, "%s/lock", path), err) &&
           check_format(arena, arena_printf(arena, "%s/format", path), err) &&
           folder_make(work->tmp, err) && folder_sweep(work->tmp, NULL, NULL, err);
}
