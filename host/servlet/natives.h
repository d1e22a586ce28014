/* natives.h: what the native methods of hostel.core.Call share. They are split by topic, and each
 * file has a table of its own. */
#pragma once

#include <glib.h>

#include "servlet/call.h"

#define J_STRING "Ljava/lang/String;"
#define ILLEGAL_ARGUMENT "java/lang/IllegalArgumentException"
#define ILLEGAL_STATE "java/lang/IllegalStateException"

/* The most that a native method keeps on its stack: well inside the JVM's shadow zone. */
enum { NATIVE_CHUNK = 32 * 1024 };

struct native_table {
    const JNINativeMethod *methods;
    size_t count;
};

extern const struct native_table request_natives, body_natives, reply_natives, route_natives,
    async_natives, login_natives, static_natives;

/* Binds all the tables. Once, before the first Call is made. */
bool call_natives_bind(JNIEnv *env, struct error *err);
void async_natives_prepare(JNIEnv *env, jclass call_class);

/* The call behind a Call. NULL, with IllegalStateException thrown, once the request has ended. */
struct call *call_of(JNIEnv *env, jobject object);

/* Throws the IOException that says why a read or a write failed. */
void call_throw_failure(JNIEnv *env, struct exchange *exchange, bool writing);

/* Many texts in one crossing, for Call.unpack: their count, then each one's length (-1 if absent)
 * and bytes. Fields go as name, value, name, value. */
jbyteArray pack_texts(JNIEnv *env, const struct str *texts, size_t count);
jbyteArray pack_fields(JNIEnv *env, struct http_fields fields);

/* A Java string as a header holds it: in ISO 8859-1 if it fits that, else in UTF-8. Declare it
 * with g_auto and fill it at once. Short text takes no allocation. */
typedef struct {
    char *large;
    char small[256];
} HeaderText;

struct str header_text(JNIEnv *env, jstring string, HeaderText *storage);

static inline void header_text_clear(HeaderText *storage) {
    g_free(storage->large);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(HeaderText, header_text_clear)

/* An arena for one native call, declared with g_autoptr: the request's own would grow each time. */
typedef struct arena Scratch;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scratch, arena_free)

/* An element of a String[], as header_text would give it, in the arena. */
struct str header_text_at(JNIEnv *env, struct arena *arena, jobjectArray strings, jsize index);
