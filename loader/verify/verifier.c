/* A class's methods, one after another, and the wording of faults. */
#include "verify/verifier.h"

#include "verify/metadata.h"

enum {
    FIRST_MAPPED_VERSION = 50,
    /* A step takes a nanosecond or two. A method of 64 KB with hundreds of locals and handlers,
     * such as an old JSP compiler wrote, must fit. */
    BASE_STEPS = 100000000,
    STEPS_PER_BYTE = 5000,
    STEP_LIMIT = 1000000000,
    METHOD_MEMORY_LIMIT = 256 << 20,
};

const char *verify_stage_name(enum verify_stage stage) {
    static const char *const names[] = {"format", "metadata", "bytecode"};
    return names[stage];
}

static struct loaded_class *load_beside(void *arg, struct str name,
                                        const struct class_fault **fault) {
    const struct loaded_class *class = arg;
    return class_table_load(class->table, class->loader, name, fault);
}

struct class_lookup class_lookup_for(const struct loaded_class *class) {
    return (struct class_lookup){load_beside, (void *)class};
}

const char *verifier_place(struct verifier *v) {
    struct member_ref method = {v->file->name, v->method->name, v->method->descriptor};
    const char *name = classfile_show_member(v->arena, method);
    if (!v->at)
        return name;
    return arena_printf(v->arena, "%s at offset %u (%s)", name, v->at->offset,
                        bytecode_opcodes[v->at->opcode].name);
}

__attribute__((format(printf, 3, 0))) static void set_fault(struct verifier *v, const char *kind,
                                                            const char *format, va_list args) {
    g_autofree char *why = g_strdup_vprintf(format, args);
    v->fault = fault_new(v->faults, STAGE_BYTECODE, kind, "%s: %s", verifier_place(v), why);
}

bool verifier_fail(struct verifier *v, const char *format, ...) {
    va_list args;
    va_start(args, format);
    set_fault(v, "VerifyError", format, args);
    va_end(args);
    return false;
}

bool verifier_malformed(struct verifier *v, const char *format, ...) {
    va_list args;
    va_start(args, format);
    set_fault(v, "ClassFormatError", format, args);
    va_end(args);
    return false;
}

bool verifier_mismatch(struct verifier *v, const char *expected, const char *place, vtype found) {
    return verifier_fail(v, "expected %s %s, found %s", expected, place,
                         found == TYPE_TOP ? "no usable value" : type_show(v, v->arena, found));
}

bool verifier_give_up(struct verifier *v) {
    v->fault_is_final = true;
    return verifier_fail(v, "too complex to verify within the limits on time and memory");
}

void *verifier_buffer(struct verifier *v, size_t size) {
    v->steps_left -= (int64_t)size / 16;
    if ((v->memory_left -= (int64_t)size + 16) < 0)
        v->steps_left = -1;
    return arena_buffer(v->method_arena, size);
}

static const char *const *show_slots(struct verifier *v, const vtype *slots, size_t count,
                                     bool with_halves, uint16_t *shown) {
    const char **texts = arena_buffer(v->faults, count * sizeof *texts);
    size_t length = 0;
    for (size_t i = 0; i < count && v->memory_left >= 0; i++) {
        if (type_is_half(slots[i]) && !with_halves)
            continue;
        texts[length] = type_is_half(slots[i]) ? "-" : type_show(v, v->faults, slots[i]);
        v->memory_left -= (int64_t)(strlen(texts[length++]) + 16);
    }
    *shown = (uint16_t)length;
    return texts;
}

bool verifier_record(struct verifier *v, size_t offset, const struct frame *frame) {
    struct frame_types *types = ARENA_NEW(v->faults, struct frame_types);
    struct frame *last = &v->last_recorded_frame;
    size_t count = frame->local_count;
    while (count && frame->locals[count - 1] == TYPE_TOP)
        count--;
    if (v->last_recorded && count == last->local_count &&
        memcmp(frame->locals, last->locals, count * sizeof(vtype)) == 0) {
        *types = *v->last_recorded;
    } else {
        types->locals = show_slots(v, frame->locals, count, true, &types->local_count);
        last->local_count = (uint32_t)count;
        last->locals = verifier_buffer(v, count * sizeof(vtype));
        memcpy(last->locals, frame->locals, count * sizeof(vtype));
    }
    types->stack = show_slots(v, frame->stack, frame->stack_count, false, &types->stack_count);
    v->recorded[offset] = v->last_recorded = types;
    return v->memory_left >= 0 ? verifier_spend(v, frame->local_count) : verifier_give_up(v);
}

