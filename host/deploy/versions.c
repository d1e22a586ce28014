#include "deploy/versions.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdio.h>
#include <sys/stat.h>

#include "deploy/shape.h"
#include "hostel/archive.h"
#include "hostel/files.h"
#include "log/log.h"

#define STATE_FILE "state.json"

/* Files that were never flushed are whole for as long as the kernel that wrote them runs. */
static const char *boot_id(void) {
    static char *id;
    if (g_once_init_enter(&id)) {
        char *text = NULL;
        g_file_get_contents("/proc/sys/kernel/random/boot_id", &text, NULL, NULL);
        g_once_init_leave(&id, text ? g_strstrip(text) : g_strdup("unknown"));
    }
    return id;
}

static char *path_in(const struct versions *versions, int64_t id, const char *name) {
    return g_strdup_printf("%s/%" PRId64 "/%s", versions->folder, id, name);
}

char *version_archive(const struct versions *versions, const struct version *version) {
    g_autofree char *name = g_strconcat(versions->app, ".", app_kind_name(version->kind), NULL);
    return path_in(versions, version->id, name);
}

char *version_root(const struct versions *versions, const struct version *version) {
    return version->kind == APP_JAR ? version_archive(versions, version)
                                    : path_in(versions, version->id, "webapp");
}

char *version_temp(const struct versions *versions, const struct version *version) {
    return path_in(versions, version->id, "temp");
}

struct version *versions_find(const struct versions *versions, int64_t id) {
    for (size_t i = 0; i < versions->kept->len; i++)
        if (g_array_index(versions->kept, struct version, i).id == id)
            return &g_array_index(versions->kept, struct version, i);
    return NULL;
}

static bool is_listed(const char *name, void *arg) {
    gint64 id;
    return strcmp(name, STATE_FILE) == 0 ||
           (g_ascii_string_to_signed(name, 10, 0, G_MAXINT64, &id, NULL) &&
            (id == 0 || versions_find(arg, id)));
}

static void remove_rubbish(struct versions *versions) {
    struct error err;
    if (!folder_sweep(versions->folder, is_listed, versions, &err))
        log_warning(versions->app, "%s", err.message);
}

static void load_version(struct versions *versions, json_t *item) {
    json_int_t id, size, deployed;
    const char *kind, *stamp, *written_in = NULL;
    if (json_unpack(item, "{s:I, s:s, s:I, s:I, s:s, s?s}", "id", &id, "kind", &kind, "size", &size,
                    "deployed", &deployed, "stamp", &stamp, "unflushed_in_boot", &written_in) != 0)
        return;
    struct version version = {id,
                              strcmp(kind, "jar") == 0 ? APP_JAR : APP_WAR,
                              size,
                              deployed,
                              g_ascii_strtoull(stamp, NULL, 16),
                              !written_in};
    g_autofree char *root = version_root(versions, &version);
    versions->last_id = MAX(versions->last_id, version.id);
    if ((version.flushed || strcmp(written_in, boot_id()) == 0) &&
        g_file_test(root, G_FILE_TEST_EXISTS))
        g_array_append_val(versions->kept, version);
}

void versions_load(struct versions *versions, const char *apps_folder, const char *app) {
    *versions = (struct versions){.app = app,
                                  .folder = g_build_filename(apps_folder, app, NULL),
                                  .kept = g_array_new(false, false, sizeof(struct version))};
    g_autofree char *path = g_build_filename(versions->folder, STATE_FILE, NULL);
    json_error_t problem;
    json_t *state = json_load_file(path, 0, &problem);
    if (!state && json_error_code(&problem) != json_error_cannot_open_file)
        log_warning(app, "starting afresh from webapps/, since %s is damaged: %s", path,
                    problem.text);
    versions->current = json_integer_value(json_object_get(state, "current"));
    versions->stopped = json_is_true(json_object_get(state, "stopped"));
    size_t index;
    json_t *item;
    json_array_foreach(json_object_get(state, "versions"), index, item)
        load_version(versions, item);
    json_decref(state);
    remove_rubbish(versions);
}

void versions_clear(struct versions *versions) {
    g_clear_pointer(&versions->folder, g_free);
    g_clear_pointer(&versions->kept, g_array_unref);
}

