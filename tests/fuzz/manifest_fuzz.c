/* Manifests, and the OSGi headers in them. */
#include "bundle/wiring.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_text(const char *text) {
    if (text && !g_utf8_validate(text, -1, NULL))
        g_error("a header is not valid UTF-8");
}

static void describe_as_bundle(const struct manifest *manifest) {
    const struct source jar = {.kind = SOURCE_JAR, .name = "fuzz-1.jar", .manifest = manifest};
    struct bundle *bundle = bundle_new(jar.name);
    bundle->file = jar.name;
    struct error err = {0};
    if (bundle_describe_jar(bundle, &jar, &err)) {
        EACH (const struct requirement, requirement, bundle->requirements) {
            check_text(version_range_text(bundle->arena, &requirement->range));
            if (bundle->exports->len > 0)
                requirement_mismatch(requirement, bundle->exports->pdata[0], bundle);
        }
        wiring_free(wiring_new(bundle, NULL));
    }
    bundle_unref(bundle);
    bundle_unref(bundle_describe_app("fuzz", manifest, NULL, 0, &err));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct arena *arena = arena_new();
    struct error err = {0};
    const struct manifest *manifest = manifest_parse(arena, (struct bytes){data, size}, &err);
    check_text(manifest_get(manifest, "Class-Path"));
    check_text(manifest_package(manifest, STR("a/b")).implementation_version);
    describe_as_bundle(manifest);
    arena_free(arena);
    return 0;
}
