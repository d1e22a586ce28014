#include "deploy/drop.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "deploy/names.h"
#include "deploy/stamp.h"
#include "hostel/files.h"
#include "log/log.h"

#define STAGED_PREFIX ".hostel-staged-"

/* The parts of "shop##002.war". Tomcat's "##" tag tells versions apart; the last one is served. */
struct file_name {
    struct str app;
    struct str tag;
    enum app_kind kind;
};

const char *app_kind_name(enum app_kind kind) {
    static const char *const names[] = {"folder", "jar", "war"};
    return names[kind];
}

static struct file_name parse_file_name(const char *text) {
    struct file_name name = {str_from(text), STR(""), APP_FOLDER};
    const char *ending = strrchr(text, '.');
    for (enum app_kind kind = APP_JAR; ending && kind <= APP_WAR; kind++)
        if (g_ascii_strcasecmp(ending + 1, app_kind_name(kind)) == 0)
            name = (struct file_name){{text, (size_t)(ending - text)}, STR(""), kind};
    const char *tag = memmem(name.app.data, name.app.len, "##", 2);
    if (tag) {
        name.tag = str_slice(name.app, (size_t)(tag - text) + 2, name.app.len);
        name.app.len = (size_t)(tag - text);
    }
    return name;
}

char *drop_app_name(const char *file_name) {
    if (file_name[0] == '.' || strcmp(file_name, "lost+found") == 0)
        return NULL;
    struct str app = parse_file_name(file_name).app;
    return g_strndup(app.data, app.len);
}

/* A folder is an app whatever its ending; a file only with that of an archive. */
static bool kind_on_disk(const char *path, enum app_kind *kind) {
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    if (S_ISDIR(status.st_mode))
        *kind = APP_FOLDER;
    return S_ISDIR(status.st_mode) || (S_ISREG(status.st_mode) && *kind != APP_FOLDER);
}

GPtrArray *drop_list(const char *webapps, struct error *err) {
    g_autoptr(GPtrArray) files = folder_list(webapps, err);
    if (!files)
        return NULL;
    GPtrArray *apps = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) listed = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < files->len; i++) {
        g_autofree char *app = drop_app_name(files->pdata[i]);
        g_autofree char *path = g_build_filename(webapps, files->pdata[i], NULL);
        enum app_kind kind = parse_file_name(files->pdata[i]).kind;
        struct error why;
        if (!app || !kind_on_disk(path, &kind))
            continue;
        if (!app_name_check(app, &why)) {
            log_warning(NULL, "ignoring %s: %s", path, why.message);
        } else if (g_hash_table_contains(listed, app)) {
            log_warning(app, "webapps/ has this app more than once; the last ## tag wins, then a "
                             "WAR over a jar over a folder");
        } else {
            g_hash_table_add(listed, app);
            g_ptr_array_add(apps, g_steal_pointer(&app));
        }
    }
    return apps;
}

struct candidate {
    char *path;
    char *tag;
    enum app_kind kind;
};

static void clear_candidate(void *data) {
    struct candidate *candidate = data;
    g_free(candidate->path);
    g_free(candidate->tag);
}

static int compare_candidates(const void *a, const void *b) {
    const struct candidate *left = a;
    const struct candidate *right = b;
    int by_tag = strcmp(left->tag, right->tag);
    return by_tag ? by_tag : (int)left->kind - (int)right->kind;
}

/* All that has the app's name, with the winner last. */
static GArray *find_candidates(const char *webapps, const char *app, struct error *err) {
    g_autoptr(GPtrArray) files = folder_list(webapps, err);
    if (!files)
        return NULL;
    GArray *found = g_array_new(false, false, sizeof(struct candidate));
    g_array_set_clear_func(found, clear_candidate);
    for (size_t i = 0; i < files->len; i++) {
        struct file_name name = parse_file_name(files->pdata[i]);
        if (!str_equal(name.app, str_from(app)))
            continue;
        struct candidate candidate = {g_build_filename(webapps, files->pdata[i], NULL),
                                      g_strndup(name.tag.data, name.tag.len), name.kind};
        if (kind_on_disk(candidate.path, &candidate.kind))
            g_array_append_val(found, candidate);
        else
            clear_candidate(&candidate);
    }
    g_array_sort(found, compare_candidates);
    return found;
}