bool versions_save(const struct versions *versions) {
    json_t *list = json_array();
    for (size_t i = 0; i < versions->kept->len; i++) {
        const struct version *version = &g_array_index(versions->kept, struct version, i);
        json_array_append_new(
            list, json_pack("{s:I, s:s, s:I, s:I, s:o, s:s*}", "id", (json_int_t)version->id,
                            "kind", app_kind_name(version->kind), "size", (json_int_t)version->size,
                            "deployed", (json_int_t)version->deployed, "stamp",
                            json_sprintf("%" PRIx64, version->stamp), "unflushed_in_boot",
                            version->flushed ? NULL : boot_id()));
    }
    json_t *state = json_pack("{s:I, s:b, s:o}", "current", (json_int_t)versions->current,
                              "stopped", versions->stopped, "versions", list);
    g_autofree char *text = json_dumps(state, JSON_INDENT(2));
    g_autofree char *path = g_build_filename(versions->folder, STATE_FILE, NULL);
    json_decref(state);
    struct error err;
    if (folder_make(versions->folder, &err) &&
        file_replace(path, bytes_from_str(str_from(text)), 0644, &err))
        return true;
    log_warning(versions->app, "cannot record the app's state: %s", err.message);
    return false;
}

static bool fill(const struct versions *versions, struct version *version, const char *archive,
                 bool move, const struct limit_settings *limits, struct error *err) {
    g_autofree char *folder = path_in(versions, version->id, "");
    g_autofree char *copy = version_archive(versions, version);
    g_autofree char *root = version_root(versions, version);
    struct stat status;
    if (stat(archive, &status) != 0)
        return error_set_errno(err, "cannot read %s", archive);
    version->size = status.st_size;
    if (version->size > limits->archive_size)
        return error_set(err, "the archive has %" PRId64 " bytes, over limits.archive_size",
                         version->size);
    if (!folder_make(folder, err))
        return false;
    if (move ? rename(archive, copy) != 0 : !file_copy(archive, copy, err))
        return move ? error_set_errno(err, "cannot write %s", copy) : false;
    struct unpack_limits bounds = {(uint64_t)limits->archive_size,
                                   (uint64_t)limits->archive_entries};
    if (version->kind == APP_JAR)
        return true;
    return archive_unpack(copy, root, bounds, err) ? shape_check_war(root, err)
                                                   : error_rename(err, copy, copy + strlen(folder));
}

bool versions_prepare(struct versions *versions, const char *archive, enum app_kind kind, bool move,
                      const struct limit_settings *limits, struct version *out, struct error *err) {
    *out = (struct version){.id = ++versions->last_id, .kind = kind, .deployed = g_get_real_time()};
    if (fill(versions, out, archive, move, limits, err))
        return true;
    versions_discard(versions, out);
    return false;
}

void versions_discard(struct versions *versions, const struct version *version) {
    g_autofree char *folder = path_in(versions, version->id, "");
    struct error err;
    if (version->id != 0 && !versions_find(versions, version->id) && !tree_remove(folder, &err))
        log_warning(versions->app, "%s", err.message);
}

void versions_commit(struct versions *versions, const struct version *version, int64_t others) {
    struct version *listed = versions_find(versions, version->id);
    bool unchanged = versions->current == version->id && !versions->stopped &&
                     (version->id == 0 || (listed && listed->stamp == version->stamp));
    if (unchanged)
        return;
    versions->current = version->id;
    versions->stopped = false;
    if (listed)
        listed->stamp = version->stamp;
    else if (version->id != 0)
        g_array_append_val(versions->kept, *version);
    for (guint i = versions->kept->len; i-- > 0;)
        if (g_array_index(versions->kept, struct version, i).id != versions->current &&
            others-- <= 0)
            g_array_remove_index(versions->kept, i);
    if (versions_save(versions))
        remove_rubbish(versions);
}

void versions_forget(struct versions *versions) {
    g_autofree char *state = g_build_filename(versions->folder, STATE_FILE, NULL);
    struct error err;
    /* The list goes first, so that a crash leaves no version listed and half removed. */
    if (!tree_remove(state, &err) || !tree_remove(versions->folder, &err))
        log_warning(versions->app, "%s", err.message);
    g_array_set_size(versions->kept, 0);
    versions->current = 0;
    versions->stopped = false;
}
