/* Finding Java classes and methods, and passing exceptions each way. */
#include "jvm/bridge.h"

enum { MAX_CAUSES = 8 };

jobject jvm_ask(JNIEnv *env, jobject object, const char *name, const char *signature) {
    jclass type = (*env)->GetObjectClass(env, object);
    jobject answer =
        (*env)->CallObjectMethod(env, object, jvm_method(env, type, false, name, signature));
    (*env)->ExceptionClear(env);
    (*env)->DeleteLocalRef(env, type);
    return answer;
}

char *jvm_class_name(jclass type) {
    static const char *const primitives[128] = {
        ['Z'] = "boolean", ['B'] = "byte",  ['C'] = "char",   ['S'] = "short", ['I'] = "int",
        ['J'] = "long",    ['F'] = "float", ['D'] = "double", ['V'] = "void"};
    jvmtiEnv *tool = jvm_tool();
    char *signature;
    if ((*tool)->GetClassSignature(tool, type, &signature, NULL))
        return g_strdup("?");
    size_t dimensions = strspn(signature, "[");
    const char *element = signature + dimensions;
    GString *name = *element == 'L' ? g_string_new_len(element + 1, (gssize)strlen(element) - 2)
                                    : g_string_new(primitives[*element & 127]);
    g_strdelimit(name->str, "/", '.');
    while (dimensions--)
        g_string_append(name, "[]");
    (*tool)->Deallocate(tool, (unsigned char *)signature);
    return g_string_free(name, false);
}

static void describe(JNIEnv *env, jthrowable thrown, struct error *err) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (int depth = 0; thrown && depth < MAX_CAUSES; depth++) {
        g_autofree char *line =
            jvm_strdup(env, jvm_ask(env, thrown, "toString", "()Ljava/lang/String;"));
        if (!line)
            line = jvm_class_name((*env)->GetObjectClass(env, thrown));
        /* A wrapper's message often quotes its cause already. */
        if (!strstr(text->str, line))
            g_string_append_printf(text, "%s%s", depth ? "; caused by " : "", line);
        thrown = jvm_ask(env, thrown, "getCause", "()Ljava/lang/Throwable;");
    }
    error_set(err, "%s", text->str);
}

static void log_trace(JNIEnv *env, const char *app, const char *doing, jthrowable thrown) {
    jclass log = (*env)->FindClass(env, "hostel/core/Log");
    jstring name = log ? jvm_cstring(env, app) : NULL;
    jstring text = (*env)->ExceptionCheck(env) ? NULL : jvm_cstring(env, doing);
    if (text) {
        jmethodID method =
            jvm_static_method(env, log, false, "error",
                              "(Ljava/lang/String;Ljava/lang/String;Ljava/lang/Throwable;)V");
        (*env)->CallStaticVoidMethod(env, log, method, name, text, thrown);
    }
    (*env)->ExceptionClear(env);
}

bool jvm_check_logged(JNIEnv *env, const char *app, const char *doing, struct error *err) {
    if (!(*env)->ExceptionCheck(env))
        return true;
    (*env)->PushLocalFrame(env, 4 * MAX_CAUSES);
    jthrowable thrown = (*env)->ExceptionOccurred(env);
    (*env)->ExceptionClear(env);
    if (err)
        describe(env, thrown, err);
    if (doing)
        log_trace(env, app, doing, thrown);
    (*env)->PopLocalFrame(env, NULL);
    return false;
}

bool jvm_check(JNIEnv *env, struct error *err) {
    return jvm_check_logged(env, NULL, NULL, err);
}

void jvm_throw(JNIEnv *env, const char *class_name, const char *format, ...) {
    if ((*env)->ExceptionCheck(env))
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    jclass type = (*env)->FindClass(env, class_name);
    jstring text = type ? jvm_cstring(env, message) : NULL;
    if (!text)
        return;
    jmethodID constructor = jvm_method(env, type, false, "<init>", "(Ljava/lang/String;)V");
    jthrowable thrown = (*env)->NewObject(env, type, constructor, text);
    if (thrown)
        (*env)->Throw(env, thrown);
    (*env)->DeleteLocalRef(env, thrown);
    (*env)->DeleteLocalRef(env, text);
    (*env)->DeleteLocalRef(env, type);
}

static char *for_namespace(bool javax, const char *text) {
    GString *result = g_string_new(text);
    if (javax)
        g_string_replace(result, "jakarta/", "javax/", 0);
    return g_string_free(result, false);
}

static jclass bind_class(JNIEnv *env, bool javax, const char *class_name,
                         const JNINativeMethod *natives, size_t count, struct error *err) {
    g_autofree char *name = for_namespace(javax, class_name);
    jclass type = (*env)->FindClass(env, name);
    for (size_t i = 0; i < count && !(*env)->ExceptionCheck(env); i++) {
        g_autofree char *signature = for_namespace(javax, natives[i].signature);
        JNINativeMethod native = {natives[i].name, signature, natives[i].fnPtr};
        (*env)->RegisterNatives(env, type, &native, 1);
    }
    jclass global = jvm_check(env, err) ? (*env)->NewGlobalRef(env, type) : NULL;
    (*env)->DeleteLocalRef(env, type);
    if (!global)
        error_prefix(err, "binding %s", name);
    return global;
}

jclass jvm_bind(JNIEnv *env, const char *class_name, const JNINativeMethod *natives, size_t count,
                struct error *err) {
    return bind_class(env, false, class_name, natives, count, err);
}

jclass jvm_bind_facade(JNIEnv *env, bool javax, const char *simple_name,
                       const JNINativeMethod *natives, size_t count, struct error *err) {
    g_autofree char *name = g_strconcat("hostel/jakarta/", simple_name, NULL);
    return bind_class(env, javax, name, natives, count, err);
}

static jmethodID find_method(JNIEnv *env, jclass type, bool javax, const char *name,
                             const char *signature, bool is_static) {
    g_autofree char *actual = for_namespace(javax, signature);
    jmethodID method =
        (is_static ? (*env)->GetStaticMethodID : (*env)->GetMethodID)(env, type, name, actual);
    if (!method) {
        (*env)->ExceptionDescribe(env);
        g_error("no Java method %s%s", name, actual);
    }
    return method;
}

jmethodID jvm_method(JNIEnv *env, jclass type, bool javax, const char *name,
                     const char *signature) {
    return find_method(env, type, javax, name, signature, false);
}

jmethodID jvm_static_method(JNIEnv *env, jclass type, bool javax, const char *name,
                            const char *signature) {
    return find_method(env, type, javax, name, signature, true);
}
