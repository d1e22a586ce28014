#include "context/injection.h"

#include "hostel/loader.h"

static const char *const annotations[] = {
    "/annotation/Resource;",
    "/annotation/PostConstruct;",
    "/annotation/PreDestroy;",
};

/* A class that no source holds was made at run time, and only reflection can tell. */
static bool may_be_annotated(const struct webapp *app, const char *class_name,
                             struct arena *arena) {
    char *path = g_strdelimit(arena_strdup(arena, class_name), ".", '/');
    struct found found = loader_find_class(app->loader, str_from(path), NULL);
    struct bytes bytes;
    if (!found.entry || !entry_read(found.entry, arena, &bytes, &(struct error){0}))
        return true;
    for (size_t i = 0; i < G_N_ELEMENTS(annotations); i++)
        if (memmem(bytes.data, bytes.len, annotations[i], strlen(annotations[i])))
            return true;
    return false;
}

bool injection_describe(const struct webapp *app, const char *class_name, struct arena *arena,
                        GPtrArray *answer) {
    const char *post_construct = params_get(app->post_construct, class_name);
    const char *pre_destroy = params_get(app->pre_destroy, class_name);
    g_ptr_array_add(answer, (char *)post_construct);
    g_ptr_array_add(answer, (char *)pre_destroy);
    bool declared = post_construct || pre_destroy;
    for (size_t i = 0; i < app->naming->len; i++) {
        const struct naming_entry *entry = app->naming->pdata[i];
        for (size_t j = 0; j < entry->targets->len; j++) {
            const struct injection_target *target = entry->targets->pdata[j];
            if (strcmp(target->class_name, class_name) != 0)
                continue;
            g_ptr_array_add(answer, (char *)target->member);
            g_ptr_array_add(answer, (char *)entry->name);
            declared = true;
        }
    }
    return declared || may_be_annotated(app, class_name, arena);
}
