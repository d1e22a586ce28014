/* hostel cache-classes: the build and the packages run it, so that even a first start is quick. */
#include "cli/commands.h"
#include "jvm/class_cache.h"
#include "jvm/runtime.h"

int command_cache_classes(int argc, char **argv) {
    cli_parse_options((GOptionEntry[]){{0}}, &argc, &argv);
    if (argc > 1)
        return cli_usage_error("it takes no operands");
    struct error err = {0};
    g_autofree char *empty_base = runtime_java_path("");
    struct runtime *runtime = runtime_open(&(struct config){.base = empty_base}, &err);
    bool made = runtime && class_cache_make_facade(runtime, &err);
    runtime_close(runtime);
    return made ? EXIT_FINE : cli_fail(&err);
}
