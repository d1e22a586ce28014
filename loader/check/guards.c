/* Works out what protects each instruction of a method: handlers, probes, flags and branches. */
#include "check/survey.h"

/* Each walk over a method takes linear time, so their number is bounded. Past it, all that follows
 * a guard counts as guarded. */
enum { WALK_LIMIT = 128 };

struct method_guards {
    struct survey *survey;
    struct link_class *class;
    const struct code *code;
    struct guard *guards;
    int walks;
};

/* Flags the instructions that normal control flow reaches from `start` without passing `barrier`,
 * or returns NULL past the limit. Sets `*returns`, if given, when a return is among them. */
static const bool *flow_from(struct method_guards *m, int32_t start, int32_t barrier,
                             bool *returns) {
    if (++m->walks > WALK_LIMIT)
        return NULL;
    struct bytes bytecode = m->code->bytecode;
    bool *seen = ARENA_ARRAY(m->survey->scratch, bool, bytecode.len);
    g_autoptr(GArray) pending = g_array_new(false, false, sizeof(int32_t));
    g_array_append_val(pending, start);
    for (size_t next = 0; next < pending->len; next++) {
        struct instruction in;
        for (int32_t at = g_array_index(pending, int32_t, next);
             at >= 0 && at != barrier && bytecode_decode(bytecode, (size_t)at, &in) && !seen[at];
             at += (int32_t)in.length) {
            seen[at] = true;
            enum flow flow = bytecode_opcodes[in.opcode].flow;
            if (flow == FLOW_BRANCH || flow == FLOW_JUMP)
                g_array_append_val(pending, in.target);
            if (bytecode_opcodes[in.opcode].operands == OPERANDS_SWITCH)
                for (size_t i = 0; i < in.case_count; i++)
                    g_array_append_vals(pending, (int32_t[]){bytecode_case(&in, i).target}, 1);
            if (returns && flow == FLOW_END && in.opcode != OP_ATHROW)
                *returns = true;
            if (flow == FLOW_JUMP || flow == FLOW_END)
                break;
        }
    }
    return seen;
}

static void add_guard(struct guard *guard, struct guard more) {
    guard->caught |= more.caught;
    guard->reach = MAX(guard->reach, more.reach);
}

static void guard_range(struct method_guards *m, size_t start, size_t end, struct guard guard) {
    for (size_t at = start; at < MIN(end, m->code->bytecode.len); at++)
        add_guard(&m->guards[at], guard);
}

/* Guards the code that only one of the two outcomes of the instruction at `fork` leads to. `leaves`
 * is whether it is sure to go to `other`: an outcome that is sure stays unguarded. */
static void guard_fork(struct method_guards *m, const struct instruction *fork, int32_t other,
                       enum answer leaves, struct guard guard) {
    const bool *a =
        flow_from(m, (int32_t)(fork->offset + fork->length), (int32_t)fork->offset, NULL);
    const bool *b = flow_from(m, other, (int32_t)fork->offset, NULL);
    if (!a || !b) {
        if (m->walks <= WALK_LIMIT + 2)
            guard_range(m, fork->offset, SIZE_MAX, guard);
        return;
    }
    const bool *sure = leaves == ANSWER_YES ? b : leaves == ANSWER_NO ? a : NULL;
    for (size_t at = 0; at < m->code->bytecode.len; at++)
        if (a[at] != b[at] && !(sure && sure[at]))
            add_guard(&m->guards[at], guard);
    /* The handlers of guarded code run only if it does. */
    for (size_t i = 0; i < m->code->handler_count; i++) {
        const struct exception_handler *handler = &m->code->handlers[i];
        if (a[handler->start] == b[handler->start] || (sure && sure[handler->start]))
            continue;
        struct instruction in;
        for (size_t at = handler->handler;
             bytecode_decode(m->code->bytecode, at, &in) && !a[at] && !b[at]; at += in.length)
            add_guard(&m->guards[at], guard);
    }
}