static bool verify_method(struct verifier *v, const struct member *method) {
    arena_reset(v->method_arena);
    v->memory_left = METHOD_MEMORY_LIMIT;
    v->method = method;
    v->code = method->code;
    v->at = NULL;
    v->touched = NULL;
    v->last_recorded = NULL;
    if (v->recorded)
        memset((void *)v->recorded, 0, v->code->bytecode.len * sizeof *v->recorded);
    frame_begin(v);
    return code_mark_instructions(v) && code_check_handlers(v) &&
           (v->infers ? infer_types(v) : check_types(v)) && verifier_spend(v, 0);
}

static bool verify_each(struct verifier *v, const struct member *methods, size_t count) {
    v->fault = NULL;
    for (size_t i = 0; i < count; i++)
        if (methods[i].code && !verify_method(v, &methods[i]))
            return false;
    return true;
}

static void verify_methods(struct verifier *v, const struct member *methods, size_t count) {
    v->file = v->class->file;
    v->steps_left = MIN(BASE_STEPS + STEPS_PER_BYTE * (int64_t)v->file->bytes.len, STEP_LIMIT);
    v->method_arena = arena_new();
    types_begin(v);
    v->infers = v->file->major < FIRST_MAPPED_VERSION;
    if (!verify_each(v, methods, count) && v->file->major == FIRST_MAPPED_VERSION &&
        !v->fault_is_final) {
        v->infers = true;
        for (size_t i = 0; i < v->file->constant_count; i++)
            v->notes[i].protection = PROTECTION_UNKNOWN;
        verify_each(v, methods, count);
    }
    arena_free(v->method_arena);
}

const struct class_fault *verify_bytecode(struct arena *scratch, const struct loaded_class *class,
                                          struct class_lookup lookup) {
    struct verifier v = {.arena = scratch, .faults = scratch, .class = class, .lookup = lookup};
    verify_methods(&v, class->file->methods, class->file->method_count);
    return v.fault ? v.fault : v.load_fault;
}

static void note_supertype(GPtrArray *classes, GHashTable *seen, struct loaded_class *super) {
    if (super && super->entry && g_hash_table_add(seen, super))
        g_ptr_array_add(classes, super);
}

const struct class_fault *verify_with_supertypes(struct arena *scratch,
                                                 const struct loaded_class *class) {
    g_autoptr(GPtrArray) classes = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_ptr_array_add(classes, (void *)class);
    const struct class_fault *undecided = NULL;
    for (size_t i = 0; i < classes->len; i++) {
        const struct loaded_class *next = classes->pdata[i];
        const struct class_fault *fault = verify_bytecode(scratch, next, class_lookup_for(next));
        if (fault && next != class)
            fault = fault_through(scratch, STAGE_BYTECODE, "in a supertype", fault);
        if (fault && !fault->absent.data)
            return fault;
        undecided = undecided ? undecided : fault;
        note_supertype(classes, seen, next->super);
        for (size_t j = 0; j < next->file->interface_count; j++)
            note_supertype(classes, seen, next->interfaces[j]);
    }
    return undecided;
}

const struct frame_types *const *
verify_frames(struct arena *arena, const struct loaded_class *class, const struct member *method,
              struct class_lookup lookup, const struct class_fault **fault) {
    struct verifier v = {.arena = arena_new(), .faults = arena, .class = class, .lookup = lookup};
    size_t length = method->code ? method->code->bytecode.len : 0;
    v.recorded = ARENA_ARRAY(arena, const struct frame_types *, length);
    verify_methods(&v, method, 1);
    arena_free(v.arena);
    *fault = v.fault;
    return v.recorded;
}
