/* The request's parameters and body: as a stream, a form or parts. */
#include <inttypes.h>

#include "hostel/files.h"
#include "http/uri.h"
#include "servlet/natives.h"

#define IO_EXCEPTION "java/io/IOException"

/* In the order of Call's constants. */
enum body_kind { BODY_OTHER, BODY_FORM, BODY_MULTIPART_FORM, BODY_OTHER_MULTIPART };

/* Malformed pairs are left out, as browsers and old links send them and apps expect to go on. */
static jbyteArray pack_parameters(JNIEnv *env, struct call *call, struct str encoded) {
    int64_t limit = exchange_limits(call->exchange)->parameters;
    struct http_fields pairs = {0};
    if (form_parse(call->arena, encoded, (size_t)limit, &pairs) != FORM_TOO_MANY)
        return pack_fields(env, pairs);
    call->refusal = 400;
    jvm_throw(env, ILLEGAL_STATE, "more than %" PRId64 " parameters (limits.parameters)", limit);
    return NULL;
}

static jbyteArray JNICALL query_parameters(JNIEnv *env, jobject self) {
    struct call *call = call_of(env, self);
    struct str query = call ? exchange_request(call->exchange)->query : STR("");
    return query.len ? pack_parameters(env, call, query) : NULL;
}

static jbyteArray JNICALL parse_query(JNIEnv *env, jclass type G_GNUC_UNUSED, jbyteArray query) {
    g_autoptr(Scratch) scratch = arena_new();
    struct http_fields pairs = {0};
    struct str encoded = str_from_bytes(jvm_bytes(env, scratch, query));
    form_parse(scratch, encoded, encoded.len + 1, &pairs);
    return pack_fields(env, pairs);
}

static enum body_kind kind_of(struct call *call) {
    struct str type = exchange_header(call->exchange, STR("Content-Type"));
    if (!type.data)
        return BODY_OTHER;
    type = http_media_type(type);
    if (str_equal_nocase(type, STR("multipart/form-data")))
        return BODY_MULTIPART_FORM;
    if (g_ascii_strncasecmp(type.data, "multipart/", strlen("multipart/")) == 0)
        return BODY_OTHER_MULTIPART;
    bool posted = exchange_request(call->exchange)->known_method == HTTP_POST;
    if (posted && str_equal_nocase(type, STR("application/x-www-form-urlencoded")))
        return BODY_FORM;
    return BODY_OTHER;
}

static jint JNICALL body_kind(JNIEnv *env, jobject self) {
    struct call *call = call_of(env, self);
    return call ? (jint)kind_of(call) : BODY_OTHER;
}

/* NULL if the servlet takes no parts. */
static const struct multipart_config *parts_config(const struct call *call) {
    static const struct multipart_config unconfigured = {"", -1, -1, 0};
    const struct multipart_config *own = call->mapping.servlet->multipart;
    return own || !call->context->webapp->all_take_parts ? own : &unconfigured;
}

static jboolean JNICALL takes_parts(JNIEnv *env, jobject self) {
    struct call *call = call_of(env, self);
    return call && parts_config(call);
}

static jbyteArray JNICALL form_parameters(JNIEnv *env, jobject self) {
    struct call *call = call_of(env, self);
    if (!call)
        return NULL;
    int64_t limit = exchange_limits(call->exchange)->form_size;
    struct bytes body = {0};
    call->refusal = exchange_read_all(call->exchange, (size_t)limit, &body);
    if (!call->refusal)
        return pack_parameters(env, call, str_from_bytes(body));
    const char *reason = exchange_failure(call->exchange).reason;
    if (reason)
        jvm_throw(env, ILLEGAL_STATE, "cannot read the form: %s", reason);
    else
        jvm_throw(env, ILLEGAL_STATE, "the form exceeds %" PRId64 " bytes (limits.form_size)",
                  limit);
    return NULL;
}

static const char *upload_folder(struct call *call) {
    const char *location = parts_config(call)->location;
    const char *temp_dir = call->context->webapp->spec.temp_dir;
    if (!location || !*location)
        return temp_dir;
    return *location == '/' ? location : arena_printf(call->arena, "%s/%s", temp_dir, location);
}

static ssize_t read_exchange(void *exchange, void *buffer, size_t size) {
    return exchange_read(exchange, buffer, size);
}