/* `if (t instanceof Error) throw (Error) t;` in a handler, whose instructions `code` flags. */
static bool singles_out_errors(const struct method_guards *m, size_t start, const bool *code) {
    struct instruction in;
    for (size_t at = start; bytecode_decode(m->code->bytecode, at, &in) && code[at];
         at += in.length) {
        const uint8_t *next = in.bytes + in.length;
        if (in.opcode == OP_CHECKCAST && at + in.length < m->code->bytecode.len &&
            *next == OP_ATHROW && classfile_tag(m->class->file, in.index) == CONSTANT_CLASS &&
            str_equal(classfile_text(m->class->file, in.index), STR("java/lang/Error")))
            return true;
    }
    return false;
}

/* `throw e;` in a handler that keeps what it caught in `e`. */
static bool throws_again(const struct method_guards *m, size_t start, const bool *code) {
    struct bytes bytecode = m->code->bytecode;
    struct instruction store, in;
    if (!bytecode_decode(bytecode, start, &store) ||
        !instruction_is(&store, OP_ASTORE, OP_ASTORE_0))
        return false;
    for (size_t at = start; bytecode_decode(bytecode, at, &in) && code[at]; at += in.length)
        if (instruction_is(&in, OP_ALOAD, OP_ALOAD_0) && in.index == store.index &&
            at + in.length < bytecode.len && in.bytes[in.length] == OP_ATHROW)
            return true;
    return false;
}

/* A handler that names a link error expects one, unless all that it does is pass it on. One for
 * Throwable or Error counts only if the method can go on after it: try-with-resources and wrapping
 * do not save the request. */
static error_set_t errors_absorbed(struct method_guards *m,
                                   const struct exception_handler *handler) {
    const struct classfile *file = m->class->file;
    error_set_t caught = probe_handler_catches(file, handler);
    if (!caught)
        return 0;
    if (caught == ERROR_BIT(LINK_PROHIBITED))
        return caught; /* `catch (Exception e)`, which is too common to spend a walk on */
    bool returns = false;
    const bool *after = flow_from(m, handler->handler, -1, &returns);
    if (!after)
        return caught;
    bool goes_on = returns || after[handler->start];
    struct str type = classfile_text(file, handler->catch_type);
    if (!str_equal(type, STR("java/lang/Throwable")) && !str_equal(type, STR("java/lang/Error")))
        return goes_on || !throws_again(m, handler->handler, after) ? caught : 0;
    return goes_on && !singles_out_errors(m, handler->handler, after) ? caught : 0;
}

/* What a method absorbs when it calls through an interface, as it would to run a lambda. */
static error_set_t absorbed_in_callbacks(struct survey *survey, const struct resolution *callee) {
    const struct code *code = callee->fault || !callee->member ? NULL : callee->member->code;
    if (!code || survey_is_opaque(survey, callee->holder))
        return 0;
    struct method_guards m = {survey, callee->holder, code, NULL, 0};
    error_set_t absorbed = 0;
    for (size_t i = 0; i < MIN(code->handler_count, WALK_LIMIT); i++) {
        const struct exception_handler *handler = &code->handlers[i];
        error_set_t caught = errors_absorbed(&m, handler);
        struct instruction in;
        for (size_t at = handler->start;
             caught && at < handler->end && bytecode_decode(code->bytecode, at, &in);
             at += in.length)
            if (in.opcode == OP_INVOKEINTERFACE)
                absorbed |= caught;
    }
    return absorbed;
}

static bool is_call(const struct instruction *in) {
    return in->opcode >= OP_INVOKEVIRTUAL && in->opcode <= OP_INVOKEINTERFACE;
}

/* What the scan of a method remembers of the instructions so far. */
struct history {
    struct instruction previous, earlier;
    uint16_t last_string;   /* the constant of a name that a look-up may be about to use */
    uint16_t passed_string; /* the one that the last call took */
    uint16_t last_literal;  /* the class literal that came just before it, or 0 */
    bool looked_up;         /* so a constant stored from now on may record the outcome */
    uint64_t flag_locals;   /* the first 64 variables, where they hold a probe's answer */
    int32_t skipped_until;  /* the furthest target of a forward jump */
    uint32_t made_at;       /* the last `new` or invokedynamic */
};

