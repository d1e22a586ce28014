#include "admin/labels.h"

struct label {
    struct version version;
    char text[];
};

static GMutex lock;
static GHashTable *labels; /* by app name */

void label_set(const struct call *call, struct app *app, const char *text) {
    const struct instance *running = app_status(app, call->arena).running;
    if (!running)
        return;
    struct label *label = g_malloc(sizeof *label + strlen(text) + 1);
    label->version = running->version;
    memcpy(label->text, text, strlen(text) + 1);
    g_autoptr(GMutexLocker) held G_GNUC_UNUSED = g_mutex_locker_new(&lock);
    if (!labels)
        labels = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_hash_table_replace(labels, g_strdup(app->name), label);
}

const char *label_of(const struct call *call, struct app *app) {
    struct app_status status = app_status(app, call->arena);
    const struct version *version = status.running ? &status.running->version
                                    : status.version_count
                                        ? &status.versions[status.version_count - 1]
                                        : NULL;
    g_autoptr(GMutexLocker) held G_GNUC_UNUSED = g_mutex_locker_new(&lock);
    const struct label *label = labels ? g_hash_table_lookup(labels, app->name) : NULL;
    return label && version && label->version.id == version->id &&
                   label->version.deployed == version->deployed
               ? arena_strdup(call->arena, label->text)
               : "";
}
