#include "statics/listing.h"

#include "http/uri.h"
#include "webapp/mapping.h"
#include "webapp/resources.h"

bool listing_is_wanted(const struct servlet_def *servlet) {
    return str_equal_nocase(str_from(params_get(servlet->component.params, "listings")),
                            STR("true"));
}

static void append_markup(GString *page, const char *format, const char *first,
                          const char *second) {
    g_autofree char *valid_first = g_utf8_make_valid(first, -1);
    g_autofree char *valid_second = g_utf8_make_valid(second, -1);
    g_autofree char *markup = g_markup_printf_escaped(format, valid_first, valid_second);
    g_string_append(page, markup);
}

struct str listing_page(const struct webapp *app, struct arena *arena, struct str path) {
    struct web_resource folder;
    if (!webapp_find_resource(app, arena, path, &folder) ||
        webapp_path_is_private(str_from(folder.path)))
        return (struct str){0};
    g_autoptr(GString) page = g_string_new("<!DOCTYPE html>\n");
    append_markup(page, "<title>%s</title>\n<h1>%s</h1>\n<ul>\n", folder.path, folder.path);
    size_t start = strlen(folder.path);
    if (start > 1)
        g_string_append(page, "<li><a href=\"../\">../</a>\n");
    const GPtrArray *paths = webapp_resource_paths(app, arena, path);
    for (size_t i = 0; paths && i < paths->len; i++) {
        const char *child = paths->pdata[i];
        /* With "./" a name that holds a colon is no scheme. */
        if (!webapp_path_is_private(str_from(child)))
            append_markup(page, "<li><a href=\"./%s\">%s</a>\n",
                          arena_cstr(arena, uri_encode_path(arena, str_from(child + start))),
                          child + start);
    }
    return arena_copy(arena, str_from(g_string_append(page, "</ul>\n")->str));
}
