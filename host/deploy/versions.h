/* versions.h: the archives of one app that have served, kept in work/apps/NAME/ for rolling back
 * and for coming back after a failed deploy. One thread uses a struct versions at a time.
 *
 *   state.json     the list, which is replaced whole; a folder that it omits is rubbish
 *   ID/NAME.war    the archive as it came (or NAME.jar)
 *   ID/webapp/     unpacked, with all that the app has written there
 *   ID/temp/       the app's temporary folder; ID is 0 for a folder app */
#pragma once

#include "config/config.h"
#include "deploy/drop.h"

struct version {
    int64_t id; /* from 1; 0 stands for the app's own folder */
    enum app_kind kind;
    int64_t size;
    int64_t deployed; /* microseconds since the epoch */
    uint64_t stamp;   /* of the file in webapps/ that it is a copy of */
    bool flushed;     /* its files would survive a power cut */
};

struct versions {
    const char *app;
    char *folder;
    GArray *kept; /* struct version, oldest first */
    int64_t current;
    int64_t last_id;
    bool stopped; /* by request, so it stays stopped after a restart */
};

/* Reads the list and removes the rubbish. `app` is borrowed. */
void versions_load(struct versions *versions, const char *apps_folder, const char *app);
void versions_clear(struct versions *versions);

/* NULL if there is none. Valid until the next change. */
struct version *versions_find(const struct versions *versions, int64_t id);

/* Copies an archive in, or moves it if `move`, and unpacks it. It is not on the list yet. */
bool versions_prepare(struct versions *versions, const char *archive, enum app_kind kind, bool move,
                      const struct limit_settings *limits, struct version *out, struct error *err);

/* Removes a prepared version, unless it is on the list. */
void versions_discard(struct versions *versions, const struct version *version);

/* Lists a version as the current one, keeps the newest `others` besides, and saves. */
void versions_commit(struct versions *versions, const struct version *version, int64_t others);

/* A failure is logged: the drop folder holds the truth, so it costs at most a redeploy. */
bool versions_save(const struct versions *versions);

/* Removes the list and all the files. */
void versions_forget(struct versions *versions);

/* Paths for g_free. The root is what a webapp is opened from. */
char *version_archive(const struct versions *versions, const struct version *version);
char *version_root(const struct versions *versions, const struct version *version);
char *version_temp(const struct versions *versions, const struct version *version);
