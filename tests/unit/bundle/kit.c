#include "bundle/kit.h"

#include <unistd.h>

struct bundles *kit_bundles;
struct loader *kit_common;
enum loader_policy kit_policy = POLICY_CHILD_FIRST;
GPtrArray *kit_retired;
struct error kit_error;

static void note_retired(struct loader *loader) {
    g_ptr_array_add(kit_retired, arena_strdup(test_arena(), loader->name));
}

void kit_start(void) {
    kit_common = chain_common(FILES("common/Shared.class", "boot/Helper.class"));
    kit_retired = g_ptr_array_new();
    kit_bundles = bundles_new(
        &(struct bundles_spec){kit_common, test_path("bundles"), test_path("store"),
                               (const char *[]){"boot", "javax.crypto.*"}, 2, note_retired, NULL});
}

void kit_end(void) {
    chain_free();
    bundles_free(kit_bundles);
    g_ptr_array_unref(kit_retired);
}

static const char *write_jar(const char *path, const char *manifest,
                             const struct test_entry *entries) {
    g_autoptr(GArray) all = g_array_new(TRUE, TRUE, sizeof(struct test_entry));
    g_array_append_vals(all, &(struct test_entry)TEXT_ENTRY(MANIFEST_PATH, manifest), 1);
    for (; entries && entries->name; entries++)
        g_array_append_vals(all, entries, 1);
    return test_jar(path, (const struct test_entry *)all->data);
}

void kit_put(const char *name, const char *version, const char *headers,
             const struct test_entry *entries) {
    const char *path = arena_printf(test_arena(), "bundles/%s-%s.jar", name, version);
    write_jar(path,
              arena_printf(test_arena(), "Bundle-SymbolicName: %s\nBundle-Version: %s\n%s\n", name,
                           version, headers),
              entries);
}

void kit_remove(const char *file) {
    cr_assert_eq(unlink(test_path(arena_printf(test_arena(), "bundles/%s", file))), 0);
}

const char *kit_update(void) {
    g_autoptr(GPtrArray) rewired = g_ptr_array_new_with_free_func(g_free);
    if (!bundles_update(kit_bundles, rewired, &kit_error))
        return arena_printf(test_arena(), "refused: %s", kit_error.message);
    g_ptr_array_add(rewired, NULL);
    return arena_own(test_arena(), g_strjoinv(" ", (char **)rewired->pdata), g_free);
}

const struct bundle_status *kit_status(const char *file) {
    struct arena *arena = arena_new();
    struct bundle_status *copy = NULL;
    size_t count;
    const struct bundle_status *list = bundles_list(kit_bundles, arena, &count);
    for (size_t i = 0; i < count && !copy; i++) {
        if (strcmp(list[i].file, file) == 0) {
            copy = ARENA_NEW(test_arena(), struct bundle_status);
            copy->loader = list[i].loader;
            copy->failure = arena_strdup(test_arena(), list[i].failure);
            copy->activator = arena_strdup(test_arena(), list[i].activator);
        }
    }
    arena_free(arena); /* so that the test holds no reference */
    cr_assert_not_null(copy, "%s is not listed", file);
    return copy;
}

struct loader *kit_loader(const char *file) {
    const struct bundle_status *status = kit_status(file);
    cr_assert_not_null(status->loader, "%s: %s", file, status->failure);
    return status->loader;
}

struct loader *kit_app(const char *name, const char *headers, const char *imports,
                       const struct test_entry *entries) {
    static int serial;
    struct source_spec jar = {
        .path = write_jar(arena_printf(test_arena(), "app%d/app.jar", serial++), headers, entries)};
    struct loader *app = chain_add(&(struct loader_spec){.name = name,
                                                         .kind = LOADER_WEBAPP,
                                                         .policy = kit_policy,
                                                         .sees = GROUP_JAKARTA_API,
                                                         .parent = kit_common,
                                                         .sources = &jar,
                                                         .source_count = 1});
    return bundles_join(kit_bundles, app, app->sources->manifest, &imports, imports != NULL,
                        &kit_error)
               ? app
               : NULL;
}
