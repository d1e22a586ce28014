/* peer.h: the C side of one WebAppClassLoader. It lives until that object has been collected, so
 * Java may hold its address. For host/jvm only. */
#pragma once

#include <stdatomic.h>

#include "hostel/loader.h"
#include "jvm/bridge.h"

struct peer {
    struct loader *loader; /* referenced */
    char *app;             /* NULL for a shared loader */
    uint64_t id;
    jweak weak;
    _Atomic uint32_t *loaded; /* how many classes each source has supplied */
    /* The rest is guarded by peers_lock. */
    jobject strong;      /* NULL once released */
    int64_t released_at; /* microseconds since the epoch; 0 until its clean-up is done */
    int survived;        /* collections that were prompted since */
};

/* No app code runs under this lock. */
extern GRecMutex peers_lock;

/* Every peer, oldest first. */
extern GQueue peers;

extern jclass peer_class;

/* Binds WebAppClassLoader's natives. */
bool peer_bind(JNIEnv *env, struct error *err);

/* A local reference to the Java loader of any loader, made if need be. NULL for the bootstrap
 * loader, and with an exception pending. */
jobject peer_java_loader(JNIEnv *env, struct loader *loader);

/* The peer of a Java loader, which the caller must keep alive; NULL if it is not one of ours. */
struct peer *peer_of(JNIEnv *env, jobject java_loader);

/* The peer of the app that a Java loader is, or descends from; else NULL. */
struct peer *peer_of_app(JNIEnv *env, jobject java_loader);

/* A local reference; NULL at the top. */
jobject peer_parent_loader(JNIEnv *env, jobject java_loader);

/* Frees a peer whose Java loader is gone. Needs the lock. */
void peer_free(JNIEnv *env, struct peer *peer);

/* unloading.c: undoes what pins the Java loader of a peer that was released, then watches it. */
void peer_retire(JNIEnv *env, struct peer *peer, jobject java_loader);