/* `String.class.getMethod("length")`. A library's member of that name may have other parameters. */
static bool finds_jdk_member(const struct method_guards *m, const struct history *history) {
    const struct link_class *class =
        history->last_literal
            ? link_resolve(&m->survey->linker, m->class, history->last_literal)->class
            : NULL;
    struct str name = classfile_text(m->class->file, history->last_string);
    for (size_t i = 0; class && class->loaded->module && i < class->file->method_count; i++)
        if (str_equal(class->file->methods[i].name, name))
            return true;
    return false;
}

/* After `try { Class.forName("x"); ... } catch`, only the handler runs if x is absent. A look-up by
 * a name that is computed, or that is sure to be found, guards nothing. */
static void guard_after_lookup(struct method_guards *m, const struct history *history,
                               const struct instruction *lookup) {
    const struct classfile *file = m->class->file;
    const struct guard probed = {.reach = REACH_GUARDED};
    if (!history->last_string)
        return;
    bool of_class = str_ends_with(classfile_member_ref(file, lookup->index).descriptor,
                                  STR(")Ljava/lang/Class;"));
    if (of_class ? survey_find_named(m->class->loaded->loader,
                                     classfile_text(file, history->last_string))
                           .entry != NULL
                 : finds_jdk_member(m, history))
        return;
    for (size_t i = 0; i < m->code->handler_count; i++) {
        const struct exception_handler *handler = &m->code->handlers[i];
        if (handler->catch_type && handler->start <= lookup->offset &&
            lookup->offset < handler->end) {
            bool fails = of_class && str_equal(classfile_text(file, handler->catch_type),
                                               STR("java/lang/ClassNotFoundException"));
            guard_fork(m, lookup, handler->handler, fails ? ANSWER_YES : ANSWER_UNKNOWN, probed);
            return;
        }
    }
    guard_range(m, lookup->offset + 1, SIZE_MAX, probed);
}

static enum flag_kind pushed_flag(struct method_guards *m, const struct history *history) {
    const struct instruction *in = &history->previous;
    if (instruction_is(in, OP_ILOAD, OP_ILOAD_0) || instruction_is(in, OP_ALOAD, OP_ALOAD_0))
        return in->index < 64 && history->flag_locals >> in->index & 1 ? FLAG_PROBE : FLAG_NONE;
    return probe_flag_of(m->survey, m->class, in);
}

static void note_store(struct method_guards *m, struct history *history,
                       const struct instruction *in) {
    const struct instruction *value = &history->previous;
    bool records =
        history->looked_up && (value->opcode == OP_ICONST_0 || value->opcode == OP_ICONST_1);
    if (in->index < 64 && (records || probe_is_lookup(m->class->file, value) ||
                           pushed_flag(m, history) == FLAG_PROBE))
        history->flag_locals |= 1ULL << in->index;
}

static void note_test(struct method_guards *m, const struct history *history,
                      const struct instruction *in) {
    /* A switch that may change is as likely "initialised" as "enabled", so it excuses only what an
     * optional feature would lack. */
    enum flag_kind flag = pushed_flag(m, history);
    if (flag == FLAG_PROBE) {
        enum answer jumps =
            answer_of(m->survey, m->class, &history->previous, history->passed_string);
        if (jumps != ANSWER_UNKNOWN && in->opcode == OP_IFEQ)
            jumps = jumps == ANSWER_YES ? ANSWER_NO : ANSWER_YES;
        guard_fork(m, in, in->target, jumps, (struct guard){.reach = REACH_GUARDED});
    } else if (flag == FLAG_SWITCH)
        guard_fork(m, in, in->target, ANSWER_UNKNOWN,
                   (struct guard){.caught = ERROR_BIT(LINK_NO_CLASS_DEF)});
}

/* Whether the call uses a string up, rather than building a longer name from it. */
static bool takes_string(struct member_ref callee) {
    struct str parameters = descriptor_parameters(callee.descriptor);
    return !str_starts_with(callee.owner, STR("java/lang/String")) &&
           memmem(parameters.data, parameters.len, "/String;", strlen("/String;"));
}

