#include "deploy/names.h"

#include <glib.h>

#include "hostel/str.h"

enum { LONGEST_NAME = 200 }; /* leaves room for an ending and a time in a file's name */

bool app_name_check(const char *name, struct error *err) {
    if (!*name || strlen(name) > LONGEST_NAME || !g_utf8_validate(name, -1, NULL))
        return error_set(err, "an app's name must be 1 to %d bytes of UTF-8", LONGEST_NAME);
    for (const char *letter = name; *letter; letter++)
        if (g_ascii_iscntrl(*letter) || *letter == '/' || *letter == '\\')
            return error_set(err, "an app's name cannot hold slashes or control characters; "
                                  "the app for /a/b is named a#b");
    for (struct str rest = str_from(name); rest.data;) {
        struct str part = str_split(&rest, '#');
        if (part.len == 0 || part.data[0] == '.')
            return error_set(err, "no part of an app's name can be empty or start with a dot");
        if (str_equal_nocase(part, STR("WEB-INF")) || str_equal_nocase(part, STR("META-INF")))
            return error_set(err, "an app cannot be named %.*s", STR_ARG(part));
    }
    return true;
}

char *app_context_path(const char *name) {
    if (strcmp(name, "ROOT") == 0)
        return g_strdup("");
    return g_strdelimit(g_strconcat("/", name, NULL), "#", '/');
}

char *app_name_of_path(const char *context_path) {
    const char *path = context_path + (context_path[0] == '/');
    return *path ? g_strdelimit(g_strdup(path), "/", '#') : g_strdup("ROOT");
}
