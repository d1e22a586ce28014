/* Static files behind filters, wrappers and dispatches. DefaultServlet opens a reply, copies it to
 * the response that it was given, and closes it, all on one thread. */
#include <inttypes.h>

#include "context/live.h"
#include "servlet/natives.h"
#include "statics/statics.h"

struct open_reply {
    struct arena *arena;
    struct static_reply reply;
};

static jobjectArray JNICALL condition_names(JNIEnv *env, jclass type G_GNUC_UNUSED) {
    return jvm_string_array(env, static_condition_names, STATIC_CONDITIONS);
}

static jlong JNICALL open_static(JNIEnv *env, jclass type G_GNUC_UNUSED, jlong id, jint dispatch,
                                 jstring method, jstring path, jobjectArray conditions,
                                 jboolean no_ranges, jboolean lists_folders) {
    g_autoptr(live_webapp) app = live_read(env, id);
    if (!app)
        return 0;
    struct arena *arena = arena_new();
    struct static_request request = {
        .dispatch = (enum dispatch_type)dispatch,
        .method = jvm_text(env, arena, method),
        .path = jvm_text(env, arena, path),
        .no_ranges = no_ranges,
        .lists_folders = lists_folders,
    };
    for (jsize i = 0; i < STATIC_CONDITIONS; i++)
        request.conditions[i] = header_text_at(env, arena, conditions, i);
    struct open_reply *opened = ARENA_NEW(arena, struct open_reply);
    opened->arena = arena;
    static_decide(app, arena, &request, &opened->reply);
    return jvm_handle(opened);
}

/* Packs the status, the length, the type, and then the other headers as names and values. */
static jbyteArray JNICALL static_head(JNIEnv *env, jclass type G_GNUC_UNUSED, jlong handle) {
    const struct open_reply *opened = jvm_pointer(handle);
    const struct static_reply *reply = &opened->reply;
    struct str texts[3 + 2 * G_N_ELEMENTS(reply->headers)] = {
        str_from(arena_printf(opened->arena, "%d", reply->status)),
        str_from(arena_printf(opened->arena, "%" PRId64, reply->content_length)),
        str_from(reply->content_type),
    };
    size_t count = 3;
    for (size_t i = 0; i < reply->header_count; i++) {
        texts[count++] = str_from(reply->headers[i].name);
        texts[count++] = str_from(reply->headers[i].value);
    }
    return pack_texts(env, texts, count);
}

static jint JNICALL read_static(JNIEnv *env, jclass type G_GNUC_UNUSED, jlong handle,
                                jbyteArray target, jint offset, jint length) {
    struct static_body *body = ((struct open_reply *)jvm_pointer(handle))->reply.body;
    jbyte chunk[NATIVE_CHUNK];
    ssize_t count = body ? static_body_read(body, chunk, MIN((size_t)length, sizeof chunk)) : 0;
    if (count < 0)
        jvm_throw(env, "java/io/IOException", "cannot read a static file");
    else if (count > 0)
        (*env)->SetByteArrayRegion(env, target, offset, (jsize)count, chunk);
    return count > 0 ? (jint)count : -1;
}

static void JNICALL close_static(JNIEnv *env G_GNUC_UNUSED, jclass type G_GNUC_UNUSED,
                                 jlong handle) {
    arena_free(((struct open_reply *)jvm_pointer(handle))->arena);
}

static const JNINativeMethod methods[] = {
    JVM_NATIVE("conditionNames", "()[" J_STRING, condition_names),
    JVM_NATIVE("openStatic", "(JI" J_STRING J_STRING "[" J_STRING "ZZ)J", open_static),
    JVM_NATIVE("staticHead", "(J)[B", static_head),
    JVM_NATIVE("readStatic", "(J[BII)I", read_static),
    JVM_NATIVE("closeStatic", "(J)V", close_static),
};

const struct native_table static_natives = {methods, G_N_ELEMENTS(methods)};
