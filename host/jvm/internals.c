/* What only JNI and JVMTI can see of classes and threads; also hostel.core.Internals' natives. */
#include "jvm/peer.h"

enum { MAX_FRAMES = 1024 };

jclass internals_loaded_class(JNIEnv *env, jobject loader, jstring name) {
    jclass (*find)(JNIEnv *, jobject, jstring) = jvm_symbol("JVM_FindLoadedClass");
    return find(env, loader, name);
}

void internals_each_class(JNIEnv *env, void (*visit)(JNIEnv *, jclass, jobject, void *),
                          void *arg) {
    jvmtiEnv *tool = jvm_tool();
    jint count = 0;
    jclass *classes = NULL;
    (*env)->PushLocalFrame(env, 1);
    (*tool)->GetLoadedClasses(tool, &count, &classes);
    (*env)->EnsureLocalCapacity(env, count); /* made already, but -Xcheck:jni wants to be told */
    for (jint i = 0; i < count; i++) {
        jboolean is_array;
        jobject loader;
        (*env)->PushLocalFrame(env, 16);
        if (!(*tool)->IsArrayClass(tool, classes[i], &is_array) && !is_array &&
            !(*tool)->GetClassLoader(tool, classes[i], &loader))
            visit(env, classes[i], loader, arg);
        (*env)->PopLocalFrame(env, NULL);
    }
    (*tool)->Deallocate(tool, (unsigned char *)classes);
    (*env)->PopLocalFrame(env, NULL);
}

static void JNICALL unlock(JNIEnv *env, jclass type, jobject member) {
    (void)type;
    jfieldID field = (*env)->GetFieldID(env, (*env)->GetObjectClass(env, member), "override", "Z");
    if (field)
        (*env)->SetBooleanField(env, member, field, true);
}

jclass internals_class_in_use(JNIEnv *env, jstring name) {
    jclass found = internals_loaded_class(env, NULL, name);
    if (!found) {
        jobject platform = peer_java_loader(env, &(struct loader){.kind = LOADER_PLATFORM});
        found = platform ? internals_loaded_class(env, platform, name) : NULL;
    }
    jint status = 0;
    if (found)
        (*jvm_tool())->GetClassStatus(jvm_tool(), found, &status);
    return status & JVMTI_CLASS_STATUS_INITIALIZED ? found : NULL;
}

static jclass JNICALL in_use(JNIEnv *env, jclass type, jstring name) {
    (void)type;
    return internals_class_in_use(env, name);
}

static jobjectArray JNICALL frames(JNIEnv *env, jclass type, jthread thread) {
    jvmtiEnv *tool = jvm_tool();
    g_autofree jvmtiFrameInfo *stack = g_new(jvmtiFrameInfo, MAX_FRAMES);
    jint count;
    if ((*tool)->GetStackTrace(tool, thread, 0, MAX_FRAMES, stack, &count))
        count = 0;
    jobjectArray classes =
        (*env)->NewObjectArray(env, count, (*env)->GetObjectClass(env, type), NULL);
    for (jint i = 0; classes && i < count; i++) {
        jclass owner;
        if ((*tool)->GetMethodDeclaringClass(tool, stack[i].method, &owner))
            continue;
        (*env)->SetObjectArrayElement(env, classes, i, owner);
        (*env)->DeleteLocalRef(env, owner);
    }
    return classes;
}

void internals_bind(JNIEnv *env) {
    static const JNINativeMethod natives[] = {
        JVM_NATIVE("unlock", "(Ljava/lang/reflect/AccessibleObject;)V", unlock),
        JVM_NATIVE("inUse", "(Ljava/lang/String;)Ljava/lang/Class;", in_use),
        JVM_NATIVE("frames", "(Ljava/lang/Thread;)[Ljava/lang/Class;", frames),
    };
    static size_t bound;
    if (g_once_init_enter(&bound)) {
        struct error err;
        jvm_bind(env, "hostel/core/Internals", natives, G_N_ELEMENTS(natives), &err);
        g_once_init_leave(&bound, 1);
    }
}
