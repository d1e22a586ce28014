#include "context/live.h"

#include <pthread.h>

#include "jvm/jvm.h"
#include "webapp/webapp.h"

/* Writers go first, so that busy apps cannot hold up another's start. */
static pthread_rwlock_t lock = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
static GHashTable *apps;
static jlong last_id;

jlong live_add(struct webapp *app) {
    pthread_rwlock_wrlock(&lock);
    if (!apps)
        apps = g_hash_table_new(NULL, NULL);
    jlong id = ++last_id;
    g_hash_table_insert(apps, jvm_pointer(id), app);
    pthread_rwlock_unlock(&lock);
    return id;
}

void live_remove(jlong id) {
    pthread_rwlock_wrlock(&lock);
    g_hash_table_remove(apps, jvm_pointer(id));
    pthread_rwlock_unlock(&lock);
}

static live_webapp *find_or_unlock(JNIEnv *env, jlong id, bool editing) {
    struct webapp *app = g_hash_table_lookup(apps, jvm_pointer(id));
    if (app && !(editing && app->sealed))
        return app;
    pthread_rwlock_unlock(&lock);
    jvm_throw(env, "java/lang/IllegalStateException", "%s",
              app ? "the app has started, so its configuration can no longer change"
                  : "the app has stopped");
    return NULL;
}

live_webapp *live_read(JNIEnv *env, jlong id) {
    pthread_rwlock_rdlock(&lock);
    return find_or_unlock(env, id, false);
}

live_webapp *live_edit(JNIEnv *env, jlong id) {
    pthread_rwlock_wrlock(&lock);
    return find_or_unlock(env, id, true);
}

void live_release(live_webapp *app) {
    (void)app;
    pthread_rwlock_unlock(&lock);
}
