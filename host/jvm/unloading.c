#include "jvm/unloading.h"

#include <inttypes.h>

#include "http/lane.h"
#include "jvm/heap_path.h"
#include "jvm/peer.h"
#include "log/log.h"

enum {
    COLLECTIONS_TO_LEAK = 3,
    YOUNGEST_LEAK_MS = 3000,
    FIRST_WAIT_MS = 1000, /* lets the renewed threads end, and a burst of releases gather */
    SWEEP_MS = 30000,     /* between looks at loaders that no collection is prompted for */
    PAUSE_SHARE = 100,    /* prompted pauses take at most one part in this many of the time */
    /* A heap with more in use than this would pause for too long for one loader's sake. The JVM's
     * own concurrent cycles see to it, until LOADERS_WORTH_A_PAUSE are waiting. */
    SMALL_HEAP = 512 << 20,
    LOADERS_WORTH_A_PAUSE = 16,
};

/* Guarded by peers_lock. */
static struct {
    uint64_t collected;
    int64_t rested_at; /* monotonic: when the last pause has been paid off */
    bool collect_due, sweep_due;
} watch;

static const char *name_of(const struct peer *peer) {
    return peer->app ? peer->app : peer->loader->name;
}

struct backlog {
    int waiting; /* released, and neither collected nor known to leak */
    int leaked;
    int fewest_survived;
};

/* Frees what has been collected. Loaders released before `collection_began` survived that one. */
static struct backlog sweep(JNIEnv *env, int64_t collection_began) {
    g_autoptr(GRecMutexLocker) held = g_rec_mutex_locker_new(&peers_lock);
    struct backlog backlog = {.fewest_survived = COLLECTIONS_TO_LEAK};
    for (GList *link = peers.head, *next; link; link = next) {
        struct peer *peer = link->data;
        next = link->next;
        if (!peer->released_at)
            continue;
        if ((*env)->IsSameObject(env, peer->weak, NULL)) {
            peer_free(env, peer);
            watch.collected++;
            continue;
        }
        /* Collections asked for in quick succession must not condemn one that is still ending. */
        int64_t patience = peer->survived == COLLECTIONS_TO_LEAK - 1 ? YOUNGEST_LEAK_MS * 1000 : 0;
        if (peer->released_at + patience < collection_began &&
            ++peer->survived == COLLECTIONS_TO_LEAK)
            log_warning(peer->app,
                        "stopped loader %" PRIu64
                        " (%s) has leaked; the admin page can show what holds it",
                        peer->id, name_of(peer));
        (*(peer->survived < COLLECTIONS_TO_LEAK ? &backlog.waiting : &backlog.leaked))++;
        backlog.fewest_survived = MIN(backlog.fewest_survived, peer->survived);
    }
    return backlog;
}

static struct backlog collect(JNIEnv *env) {
    int64_t began = g_get_real_time(), clock = g_get_monotonic_time();
    (*jvm_tool())->ForceGarbageCollection(jvm_tool());
    int64_t now = g_get_monotonic_time();
    g_autoptr(GRecMutexLocker) held = g_rec_mutex_locker_new(&peers_lock);
    watch.rested_at = now + (now - clock) * PAUSE_SHARE;
    return sweep(env, began);
}

static bool heap_is_small(void) {
    jlong (*total)(void) = jvm_symbol("JVM_TotalMemory");
    jlong (*unused)(void) = jvm_symbol("JVM_FreeMemory");
    return total() - unused() <= SMALL_HEAP;
}

static void plan(struct backlog backlog, bool may_collect);

static void tend(JNIEnv *env, bool *due, bool may_collect) {
    g_rec_mutex_lock(&peers_lock);
    *due = false;
    struct backlog backlog = sweep(env, 0);
    g_rec_mutex_unlock(&peers_lock);
    bool worth_it = backlog.waiting >= (heap_is_small() ? 1 : LOADERS_WORTH_A_PAUSE);
    plan(may_collect && worth_it ? collect(env) : backlog, worth_it);
}

static void collect_chore(JNIEnv *env) {
    tend(env, &watch.collect_due, true);
}

