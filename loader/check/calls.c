/* The edges of a method: where each of its instructions leads. */
#include "check/builder.h"

static guint call_hash(const void *key) {
    const struct node *call = key;
    return (guint)(((uintptr_t)call->class >> 4) * 2654435761U + ((uintptr_t)call->method >> 3));
}

static gboolean call_equal(const void *a, const void *b) {
    const struct node *x = a, *y = b;
    return x->class == y->class && x->method == y->method;
}

static struct node *call_node(struct survey *survey, const struct resolution *callee) {
    struct node key = {.kind = NODE_CALL,
                       .built = true,
                       .class = callee->class,
                       .holder = callee->holder,
                       .method = callee->member};
    struct node *call = g_hash_table_lookup(survey->calls, &key);
    if (!call)
        g_hash_table_add(survey->calls, call = graph_new_node(survey, key));
    return call;
}

static void add_virtual_call(struct builder *b, const struct resolution *callee,
                             enum reach at_best) {
    const struct link_class *named = callee->class;
    /* Calls on Object would reach every class. They are among the callbacks of each instance. */
    bool has_no_subclass_of_ours =
        survey_is_opaque(b->survey, named) && (!named->super || named->file->flags & ACC_FINAL);
    if (has_no_subclass_of_ours)
        return;
    graph_add_edge(b, call_node(b->survey, callee), at_best);
    /* The receiver may come from reflection or injection, which no `new` gives away. */
    graph_add_edge(b, graph_code_node(b->survey, callee->holder, callee->member),
                   b->own ? REACH_CONDITIONAL : REACH_INDIRECT);
    struct link_class *sole = survey_state(&b->survey->linker, callee->class)->sole_implementation;
    if (b->own && sole && !survey_is_opaque(b->survey, named) && !survey_is_own(b->survey, sole))
        graph_add_class_edge(b, sole, NODE_INSTANCE, REACH_INDIRECT);
}

/* For an instruction, or a method handle that stands for one. */
static void add_use(struct builder *b, enum opcode opcode, const struct resolution *resolved,
                    enum reach at_best) {
    if (!resolved->class)
        return;
    graph_note_used(b->survey, resolved->class);
    if (resolved->class != b->class)
        graph_add_class_edge(b, resolved->class, NODE_OWN, at_best);
    if (opcode == OP_NEW)
        graph_add_class_edge(b, resolved->class, NODE_INSTANCE, at_best);
    if (!resolved->member)
        return;
    if (resolved->member->flags & ACC_STATIC && resolved->holder != b->class)
        graph_add_class_edge(b, resolved->holder, NODE_INIT, at_best);
    if (resolved->member->descriptor.data[0] != '(')
        return;
    if (b->own)
        graph_method_node(b->survey, resolved->holder, resolved->member)->called = true;
    if (opcode != OP_INVOKESPECIAL && link_is_virtual(resolved->member))
        add_virtual_call(b, resolved, at_best);
    else
        graph_add_edge(b, graph_code_node(b->survey, resolved->holder, resolved->member), at_best);
}

static void add_handle(struct builder *b, uint16_t constant, enum reach at_best) {
    const struct resolution *resolved = link_resolve(&b->survey->linker, b->class, constant);
    if (!resolved->fault)
        add_use(b, link_handle_opcode(b->class->file->constants[constant].first), resolved,
                at_best);
}

static void add_call_site(struct builder *b, uint16_t constant) {
    const struct classfile *file = b->class->file;
    const struct bootstrap_method *bootstrap = &file->bootstraps[file->constants[constant].first];
    enum reach later = b->own ? REACH_DIRECT : REACH_CONDITIONAL; /* a lambda may never be run */
    add_handle(b, bootstrap->handle, REACH_DIRECT);
    for (size_t i = 0; i < bootstrap->arguments.count; i++)
        if (classfile_tag(file, index_list_at(bootstrap->arguments, i)) == CONSTANT_METHOD_HANDLE)
            add_handle(b, index_list_at(bootstrap->arguments, i), later);
    if (classfile_tag(file, constant) != CONSTANT_INVOKE_DYNAMIC)
        return;
    /* A lambda is an instance of its interface, whose default methods can now be called. */
    struct str made =
        descriptor_class(descriptor_result(classfile_member_ref(file, constant).descriptor));
    struct link_class *type =
        made.data ? link_load(&b->survey->linker, b->class->loaded->loader, made).class : NULL;
    if (!type || !link_is_interface(type))
        return;
    struct node lambda = {.kind = NODE_INSTANCE,
                          .class = type,
                          .gaps = lambda_gaps(b->survey, b->class, constant, type)};
    if (lambda.gaps)
        graph_add_edge(b, graph_new_node(b->survey, lambda), REACH_DIRECT);
    else
        graph_add_class_edge(b, type, NODE_INSTANCE, REACH_DIRECT);
}

/* A class that code holds by name or as a literal may be made through reflection. */
static struct link_class *add_reflected(struct builder *b, struct found found) {
    if (!found.entry || found.entry->source->module)
        return NULL;
    bool own = b->own && found.entry->source == b->survey->spec->own_code;
    struct link_class *class =
        link_load(&b->survey->linker, found.loader, entry_class_name(found.entry)).class;
    struct site *unloadable = g_hash_table_lookup(b->survey->load_sites, found.entry);
    if (class && class != b->class)
        graph_add_class_edge(b, class, NODE_MADE, own ? REACH_DIRECT : REACH_INDIRECT);
    else if (unloadable)
        graph_add_edge(b, &unloadable->node, own ? REACH_DIRECT : REACH_INDIRECT);
    return class;
}