static jint JNICALL parse_parts(JNIEnv *env, jobject self) {
    struct call *call = call_of(env, self);
    if (!call)
        return 0;
    const struct multipart_config *config = parts_config(call);
    const struct limit_settings *limits = exchange_limits(call->exchange);
    struct multipart_options options = {
        .folder = upload_folder(call),
        .file_threshold = config->file_size_threshold,
        .max_file_size = config->max_file_size,
        .max_request_size = config->max_request_size,
        .max_memory = limits->form_size,
        .max_parts = limits->parts,
    };
    struct error err = {0};
    struct str type = exchange_header(call->exchange, STR("Content-Type"));
    enum multipart_result result = MULTIPART_IO_ERROR;
    if (folder_make(options.folder, &err))
        result = multipart_parse(call->arena, type, &options, read_exchange, call->exchange,
                                 &call->form, &err);
    if (result == MULTIPART_OK)
        return (jint)call->form.count;

    if (result == MULTIPART_TOO_LARGE || exchange_failure(call->exchange).status == 413) {
        call->refusal = 413; /* Spring tells this failure by the words "exceed" and "size" */
        jvm_throw(env, ILLEGAL_STATE, "the upload exceeds a size limit: %s", err.message);
    } else {
        call->refusal = result == MULTIPART_MALFORMED ? 400 : 0;
        jvm_throw(env, IO_EXCEPTION, "cannot read the upload: %s", err.message);
    }
    return 0;
}

/* Packs what is in the form's charset (name, file name, headers) or else what is in UTF-8 (size,
 * folder, file, and the file name if it came as `filename*`). */
static jbyteArray JNICALL describe_part(JNIEnv *env, jobject self, jint index, jboolean utf8) {
    struct call *call = call_of(env, self);
    if (!call)
        return NULL;
    const struct multipart_part *part = &call->form.parts[index];
    struct str absent = {0};
    if (utf8) {
        struct str facts[] = {
            str_from(arena_printf(call->arena, "%" PRId64, part->size)),
            str_from(upload_folder(call)),
            str_from(part->path),
            part->file_name_is_utf8 ? part->file_name : absent,
        };
        return pack_texts(env, facts, G_N_ELEMENTS(facts));
    }
    size_t count = 2 + 2 * part->headers.count;
    struct str *texts = ARENA_ARRAY(call->arena, struct str, count);
    texts[0] = part->name;
    texts[1] = part->file_name;
    for (size_t i = 0; i < part->headers.count; i++) {
        texts[2 + 2 * i] = part->headers.items[i].name;
        texts[3 + 2 * i] = part->headers.items[i].value;
    }
    return pack_texts(env, texts, count);
}

static jbyteArray JNICALL part_content(JNIEnv *env, jobject self, jint index) {
    struct call *call = call_of(env, self);
    if (!call)
        return NULL;
    struct bytes content = call->form.parts[index].content;
    return jvm_byte_array(env, content.data ? content : bytes_from_str(STR("")));
}

static jlong JNICALL borrow(JNIEnv *env, jobject self) {
    struct call *call = call_of(env, self);
    return call ? jvm_handle(exchange_ref(call->exchange)) : 0;
}

/* Runs outside the call's monitor, as it may wait, on the reference that `borrow` took. */
static jint JNICALL read_borrowed(JNIEnv *env, jclass type G_GNUC_UNUSED, jlong borrowed,
                                  jbyteArray target, jint offset, jint length) {
    struct exchange *exchange = jvm_pointer(borrowed);
    jbyte chunk[NATIVE_CHUNK];
    ssize_t count = exchange_read(exchange, chunk, MIN((size_t)length, sizeof chunk));
    if (count < 0)
        call_throw_failure(env, exchange, false);
    else
        (*env)->SetByteArrayRegion(env, target, offset, (jsize)count, chunk);
    exchange_unref(exchange);
    return count > 0 ? (jint)count : -1;
}

static jint JNICALL available(JNIEnv *env, jobject self) {
    struct call *call = call_of(env, self);
    size_t count = call ? exchange_available(call->exchange) : 0;
    return (jint)MIN(count, INT32_MAX);
}

static jboolean JNICALL read_finished(JNIEnv *env, jobject self) {
    struct call *call = call_of(env, self);
    return call && exchange_read_finished(call->exchange);
}

static const JNINativeMethod methods[] = {
    JVM_NATIVE("queryParameters", "()[B", query_parameters),
    JVM_NATIVE("parseQuery", "([B)[B", parse_query),
    JVM_NATIVE("bodyKind", "()I", body_kind),
    JVM_NATIVE("takesParts", "()Z", takes_parts),
    JVM_NATIVE("formParameters", "()[B", form_parameters),
    JVM_NATIVE("parseParts", "()I", parse_parts),
    JVM_NATIVE("describePart", "(IZ)[B", describe_part),
    JVM_NATIVE("partContent", "(I)[B", part_content),
    JVM_NATIVE("borrow", "()J", borrow),
    JVM_NATIVE("readBorrowed", "(J[BII)I", read_borrowed),
    JVM_NATIVE("available", "()I", available),
    JVM_NATIVE("readFinished", "()Z", read_finished),
};

const struct native_table body_natives = {methods, G_N_ELEMENTS(methods)};
