#include "jvm/runtime.h"

#include <stdlib.h>

#include "hostel/bundle.h"
#include "hostel/loader.h"

enum { OLDEST_RELEASE = 17 };

static const struct {
    const char *name;
    enum source_group group;
} class_path[] = {
    {"hostel.jar", GROUP_HOST},
    {"jakarta/servlet-api.jar", GROUP_JAKARTA_API},
    {"jakarta/annotations-api.jar", GROUP_JAKARTA_API},
    {"jakarta/jsp-api.jar", GROUP_JAKARTA_API},
    {"jakarta/el-api.jar", GROUP_JAKARTA_API},
    {"javax/servlet-api.jar", GROUP_JAVAX_API},
    {"javax/annotations-api.jar", GROUP_JAVAX_API},
    {"javax/jsp-api.jar", GROUP_JAVAX_API},
    {"javax/el-api.jar", GROUP_JAVAX_API},
    /* Libraries such as Mojarra link to these, which every Tomcat has. */
    {"jakarta/websocket-api.jar", GROUP_JAKARTA_API},
    {"jakarta/websocket-client-api.jar", GROUP_JAKARTA_API},
    {"javax/websocket-api.jar", GROUP_JAVAX_API},
};

int runtime_jdk_release(const char *home) {
    g_autofree char *path = g_build_filename(home, "release", NULL);
    g_autofree char *text = NULL;
    static const char key[] = "JAVA_VERSION=\"";
    const char *line = g_file_get_contents(path, &text, NULL, NULL) ? strstr(text, key) : NULL;
    return line ? (int)strtol(line + strlen(key), NULL, 10) : 0;
}

/* `origin` says who named `home`. */
static char *accept_jdk(const char *home, const char *origin, struct error *err) {
    g_autofree char *real = realpath(home, NULL);
    if (!real) {
        error_set_errno(err, "no JDK at %s (from %s)", home, origin);
        return NULL;
    }
    int release = runtime_jdk_release(real);
    g_autofree char *library = g_build_filename(real, "lib/server/libjvm.so", NULL);
    if (release > 0 && release < OLDEST_RELEASE)
        error_set(err, "the JDK at %s (from %s) is too old: hostel needs %d or later", home, origin,
                  OLDEST_RELEASE);
    else if (!g_file_test(library, G_FILE_TEST_IS_REGULAR))
        error_set(err, "no JDK at %s (from %s): it has no lib/server/libjvm.so", home, origin);
    else
        return g_steal_pointer(&real);
    return NULL;
}

char *runtime_find_jdk(const char *configured, struct error *err) {
    if (configured)
        return accept_jdk(configured, "jvm.home", err);
    const char *variable = getenv("JAVA_HOME");
    if (variable && *variable)
        return accept_jdk(variable, "JAVA_HOME", err);
    g_autofree char *program = g_find_program_in_path("java");
    g_autofree char *real = program ? realpath(program, NULL) : NULL;
    if (!real) {
        error_set(err, "no JDK found: install one (%d or later), or set JAVA_HOME or jvm.home",
                  OLDEST_RELEASE);
        return NULL;
    }
    g_autofree char *home = g_canonicalize_filename("../..", real);
    return accept_jdk(home, "the java on PATH", err);
}

char *runtime_java_path(const char *name) {
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_canonicalize_filename("../java", program);
    /* A class-data archive serves only the very paths that it was made with. */
    g_autofree char *real = realpath(folder, NULL);
    return g_build_filename(real ? real : folder, name, NULL);
}

char **runtime_class_path(void) {
    g_autofree char *folder = runtime_java_path("");
    char **paths = g_new0(char *, G_N_ELEMENTS(class_path) + 1);
    for (size_t i = 0; i < G_N_ELEMENTS(class_path); i++)
        paths[i] = g_build_filename(folder, class_path[i].name, NULL);
    return paths;
}

static struct loader *open_system(struct jdk *jdk, struct error *err) {
    g_auto(GStrv) paths = runtime_class_path();
    struct source_spec sources[G_N_ELEMENTS(class_path)];
    for (size_t i = 0; i < G_N_ELEMENTS(class_path); i++)
        sources[i] = (struct source_spec){.path = paths[i], .group = class_path[i].group};
    struct loader_spec spec = {.name = "system",
                               .kind = LOADER_SYSTEM,
                               .sees = GROUP_ALL,
                               .parent = loader_new_platform(jdk),
                               .sources = sources,
                               .source_count = G_N_ELEMENTS(sources)};
    struct loader *system = loader_new(&spec, err);
    loader_unref(spec.parent);
    return system;
}

static struct loader *open_common(struct loader *system, const char *base, struct error *err) {
    g_autofree char *folder = g_build_filename(base, "lib", NULL);
    /* As in Tomcat, the folder itself comes first, for files such as logback.xml. */
    struct source_spec loose = {.path = folder};
    struct loader_spec spec = {.name = "common",
                               .kind = LOADER_COMMON,
                               .sees = GROUP_BOTH_APIS,
                               .parent = system,
                               .sources = &loose,
                               .source_count = g_file_test(folder, G_FILE_TEST_IS_DIR) ? 1 : 0,
                               .jar_folder = folder,
                               .follow_class_path = true};
    return loader_new(&spec, err);
}

struct runtime *runtime_open(const struct config *config, struct error *err) {
    struct runtime *runtime = g_new0(struct runtime, 1);
    runtime->jdk_home = runtime_find_jdk(config->jvm.home, err);
    runtime->jdk = runtime->jdk_home ? jdk_open(runtime->jdk_home, err) : NULL;
    runtime->system = runtime->jdk ? open_system(runtime->jdk, err) : NULL;
    runtime->common = runtime->system ? open_common(runtime->system, config->base, err) : NULL;
    if (runtime->common)
        return runtime;
    runtime_close(runtime);
    return NULL;
}

void runtime_close(struct runtime *runtime) {
    if (!runtime)
        return;
    bundles_free(runtime->bundles);
    loader_unref(runtime->common);
    loader_unref(runtime->system);
    g_free(runtime->jdk_home);
    g_free(runtime);
}