void drop_restamp(struct drop *drop) {
    struct stamp stamp =
        drop->kind == APP_FOLDER ? stamp_of_folder(drop->path) : stamp_of_file(drop->path);
    drop->stamp = stamp.hash | 1;
    drop->modified = stamp.modified;
    drop->changed = stamp.changed;
}

bool drop_find(const char *webapps, const char *app, struct drop *out, struct error *err) {
    g_autoptr(GArray) found = find_candidates(webapps, app, err);
    *out = (struct drop){0};
    if (found && found->len > 0) {
        struct candidate *winner = &g_array_index(found, struct candidate, found->len - 1);
        *out = (struct drop){.kind = winner->kind, .path = g_steal_pointer(&winner->path)};
        drop_restamp(out);
    }
    return found != NULL;
}

bool drop_has(const char *webapps, const char *app) {
    g_autoptr(GArray) found = find_candidates(webapps, app, &(struct error){0});
    return found && found->len > 0;
}

void drop_clear(struct drop *drop) {
    g_free(drop->path);
    *drop = (struct drop){0};
}

char *drop_stage(const char *webapps, const char *archive, struct error *err) {
    g_autofree char *unique = g_uuid_string_random();
    g_autofree char *staged = g_strconcat(webapps, "/" STAGED_PREFIX, unique, NULL);
    if (folder_make(webapps, err) && file_copy(archive, staged, err) && file_sync(staged, err))
        return g_steal_pointer(&staged);
    unlink(staged);
    return NULL;
}

static bool retire(const char *webapps, const char *app, const char *path, struct error *err) {
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *time = g_date_time_format(now, "%Y%m%dT%H%M%S.%fZ");
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *folder = g_build_filename(webapps, ".retired", NULL);
    g_autofree char *target = g_strconcat(folder, "/", time, "-", name, NULL);
    if (!folder_make(folder, err))
        return false;
    if (rename(path, target) != 0)
        return error_set_errno(err, "cannot move %s to %s", path, folder);
    log_info(app, "moved %s to %s", name, target);
    return true;
}

/* The winner goes last, so that after a crash it is still the one served, or none is. */
static bool retire_all_but(const char *webapps, const char *app, const char *kept,
                           struct error *err) {
    g_autoptr(GArray) found = find_candidates(webapps, app, err);
    for (size_t i = 0; found && i < found->len; i++) {
        const char *path = g_array_index(found, struct candidate, i).path;
        if (g_strcmp0(path, kept) != 0 && !retire(webapps, app, path, err))
            return false;
    }
    return found != NULL;
}

bool drop_publish(const char *webapps, const char *app, enum app_kind kind, const char *staged,
                  struct drop *out, struct error *err) {
    g_autofree char *path = g_strconcat(webapps, "/", app, ".", app_kind_name(kind), NULL);
    if (g_file_test(path, G_FILE_TEST_IS_DIR) && !retire(webapps, app, path, err))
        return false;
    if (rename(staged, path) != 0)
        return error_set_errno(err, "cannot write %s", path);
    if (!retire_all_but(webapps, app, path, err) || !file_sync(webapps, err))
        return false;
    *out = (struct drop){.kind = kind, .path = g_steal_pointer(&path)};
    drop_restamp(out);
    return true;
}

bool drop_retire(const char *webapps, const char *app, struct error *err) {
    return retire_all_but(webapps, app, NULL, err) && file_sync(webapps, err);
}

static bool is_not_staged(const char *name, void *unused) {
    (void)unused;
    return !g_str_has_prefix(name, STAGED_PREFIX);
}

void drop_sweep(const char *webapps) {
    struct error err;
    if (!folder_sweep(webapps, is_not_staged, NULL, &err))
        log_warning(NULL, "%s", err.message);
}
