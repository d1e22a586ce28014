/* One class file through the skim, the annotation reader, all three stages and the listing. */
#include <stdlib.h>

#include "hostel/listing.h"
#include "hostel/loader.h"
#include "hostel/skim.h"

static struct loader *loader;
static struct class_table *table;
static FILE *nowhere;

int LLVMFuzzerInitialize(int *argc G_GNUC_UNUSED, char ***argv G_GNUC_UNUSED) {
    struct error err = {0};
    loader = loader_new_class_path(NULL, NULL, getenv("JAVA_HOME"), &err);
    if (!loader)
        g_error("%s", err.message);
    nowhere = fopen("/dev/null", "we");
    return 0;
}

/* A table remembers each absent name, so now and then it is replaced. */
static void refresh_table(void) {
    static unsigned uses;
    if (uses++ % 10000)
        return;
    class_table_free(table);
    table = class_table_new(CLASSFILE_NEWEST_RELEASE);
}

static bool skim(struct arena *arena, struct bytes bytes, struct class_skim *out) {
    struct error err;
    if (!class_skim(arena, bytes, out, &err))
        return false;
    for (const struct annotation_use *use = out->annotations; use; use = use->next)
        annotation_read(arena, out, use, &err);
    return true;
}

static void verify(struct arena *arena, const struct classfile *file) {
    const struct class_fault *fault;
    const struct loaded_class *class =
        class_table_define(table, arena, loader, file->bytes, &fault);
    if (class)
        fault = verify_bytecode(arena, class, class_lookup_for(class));
    if (fault && !g_utf8_validate(fault->message, -1, NULL))
        abort();
    struct loaded_class unloaded = {.file = file, .loader = loader, .table = table};
    if (!class)
        class = &unloaded;
    listing_print(nowhere, listing_of_class(arena, class, class_lookup_for(class)));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    refresh_table();
    struct arena *arena = arena_new();
    struct bytes bytes = {data, size};
    struct class_skim outline;
    struct error err;
    bool skimmed = skim(arena, bytes, &outline);
    const struct classfile *file = classfile_parse(arena, bytes, CLASSFILE_NEWEST_RELEASE, &err);
    if (file && !(skimmed && str_equal(outline.name, file->name)))
        abort(); /* the skim must read all that the parser accepts */
    if (file)
        verify(arena, file);
    arena_free(arena);
    return 0;
}