/* `ServiceLoader.load(X.class)` makes X's providers. A library with several to choose from, or with
 * a handler, is taken to cope with one that fails. */
static void add_providers(struct builder *b, const struct code *code,
                          const struct instruction *ldc) {
    const struct classfile *file = b->class->file;
    struct str service = classfile_text(file, ldc->index);
    const GPtrArray *providers = g_hash_table_lookup(b->survey->services, &service);
    if (!providers || (!b->own && (providers->len > 1 || code->handler_count)))
        return;
    struct instruction in = *ldc;
    for (int i = 0; i < 4 && bytecode_decode(code->bytecode, in.offset + in.length, &in); i++) {
        if (in.opcode != OP_INVOKESTATIC || classfile_tag(file, in.index) != CONSTANT_METHODREF ||
            !str_equal(classfile_member_ref(file, in.index).owner, STR("java/util/ServiceLoader")))
            continue;
        for (size_t k = 0; k < providers->len; k++)
            graph_add_edge(b, providers->pdata[k], REACH_CONDITIONAL);
        return;
    }
}

/* `Class.forName("x")` runs x's initialiser, as surely as `new` does. */
static void add_named(struct builder *b, const struct code *code, const struct instruction *ldc) {
    const struct classfile *file = b->class->file;
    struct found found =
        survey_find_named(b->class->loaded->loader, classfile_text(file, ldc->index));
    struct link_class *class = add_reflected(b, found);
    struct instruction next;
    if (b->own && class && bytecode_decode(code->bytecode, ldc->offset + ldc->length, &next) &&
        next.opcode == OP_INVOKESTATIC && probe_is_lookup(file, &next))
        graph_add_class_edge(b, class, NODE_INIT, REACH_DIRECT);
}

static void add_instruction(struct builder *b, const struct code *code,
                            const struct instruction *in) {
    const struct classfile *file = b->class->file;
    const struct loader *loader = b->class->loaded->loader;
    enum constant_tag tag = classfile_tag(file, in->index);
    if (tag == CONSTANT_STRING) {
        struct str text = classfile_text(file, in->index);
        if (b->own || memchr(text.data, '.', text.len))
            add_named(b, code, in);
    } else if (tag == CONSTANT_DYNAMIC || tag == CONSTANT_INVOKE_DYNAMIC) {
        add_call_site(b, in->index);
    } else if (tag == CONSTANT_METHOD_HANDLE) {
        add_handle(b, in->index, REACH_CONDITIONAL);
    } else if (instruction_loads(file, in, CONSTANT_CLASS)) {
        add_reflected(b, loader_find_class(loader, classfile_text(file, in->index), NULL));
        add_providers(b, code, in);
    } else {
        add_use(b, in->opcode, link_resolve(&b->survey->linker, b->class, in->index), REACH_DIRECT);
    }
}

/* The class that an instruction fails to load has a site of its own, which this one explains. */
static void add_unloadable(struct builder *b, uint16_t constant) {
    const struct classfile *file = b->class->file;
    enum constant_tag tag = classfile_tag(file, constant);
    if (tag >= CONSTANT_FIELDREF && tag <= CONSTANT_INTERFACE_METHODREF)
        constant = file->constants[constant].first;
    else if (tag != CONSTANT_CLASS)
        return;
    struct found found =
        loader_find_class(b->class->loaded->loader, classfile_text(file, constant), NULL);
    struct site *site = g_hash_table_lookup(b->survey->load_sites, found.entry);
    if (site) {
        site->told_elsewhere = true;
        graph_add_edge(b, &site->node, REACH_DIRECT);
    }
}

void graph_add_code(struct builder *b, const struct member *method) {
    struct site **first_sites = survey_visit(b->survey, b->class)->first_sites;
    struct site *site = first_sites ? first_sites[method - b->class->file->methods] : NULL;
    const struct guard *guards = guards_of_method(b->survey, b->class, method);
    struct str tried = {0}; /* an absent class that this method has touched under a handler */
    struct instruction in;
    for (size_t at = 0; bytecode_decode(method->code->bytecode, at, &in); at += in.length) {
        if (bytecode_opcodes[in.opcode].operands != OPERANDS_CONSTANT)
            continue;
        b->guard = guards[at];
        b->offset = (uint16_t)at;
        if (!site || site->node.method != method || site->offset != at) {
            add_instruction(b, method->code, &in);
            continue;
        }
        const struct link_fault *fault = site->fault;
        if (fault->absent && b->guard.caught & ERROR_BIT(LINK_NO_CLASS_DEF) &&
            (in.opcode == OP_LDC || in.opcode == OP_LDC_W))
            tried = fault->subject;
        else if (tried.data && str_equal(tried, fault->subject))
            b->guard.reach = REACH_GUARDED;
        /* A cast of null resolves nothing, and a class that cannot be loaded has no other value. */
        if (in.opcode == OP_CHECKCAST && !fault->constant)
            b->guard.reach = REACH_GUARDED;
        graph_add_edge(b, &site->node, REACH_DIRECT);
        add_unloadable(b, in.index);
        if (fault->error == LINK_CONSTRAINT)
            add_instruction(b, method->code, &in);
        site = site->next;
    }
}

void graph_open(struct survey *survey) {
    struct arena *arena = survey->linker.arena;
    survey->edges = ARENA_OWN(arena, g_array_new(false, false, sizeof(struct edge)), g_array_unref);
    survey->calls = ARENA_OWN(arena, g_hash_table_new(call_hash, call_equal), g_hash_table_unref);
}
