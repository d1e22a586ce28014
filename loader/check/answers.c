/* Works out what a probe for a class will answer, since the check knows what is installed. */
#include "check/survey.h"

static enum answer answer_from(bool yes) {
    return yes ? ANSWER_YES : ANSWER_NO;
}

/* Nothing tells which way round a method answers but its name. */
static bool asks_for_presence(struct str name) {
    g_autofree char *lower = g_ascii_strdown(name.data, (gssize)name.len);
    static const char *const against[] = {"not", "absent", "missing", "lack", "unavailable"};
    static const char *const words[] = {"present", "available", "exist", "has", "path", "load"};
    for (size_t i = 0; i < G_N_ELEMENTS(against); i++)
        if (strstr(lower, against[i]))
            return false;
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        if (strstr(lower, words[i]))
            return true;
    return false;
}

/* `isPresent("a.B")` or `isPresent("a.B", loader)` */
static enum answer answer_of_call(struct survey *survey, struct link_class *class,
                                  const struct instruction *call, uint16_t string) {
    struct member_ref ref = classfile_member_ref(class->file, call->index);
    bool takes_name =
        str_equal(ref.descriptor, STR("(Ljava/lang/String;)Z")) ||
        str_equal(ref.descriptor, STR("(Ljava/lang/String;Ljava/lang/ClassLoader;)Z"));
    if (!string || !takes_name || !asks_for_presence(ref.name) ||
        probe_flag_of(survey, class, call) != FLAG_PROBE)
        return ANSWER_UNKNOWN;
    struct str name = classfile_text(class->file, string);
    struct found found = survey_find_named(class->loaded->loader, name);
    if (found.entry)
        return link_load(&survey->linker, found.loader, entry_class_name(found.entry)).class
                   ? ANSWER_YES
                   : ANSWER_UNKNOWN;
    /* It may be the name of a resource or a member, or of a nested class written with a dot. */
    bool is_plain_class =
        memchr(name.data, '.', name.len) && !memchr(name.data, '/', name.len) &&
        !survey_find_named(class->loaded->loader, str_before_last(name, '.')).entry;
    return is_plain_class ? ANSWER_NO : ANSWER_UNKNOWN;
}

static bool fetches_loader(const struct classfile *file, const struct instruction *in) {
    return instruction_uses_member(file, in) &&
           str_ends_with(classfile_member_ref(file, in->index).descriptor,
                         STR("Ljava/lang/ClassLoader;"));
}

/* Runs an expression of probes, `&&`, `||` and `!` that lies from `at` to `end`. */
static enum answer evaluate(struct survey *survey, struct link_class *class, struct bytes bytecode,
                            size_t at, size_t end) {
    enum answer value = ANSWER_UNKNOWN;
    uint16_t string = 0;
    struct instruction in;
    while (at < end && bytecode_decode(bytecode, at, &in)) {
        at += in.length;
        bool tests = in.opcode == OP_IFEQ || in.opcode == OP_IFNE;
        if (tests || in.opcode == OP_GOTO) {
            if ((tests && value == ANSWER_UNKNOWN) || in.target < (int32_t)at)
                return ANSWER_UNKNOWN;
            if (!tests || value == answer_from(in.opcode == OP_IFNE))
                at = (size_t)in.target;
            value = tests ? ANSWER_UNKNOWN : value;
        } else if (in.opcode == OP_ICONST_0 || in.opcode == OP_ICONST_1) {
            value = answer_from(in.opcode == OP_ICONST_1);
        } else if (instruction_loads(class->file, &in, CONSTANT_STRING)) {
            string = in.index;
        } else if (in.opcode == OP_INVOKESTATIC && instruction_uses_member(class->file, &in) &&
                   !fetches_loader(class->file, &in)) {
            value = answer_of_call(survey, class, &in, string);
            string = 0;
        } else if (!instruction_loads(class->file, &in, CONSTANT_CLASS) &&
                   !fetches_loader(class->file, &in) && in.opcode != OP_ACONST_NULL &&
                   !instruction_is(&in, OP_ALOAD, OP_ALOAD_0)) {
            return ANSWER_UNKNOWN;
        }
    }
    return at == end ? value : ANSWER_UNKNOWN;
}

/* Notes the value of each static field that the initialiser sets once, to such an expression. */
static const uint8_t *find_field_answers(struct survey *survey, struct link_class *class) {
    struct class_state *state = survey_state(&survey->linker, class);
    if (state->field_answers)
        return state->field_answers;
    state->field_answers = arena_alloc(survey->linker.arena, class->file->field_count);
    bool *assigned = ARENA_ARRAY(survey->scratch, bool, class->file->field_count);
    const struct member *initializer = link_initializer(class);
    struct bytes bytecode =
        initializer && initializer->code ? initializer->code->bytecode : (struct bytes){0};
    struct instruction in;
    for (size_t at = 0, start = 0; bytecode_decode(bytecode, at, &in); at += in.length) {
        if (in.opcode == OP_PUTSTATIC &&
            classfile_tag(class->file, in.index) == CONSTANT_FIELDREF) {
            const struct resolution *field = link_resolve(&survey->linker, class, in.index);
            if (field->holder == class && field->member->flags & ACC_FINAL) {
                size_t i = (size_t)(field->member - class->file->fields);
                state->field_answers[i] =
                    assigned[i] ? ANSWER_UNKNOWN : evaluate(survey, class, bytecode, start, at);
                assigned[i] = true;
            }
        }
        if (in.opcode == OP_PUTSTATIC || instruction_is(&in, OP_ASTORE, OP_ASTORE_0))
            start = at + in.length;
    }
    return state->field_answers;
}

enum answer answer_of(struct survey *survey, struct link_class *class, const struct instruction *in,
                      uint16_t string) {
    if (!instruction_uses_member(class->file, in))
        return ANSWER_UNKNOWN;
    if (classfile_tag(class->file, in->index) != CONSTANT_FIELDREF)
        return answer_of_call(survey, class, in, string);
    const struct resolution *field = link_resolve(&survey->linker, class, in->index);
    if (field->fault || !str_equal(field->member->descriptor, STR("Z")))
        return ANSWER_UNKNOWN;
    return find_field_answers(survey, field->holder)[field->member - field->holder->file->fields];
}
