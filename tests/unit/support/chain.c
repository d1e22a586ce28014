#include "support/chain.h"

#include <criterion/criterion.h>

static GSList *made;

const struct test_entry *chain_files(const char *const *names) {
    size_t count = g_strv_length((char **)names);
    struct test_entry *entries = ARENA_ARRAY(test_arena(), struct test_entry, count + 1);
    for (size_t i = 0; i < count; i++)
        entries[i].name = names[i];
    return entries;
}

static struct loader *keep(struct loader *loader, const struct error *err) {
    cr_assert_not_null(loader, "%s", err->message);
    made = g_slist_prepend(made, loader);
    return loader;
}

struct loader *chain_add(const struct loader_spec *spec) {
    struct error err = {0};
    return keep(loader_new(spec, &err), &err);
}

struct loader *chain_of(struct loader *parent, const char *class_path) {
    struct error err = {0};
    return keep(loader_new_class_path(class_path, parent, test_jdk_home(), &err), &err);
}

void chain_free(void) {
    g_slist_free_full(g_steal_pointer(&made), (GDestroyNotify)loader_unref);
}

struct loader *chain_common(const struct test_entry *entries) {
    struct error err = {0};
    struct jdk *jdk = jdk_open(test_jdk_home(), &err);
    cr_assert_not_null(jdk, "%s", err.message);
    const struct source_spec own[] = {
        {test_jar("system/facade.jar",
                  FILES("hostel/Facade.class", "META-INF/services/hostel.Service")),
         .group = GROUP_HOST},
        {test_jar("system/jakarta.jar", FILES("jakarta/servlet/Servlet.class")),
         .group = GROUP_JAKARTA_API},
        {test_jar("system/javax.jar", FILES("javax/servlet/Servlet.class")),
         .group = GROUP_JAVAX_API},
    };
    struct loader *system =
        chain_add(&(struct loader_spec){.name = "system",
                                        .kind = LOADER_SYSTEM,
                                        .sees = GROUP_ALL,
                                        .parent = keep(loader_new_platform(jdk), &err),
                                        .sources = own,
                                        .source_count = G_N_ELEMENTS(own)});
    test_jar("common/common.jar", entries);
    return chain_add(&(struct loader_spec){.name = "common",
                                           .kind = LOADER_COMMON,
                                           .sees = GROUP_BOTH_APIS,
                                           .parent = system,
                                           .jar_folder = test_path("common")});
}

const char *chain_class(const struct loader *loader, const char *name) {
    struct found found = loader_find_class(loader, str_from(name), NULL);
    g_autoptr(GArray) trail = g_array_new(FALSE, FALSE, sizeof(struct trail_step));
    cr_assert_eq(loader_find_class(loader, str_from(name), trail).entry, found.entry,
                 "asking for a trail changed the answer for %s", name);
    return found.loader ? arena_printf(test_arena(), "%s %s %s", found.loader->name,
                                       found.entry->source->name, reason_name(found.reason))
                        : "none";
}

const char *chain_trail(const struct loader *loader, const char *name) {
    g_autoptr(GArray) trail = g_array_new(FALSE, FALSE, sizeof(struct trail_step));
    loader_find_class(loader, str_from(name), trail);
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < trail->len; i++) {
        const struct trail_step *step = &g_array_index(trail, struct trail_step, i);
        g_string_append_printf(text, "%s%s ", i ? ", " : "", step->loader->name);
        if (step->entry)
            g_string_append_printf(text, "%s ", step->entry->source->name);
        g_string_append(text, outcome_name(step->outcome));
    }
    return arena_strdup(test_arena(), text->str);
}

const char *chain_resources(const struct loader *loader, const char *name) {
    g_autoptr(GArray) all = loader_find_resources(loader, str_from(name));
    const struct found *copies = (const struct found *)all->data;
    cr_assert_eq(loader_find_resource(loader, str_from(name), NULL).entry,
                 all->len ? copies[0].entry : NULL, "the first of %s is not the first of all",
                 name);
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < all->len; i++)
        g_string_append_printf(text, "%s%s", i ? " " : "", copies[i].entry->source->name);
    return arena_strdup(test_arena(), text->str);
}

const char *chain_text(const struct entry *entry) {
    struct bytes content;
    struct error err = {0};
    cr_assert_not_null(entry);
    cr_assert(entry_read(entry, test_arena(), &content, &err), "%s", err.message);
    return arena_cstr(test_arena(), str_from_bytes(content));
}
