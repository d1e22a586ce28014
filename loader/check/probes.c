/* Recognises code that finds out what is installed, and the flags in which it keeps the answer. */
#include "check/survey.h"

enum { PROBE_DEPTH = 4 }; /* of calls between a flag and the look-up behind it */
enum { UNKNOWN, PLAIN, PROBING };

static bool is_one_of(struct str text, const char *const *words) {
    for (; *words; words++)
        if (str_equal(text, str_from(*words)))
            return true;
    return false;
}

bool probe_is_lookup(const struct classfile *file, const struct instruction *in) {
    static const char *const of_class[] = {
        "forName",          "getMethod",      "getDeclaredMethod",      "getField",
        "getDeclaredField", "getConstructor", "getDeclaredConstructor", NULL};
    if ((in->opcode != OP_INVOKESTATIC && in->opcode != OP_INVOKEVIRTUAL) ||
        classfile_tag(file, in->index) != CONSTANT_METHODREF)
        return false;
    struct member_ref ref = classfile_member_ref(file, in->index);
    if (str_equal(ref.owner, STR("java/lang/Class")))
        return is_one_of(ref.name, of_class);
    if (str_equal(ref.owner, STR("java/lang/invoke/MethodHandles$Lookup")))
        return str_starts_with(ref.name, STR("find"));
    return (str_equal(ref.name, STR("loadClass")) || str_equal(ref.name, STR("forName"))) &&
           str_ends_with(ref.descriptor, STR(")Ljava/lang/Class;"));
}

bool probe_reads_version(const struct classfile *file, const struct instruction *in) {
    static const char *const words[] = {"ersion", "VERSION", "ajor", "MAJOR", "inor", "MINOR"};
    if (!instruction_uses_member(file, in))
        return false;
    struct str name = classfile_member_ref(file, in->index).name;
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        if (memmem(name.data, name.len, words[i], strlen(words[i])))
            return true;
    return false;
}

error_set_t probe_handler_catches(const struct classfile *file,
                                  const struct exception_handler *handler) {
    const error_set_t all = ERROR_BIT(LINK_ERROR_COUNT) - 1;
    if (classfile_tag(file, handler->catch_type) != CONSTANT_CLASS)
        return 0; /* `finally` throws again */
    struct str type = classfile_text(file, handler->catch_type);
    if (!str_starts_with(type, STR("java/lang/")))
        return 0;
    type = str_slice(type, strlen("java/lang/"), type.len);
    if (str_equal(type, STR("Throwable")))
        return all;
    if (str_equal(type, STR("Exception")) || str_equal(type, STR("RuntimeException")))
        return ERROR_BIT(LINK_PROHIBITED);
    if (str_equal(type, STR("Error")) || str_equal(type, STR("LinkageError")))
        return all & ~ERROR_BIT(LINK_PROHIBITED);
    if (str_equal(type, STR("IncompatibleClassChangeError")))
        return ERROR_BIT(LINK_INCOMPATIBLE_CHANGE) | ERROR_BIT(LINK_NO_SUCH_METHOD) |
               ERROR_BIT(LINK_NO_SUCH_FIELD) | ERROR_BIT(LINK_ILLEGAL_ACCESS) |
               ERROR_BIT(LINK_INSTANTIATION) | ERROR_BIT(LINK_ABSTRACT_METHOD);
    if (str_equal(type, STR("ClassFormatError")))
        return ERROR_BIT(LINK_CLASS_FORMAT) | ERROR_BIT(LINK_UNSUPPORTED_VERSION);
    for (enum link_error error = 0; error < LINK_ERROR_COUNT; error++)
        if (str_equal(type, str_from(link_error_name(error))))
            return ERROR_BIT(error);
    return 0;
}

/* The types in which a probe gives its answer. */
static bool is_answer(struct str type) {
    static const char *const types[] = {"Z",
                                        "Ljava/lang/Boolean;",
                                        "Ljava/lang/Class;",
                                        "Ljava/lang/reflect/Method;",
                                        "Ljava/lang/reflect/Constructor;",
                                        "Ljava/lang/invoke/MethodHandle;",
                                        NULL};
    return is_one_of(type, types);
}

static enum flag_kind flag_of(struct survey *survey, struct link_class *class,
                              const struct instruction *in, int depth);

static bool expects_link_errors(const struct classfile *file, const struct code *code) {
    for (size_t i = 0; i < code->handler_count; i++) {
        error_set_t caught = probe_handler_catches(file, &code->handlers[i]);
        if (caught && !(caught & ERROR_BIT(LINK_PROHIBITED)))
            return true;
    }
    return false;
}

/* `try { touch(); ok = true; } catch (Throwable t) {}` probes too, if there is something to find.
 */