static void note_call(struct method_guards *m, struct history *history,
                      const struct instruction *in) {
    const struct instruction *previous = &history->previous;
    if (probe_is_lookup(m->class->file, in)) {
        history->looked_up = true;
        guard_after_lookup(m, history, in);
    } else if (previous->opcode == OP_INVOKEDYNAMIC || previous->opcode == OP_INVOKESPECIAL) {
        /* A lambda or a new object goes straight into a call, which may be what guards it. */
        error_set_t absorbed =
            absorbed_in_callbacks(m->survey, link_resolve(&m->survey->linker, m->class, in->index));
        if (absorbed)
            guard_range(m, history->made_at, in->offset, (struct guard){.caught = absorbed});
    }
    history->passed_string = 0;
    if (history->last_string && instruction_uses_member(m->class->file, in) &&
        takes_string(classfile_member_ref(m->class->file, in->index))) {
        history->passed_string = history->last_string;
        history->last_string = 0;
    }
}

/* Compilers lay code out in order, so an instruction runs on every path to a return unless a jump
 * before it leads past it, or a return precedes it. */
static void note_flow(struct history *history, const struct instruction *in) {
    const struct opcode_info *info = &bytecode_opcodes[in->opcode];
    if (info->flow == FLOW_END && in->opcode != OP_ATHROW)
        history->skipped_until = INT32_MAX;
    if (info->flow != FLOW_BRANCH && info->flow != FLOW_JUMP)
        return;
    history->skipped_until = MAX(history->skipped_until, in->target);
    for (size_t i = 0; info->operands == OPERANDS_SWITCH && i < in->case_count; i++)
        history->skipped_until = MAX(history->skipped_until, bytecode_case(in, i).target);
}

static void note_string(const struct classfile *file, struct history *history,
                        const struct instruction *in) {
    history->last_string = in->index;
    history->last_literal =
        instruction_loads(file, &history->previous, CONSTANT_CLASS) ? history->previous.index : 0;
}

static void note_instruction(struct method_guards *m, struct history *history,
                             const struct instruction *in) {
    const struct classfile *file = m->class->file;
    if (in->opcode >= OP_IFEQ && in->opcode <= OP_IF_ICMPLE &&
        (probe_reads_version(file, &history->previous) ||
         (in->opcode >= OP_IF_ICMPEQ && probe_reads_version(file, &history->earlier))))
        guard_fork(m, in, in->target, ANSWER_UNKNOWN, (struct guard){.reach = REACH_GUARDED});
    else if (in->opcode == OP_IFEQ || in->opcode == OP_IFNE || in->opcode == OP_IFNULL ||
             in->opcode == OP_IFNONNULL)
        note_test(m, history, in);
    else if (instruction_is(in, OP_ISTORE, OP_ISTORE_0) ||
             instruction_is(in, OP_ASTORE, OP_ASTORE_0))
        note_store(m, history, in);
    else if (is_call(in))
        note_call(m, history, in);
    else if (in->opcode == OP_NEW || in->opcode == OP_INVOKEDYNAMIC)
        history->made_at = in->offset;
    else if (instruction_loads(file, in, CONSTANT_STRING))
        note_string(file, history, in);
    note_flow(history, in);
}

const struct guard *guards_of_method(struct survey *survey, struct link_class *class,
                                     const struct member *method) {
    const struct code *code = method->code;
    struct method_guards m = {survey, class, code,
                              ARENA_ARRAY(survey->scratch, struct guard, code->bytecode.len), 0};
    for (size_t i = 0; i < code->handler_count; i++) {
        error_set_t absorbed = errors_absorbed(&m, &code->handlers[i]);
        if (absorbed)
            guard_range(&m, code->handlers[i].start, code->handlers[i].end,
                        (struct guard){.caught = absorbed});
    }
    m.walks = 0;
    bool in_library = !survey_is_own(survey, class);
    struct history history = {0};
    struct instruction in;
    for (size_t at = 0; bytecode_decode(code->bytecode, at, &in); at += in.length) {
        if (in_library && (int32_t)at < history.skipped_until)
            add_guard(&m.guards[at], (struct guard){.reach = REACH_CONDITIONAL});
        note_instruction(&m, &history, &in);
        history.earlier = history.previous;
        history.previous = in;
    }
    return m.guards;
}
