/* Who makes the request. */
#include "servlet/natives.h"

static jstring JNICALL user(JNIEnv *env, jobject self) {
    struct call *call = call_of(env, self);
    const struct user_settings *found = call ? security_user(&call->caller) : NULL;
    return found ? jvm_cstring(env, found->name) : NULL;
}

static jstring JNICALL auth_type(JNIEnv *env, jobject self) {
    struct call *call = call_of(env, self);
    return call && security_user(&call->caller) ? jvm_cstring(env, call->caller.auth_type) : NULL;
}

static jboolean JNICALL in_role(JNIEnv *env, jobject self, jstring role) {
    struct call *call = call_of(env, self);
    if (!call || !role)
        return false;
    g_autofree char *name = jvm_strdup(env, role);
    return security_in_role(&call->caller, call->mapping.servlet, str_from(name));
}

static jstring JNICALL login(JNIEnv *env, jobject self, jstring name, jstring password) {
    struct call *call = call_of(env, self);
    if (!call)
        return NULL;
    struct error err = {0};
    if (security_login(&call->caller, jvm_text(env, call->arena, name),
                       jvm_text(env, call->arena, password), &err))
        return NULL;
    return jvm_cstring(env, err.message);
}

static void JNICALL logout(JNIEnv *env, jobject self) {
    struct call *call = call_of(env, self);
    if (call)
        security_logout(&call->caller);
}

static jint JNICALL authenticate(JNIEnv *env, jobject self) {
    struct call *call = call_of(env, self);
    if (!call)
        return 0;
    int outcome = call_take_verdict(call, security_authenticate(&call->caller));
    return outcome == CALL_ANSWERED ? exchange_status(call->exchange) : outcome;
}

static const JNINativeMethod methods[] = {
    JVM_NATIVE("user", "()" J_STRING, user),
    JVM_NATIVE("authType", "()" J_STRING, auth_type),
    JVM_NATIVE("inRole", "(" J_STRING ")Z", in_role),
    JVM_NATIVE("login", "(" J_STRING J_STRING ")" J_STRING, login),
    JVM_NATIVE("logout", "()V", logout),
    JVM_NATIVE("authenticate", "()I", authenticate),
};

const struct native_table login_natives = {methods, G_N_ELEMENTS(methods)};
