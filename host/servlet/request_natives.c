/* The request's line, headers and origin. */
#include "http/cookie.h"
#include "http/date.h"
#include "servlet/natives.h"

/* In the order of Call's constants. */
enum text_kind {
    TEXT_METHOD,
    TEXT_PROTOCOL,
    TEXT_URI,
    TEXT_QUERY,
    TEXT_CHARSET,
    TEXT_LOGIN_PAGE,
    TEXT_SCHEME,
    TEXT_SERVER_NAME,
    TEXT_REMOTE_ADDRESS,
    TEXT_LOCAL_ADDRESS,
    TEXT_REFUSAL,
};

enum number_kind {
    NUMBER_CONTENT_LENGTH,
    NUMBER_SECURE,
    NUMBER_SERVER_PORT,
    NUMBER_REMOTE_PORT,
    NUMBER_LOCAL_PORT,
    NUMBER_CONNECTION,
    NUMBER_REQUEST,
};

enum list_kind {
    LIST_HEADERS,
    LIST_TRAILERS,
    LIST_REPLY_HEADERS,
    LIST_COOKIES,
    LIST_LANGUAGES,
    LIST_TLS
};

static jstring body_charset(JNIEnv *env, struct call *call) {
    struct str type = exchange_header(call->exchange, STR("Content-Type"));
    if (type.data && memchr(type.data, ';', type.len)) {
        g_autoptr(Scratch) scratch = arena_new();
        struct str charset = http_parameter(scratch, type, STR("charset"));
        if (charset.len)
            return jvm_latin1_string(env, charset);
    }
    return jvm_cstring(env, call->context->webapp->request_encoding);
}

static jstring JNICALL text(JNIEnv *env, jobject self, jint kind) {
    struct call *call = call_of(env, self);
    if (!call)
        return NULL;
    const struct http_request *request = exchange_request(call->exchange);
    switch (kind) {
    case TEXT_METHOD:
        return jvm_latin1_string(env, request->method);
    case TEXT_PROTOCOL:
        return jvm_latin1_string(env, request->protocol);
    case TEXT_URI:
        return jvm_string(env, request->uri);
    case TEXT_QUERY:
        return jvm_string(env, request->query);
    case TEXT_CHARSET:
        return body_charset(env, call);
    case TEXT_LOGIN_PAGE:
        return jvm_cstring(env, call->login_page);
    case TEXT_REFUSAL:
        return jvm_cstring(env, call_refusal_message(call));
    case TEXT_SCHEME:
        return jvm_cstring(env, exchange_origin(call->exchange)->scheme);
    case TEXT_SERVER_NAME:
        return jvm_cstring(env, exchange_origin(call->exchange)->server_name);
    case TEXT_REMOTE_ADDRESS:
        return jvm_cstring(env, exchange_origin(call->exchange)->remote_address);
    default:
        return jvm_cstring(env, exchange_origin(call->exchange)->local_address);
    }
}

static jlong JNICALL number(JNIEnv *env, jobject self, jint kind) {
    struct call *call = call_of(env, self);
    if (!call)
        return 0;
    if (kind == NUMBER_CONTENT_LENGTH)
        return exchange_request(call->exchange)->content_length;
    const struct http_origin *origin = exchange_origin(call->exchange);
    switch (kind) {
    case NUMBER_SECURE:
        return origin->secure;
    case NUMBER_SERVER_PORT:
        return origin->server_port;
    case NUMBER_REMOTE_PORT:
        return origin->remote_port;
    case NUMBER_LOCAL_PORT:
        return origin->local_port;
    case NUMBER_CONNECTION:
        return (jlong)origin->connection_id;
    default:
        return (jlong)origin->request_number;
    }
}

static jstring JNICALL header(JNIEnv *env, jobject self, jstring name) {
    struct call *call = call_of(env, self);
    if (!call)
        return NULL;
    g_auto(HeaderText) storage;
    return jvm_latin1_string(env,
                             exchange_header(call->exchange, header_text(env, name, &storage)));
}

