#include "deploy/stamp.h"

#include <glib.h>
#include <sys/stat.h>

#include "hostel/str.h"

enum { DEEPEST = 40 }; /* ends a cycle of links */

static bool ends_in_any(const char *name, const char *const *endings) {
    const char *ending = strrchr(name, '.');
    for (; ending && *endings; endings++)
        if (g_ascii_strcasecmp(ending, *endings) == 0)
            return true;
    return false;
}

static const char *const main_folders[] = {"WEB-INF", "WEB-INF/classes", "WEB-INF/lib", "META-INF",
                                           NULL};

bool stamp_covers(const char *relative, bool is_folder) {
    static const char *const settings[] = {".xml", ".properties", ".yaml", ".yml", ".tld", NULL};
    static const char *const scratch[] = {".log", ".tmp", ".lock", ".db", NULL};
    struct str parent = str_before_last(str_from(relative), '/');
    const char *name = relative + parent.len + (parent.len > 0);
    if (name[0] == '.' || g_str_has_suffix(name, "~"))
        return false; /* an editor's */
    if (g_str_has_prefix(relative, "WEB-INF/classes/"))
        return is_folder || !ends_in_any(name, scratch);
    if (is_folder)
        return g_strv_contains(main_folders, relative);
    if (str_equal(parent, STR("WEB-INF/lib")))
        return ends_in_any(name, (const char *[]){".jar", NULL});
    return (str_equal(parent, STR("WEB-INF")) && ends_in_any(name, settings)) ||
           strcmp(relative, "META-INF/context.xml") == 0 ||
           strcmp(relative, "META-INF/MANIFEST.MF") == 0;
}

static int64_t microseconds(struct timespec time) {
    return (int64_t)time.tv_sec * G_USEC_PER_SEC + time.tv_nsec / 1000;
}

static struct stamp stamp_of_status(const char *path, const struct stat *status) {
    struct stamp stamp = {0, microseconds(status->st_mtim), microseconds(status->st_ctim)};
    int64_t facts[] = {(int64_t)str_hash(str_from(path)), (int64_t)status->st_ino, status->st_size,
                       stamp.modified, stamp.changed};
    stamp.hash = str_hash((struct str){(const char *)facts, sizeof facts});
    return stamp;
}

struct stamp stamp_of_file(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 ? stamp_of_status(path, &status) : (struct stamp){0};
}

uint64_t stamp_of_outline(const char *path) {
    uint64_t hash = stamp_of_file(path).hash;
    bool is_folder = g_file_test(path, G_FILE_TEST_IS_DIR);
    for (const char *const *name = main_folders; is_folder && *name; name++) {
        g_autofree char *inner = g_build_filename(path, *name, NULL);
        hash += stamp_of_file(inner).hash;
    }
    return hash;
}

bool stamp_changed_since(const char *path, int64_t time) {
    int64_t changed = stamp_of_file(path).changed;
    if (changed >= time && changed <= g_get_real_time())
        return true;
    g_autoptr(GDir) listing = g_dir_open(path, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *inner = g_build_filename(path, name, NULL);
        if (!g_file_test(inner, G_FILE_TEST_IS_SYMLINK) && stamp_changed_since(inner, time))
            return true;
    }
    return false;
}

struct walk {
    const char *root;
    struct stamp stamp;
    void (*visit_folder)(const char *relative, void *arg);
    void *arg;
};

static void add_file(struct stamp *whole, const char *path, const struct stat *status) {
    static const char *const code[] = {".class", ".jar", NULL};
    struct stamp file = stamp_of_status(path, status);
    whole->hash += file.hash; /* a sum, so that the order of the walk does not matter */
    if (ends_in_any(path, code) || g_str_has_suffix(path, "/WEB-INF/web.xml"))
        whole->changed = MAX(whole->changed, file.changed);
}

static void walk_folder(struct walk *walk, const char *relative, int depth) {
    if (walk->visit_folder)
        walk->visit_folder(relative, walk->arg);
    g_autofree char *folder = g_build_filename(walk->root, relative, NULL);
    g_autoptr(GDir) listing = depth < DEEPEST ? g_dir_open(folder, 0, NULL) : NULL;
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *inner = g_build_filename(relative, name, NULL);
        g_autofree char *path = g_build_filename(folder, name, NULL);
        struct stat status;
        if (stat(path, &status) != 0 || !stamp_covers(inner, S_ISDIR(status.st_mode)))
            continue;
        if (S_ISDIR(status.st_mode))
            walk_folder(walk, inner, depth + 1);
        else
            add_file(&walk->stamp, path, &status);
    }
}

struct stamp stamp_of_folder(const char *root) {
    struct walk walk = {.root = root, .stamp.hash = str_hash(str_from(root))};
    walk_folder(&walk, "", 0);
    return walk.stamp;
}

void stamp_each_folder(const char *root, const char *from,
                       void (*visit)(const char *relative, void *arg), void *arg) {
    walk_folder(&(struct walk){.root = root, .visit_folder = visit, .arg = arg}, from, 0);
}
