/* The reply. Its headers are kept on the exchange; its status, type, length and buffer are kept in
 * Java until the commit. */
#include "http/cookie.h"
#include "http/date.h"
#include "servlet/natives.h"

/* In the order of Call's constants. */
enum header_change { HEADER_SET, HEADER_ADD, HEADER_TRAILER };
enum write_mode { WRITE_MORE, WRITE_FLUSH, WRITE_END };

/* A reply up to this size that ends uncommitted is copied once and leaves with its head. */
enum { WHOLE_REPLY_LIMIT = 256 * 1024 };

static void JNICALL change_header(JNIEnv *env, jobject self, jint change, jstring name,
                                  jstring value) {
    struct call *call = call_of(env, self);
    if (!call || (call->committed && change != HEADER_TRAILER))
        return;
    g_auto(HeaderText) name_storage;
    struct str name_text = header_text(env, name, &name_storage);
    g_auto(HeaderText) value_storage;
    struct str value_text = header_text(env, value, &value_storage);
    if (change == HEADER_TRAILER)
        exchange_add_trailer(call->exchange, name_text, value_text);
    else if (change == HEADER_ADD)
        exchange_add_header(call->exchange, name_text, value_text);
    else if (value)
        exchange_set_header(call->exchange, name_text, value_text);
    else
        exchange_remove_header(call->exchange, name_text);
}

static jstring JNICALL reply_header(JNIEnv *env, jobject self, jstring name) {
    struct call *call = call_of(env, self);
    if (!call)
        return NULL;
    g_auto(HeaderText) storage;
    struct http_fields headers = exchange_reply_headers(call->exchange);
    return jvm_latin1_string(env, http_fields_get(headers, header_text(env, name, &storage)));
}

static void JNICALL reset_headers(JNIEnv *env, jobject self) {
    struct call *call = call_of(env, self);
    if (!call || call->committed)
        return;
    exchange_reset(call->exchange);
    session_visit_restore_cookie(&call->visit);
}

static struct str utf8_at(JNIEnv *env, struct arena *arena, jobjectArray strings, jsize index) {
    jstring string = (*env)->GetObjectArrayElement(env, strings, index);
    struct str text = jvm_text(env, arena, string);
    (*env)->DeleteLocalRef(env, string);
    return text;
}

/* `pairs` holds the cookie's name and value, and then its attributes likewise. Unlike other
 * headers, cookies are UTF-8 both ways. */
static jstring JNICALL format_cookie(JNIEnv *env, jclass type G_GNUC_UNUSED, jobjectArray pairs) {
    g_autoptr(Scratch) scratch = arena_new();
    jsize count = (*env)->GetArrayLength(env, pairs) / 2;
    struct http_field *fields = ARENA_ARRAY(scratch, struct http_field, (size_t)count);
    for (jsize i = 0; i < count; i++) {
        fields[i].name = utf8_at(env, scratch, pairs, 2 * i);
        fields[i].value = utf8_at(env, scratch, pairs, 2 * i + 1);
    }
    struct http_fields attributes = {fields + 1, (size_t)count - 1};
    struct str header = {0};
    struct error err = {0};
    if (cookie_format(scratch, fields->name, fields->value, attributes, &header, &err))
        return jvm_latin1_string(env, header);
    jvm_throw(env, ILLEGAL_ARGUMENT, "%s", err.message);
    return NULL;
}

static jstring JNICALL format_date(JNIEnv *env, jclass type G_GNUC_UNUSED, jlong milliseconds) {
    char text[HTTP_DATE_SIZE];
    int64_t seconds = milliseconds / 1000 - (milliseconds % 1000 < 0);
    return jvm_latin1_string(env, http_date_format(seconds, text));
}

/* Packs a content type without its charset, and the charset. */
static jbyteArray JNICALL split_type(JNIEnv *env, jclass type G_GNUC_UNUSED, jstring value) {
    g_autoptr(Scratch) scratch = arena_new();
    struct str whole = jvm_text(env, scratch, value);
    struct str charset = http_parameter(scratch, whole, STR("charset"));
    struct str halves[] = {whole, {0}};
    if (charset.len) {
        halves[0] = http_without_parameter(scratch, whole, STR("charset"));
        halves[1] = charset;
    }
    return pack_texts(env, halves, G_N_ELEMENTS(halves));
}

static jstring JNICALL locale_encoding(JNIEnv *env, jobject self, jstring language,
                                       jstring country) {
    struct call *call = call_of(env, self);
    if (!call)
        return NULL;
    g_auto(HeaderText) language_storage;
    struct str language_text = header_text(env, language, &language_storage);
    g_auto(HeaderText) country_storage;
    struct str country_text = header_text(env, country, &country_storage);
    return jvm_cstring(env,
                       webapp_locale_encoding(call->context->webapp, language_text, country_text));
}