static jbyteArray cookies(JNIEnv *env, struct call *call) {
    g_autoptr(Scratch) scratch = arena_new();
    struct http_fields found = cookies_parse(scratch, exchange_request(call->exchange)->headers);
    /* Before Servlet 6, the quotes around a value were no part of it. */
    for (size_t i = 0; call->context->javax && i < found.count; i++) {
        struct str *value = &found.items[i].value;
        if (value->len >= 2 && value->data[0] == '"' && value->data[value->len - 1] == '"')
            *value = str_slice(*value, 1, value->len - 1);
    }
    return pack_fields(env, found);
}

static jbyteArray languages(JNIEnv *env, struct call *call) {
    struct http_fields headers = exchange_request(call->exchange)->headers;
    g_autoptr(GString) joined = g_string_new(NULL);
    for (size_t i = 0; i < headers.count; i++) {
        const struct http_field *field = &headers.items[i];
        if (str_equal_nocase(field->name, STR("Accept-Language")))
            g_string_append_c(g_string_append(joined, field->value.data), ',');
    }
    g_autoptr(Scratch) scratch = arena_new();
    struct str *tags = NULL;
    size_t count = http_preferences(scratch, (struct str){joined->str, joined->len}, &tags);
    return pack_texts(env, tags, count);
}

/* The last parts of the attributes' names, with their values. NULL without TLS. */
static jbyteArray tls_attributes(JNIEnv *env, const struct tls_facts *tls) {
    if (!tls)
        return NULL;
    char key_size[16];
    g_snprintf(key_size, sizeof key_size, "%d", tls->key_bits);
    struct http_field attributes[] = {
        {STR("cipher_suite"), str_from(tls->cipher)},
        {STR("secure_protocol"), str_from(tls->protocol)},
        {STR("key_size"), str_from(key_size)},
        {STR("ssl_session_id"), str_from(tls->session_id)},
    };
    return pack_fields(env, (struct http_fields){attributes, G_N_ELEMENTS(attributes)});
}

static jbyteArray JNICALL list(JNIEnv *env, jobject self, jint kind) {
    struct call *call = call_of(env, self);
    if (!call)
        return NULL;
    switch (kind) {
    case LIST_HEADERS:
        return pack_fields(env, exchange_request(call->exchange)->headers);
    case LIST_TRAILERS:
        return pack_fields(env, exchange_trailers(call->exchange));
    case LIST_REPLY_HEADERS:
        return pack_fields(env, exchange_reply_headers(call->exchange));
    case LIST_COOKIES:
        return cookies(env, call);
    case LIST_LANGUAGES:
        return languages(env, call);
    default:
        return tls_attributes(env, exchange_origin(call->exchange)->tls);
    }
}

static jlong JNICALL parse_date(JNIEnv *env, jclass type G_GNUC_UNUSED, jstring value) {
    g_auto(HeaderText) storage;
    struct str date = header_text(env, value, &storage);
    int64_t seconds = 0;
    struct str rest = date; /* old browsers append "; length=N" */
    if (!http_date_parse(str_trim(str_split(&rest, ';')), &seconds))
        jvm_throw(env, ILLEGAL_ARGUMENT, "not an HTTP date: %.*s", STR_ARG(date));
    return seconds * 1000;
}

static const JNINativeMethod methods[] = {
    JVM_NATIVE("text", "(I)" J_STRING, text),
    JVM_NATIVE("number", "(I)J", number),
    JVM_NATIVE("header", "(" J_STRING ")" J_STRING, header),
    JVM_NATIVE("list", "(I)[B", list),
    JVM_NATIVE("parseDate", "(" J_STRING ")J", parse_date),
};

const struct native_table request_natives = {methods, G_N_ELEMENTS(methods)};
