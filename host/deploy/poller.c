#include "deploy/poller.h"

#include "deploy/stamp.h"
#include "hostel/files.h"

enum { POLL_EVERY_S = 2 };

struct poller {
    const char *folder;
    poller_callback *changed;
    void *arg;
    GHashTable *stamps; /* by name */
};

/* NULL if the folder cannot be read, which says nothing about its apps. */
static GHashTable *take_stamps(const char *folder) {
    g_autoptr(GPtrArray) names = folder_list(folder, &(struct error){0});
    if (!names)
        return NULL;
    GHashTable *stamps = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < names->len; i++) {
        g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
        g_hash_table_insert(stamps, g_strdup(names->pdata[i]),
                            GSIZE_TO_POINTER(stamp_of_outline(path)));
    }
    return stamps;
}

static gboolean look(void *arg) {
    struct poller *poller = arg;
    GHashTable *stamps = take_stamps(poller->folder);
    if (!stamps)
        return G_SOURCE_CONTINUE;
    g_autoptr(GHashTable) before = poller->stamps;
    poller->stamps = stamps;
    GHashTableIter each;
    g_hash_table_iter_init(&each, stamps);
    for (void *name, *stamp; g_hash_table_iter_next(&each, &name, &stamp);) {
        if (g_hash_table_lookup(before, name) != stamp)
            poller->changed(name, poller->arg);
        g_hash_table_remove(before, name);
    }
    g_hash_table_iter_init(&each, before);
    for (void *gone; g_hash_table_iter_next(&each, &gone, NULL);)
        poller->changed(gone, poller->arg);
    return G_SOURCE_CONTINUE;
}

void poller_start(const char *folder, poller_callback *changed, void *arg) {
    struct poller *poller = g_new(struct poller, 1);
    GHashTable *stamps = take_stamps(folder);
    *poller = (struct poller){folder, changed, arg,
                              stamps ? stamps : g_hash_table_new(g_str_hash, g_str_equal)};
    g_timeout_add_seconds(POLL_EVERY_S, look, poller);
}