static void JNICALL commit(JNIEnv *env, jobject self, jint status, jstring type, jlong length,
                           jboolean trailers) {
    struct call *call = call_of(env, self);
    if (!call)
        return;
    call->committed = true;
    exchange_set_status(call->exchange, status);
    if (type) {
        g_auto(HeaderText) storage;
        exchange_set_header(call->exchange, STR("Content-Type"), header_text(env, type, &storage));
    }
    if (trailers)
        exchange_expect_trailers(call->exchange);
    else if (length >= 0)
        exchange_set_length(call->exchange, length);
}

static bool write_array(JNIEnv *env, struct exchange *exchange, jbyteArray source, jint offset,
                        jint length) {
    jbyte chunk[NATIVE_CHUNK];
    while (length > 0) {
        jint count = MIN(length, (jint)sizeof chunk);
        (*env)->GetByteArrayRegion(env, source, offset, count, chunk);
        if (!exchange_write(exchange, chunk, (size_t)count))
            return false;
        offset += count;
        length -= count;
    }
    return true;
}

static bool end_with(JNIEnv *env, struct call *call, jbyteArray source, jint offset, jint length) {
    struct exchange *exchange = call->exchange;
    if (!session_visit_save(&call->visit)) {
        exchange_send_error(exchange, 503, "The session could not be stored.");
        return true;
    }
    if (length > 0 && length <= WHOLE_REPLY_LIMIT && !exchange_committed(exchange)) {
        jbyte *body = arena_buffer(call->arena, (size_t)length);
        (*env)->GetByteArrayRegion(env, source, offset, length, body);
        exchange_send(exchange, (struct bytes){(const uint8_t *)body, (size_t)length});
        return true;
    }
    bool written = write_array(env, exchange, source, offset, length);
    exchange_end(exchange);
    return written;
}

/* The caller has checked the bounds. It holds the call's monitor for the first write and the last;
 * for the rest it holds that of its Output, which the end of the request also takes. */
static void JNICALL write_body(JNIEnv *env, jobject self, jbyteArray source, jint offset,
                               jint length, jint mode) {
    struct call *call = call_of(env, self);
    if (!call)
        return;
    bool written = mode == WRITE_END ? end_with(env, call, source, offset, length)
                                     : write_array(env, call->exchange, source, offset, length);
    if (!written || (mode == WRITE_FLUSH && !exchange_flush(call->exchange)))
        call_throw_failure(env, call->exchange, true);
}

static void JNICALL send_error_page(JNIEnv *env, jobject self, jint status, jstring message) {
    struct call *call = call_of(env, self);
    if (!call)
        return;
    call->committed = true;
    g_autofree char *text = jvm_strdup(env, message);
    exchange_send_error(call->exchange, status, text);
}

static void JNICALL abort_reply(JNIEnv *env, jobject self) {
    struct call *call = call_of(env, self);
    if (call)
        exchange_abort(call->exchange);
}

static jint JNICALL failure_status(JNIEnv *env, jobject self) {
    struct call *call = call_of(env, self);
    if (!call)
        return 0;
    if (call->refusal)
        return call->refusal;
    if (call->visit.unavailable)
        return 503;
    int status = exchange_failure(call->exchange).status;
    return status ? status : 500;
}

static const JNINativeMethod methods[] = {
    JVM_NATIVE("changeHeader", "(I" J_STRING J_STRING ")V", change_header),
    JVM_NATIVE("replyHeader", "(" J_STRING ")" J_STRING, reply_header),
    JVM_NATIVE("resetHeaders", "()V", reset_headers),
    JVM_NATIVE("formatCookie", "([" J_STRING ")" J_STRING, format_cookie),
    JVM_NATIVE("formatDate", "(J)" J_STRING, format_date),
    JVM_NATIVE("splitType", "(" J_STRING ")[B", split_type),
    JVM_NATIVE("localeEncoding", "(" J_STRING J_STRING ")" J_STRING, locale_encoding),
    JVM_NATIVE("commit", "(I" J_STRING "JZ)V", commit),
    JVM_NATIVE("write", "([BIII)V", write_body),
    JVM_NATIVE("sendErrorPage", "(I" J_STRING ")V", send_error_page),
    JVM_NATIVE("abort", "()V", abort_reply),
    JVM_NATIVE("failureStatus", "()I", failure_status),
};

const struct native_table reply_natives = {methods, G_N_ELEMENTS(methods)};
