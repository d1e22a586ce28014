/* Reads off the stack which of the causes in JVMS 5.5 is initialising a class. */
#include "hostel/bytecode.h"
#include "jvm/jvm.h"
#include "trace/agent.h"

enum { FRAMES = 48, FRAMES_NEAR_CAUSE = 5 };

struct cause {
    const char *kind;
    struct str wanted; /* the class that was asked for, if that is known */
    const char *place;
};

static const char *show_place(struct arena *arena, const struct traced_class *class,
                              jvmtiFrameInfo frame) {
    const struct member *method = agent_member(class, frame.method);
    if (!method)
        return "";
    unsigned line = method->code ? classfile_line(class->file, method->code, frame.location) : 0;
    return arena_printf(arena, line ? " at %s.%s line %u" : " at %s.%s", class->name,
                        classfile_decode(arena, method->name), line);
}

static bool declares(const struct traced_class *class, struct member_ref ref) {
    return classfile_field(class->file, ref.name, ref.descriptor) ||
           classfile_method(class->file, ref.name, ref.descriptor);
}

/* A static member initialises the class that declares it, not the one through which it is named. */
static struct str declarer(const struct traced_class *starting, struct member_ref ref) {
    const struct traced_class *class = agent_class_named(ref.owner);
    for (int depth = 0; class && depth < FRAMES; depth++) {
        if (declares(class, ref))
            return class->file->name;
        class = agent_class_named(class->file->super_name);
    }
    return starting->file->name;
}

static struct cause of_instruction(struct arena *arena, const struct traced_class *starting,
                                   const struct traced_class *caller, jvmtiFrameInfo frame) {
    struct cause cause = {.kind = "native code", .place = show_place(arena, caller, frame)};
    const struct member *method = agent_member(caller, frame.method);
    struct instruction in;
    if (!method || !method->code || !bytecode_decode(method->code->bytecode, frame.location, &in))
        return cause;
    if (in.opcode == OP_NEW) {
        cause.kind = "new";
        cause.wanted = classfile_text(caller->file, in.index);
    } else if (in.opcode == OP_GETSTATIC || in.opcode == OP_PUTSTATIC ||
               in.opcode == OP_INVOKESTATIC) {
        struct member_ref ref = classfile_member_ref(caller->file, in.index);
        cause.kind =
            arena_printf(arena, "static %s %s", in.opcode == OP_INVOKESTATIC ? "call" : "field",
                         classfile_decode(arena, ref.name));
        cause.wanted = declarer(starting, ref);
    } else {
        cause.kind = "method handle";
    }
    return cause;
}

/* The class that an argument of one of the JDK's methods stands for: a Class, a member of one, or
 * a name. */
static const struct traced_class *class_in_argument(JNIEnv *env, struct arena *arena,
                                                    jobject value) {
    if ((*env)->IsInstanceOf(env, value, (*env)->FindClass(env, "java/lang/String"))) {
        char *name = arena_cstr(arena, jvm_text(env, arena, value));
        return agent_class_named(str_from(g_strdelimit(name, ".", '/')));
    }
    if ((*env)->IsInstanceOf(env, value, (*env)->FindClass(env, "java/lang/reflect/Member")))
        value = agent_call(env, value, "getDeclaringClass", "java/lang/Class");
    return value && (*env)->IsInstanceOf(env, value, (*env)->FindClass(env, "java/lang/Class"))
               ? agent_class(value)
               : NULL;
}

static struct str wanted_by_jdk(JNIEnv *env, struct arena *arena, jthread thread, int depth) {
    for (int slot = 0; slot < 2; slot++) {
        jobject value = NULL;
        (*agent_tool)->GetLocalObject(agent_tool, thread, depth, slot, &value);
        const struct traced_class *class = value ? class_in_argument(env, arena, value) : NULL;
        if (class)
            return class->file->name;
    }
    return (struct str){0};
}

/* Reflection is built on method handles in later JDKs, so the outermost of the two decides. */
static struct cause through_jdk(JNIEnv *env, struct arena *arena, jthread thread,
                                const jvmtiFrameInfo *frames, int count) {
    struct cause cause = {.kind = "reflection", .place = ""};
    for (int depth = 1; depth < count; depth++) {
        const struct traced_class *caller = agent_class_of(env, frames[depth].method);
        if (caller) {
            cause.place = show_place(arena, caller, frames[depth]);
            break;
        }
        jclass type = NULL;
        (*agent_tool)->GetMethodDeclaringClass(agent_tool, frames[depth].method, &type);
        const char *name = agent_class_name(arena, type);
        if (g_str_has_prefix(name, "java.lang.invoke.") || strstr(name, "$$Lambda"))
            cause.kind = "method handle";
        else if (g_str_has_prefix(name, "java.lang.reflect.") ||
                 g_str_equal(name, "java.lang.Class"))
            cause.kind = "reflection";
        if (!cause.wanted.data && depth <= FRAMES_NEAR_CAUSE && !strstr(name, "$$Lambda"))
            cause.wanted = wanted_by_jdk(env, arena, thread, depth);
    }
    return cause;
}

static bool inherits(const struct traced_class *class, const struct traced_class *ancestor,
                     int depth) {
    if (!class || depth > FRAMES)
        return false;
    bool found = str_equal(class->file->name, ancestor->file->name) ||
                 inherits(agent_class_named(class->file->super_name), ancestor, depth + 1);
    for (size_t i = 0; !found && i < class->file->interface_count; i++)
        found = inherits(agent_class_named(class->file->interfaces[i]), ancestor, depth + 1);
    return found;
}

const char *trigger_explain(JNIEnv *env, struct arena *arena, jthread thread,
                            const struct traced_class *class) {
    jvmtiFrameInfo frames[FRAMES];
    jint count = 0;
    (*agent_tool)->GetStackTrace(agent_tool, thread, 0, FRAMES, frames, &count);
    const struct traced_class *caller = count > 1 ? agent_class_of(env, frames[1].method) : NULL;
    struct cause cause = {"main class", {0}, ""};
    if (count <= 1)
        cause.wanted =
            str_from(g_strdelimit(arena_strdup(arena, agent_settings.main_class), ".", '/'));
    else if (caller)
        cause = of_instruction(arena, class, caller, frames[1]);
    else
        cause = through_jdk(env, arena, thread, frames, count);
    const struct traced_class *wanted = cause.wanted.data ? agent_class_named(cause.wanted) : NULL;
    if (!wanted || str_equal(cause.wanted, class->file->name) || !inherits(wanted, class, 0))
        return arena_printf(arena, "%s%s", cause.kind, cause.place);
    return arena_printf(arena, "%s %s%s",
                        class->file->flags & ACC_INTERFACE ? "default method, for" : "subclass",
                        wanted->name, cause.place);
}
