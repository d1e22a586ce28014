#include "jvm/census.h"

#include "jvm/peer.h"

struct census {
    struct arena *arena;
    jvmtiEnv *tool;     /* its tag on a Java loader is the address of the live_loader */
    GPtrArray *loaders; /* the first is the bootstrap loader */
};

/* getName can be overridden, so the field is read. */
static const char *given_name(JNIEnv *env, jobject loader, struct arena *arena) {
    jclass type = (*env)->FindClass(env, "java/lang/ClassLoader");
    jfieldID field = (*env)->GetFieldID(env, type, "name", "Ljava/lang/String;");
    return jvm_text(env, arena, (*env)->GetObjectField(env, loader, field)).data;
}

static struct live_loader *enter(JNIEnv *env, struct census *census, jobject loader) {
    if (!loader)
        return census->loaders->pdata[0];
    jlong tag = 0;
    (*census->tool)->GetTag(census->tool, loader, &tag);
    if (tag)
        return jvm_pointer(tag);

    (*env)->PushLocalFrame(env, 8);
    struct live_loader *live = ARENA_NEW(census->arena, struct live_loader);
    live->parent = enter(env, census, peer_parent_loader(env, loader));
    live->type =
        arena_own(census->arena, jvm_class_name((*env)->GetObjectClass(env, loader)), g_free);
    live->name = given_name(env, loader, census->arena);
    live->app = live->parent->app;
    live->stopped = live->parent->stopped;
    if (g_str_equal(live->type, "jdk.internal.loader.ClassLoaders$AppClassLoader"))
        live->name = "system";
    struct peer *peer = peer_of(env, loader);
    if (peer) {
        g_autoptr(GRecMutexLocker) held = g_rec_mutex_locker_new(&peers_lock);
        live->loader = ARENA_OWN(census->arena, loader_ref(peer->loader), loader_unref);
        live->name = peer->loader->name;
        live->app = arena_strdup(census->arena, peer->app);
        live->id = peer->id;
        live->stopped = !peer->strong;
    }
    (*census->tool)->SetTag(census->tool, loader, jvm_handle(live));
    g_ptr_array_add(census->loaders, live);
    (*env)->PopLocalFrame(env, NULL);
    return live;
}

static void count_class(JNIEnv *env, jclass type, jobject loader, void *census) {
    (void)type;
    enter(env, census, loader)->classes++;
}

const struct live_loader *const *census_loaders(struct arena *arena, size_t *count) {
    JNIEnv *env = jvm_env();
    struct census census = {arena, jvm_new_tool(),
                            ARENA_OWN(arena, g_ptr_array_new(), g_ptr_array_unref)};
    (*census.tool)->AddCapabilities(census.tool, &(jvmtiCapabilities){.can_tag_objects = 1});
    struct live_loader *bootstrap = ARENA_NEW(arena, struct live_loader);
    bootstrap->name = "bootstrap";
    g_ptr_array_add(census.loaders, bootstrap);

    g_rec_mutex_lock(&peers_lock);
    for (GList *link = peers.head; link; link = link->next) {
        jobject loader = (*env)->NewLocalRef(env, ((struct peer *)link->data)->weak);
        enter(env, &census, loader);
        (*env)->DeleteLocalRef(env, loader);
    }
    g_rec_mutex_unlock(&peers_lock);
    internals_each_class(env, count_class, &census);
    (*census.tool)->DisposeEnvironment(census.tool);
    *count = census.loaders->len;
    return (const struct live_loader *const *)census.loaders->pdata;
}

int64_t census_source_classes(const struct loader *loader, size_t position) {
    g_autoptr(GRecMutexLocker) held = g_rec_mutex_locker_new(&peers_lock);
    const struct peer *peer = loader->user_data;
    return peer ? peer->loaded[position] : 0;
}

int64_t census_classes(const struct loader *loader) {
    int64_t total = 0;
    for (size_t i = 0; i < loader->source_count; i++)
        total += census_source_classes(loader, i);
    return total;
}

enum class_phase census_phase(struct loader *loader, struct str name) {
    JNIEnv *env = jvm_env();
    bool builtin = loader->kind == LOADER_BOOTSTRAP || loader->kind == LOADER_PLATFORM ||
                   loader->kind == LOADER_SYSTEM;
    if (!builtin && !loader->user_data)
        return PHASE_NOT_LOADED;
    (*env)->PushLocalFrame(env, 4);
    jobject java_loader = peer_java_loader(env, loader);
    jstring text = (*env)->ExceptionCheck(env) ? NULL : jvm_string(env, name);
    jclass type = text ? internals_loaded_class(env, java_loader, text) : NULL;
    (*env)->ExceptionClear(env);
    jint status = 0;
    bool loaded = type && !(*jvm_tool())->GetClassStatus(jvm_tool(), type, &status);
    (*env)->PopLocalFrame(env, NULL);
    if (status & JVMTI_CLASS_STATUS_ERROR)
        return PHASE_FAILED;
    if (status & JVMTI_CLASS_STATUS_INITIALIZED)
        return PHASE_INITIALISED;
    if (status & JVMTI_CLASS_STATUS_PREPARED)
        return PHASE_LINKED;
    return loaded ? PHASE_LOADED : PHASE_NOT_LOADED;
}

const char *census_phase_name(enum class_phase phase) {
    static const char *const names[] = {"not loaded", "loaded", "linked", "initialised", "failed"};
    return names[phase];
}
