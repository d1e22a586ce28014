/* jar_folders.h: the folders under META-INF/resources of an app's jars. Jars need not list their
 * directories, so a folder is known by what lies in it. The index is built at first use and lasts
 * as long as the app. Safe on any thread. */
#pragma once

#include "hostel/str.h"
#include "webapp/webapp.h"

#define JAR_RESOURCES "META-INF/resources"

struct jar_folder {
    const struct entry *entry; /* the first below it */
    GArray *files, *folders;   /* struct str: the paths of its children; files may repeat */
};

/* `path` has no slash at its end, so the root is "". NULL if no jar has the folder. */
const struct jar_folder *jar_folder_find(const struct webapp *app, struct str path);
