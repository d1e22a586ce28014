#include "jvm/class_loader.h"

#include "jvm/peer.h"

GRecMutex peers_lock;
GQueue peers;
jclass peer_class;

static jobject builtin_loader(JNIEnv *env, const char *getter) {
    jmethodID method =
        jvm_static_method(env, peer_class, false, getter, "()Ljava/lang/ClassLoader;");
    jobject loader = (*env)->CallStaticObjectMethod(env, peer_class, method);
    return (*env)->ExceptionCheck(env) ? NULL : loader;
}

static void free_parts(struct peer *peer) {
    loader_unref(peer->loader);
    g_free(peer->app);
    g_free((void *)peer->loaded);
    g_free(peer);
}

/* Needs the lock. NULL with an exception pending. */
static struct peer *peer_new(JNIEnv *env, struct loader *loader, const char *app) {
    static uint64_t last_id;
    if ((*env)->PushLocalFrame(env, 8) != JNI_OK)
        return NULL;
    struct peer *peer = g_new(struct peer, 1);
    *peer = (struct peer){.loader = loader_ref(loader), .app = g_strdup(app), .id = ++last_id};
    peer->loaded = g_new0(_Atomic uint32_t, loader->source_count);

    jobject parent = peer_java_loader(env, loader->parent);
    jstring name = (*env)->ExceptionCheck(env) ? NULL : jvm_cstring(env, app ? app : loader->name);
    jobject object = NULL;
    if (name) {
        jmethodID create = jvm_static_method(
            env, peer_class, false, "create",
            "(JLjava/lang/String;ZLjava/lang/ClassLoader;I)Ljava/lang/ClassLoader;");
        object = (*env)->CallStaticObjectMethod(env, peer_class, create, jvm_handle(peer), name,
                                                app != NULL, parent, (jint)loader->source_count);
    }
    if (!(*env)->ExceptionCheck(env) && object) {
        peer->strong = (*env)->NewGlobalRef(env, object);
        peer->weak = (*env)->NewWeakGlobalRef(env, object);
        g_queue_push_tail(&peers, peer);
        loader->user_data = peer;
    } else {
        free_parts(g_steal_pointer(&peer));
    }
    (*env)->PopLocalFrame(env, NULL);
    return peer;
}

void peer_free(JNIEnv *env, struct peer *peer) {
    if (peer->loader->user_data == peer)
        peer->loader->user_data = NULL;
    g_queue_remove(&peers, peer);
    (*env)->DeleteWeakGlobalRef(env, peer->weak);
    free_parts(peer);
}

jobject peer_java_loader(JNIEnv *env, struct loader *loader) {
    if (loader->kind == LOADER_BOOTSTRAP)
        return NULL;
    if (loader->kind == LOADER_PLATFORM)
        return builtin_loader(env, "getPlatformClassLoader");
    if (loader->kind == LOADER_SYSTEM)
        return builtin_loader(env, "getSystemClassLoader");
    g_autoptr(GRecMutexLocker) held = g_rec_mutex_locker_new(&peers_lock);
    struct peer *peer = loader->user_data;
    jobject object = peer ? (*env)->NewLocalRef(env, peer->weak) : NULL;
    if (object)
        return object;
    peer = peer_new(env, loader, NULL);
    return peer ? (*env)->NewLocalRef(env, peer->strong) : NULL;
}

struct peer *peer_of(JNIEnv *env, jobject java_loader) {
    if (!java_loader || !(*env)->IsInstanceOf(env, java_loader, peer_class))
        return NULL;
    jfieldID field = (*env)->GetFieldID(env, peer_class, "peer", "J");
    struct peer *peer = jvm_pointer((*env)->GetLongField(env, java_loader, field));
    /* A throwaway copy borrows the peer of its original. */
    return (*env)->IsSameObject(env, peer->weak, java_loader) ? peer : NULL;
}

jobject peer_parent_loader(JNIEnv *env, jobject java_loader) {
    return jvm_ask(env, java_loader, "getParent", "()Ljava/lang/ClassLoader;");
}

struct peer *peer_of_app(JNIEnv *env, jobject java_loader) {
    struct peer *peer = peer_of(env, java_loader);
    if (!java_loader || (peer && peer->app))
        return peer;
    jobject parent = peer_parent_loader(env, java_loader);
    peer = peer_of_app(env, parent);
    (*env)->DeleteLocalRef(env, parent);
    return peer;
}

jobject class_loader_open(JNIEnv *env, struct loader *loader, const char *app, struct error *err) {
    g_rec_mutex_lock(&peers_lock);
    struct peer *peer = loader->user_data;
    if (!peer || !peer->strong)
        peer = peer_new(env, loader, app);
    jobject object = peer ? peer->strong : NULL;
    g_rec_mutex_unlock(&peers_lock);
    jvm_check(env, err);
    return object;
}

void class_loader_release(JNIEnv *env, struct loader *loader) {
    g_rec_mutex_lock(&peers_lock);
    struct peer *peer = loader->user_data;
    jobject object = peer ? g_steal_pointer(&peer->strong) : NULL;
    g_rec_mutex_unlock(&peers_lock);
    if (!object)
        return;
    peer_retire(env, peer, object);
    (*env)->DeleteGlobalRef(env, object);
}
