#include "classfile/samples.h"

#include <criterion/criterion.h>

#include "hostel/files.h"

struct loader *sample_loader(void) {
    static struct loader *loader;
    struct error err = {0};
    if (!loader)
        loader = loader_new_class_path(NULL, NULL, test_jdk_home(), &err);
    cr_assert_not_null(loader, "%s", err.message);
    return loader;
}

struct bytes sample_from_jdk(const char *name) {
    const struct entry *entry = loader_find_class(sample_loader(), str_from(name), NULL).entry;
    struct bytes bytes;
    struct error err = {0};
    cr_assert(entry && entry_read(entry, test_arena(), &bytes, &err), "%s %s", name, err.message);
    return bytes;
}

struct bytes sample_compiled(const char *name) {
    const char *javac = arena_printf(test_arena(), "%s/bin/javac", test_jdk_home());
    const char *command[] = {javac,
                             "--release",
                             "17",
                             "-g",
                             "-d",
                             test_path(""),
                             "tests/mutants/fixtures/modern/Shape.java",
                             NULL};
    int status = -1;
    g_spawn_sync(NULL, (char **)command, NULL, 0, NULL, NULL, NULL, NULL, &status, NULL);
    cr_assert_eq(status, 0);
    struct bytes bytes;
    struct error err = {0};
    const char *path = test_path(arena_printf(test_arena(), "modern/%s.class", name));
    cr_assert(file_read(test_arena(), path, 1 << 20, &bytes, &err), "%s", err.message);
    return bytes;
}
