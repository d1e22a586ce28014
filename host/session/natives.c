#include "session/natives.h"

#include "jvm/jvm.h"
#include "session/session.h"
#include "session/visit.h"

#define NATIVE_ARGS JNIEnv *env G_GNUC_UNUSED, jclass type G_GNUC_UNUSED

/* A version's Sessions object, as the store's keeper. */
struct bridge {
    struct session_keeper *keeper;
    jobject sessions;
    jmethodID on_event;
    const char *app_name;
};

static GBytes *bytes_of(JNIEnv *env, jbyteArray array) {
    jsize length = (*env)->GetArrayLength(env, array);
    void *data = g_malloc((size_t)length);
    (*env)->GetByteArrayRegion(env, array, 0, length, data);
    return g_bytes_new_take(data, (size_t)length);
}

static bool pass_event(void *arg, enum session_event event, struct session *session,
                       GBytes *attributes, GBytes **result) {
    const struct bridge *bridge = arg;
    JNIEnv *env = jvm_env();
    if (!env || (*env)->PushLocalFrame(env, 8) != JNI_OK)
        return false;
    struct bytes data = {0};
    data.data = attributes ? g_bytes_get_data(attributes, &data.len) : NULL;
    jstring id = jvm_cstring(env, session->id);
    jbyteArray given = id && data.len ? jvm_byte_array(env, data) : NULL, taken = NULL;
    if (!(*env)->ExceptionCheck(env))
        taken = (*env)->CallObjectMethod(env, bridge->sessions, bridge->on_event, (jint)event,
                                         jvm_handle(session), id, given);
    bool done = jvm_check_logged(env, bridge->app_name,
                                 event == SESSION_LOAD
                                     ? "a session is dropped, as its attributes cannot be read"
                                     : "keeping a session",
                                 NULL);
    if (done && taken && result)
        *result = bytes_of(env, taken);
    (*env)->PopLocalFrame(env, NULL);
    return done;
}

static void throw_state(JNIEnv *env, const struct error *err) {
    jvm_throw(env, "java/lang/IllegalStateException", "%s", err->message);
}

static jlong JNICALL attach(JNIEnv *env, jobject sessions, jlong store, jlong webapp) {
    const struct webapp *app = jvm_pointer(webapp);
    struct bridge *bridge = g_new0(struct bridge, 1);
    bridge->sessions = (*env)->NewGlobalRef(env, sessions);
    bridge->on_event = jvm_method(env, (*env)->GetObjectClass(env, sessions), false, "onEvent",
                                  "(IJLjava/lang/String;[B)[B");
    bridge->app_name = app->spec.name;
    struct error err = {0};
    bridge->keeper = session_keeper_attach(jvm_pointer(store), app, pass_event, bridge, &err);
    if (bridge->keeper)
        return jvm_handle(bridge);
    (*env)->DeleteGlobalRef(env, bridge->sessions);
    g_free(bridge);
    throw_state(env, &err);
    return 0;
}

static void JNICALL detach(NATIVE_ARGS, jlong handle) {
    struct bridge *bridge = jvm_pointer(handle);
    session_keeper_detach(bridge->keeper);
    (*env)->DeleteGlobalRef(env, bridge->sessions);
    g_free(bridge);
}

static jboolean JNICALL is_distributable(NATIVE_ARGS, jlong webapp) {
    return ((const struct webapp *)jvm_pointer(webapp))->distributable;
}

static jlong JNICALL find(NATIVE_ARGS, jlong handle, jboolean create, jboolean committed) {
    struct session_visit *visit = jvm_pointer(handle);
    bool too_late = committed && visit->app->session.tracking & TRACK_COOKIE;
    struct error err;
    err.kind = NULL;
    *err.message = '\0';
    struct session *session = session_visit_get(visit, create && !too_late, &err);
    if (!session && !*err.message && create)
        error_set(&err, "a session cannot be created once the response is committed");
    if (!session && *err.message)
        throw_state(env, &err);
    return jvm_handle(session);
}

static jstring JNICALL change_id(NATIVE_ARGS, jlong handle) {
    struct session_visit *visit = jvm_pointer(handle);
    struct error err = {0};
    char id[SESSION_ID_LENGTH + 1];
    if (!session_visit_change_id(visit, &err)) {
        throw_state(env, &err);
        return NULL;
    }
    session_get_id(visit->session, id);
    return jvm_cstring(env, id);
}

