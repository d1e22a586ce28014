#include "admin/describe.h"

#include <inttypes.h>

#include "hostel/bundle.h"

json_t *describe_loader(const struct loader *loader) {
    uintptr_t address = (uintptr_t)loader;
    uint64_t id = str_hash((struct str){(const char *)&address, sizeof address});
    return json_pack("{s:o, s:o, s:s}", "id", json_sprintf("%" PRIx64, id >> 16), "name",
                     json_text(loader->name), "kind", loader_kind_name(loader->kind));
}

json_t *describe_source(const struct source *source, struct arena *arena) {
    struct library library =
        source->kind == SOURCE_JAR ? source_library(source, arena) : (struct library){0};
    return json_pack("{s:o, s:o, s:o, s:o}", "name", json_text(source->name), "path",
                     json_text(source->path), "library", json_text(library.name), "version",
                     json_text(library.version));
}

struct loader *call_loader(const struct call *call) {
    const struct instance *running = call_running(call);
    return running ? running->webapp->loader : NULL;
}

GPtrArray *loaders_in_reach(const struct loader *loader, struct arena *arena) {
    GPtrArray *loaders = ARENA_OWN(arena, g_ptr_array_new(), g_ptr_array_unref);
    for (const struct loader *above = loader; above; above = above->parent)
        g_ptr_array_add(loaders, (void *)above);
    size_t count;
    const struct wire *wires = loader_wires(loader, arena, &count);
    for (size_t i = 0; i < count; i++)
        if (!g_ptr_array_find(loaders, wires[i].provider, NULL))
            g_ptr_array_add(loaders, wires[i].provider);
    return loaders;
}
