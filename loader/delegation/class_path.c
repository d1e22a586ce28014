/* A loader from a class path, read as the java command reads one. */
#include <stdlib.h>

#include "delegation/internal.h"

/* An empty element is the current folder, and one that does not exist is passed over. */
static bool add_element(struct arena *arena, struct str element, GArray *specs, struct error *err) {
    if (str_equal(element, STR("*")) || str_ends_with(element, STR("/*"))) {
        element.len--;
        return loader_list_jars(arena, arena_printf(arena, "%.*s.", STR_ARG(element)), specs, err);
    }
    struct source_spec spec = {.path = element.len ? arena_cstr(arena, element) : "."};
    g_array_append_val(specs, spec);
    return true;
}

static bool read_class_path(struct arena *arena, const char *class_path, GArray *specs,
                            struct error *err) {
    for (struct str rest = str_from(class_path); rest.data;)
        if (!add_element(arena, str_split(&rest, ':'), specs, err))
            return false;
    struct source_spec *all = (struct source_spec *)specs->data;
    guint kept = 0;
    for (size_t i = 0; i < specs->len; i++) {
        char *real = realpath(all[i].path, NULL);
        if (real)
            all[kept++].path = arena_own(arena, real, free);
    }
    g_array_set_size(specs, kept);
    return true;
}

static struct loader *system_loader_of(const char *jdk_home, struct error *err) {
    struct jdk *jdk = jdk_open(jdk_home, err);
    if (!jdk)
        return NULL;
    struct loader *platform = loader_new_platform(jdk);
    struct loader *system = loader_new(
        &(struct loader_spec){.name = "system", .kind = LOADER_SYSTEM, .parent = platform}, err);
    loader_unref(platform);
    return system;
}

struct loader *loader_new_class_path(const char *class_path, struct loader *parent,
                                     const char *jdk_home, struct error *err) {
    parent = parent ? loader_ref(parent) : system_loader_of(jdk_home, err);
    struct arena *arena = arena_new();
    g_autoptr(GArray) specs = g_array_new(FALSE, FALSE, sizeof(struct source_spec));
    struct loader *loader = NULL;
    if (parent && read_class_path(arena, class_path, specs, err))
        loader = loader_new(&(struct loader_spec){.name = "application",
                                                  .parent = parent,
                                                  .sources = (struct source_spec *)specs->data,
                                                  .source_count = specs->len,
                                                  .follow_class_path = true},
                            err);
    arena_free(arena);
    loader_unref(parent);
    return loader;
}
