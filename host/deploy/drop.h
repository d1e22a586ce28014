/* drop.h: the drop folder, webapps/. What lies there is what the user wants served, so a change
 * to it is the commit point of every deploy and undeploy. Safe on any thread. */
#pragma once

#include <glib.h>
#include <stdint.h>

#include "hostel/error.h"

/* If one name has several, the later kind wins. */
enum app_kind { APP_FOLDER, APP_JAR, APP_WAR };

/* "folder", "jar" or "war"; the last two are also the endings. */
const char *app_kind_name(enum app_kind kind);

/* One app's file or folder, as it was when it was looked at. */
struct drop {
    enum app_kind kind;
    char *path;       /* NULL if the app has none */
    uint64_t stamp;   /* never 0; differs after any change that may call for a redeploy */
    int64_t modified; /* of an archive's content, in microseconds since the epoch */
    int64_t changed;  /* the same, but cannot be set back; of a folder, of its newest code */
};

void drop_clear(struct drop *drop);

/* The app that a name in the drop folder would belong to, for g_free; NULL if it is hidden. */
char *drop_app_name(const char *file_name);

/* The names of the apps in the folder, each once. What cannot be an app is named in the log. */
GPtrArray *drop_list(const char *webapps, struct error *err);

/* Fails only if the folder cannot be read, which says nothing about the app. */
bool drop_find(const char *webapps, const char *app, struct drop *out, struct error *err);

bool drop_has(const char *webapps, const char *app);

/* Takes the stamp and times of `drop->path` anew. */
void drop_restamp(struct drop *drop);

/* Copies an archive durably to a hidden file in the folder, and returns its path for g_free. */
char *drop_stage(const char *webapps, const char *archive, struct error *err);

/* Renames the staged file to be the app's archive, and retires whatever else had its name. */
bool drop_publish(const char *webapps, const char *app, enum app_kind kind, const char *staged,
                  struct drop *out, struct error *err);

/* Moves all that has the app's name to .retired/ in the folder. */
bool drop_retire(const char *webapps, const char *app, struct error *err);

/* Removes the staged files that a crash left. */
void drop_sweep(const char *webapps);
