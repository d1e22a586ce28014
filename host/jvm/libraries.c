#include "jvm/libraries.h"

#include "hostel/loader.h"
#include "jvm/runtime.h"

static const struct {
    const char *name;
    const char *folder;
    const char *extra_jar;
    unsigned sees;
} libraries[LIBRARY_COUNT] = {
    [LIBRARY_JASPER_JAKARTA] = {"jasper (jakarta)", "jakarta/jasper", "ecj.jar",
                                GROUP_JAKARTA_API | GROUP_HOST},
    [LIBRARY_JASPER_JAVAX] = {"jasper (javax)", "javax/jasper", "ecj.jar",
                              GROUP_JAVAX_API | GROUP_HOST},
    [LIBRARY_POOL] = {"connection pool", "pool", NULL, GROUP_PUBLIC},
};

static const char *const lent_by_jasper[] = {"org/apache/el/", NULL};

/* A precompiled page must link to the engine that runs it, whatever its WAR bundles. */
static const char *const imposed_by_jasper[] = {
    "org/apache/jasper/runtime/",
    "org/apache/jasper/el/",
    "org/apache/jasper/JasperException",
    "org/apache/tomcat/InstanceManager",
    NULL,
};

/* The JDK loads a JNDI factory by name, through the thread's context loader. */
static const char *const lent_by_facade[] = {"hostel/naming/java/", NULL};

static GMutex lock;
static struct loader *parent;
static struct loader *built[LIBRARY_COUNT];

static struct loader *build(enum host_library library, struct error *err) {
    const char *extra_jar = libraries[library].extra_jar;
    g_autofree char *folder = runtime_java_path(libraries[library].folder);
    g_autofree char *extra = extra_jar ? runtime_java_path(extra_jar) : NULL;
    struct loader_spec spec = {
        .name = libraries[library].name,
        .kind = LOADER_PLAIN,
        .policy = POLICY_PARENT_FIRST,
        .sees = libraries[library].sees,
        .parent = parent,
        .sources = &(struct source_spec){.path = extra},
        .source_count = extra ? 1 : 0,
        .jar_folder = folder,
    };
    return loader_new(&spec, err);
}

struct loader *libraries_loader(enum host_library library, struct error *err) {
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    if (!built[library])
        built[library] = build(library, err);
    return built[library];
}

/* A library that cannot be built is a miss here, and an error where it is asked for by name. */
static struct loader *provide_library(void *library) {
    return libraries_loader(GPOINTER_TO_INT(library), &(struct error){0});
}

static struct loader *provide_itself(void *loader) {
    return loader;
}

void libraries_lend(struct loader *app, bool javax) {
    struct loader *system = app;
    while (system && system->kind != LOADER_SYSTEM)
        system = system->parent;
    if (!system)
        return;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    if (!parent)
        parent = loader_ref(system);
    enum host_library jasper = javax ? LIBRARY_JASPER_JAVAX : LIBRARY_JASPER_JAKARTA;
    loader_add_override(app, imposed_by_jasper, provide_library, GINT_TO_POINTER(jasper));
    loader_add_fallback(app, lent_by_jasper, provide_library, GINT_TO_POINTER(jasper));
    loader_add_fallback(app, lent_by_facade, provide_itself, system);
}
