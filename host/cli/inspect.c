/* hostel inspect: one class, given by name or as a file. */
#include "cli/commands.h"
#include "hostel/files.h"
#include "hostel/listing.h"
#include "verify/inputs.h"

static bool is_file_name(const char *wanted) {
    return g_str_has_suffix(wanted, ".class") || g_file_test(wanted, G_FILE_TEST_IS_REGULAR);
}

/* The current folder may be large, so it is indexed only if the class is there. */
static const char *default_class_path(const char *wanted) {
    g_autofree char *name = g_strdelimit(g_strdup(wanted), ".", '/');
    g_autofree char *path = g_strconcat(name, ".class", NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS) ? "." : NULL;
}

static bool read_class(const char *wanted, const struct loader *loader, struct arena *arena,
                       struct bytes *out, struct error *err) {
    if (is_file_name(wanted))
        return file_read(arena, wanted, CLASSFILE_SIZE_LIMIT, out, err);
    char *name = g_strdelimit(arena_strdup(arena, wanted), ".", '/');
    const struct entry *entry = loader_find_class(loader, str_from(name), NULL).entry;
    if (!entry)
        return error_set(err, "there is no class %s on the class path or in the JDK", wanted);
    return entry_read(entry, arena, out, err);
}

/* A class whose supertypes are absent or wrong is still shown. */
static int show(struct arena *arena, struct loader *loader, const struct classfile *file) {
    struct class_table *shared = ARENA_OWN(arena, class_table_new(file->release), class_table_free);
    struct unit unit = {.loader = loader};
    struct class_table *table =
        ARENA_OWN(arena, class_table_view(shared, unit_find, &unit), class_table_free);
    const struct class_fault *fault;
    const struct loaded_class *class =
        class_table_define(table, arena, loader, file->bytes, &fault);
    struct loaded_class unloaded = {.file = file, .loader = loader, .table = table};
    if (!class)
        class = &unloaded;
    const struct class_listing *listing = listing_of_class(arena, class, class_lookup_for(class));
    listing_print(stdout, listing);
    if (fault)
        printf("\nThis class cannot be loaded. %s: %s\n", fault->kind, fault->message);
    bool sound = !fault || fault->absent.data;
    for (size_t i = 0; i < file->method_count; i++)
        sound &= !listing->methods[i].fault;
    return sound ? EXIT_FINE : EXIT_FAULT;
}

int command_inspect(int argc, char **argv) {
    g_autofree char *class_path = NULL;
    const GOptionEntry options[] = {
        {"classpath", 0, 0, G_OPTION_ARG_FILENAME, &class_path,
         "Jars and folders that hold the class and those that it needs (default: .)", "CP"},
        {0}};
    cli_parse_options(options, &argc, &argv);
    if (argc != 2)
        return cli_usage_error("name one class or class file");
    struct error err = {0};
    struct loader *loader =
        inputs_open_class_path(class_path ? class_path : default_class_path(argv[1]), &err);
    if (!loader)
        return cli_fail(&err);
    struct arena *arena = arena_new();
    struct bytes bytes;
    const struct classfile *file = NULL;
    if (read_class(argv[1], loader, arena, &bytes, &err))
        file = classfile_parse(arena, bytes, jdk_release(loader->jdk), &err);
    if (!file && err.kind)
        error_prefix(&err, "%s: %s", argv[1], err.kind);
    int status = file ? show(arena, loader, file) : cli_fail(&err);
    arena_free(arena);
    loader_unref(loader);
    return status;
}