static void sweep_chore(JNIEnv *env) {
    tend(env, &watch.sweep_due, false);
}

static void plan(struct backlog backlog, bool may_collect) {
    g_autoptr(GRecMutexLocker) held = g_rec_mutex_locker_new(&peers_lock);
    if (backlog.waiting && may_collect && !watch.collect_due) {
        /* Survivors get 2 s and then 4 s: finalizers and time-outs often free them. */
        int64_t rest = (watch.rested_at - g_get_monotonic_time()) / 1000;
        watch.collect_due = true;
        chore_after(MAX(rest, FIRST_WAIT_MS << backlog.fewest_survived), collect_chore);
    } else if (backlog.waiting + backlog.leaked && !watch.sweep_due && !watch.collect_due) {
        watch.sweep_due = true;
        chore_after(SWEEP_MS, sweep_chore);
    }
}

/* Returns whether the host's threads are to be renewed. */
static bool clean_up(JNIEnv *env, const struct peer *peer, jobject java_loader) {
    internals_bind(env);
    (*env)->PushLocalFrame(env, 4);
    jclass type = (*env)->FindClass(env, "hostel/core/Cleanup");
    bool renew = true;
    if (type) {
        jmethodID release = jvm_static_method(
            env, type, false, "release", "(Lhostel/core/WebAppClassLoader;Ljava/lang/String;)Z");
        renew = (*env)->CallStaticBooleanMethod(env, type, release, java_loader,
                                                jvm_cstring(env, peer->app));
    }
    renew |= !jvm_check_logged(env, peer->app, "releasing the class loader", NULL);
    (*env)->PopLocalFrame(env, NULL);
    return renew;
}

void peer_retire(JNIEnv *env, struct peer *peer, jobject java_loader) {
    if (clean_up(env, peer, java_loader))
        http_threads_renew();
    if (peer->app)
        output_flush(peer->app);
    g_rec_mutex_lock(&peers_lock);
    peer->released_at = g_get_real_time();
    g_rec_mutex_unlock(&peers_lock);
    plan((struct backlog){.waiting = 1}, true);
}

void unloading_collect(void) {
    collect(jvm_env());
}

uint64_t unloading_collected(void) {
    JNIEnv *env = jvm_env();
    g_autoptr(GRecMutexLocker) held = g_rec_mutex_locker_new(&peers_lock);
    sweep(env, 0);
    return watch.collected;
}

struct stopped_loader *unloading_list(struct arena *arena, size_t *count) {
    JNIEnv *env = jvm_env();
    g_autoptr(GRecMutexLocker) held = g_rec_mutex_locker_new(&peers_lock);
    sweep(env, 0);
    struct stopped_loader *list = ARENA_ARRAY(arena, struct stopped_loader, peers.length);
    *count = 0;
    for (GList *link = peers.head; link; link = link->next) {
        const struct peer *peer = link->data;
        if (!peer->released_at)
            continue;
        struct stopped_loader *item = &list[(*count)++];
        *item = (struct stopped_loader){.id = peer->id,
                                        .name = arena_strdup(arena, name_of(peer)),
                                        .stopped_at = peer->released_at,
                                        .leaked = peer->survived >= COLLECTIONS_TO_LEAK};
        for (size_t i = 0; i < peer->loader->source_count; i++)
            item->classes += peer->loaded[i];
    }
    return list;
}

bool unloading_find_leak(uint64_t id, struct arena *arena, struct leak_path *path,
                         struct error *err) {
    JNIEnv *env = jvm_env();
    jweak target = NULL;
    *path = (struct leak_path){0};
    collect(env);
    g_rec_mutex_lock(&peers_lock);
    for (GList *link = peers.head; link; link = link->next) {
        const struct peer *peer = link->data;
        if (peer->id == id && peer->released_at)
            target = (*env)->NewWeakGlobalRef(env, peer->weak);
    }
    g_rec_mutex_unlock(&peers_lock);
    if (!target)
        return true;
    bool walked = heap_path_find(env, target, arena, path, err);
    (*env)->DeleteWeakGlobalRef(env, target);
    return walked;
}
