/* Strings and byte arrays across JNI, whose own "UTF" functions get NUL and emoji wrong. */
#include "jvm/bridge.h"

enum { SHORT_TEXT = 512, REPLACEMENT = 0xFFFD };

static bool is_plain_ascii(struct str text) {
    for (size_t i = 0; i < text.len; i++)
        if ((signed char)text.data[i] <= 0)
            return false;
    return true;
}

static size_t decode_latin1(struct str text, jchar *out) {
    for (size_t i = 0; i < text.len; i++)
        out[i] = (unsigned char)text.data[i];
    return text.len;
}

/* Never yields more units than there are bytes. */
static size_t decode_utf8(struct str text, jchar *out) {
    size_t count = 0;
    for (size_t i = 0; i < text.len;) {
        gunichar c = (unsigned char)text.data[i];
        if (c >= 0x80)
            c = g_utf8_get_char_validated(text.data + i, (gssize)(text.len - i));
        if (c > 0x10FFFF) {
            out[count++] = REPLACEMENT;
            i++;
            continue;
        }
        i += g_utf8_skip[(unsigned char)text.data[i]];
        if (c > 0xFFFF) {
            out[count++] = 0xD800 + ((c - 0x10000) >> 10);
            c = 0xDC00 + (c & 0x3FF);
        }
        out[count++] = c;
    }
    return count;
}

static jstring new_string(JNIEnv *env, struct str text, size_t (*decode)(struct str, jchar *)) {
    if (!text.data)
        return NULL;
    if (text.len < SHORT_TEXT && is_plain_ascii(text)) {
        char ended[SHORT_TEXT];
        memcpy(ended, text.data, text.len);
        ended[text.len] = '\0';
        return (*env)->NewStringUTF(env, ended);
    }
    jchar few[SHORT_TEXT];
    g_autofree jchar *many = text.len > SHORT_TEXT ? g_new(jchar, text.len) : NULL;
    jchar *units = many ? many : few;
    return (*env)->NewString(env, units, (jsize)decode(text, units));
}

jstring jvm_string(JNIEnv *env, struct str utf8) {
    return new_string(env, utf8, decode_utf8);
}

jstring jvm_cstring(JNIEnv *env, const char *utf8) {
    return jvm_string(env, str_from(utf8));
}

jstring jvm_latin1_string(JNIEnv *env, struct str latin1) {
    return new_string(env, latin1, decode_latin1);
}

jobjectArray jvm_string_array(JNIEnv *env, const char *const *items, size_t count) {
    static jclass string_class;
    if (g_once_init_enter(&string_class)) {
        struct error err;
        g_once_init_leave(&string_class, jvm_bind(env, "java/lang/String", NULL, 0, &err));
    }
    jobjectArray array = (*env)->NewObjectArray(env, (jsize)count, string_class, NULL);
    for (size_t i = 0; array && i < count; i++) {
        jstring item = jvm_cstring(env, items[i]);
        if (items[i] && !item)
            return NULL;
        (*env)->SetObjectArrayElement(env, array, (jsize)i, item);
        (*env)->DeleteLocalRef(env, item);
    }
    return array;
}

/* With no `out` it only measures. */
static size_t encode_utf8(const jchar *units, size_t count, char *out) {
    size_t len = 0;
    for (size_t i = 0; i < count; i++) {
        gunichar c = units[i];
        if (c < 0x80) {
            if (out)
                out[len] = (char)c;
            len++;
            continue;
        }
        if ((c & 0xFC00) == 0xD800 && i + 1 < count && (units[i + 1] & 0xFC00) == 0xDC00)
            c = 0x10000 + ((c & 0x3FF) << 10) + (units[++i] & 0x3FF);
        else if ((c & 0xF800) == 0xD800)
            c = REPLACEMENT;
        len += g_unichar_to_utf8(c, out ? out + len : NULL);
    }
    return len;
}

struct str jvm_text(JNIEnv *env, struct arena *arena, jstring string) {
    if (!string)
        return (struct str){0};
    jsize count = (*env)->GetStringLength(env, string);
    jchar few[SHORT_TEXT];
    g_autofree jchar *many = count > SHORT_TEXT ? g_new(jchar, count) : NULL;
    jchar *units = many ? many : few;
    (*env)->GetStringRegion(env, string, 0, count, units);
    size_t len = encode_utf8(units, count, NULL);
    char *text = arena ? arena_buffer(arena, len + 1) : g_malloc(len + 1);
    encode_utf8(units, count, text);
    text[len] = '\0';
    return (struct str){text, len};
}

char *jvm_strdup(JNIEnv *env, jstring string) {
    return (char *)jvm_text(env, NULL, string).data;
}

jbyteArray jvm_byte_array(JNIEnv *env, struct bytes bytes) {
    jbyteArray array = (*env)->NewByteArray(env, (jsize)bytes.len);
    if (array && bytes.len)
        (*env)->SetByteArrayRegion(env, array, 0, (jsize)bytes.len, (const jbyte *)bytes.data);
    return array;
}

struct bytes jvm_bytes(JNIEnv *env, struct arena *arena, jbyteArray array) {
    if (!array)
        return (struct bytes){0};
    jsize len = (*env)->GetArrayLength(env, array);
    jbyte *data = arena_buffer(arena, (size_t)len + 1);
    (*env)->GetByteArrayRegion(env, array, 0, len, data);
    return (struct bytes){(const uint8_t *)data, len};
}