static bool catches_own_fault(struct survey *survey, struct link_class *class,
                              const struct member *method, const struct instruction *in) {
    if (bytecode_opcodes[in->opcode].operands != OPERANDS_CONSTANT || !method->code->handler_count)
        return false;
    const struct link_fault *fault = link_resolve(&survey->linker, class, in->index)->fault;
    for (size_t i = 0; fault && i < method->code->handler_count; i++)
        if (probe_handler_catches(class->file, &method->code->handlers[i]) &
            ERROR_BIT(fault->error))
            return true;
    return false;
}

static bool is_probing(struct survey *survey, struct link_class *class, const struct member *method,
                       int depth) {
    if (!method->code || depth > PROBE_DEPTH || survey_is_opaque(survey, class))
        return false;
    struct class_state *state = survey_state(&survey->linker, class);
    if (!state->method_probes)
        state->method_probes = arena_alloc(survey->linker.arena, class->file->method_count);
    uint8_t *note = &state->method_probes[method - class->file->methods];
    if (*note != UNKNOWN)
        return *note == PROBING;
    *note = PLAIN;
    bool probing = expects_link_errors(class->file, method->code);
    struct instruction in;
    for (size_t at = 0; !probing && bytecode_decode(method->code->bytecode, at, &in);
         at += in.length) {
        /* A method that only consults a flag is no probe, unless it is short enough to be that
         * flag's getter or a little logic over a few. */
        bool relays = method->code->bytecode.len <= 48 || in.opcode == OP_INVOKESTATIC;
        probing = probe_is_lookup(class->file, &in) ||
                  catches_own_fault(survey, class, method, &in) ||
                  (relays && flag_of(survey, class, &in, depth + 1) == FLAG_PROBE);
    }
    *note = probing ? PROBING : PLAIN;
    return probing;
}

/* Marks the fields that a probing method of their class sets. */
static const bool *find_flag_fields(struct survey *survey, struct link_class *class, int depth) {
    struct class_state *state = survey_state(&survey->linker, class);
    if (state->field_flags)
        return state->field_flags;
    const struct classfile *file = class->file;
    state->field_flags = ARENA_ARRAY(survey->linker.arena, bool, file->field_count);
    for (const struct member *method = file->methods; method < file->methods + file->method_count;
         method++) {
        struct instruction in;
        for (size_t at = 0; method->code && bytecode_decode(method->code->bytecode, at, &in);
             at += in.length) {
            if ((in.opcode != OP_PUTSTATIC && in.opcode != OP_PUTFIELD) ||
                classfile_tag(file, in.index) != CONSTANT_FIELDREF)
                continue;
            const struct resolution *field = link_resolve(&survey->linker, class, in.index);
            if (field->holder == class && is_answer(field->member->descriptor) &&
                is_probing(survey, class, method, depth))
                state->field_flags[field->member - file->fields] = true;
        }
    }
    return state->field_flags;
}

static enum flag_kind field_flag(struct survey *survey, const struct resolution *field, int depth) {
    const struct member *member = field->member;
    if (!is_answer(member->descriptor) || survey_is_opaque(survey, field->holder))
        return FLAG_NONE;
    bool is_switch = (member->flags & ACC_STATIC) && str_equal(member->descriptor, STR("Z"));
    if (is_switch && (member->flags & ACC_FINAL))
        return member->flags & ACC_SYNTHETIC && depth > 0 ? FLAG_NONE /* an assert */ : FLAG_PROBE;
    if (depth <= PROBE_DEPTH &&
        find_flag_fields(survey, field->holder, depth)[member - field->holder->file->fields])
        return FLAG_PROBE;
    return is_switch ? FLAG_SWITCH : FLAG_NONE;
}

static enum flag_kind flag_of(struct survey *survey, struct link_class *class,
                              const struct instruction *in, int depth) {
    bool reads = in->opcode == OP_GETSTATIC || in->opcode == OP_GETFIELD;
    if (!reads && (in->opcode < OP_INVOKEVIRTUAL || in->opcode > OP_INVOKEINTERFACE))
        return FLAG_NONE;
    const struct resolution *resolved = link_resolve(&survey->linker, class, in->index);
    if (resolved->fault || !resolved->member ||
        reads != (classfile_tag(class->file, in->index) == CONSTANT_FIELDREF))
        return FLAG_NONE;
    if (reads)
        return field_flag(survey, resolved, depth);
    struct member_ref ref = link_member_ref(resolved->holder, resolved->member);
    if (str_equal(ref.owner, STR("java/lang/Boolean")) && str_equal(ref.name, STR("getBoolean")))
        return FLAG_SWITCH;
    return is_answer(descriptor_result(ref.descriptor)) &&
                   is_probing(survey, resolved->holder, resolved->member, depth)
               ? FLAG_PROBE
               : FLAG_NONE;
}

enum flag_kind probe_flag_of(struct survey *survey, struct link_class *class,
                             const struct instruction *in) {
    return flag_of(survey, class, in, 0);
}
