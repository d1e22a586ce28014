#include "archive/input.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum { POOL_SMALLEST = 16, POOL_LARGEST = 1024, POOL_SHARE_OF_LIMIT = 4 };

static GMutex pool_lock;
static GQueue pool = G_QUEUE_INIT;

static size_t pool_capacity(void) {
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    return CLAMP(limit.rlim_cur / POOL_SHARE_OF_LIMIT, POOL_SMALLEST, POOL_LARGEST);
}

/* A file that was deleted or replaced could not be opened again, so it keeps its descriptor. */
static bool close_if_idle(struct input *input) {
    if (atomic_exchange(&input->was_read, false) || !g_rw_lock_writer_trylock(&input->lock))
        return false;
    bool closing = !input_has_changed(input);
    if (closing) {
        close(input->fd);
        input->fd = -1;
    }
    g_rw_lock_writer_unlock(&input->lock);
    return closing;
}

/* Makes room by the clock rule: a file read since the hand last passed gets a second chance. */
static void pool_add(struct input *input) {
    size_t capacity = pool_capacity();
    g_mutex_lock(&pool_lock);
    for (size_t tries = 2 * (size_t)pool.length; tries > 0 && pool.length >= capacity; tries--) {
        GList *oldest = g_queue_pop_head_link(&pool);
        if (!close_if_idle(oldest->data))
            g_queue_push_tail_link(&pool, oldest);
    }
    g_queue_push_tail_link(&pool, &input->place);
    g_mutex_unlock(&pool_lock);
}

static int open_for_reading(const char *path) {
    return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK); /* a pipe must not block the caller */
}

static struct input *input_new(const char *label, uint64_t size) {
    struct input *input = g_new0(struct input, 1);
    input->label = g_strdup(label);
    input->size = size;
    input->fd = -1;
    input->place.data = input;
    g_rw_lock_init(&input->lock);
    return input;
}

struct input *input_open(const char *path, struct error *err) {
    int fd = open_for_reading(path);
    if (fd < 0) {
        error_set_errno(err, "cannot open %s", path);
        return NULL;
    }
    struct stat status;
    if (fstat(fd, &status) != 0 || !S_ISREG(status.st_mode)) {
        error_set(err, "%s is not a regular file", path);
        close(fd);
        return NULL;
    }
    struct input *input = input_new(path, (uint64_t)status.st_size);
    input->is_file = true;
    input->modified = status.st_mtim;
    input->fd = fd;
    pool_add(input);
    return input;
}

struct input *input_from_memory(struct bytes content, const char *label) {
    struct input *input = input_new(label, content.len);
    input->memory = content.data;
    return input;
}

void input_close(struct input *input) {
    g_mutex_lock(&pool_lock);
    int fd = input->fd;
    if (fd >= 0)
        g_queue_unlink(&pool, &input->place);
    g_mutex_unlock(&pool_lock);
    if (fd >= 0)
        close(fd);
    g_rw_lock_clear(&input->lock);
    g_free(input->label);
    g_free(input);
}

bool input_has_changed(const struct input *input) {
    struct stat now;
    return input->is_file &&
           (stat(input->label, &now) != 0 || (uint64_t)now.st_size != input->size ||
            now.st_mtim.tv_sec != input->modified.tv_sec ||
            now.st_mtim.tv_nsec != input->modified.tv_nsec);
}

static bool read_fully(int fd, uint64_t offset, uint8_t *buffer, size_t size, struct error *err) {
    for (size_t done = 0; done < size;) {
        ssize_t count = pread(fd, buffer + done, size - done, (off_t)(offset + done));
        if (count > 0)
            done += (size_t)count;
        else if (count == 0)
            return error_set(err, "the file ends early");
        else if (errno != EINTR)
            return error_set_errno(err, "cannot read the file");
    }
    return true;
}

static bool reopen_and_read(struct input *input, uint64_t offset, void *buffer, size_t size,
                            struct error *err) {
    g_rw_lock_writer_lock(&input->lock);
    if (input->fd < 0 && (input->fd = open_for_reading(input->label)) >= 0)
        pool_add(input);
    bool ok = input->fd >= 0 ? read_fully(input->fd, offset, buffer, size, err)
                             : error_set_errno(err, "cannot open the file again");
    g_rw_lock_writer_unlock(&input->lock);
    return ok;
}

bool input_read(struct input *input, uint64_t offset, void *buffer, size_t size,
                struct error *err) {
    if (offset > input->size || size > input->size - offset)
        return error_set(err, "its data lies past the end of the archive");
    if (!input->is_file) {
        if (size > 0)
            memcpy(buffer, input->memory + offset, size);
        return true;
    }
    atomic_store_explicit(&input->was_read, true, memory_order_relaxed);
    g_rw_lock_reader_lock(&input->lock);
    bool is_open = input->fd >= 0;
    bool ok = is_open && read_fully(input->fd, offset, buffer, size, err);
    g_rw_lock_reader_unlock(&input->lock);
    return is_open ? ok : reopen_and_read(input, offset, buffer, size, err);
}
