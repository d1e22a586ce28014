#include "servlet/natives.h"

static jfieldID handle_field;

bool call_natives_bind(JNIEnv *env, struct error *err) {
    const struct native_table tables[] = {request_natives, body_natives,  reply_natives,
                                          route_natives,   async_natives, login_natives,
                                          static_natives};
    g_autoptr(GArray) methods = g_array_new(false, false, sizeof(JNINativeMethod));
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        g_array_append_vals(methods, tables[i].methods, (guint)tables[i].count);
    jclass type =
        jvm_bind(env, "hostel/core/Call", (JNINativeMethod *)methods->data, methods->len, err);
    if (!type)
        return false;
    async_natives_prepare(env, type);
    handle_field = (*env)->GetFieldID(env, type, "handle", "J");
    return jvm_check(env, err);
}

struct call *call_of(JNIEnv *env, jobject object) {
    struct call *call = jvm_pointer((*env)->GetLongField(env, object, handle_field));
    if (!call)
        jvm_throw(env, ILLEGAL_STATE, "the request has ended");
    return call;
}

void call_throw_failure(JNIEnv *env, struct exchange *exchange, bool writing) {
    struct http_failure failure = exchange_failure(exchange);
    const char *reason = failure.reason ? failure.reason : "the exchange has ended";
    if (failure.status == 408)
        jvm_throw(env, "java/net/SocketTimeoutException", "%s", reason);
    else if (writing) /* frameworks tell a client that left by these words */
        jvm_throw(env, "java/io/IOException", "Broken pipe: %s", reason);
    else
        jvm_throw(env, failure.status == 400 ? "java/io/EOFException" : "java/io/IOException", "%s",
                  reason);
}

static uint8_t *put_number(uint8_t *at, int32_t number) {
    uint32_t big_endian = GUINT32_TO_BE((uint32_t)number);
    return mempcpy(at, &big_endian, sizeof big_endian);
}

static uint8_t *put_text(uint8_t *at, struct str text) {
    if (!text.data)
        return put_number(at, -1);
    return mempcpy(put_number(at, (int32_t)text.len), text.data, text.len);
}

typedef struct str text_getter(const void *items, size_t index);

static jbyteArray pack(JNIEnv *env, const void *items, size_t count, text_getter *get) {
    size_t size = (count + 1) * sizeof(int32_t);
    for (size_t i = 0; i < count; i++)
        size += get(items, i).len;
    if (size > INT32_MAX) {
        jvm_throw(env, ILLEGAL_STATE, "the request's text is too large for a Java array");
        return NULL;
    }
    uint8_t small[2048];
    g_autofree uint8_t *large = size > sizeof small ? g_malloc(size) : NULL;
    uint8_t *packed = large ? large : small;
    uint8_t *at = put_number(packed, (int32_t)count);
    for (size_t i = 0; i < count; i++)
        at = put_text(at, get(items, i));
    return jvm_byte_array(env, (struct bytes){packed, size});
}

static struct str text_at(const void *items, size_t index) {
    return ((const struct str *)items)[index];
}

static struct str field_half_at(const void *items, size_t index) {
    const struct http_field *field = (const struct http_field *)items + index / 2;
    struct str half = index % 2 ? field->value : field->name;
    return half.data ? half : STR("");
}

jbyteArray pack_texts(JNIEnv *env, const struct str *texts, size_t count) {
    return pack(env, texts, count, text_at);
}

jbyteArray pack_fields(JNIEnv *env, struct http_fields fields) {
    return pack(env, fields.items, fields.count * 2, field_half_at);
}

struct str header_text(JNIEnv *env, jstring string, HeaderText *storage) {
    storage->large = NULL;
    if (!string)
        return str_from(NULL);
    size_t length = (size_t)(*env)->GetStringLength(env, string);
    char *text = storage->small;
    if (length > sizeof storage->small)
        text = storage->large = g_malloc(length);

    jchar units[sizeof storage->small];
    unsigned all_bits = 0;
    for (size_t done = 0; done < length; done += G_N_ELEMENTS(units)) {
        size_t count = MIN(length - done, G_N_ELEMENTS(units));
        (*env)->GetStringRegion(env, string, (jsize)done, (jsize)count, units);
        for (size_t i = 0; i < count; i++) {
            all_bits |= units[i];
            text[done + i] = (char)units[i];
        }
    }
    if (all_bits <= UINT8_MAX)
        return (struct str){text, length};
    g_free(storage->large);
    storage->large = jvm_strdup(env, string);
    return str_from(storage->large);
}

struct str header_text_at(JNIEnv *env, struct arena *arena, jobjectArray strings, jsize index) {
    jstring string = (*env)->GetObjectArrayElement(env, strings, index);
    g_auto(HeaderText) storage;
    struct str text = header_text(env, string, &storage);
    (*env)->DeleteLocalRef(env, string);
    return text.data ? arena_copy(arena, text) : text;
}