static jstring JNICALL requested_id(NATIVE_ARGS, jlong visit) {
    return jvm_latin1_string(env, session_visit_requested_id(jvm_pointer(visit)));
}

static jboolean JNICALL requested_id_valid(NATIVE_ARGS, jlong visit) {
    return session_visit_requested_id_is_valid(jvm_pointer(visit));
}

static jboolean JNICALL requested_id_from_url(NATIVE_ARGS, jlong handle) {
    struct session_visit *visit = jvm_pointer(handle);
    return session_visit_requested_id(visit).data && visit->id_from_url;
}

static jstring JNICALL encode_url(NATIVE_ARGS, jlong visit, jstring url) {
    if (!url)
        return NULL;
    g_autofree char *text = jvm_strdup(env, url);
    struct str encoded = session_visit_encode_url(jvm_pointer(visit), str_from(text));
    return encoded.data == text ? url : jvm_string(env, encoded);
}

/* In the order of the constants in Session.java. */
static jlong JNICALL field(NATIVE_ARGS, jlong handle, jint which) {
    const struct session *session = jvm_pointer(handle);
    const jlong fields[] = {session->created, session->last_accessed, session->timeout,
                            session->is_new};
    return fields[which];
}

static void JNICALL set_timeout(NATIVE_ARGS, jlong session, jint seconds) {
    session_set_timeout(jvm_pointer(session), seconds);
}

static void JNICALL retain(NATIVE_ARGS, jlong session) {
    session_ref(jvm_pointer(session));
}

static void JNICALL invalidate_retained(NATIVE_ARGS, jlong session) {
    struct error err = {0};
    if (!session_invalidate(jvm_pointer(session), &err))
        throw_state(env, &err);
    session_unref(jvm_pointer(session));
}

static jlong JNICALL begin_access(NATIVE_ARGS, jlong handle, jstring id) {
    g_autofree char *text = jvm_strdup(env, id);
    struct error err = {0};
    struct session *session =
        session_open(((struct bridge *)jvm_pointer(handle))->keeper, text, &err);
    if (!session && !*err.message)
        error_set(&err, "the session has ended");
    if (!session)
        throw_state(env, &err);
    return jvm_handle(session);
}

static void JNICALL end_access(NATIVE_ARGS, jlong handle, jlong session) {
    struct error err = {0};
    if (!session_save(jvm_pointer(session), ((struct bridge *)jvm_pointer(handle))->keeper, &err))
        throw_state(env, &err);
    session_leave(jvm_pointer(session));
}

bool session_natives_bind(JNIEnv *env, enum servlet_namespace namespace, struct error *err) {
    static const JNINativeMethod natives[] = {
        JVM_NATIVE("attach", "(JJ)J", attach),
        JVM_NATIVE("detach", "(J)V", detach),
        JVM_NATIVE("isDistributable", "(J)Z", is_distributable),
        JVM_NATIVE("find", "(JZZ)J", find),
        JVM_NATIVE("changeId", "(J)Ljava/lang/String;", change_id),
        JVM_NATIVE("requestedId", "(J)Ljava/lang/String;", requested_id),
        JVM_NATIVE("requestedIdValid", "(J)Z", requested_id_valid),
        JVM_NATIVE("requestedIdFromUrl", "(J)Z", requested_id_from_url),
        JVM_NATIVE("encodeUrl", "(JLjava/lang/String;)Ljava/lang/String;", encode_url),
        JVM_NATIVE("field", "(JI)J", field),
        JVM_NATIVE("setTimeout", "(JI)V", set_timeout),
        JVM_NATIVE("retain", "(J)V", retain),
        JVM_NATIVE("invalidateRetained", "(J)V", invalidate_retained),
        JVM_NATIVE("beginAccess", "(JLjava/lang/String;)J", begin_access),
        JVM_NATIVE("endAccess", "(JJ)V", end_access),
    };
    return jvm_bind_facade(env, namespace == NAMESPACE_JAVAX, "Sessions", natives,
                           G_N_ELEMENTS(natives), err);
}
