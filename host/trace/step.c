/* Shows one method's instructions as they run. Each has a breakpoint, so all other code runs at
 * full speed. The JVM gives the locals' values, and our verifier the types. */
#include "hostel/listing.h"
#include "hostel/loader.h"
#include "jvm/jvm.h"
#include "trace/agent.h"

enum { SHOWN_CHARACTERS = 40 };

static struct loader *class_path;
static struct class_table *table;
static char *class_name;
static const char *method_name;
static atomic_bool found;

bool step_prepare(struct error *err) {
    const char *dot = strrchr(agent_settings.step, '.');
    class_name = g_strdelimit(g_strndup(agent_settings.step, dot - agent_settings.step), "/", '.');
    method_name = dot + 1;
    class_path =
        loader_new_class_path(agent_settings.class_path, NULL, agent_settings.jdk_home, err);
    table = class_path ? class_table_new(jdk_release(class_path->jdk)) : NULL;
    return table;
}

void step_finish(void) {
    if (!found)
        agent_print("hostel: nothing was stepped: no class %s with a method %s was linked",
                    class_name, method_name);
}

static struct loaded_class *load_from_class_path(void *unused, struct str name,
                                                 const struct class_fault **fault) {
    (void)unused;
    return class_table_load(table, class_path, name, fault);
}

void step_watch(struct traced_class *class, jmethodID method) {
    const struct member *member = agent_member(class, method);
    if (!member->code || !g_str_equal(class->name, class_name) ||
        !g_str_equal(classfile_decode(class->arena, member->name), method_name))
        return;
    /* A class from another loader may have supertypes that the class path lacks. */
    struct loaded_class *loaded =
        class_table_define(table, class->arena, class_path, class->file->bytes, NULL);
    if (!loaded) {
        loaded = ARENA_NEW(class->arena, struct loaded_class);
        loaded->file = class->file;
    }
    struct listed_method *listed = ARENA_NEW(class->arena, struct listed_method);
    *listed = listing_of_method(class->arena, loaded,
                                classfile_method(loaded->file, member->name, member->descriptor),
                                (struct class_lookup){load_from_class_path, NULL});
    if (!class->stepped)
        class->stepped = g_hash_table_new(NULL, NULL);
    g_hash_table_insert(class->stepped, method, listed);
    for (size_t i = 0; i < listed->instruction_count; i++)
        (*agent_tool)->SetBreakpoint(agent_tool, method, listed->instructions[i].offset);
    found = true;
}

/* Runs none of the program's code, so no toString. */
static const char *show_object(JNIEnv *env, struct arena *arena, jobject value) {
    if (!value)
        return "null";
    const char *type = agent_class_name(arena, (*env)->GetObjectClass(env, value));
    if (g_str_equal(type, "java.lang.String")) {
        const char *text = jvm_text(env, arena, value).data;
        bool cut = g_utf8_strlen(text, -1) > SHOWN_CHARACTERS;
        size_t length =
            cut ? (size_t)(g_utf8_offset_to_pointer(text, SHOWN_CHARACTERS) - text) : strlen(text);
        return arena_printf(arena, "\"%.*s%s\"", (int)length, text, cut ? "..." : "");
    }
    const char *bracket = strchr(type, '[');
    if (!bracket)
        return type;
    return arena_printf(arena, "%.*s[%d%s", (int)(bracket - type), type,
                        (*env)->GetArrayLength(env, value), bracket + 1);
}

static const char *show_int(struct arena *arena, jint value, struct str descriptor) {
    if (str_equal(descriptor, STR("Z")))
        return value ? "true" : "false";
    bool is_letter = str_equal(descriptor, STR("C")) && value >= ' ' && value <= '~';
    return arena_printf(arena, is_letter ? "'%c'" : "%d", value);
}

/* NULL if the JVM withholds it, as it does once a variable is out of scope. */
static const char *show_local(JNIEnv *env, struct arena *arena, jthread thread, int slot,
                              const char *type, struct str descriptor) {
    jvmtiEnv *tool = agent_tool;
    jvalue v;
    if (g_str_equal(type, "int"))
        return (*tool)->GetLocalInt(tool, thread, 0, slot, &v.i) ? NULL
                                                                 : show_int(arena, v.i, descriptor);
    if (g_str_equal(type, "long"))
        return (*tool)->GetLocalLong(tool, thread, 0, slot, &v.j)
                   ? NULL
                   : arena_printf(arena, "%jd", (intmax_t)v.j);
    if (g_str_equal(type, "float"))
        return (*tool)->GetLocalFloat(tool, thread, 0, slot, &v.f)
                   ? NULL
                   : arena_printf(arena, "%.7g", v.f);
    if (g_str_equal(type, "double"))
        return (*tool)->GetLocalDouble(tool, thread, 0, slot, &v.d)
                   ? NULL
                   : arena_printf(arena, "%.15g", v.d);
    if (strchr(type, ' '))
        return type; /* not yet initialised, or a return address */
    return (*tool)->GetLocalObject(tool, thread, 0, slot, &v.l) ? NULL
                                                                : show_object(env, arena, v.l);
}

static void append_frame(GString *line, JNIEnv *env, jthread thread, const struct classfile *file,
                         const struct code *code, const struct listed_instruction *in) {
    struct arena *arena = arena_new();
    const char *separator = "";
    g_string_append(line, " locals [");
    for (int slot = 0; slot < in->frame->local_count; slot++) {
        struct str descriptor = {0};
        struct str name = classfile_local_name(file, code, slot, in->offset, &descriptor);
        const char *type = in->frame->locals[slot];
        const char *value =
            g_str_equal(type, "-") ? NULL : show_local(env, arena, thread, slot, type, descriptor);
        if (!value)
            continue;
        g_string_append_printf(
            line, "%s%s=%s", separator,
            name.data ? classfile_decode(arena, name) : arena_printf(arena, "%d", slot), value);
        separator = ", ";
    }
    g_string_append(line, "]  stack [");
    for (size_t i = 0; i < in->frame->stack_count; i++)
        g_string_append_printf(line, "%s%s", i ? ", " : "", in->frame->stack[i]);
    g_string_append_c(line, ']');
    arena_free(arena);
}

static int compare_offset(const void *offset, const void *instruction) {
    return (int)(*(const jlocation *)offset -
                 ((const struct listed_instruction *)instruction)->offset);
}

void step_show(JNIEnv *env, jthread thread, const struct traced_class *class, jmethodID method,
               jlocation offset) {
    const struct listed_method *listed = g_hash_table_lookup(class->stepped, method);
    const struct listed_instruction *in =
        listed ? bsearch(&offset, listed->instructions, listed->instruction_count, sizeof *in,
                         compare_offset)
               : NULL;
    if (!in)
        return;
    g_autofree char *text = g_strjoin(" ", in->mnemonic, in->operands, NULL);
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "[step] %4u: %-24s", in->offset, text);
    if (in->frame)
        append_frame(line, env, thread, class->file, listed->member->code, in);
    agent_print("%s", line->str);
}
