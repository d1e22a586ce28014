/* The nodes of the call graph, and the edges of each, which are worked out at its first visit. */
#include "check/survey.h"

enum { SERVICE_FILE_LIMIT = 1 << 20 };

/* Collects the edges of one node. */
struct builder {
    struct survey *survey;
    GArray *edges;
    struct link_class *class; /* whose code this is */
    struct guard guard;       /* of the instruction at hand */
    uint16_t offset;
    bool own;
};

static struct node *new_node(struct survey *survey, struct node fields) {
    struct node *node = ARENA_NEW(survey->linker.arena, struct node);
    *node = fields;
    return node;
}

struct node *graph_class_node(struct survey *survey, struct link_class *class,
                              enum node_kind kind) {
    if (survey_is_opaque(survey, class))
        return NULL;
    struct node **node = &survey_state(&survey->linker, class)->class_nodes[kind];
    if (!*node)
        *node = new_node(survey, (struct node){.kind = kind, .class = class});
    return *node;
}

struct node *graph_method_node(struct survey *survey, struct link_class *class,
                               const struct member *method) {
    struct class_state *state = survey_state(&survey->linker, class);
    if (!state->method_nodes)
        state->method_nodes =
            ARENA_ARRAY(survey->linker.arena, struct node *, class->file->method_count);
    struct node **node = &state->method_nodes[method - class->file->methods];
    if (!*node)
        *node =
            new_node(survey, (struct node){.kind = NODE_METHOD, .class = class, .method = method});
    return *node;
}

static struct node *code_node(struct survey *survey, struct link_class *class,
                              const struct member *method) {
    return method && method->code && !survey_is_opaque(survey, class)
               ? graph_method_node(survey, class, method)
               : NULL;
}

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
        g_hash_table_add(survey->calls, call = new_node(survey, key));
    return call;
}

struct node *graph_dispatch(struct survey *survey, struct link_class *receiver,
                            struct link_class *holder, const struct member *method) {
    for (struct site *gap = survey_visit(survey, receiver)->gaps; gap; gap = gap->next)
        if (str_equal(gap->node.method->name, method->name) &&
            str_equal(gap->node.method->descriptor, method->descriptor))
            return &gap->node;
    struct link_class *rival;
    struct resolution selected = link_find_selected(receiver, holder, method, &rival);
    return code_node(survey, selected.holder, selected.member);
}

static void add_edge(struct builder *b, struct node *to, enum reach at_best) {
    struct edge edge = {to, {b->guard.caught, MAX(b->guard.reach, at_best)}, b->offset};
    if (to)
        g_array_append_val(b->edges, edge);
}

static void add_class_edge(struct builder *b, struct link_class *class, enum node_kind kind,
                           enum reach at_best) {
    if (kind != NODE_OWN || survey_is_own(b->survey, class))
        add_edge(b, graph_class_node(b->survey, class, kind), at_best);
}

static void add_virtual_call(struct builder *b, const struct resolution *callee,
                             enum reach at_best) {
    const struct link_class *named = callee->class;
    /* Calls on Object would reach every class. They are among the callbacks of each instance. */
    bool has_no_subclass_of_ours =
        survey_is_opaque(b->survey, named) && (!named->super || named->file->flags & ACC_FINAL);
    if (has_no_subclass_of_ours)
        return;
    add_edge(b, call_node(b->survey, callee), at_best);
    /* The receiver may come from reflection or injection, which no `new` gives away. */
    add_edge(b, code_node(b->survey, callee->holder, callee->member),
             b->own ? REACH_CONDITIONAL : REACH_INDIRECT);
}

/* For an instruction, or a method handle that stands for one. */
static void add_use(struct builder *b, enum opcode opcode, const struct resolution *resolved,
                    enum reach at_best) {
    if (!resolved->class)
        return;
    if (resolved->class != b->class)
        add_class_edge(b, resolved->class, NODE_OWN, at_best);
    if (opcode == OP_NEW)
        add_class_edge(b, resolved->class, NODE_INSTANCE, at_best);
    if (!resolved->member)
        return;
    if (resolved->member->flags & ACC_STATIC && resolved->holder != b->class)
        add_class_edge(b, resolved->holder, NODE_INIT, at_best);
    if (resolved->member->descriptor.data[0] != '(')
        return;
    if (b->own)
        graph_method_node(b->survey, resolved->holder, resolved->member)->called = true;
    if (opcode != OP_INVOKESPECIAL && link_is_virtual(resolved->member))
        add_virtual_call(b, resolved, at_best);
    else
        add_edge(b, code_node(b->survey, resolved->holder, resolved->member), at_best);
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
    if (type && link_is_interface(type))
        add_class_edge(b, type, NODE_INSTANCE, REACH_DIRECT);
}

/* A class that code holds by name or as a literal may be made through reflection. */
static void add_reflected(struct builder *b, struct found found) {
    if (!found.entry || found.entry->source->module)
        return;
    bool own = b->own && found.entry->source == b->survey->spec->own_code;
    struct link_class *class =
        link_load(&b->survey->linker, found.loader, entry_class_name(found.entry)).class;
    struct site *unloadable = g_hash_table_lookup(b->survey->load_sites, found.entry);
    if (class && class != b->class)
        add_class_edge(b, class, NODE_MADE, own ? REACH_DIRECT : REACH_INDIRECT);
    else if (unloadable)
        add_edge(b, &unloadable->node, own ? REACH_DIRECT : REACH_INDIRECT);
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
            add_edge(b, providers->pdata[k], REACH_CONDITIONAL);
        return;
    }
}

static void add_instruction(struct builder *b, const struct code *code,
                            const struct instruction *in) {
    const struct classfile *file = b->class->file;
    const struct loader *loader = b->class->loaded->loader;
    enum constant_tag tag = classfile_tag(file, in->index);
    if (tag == CONSTANT_STRING) {
        struct str text = classfile_text(file, in->index);
        if (b->own || memchr(text.data, '.', text.len))
            add_reflected(b, survey_find_named(loader, text));
    } else if (tag == CONSTANT_DYNAMIC || tag == CONSTANT_INVOKE_DYNAMIC) {
        add_call_site(b, in->index);
    } else if (tag == CONSTANT_METHOD_HANDLE) {
        add_handle(b, in->index, REACH_CONDITIONAL);
    } else if (tag == CONSTANT_CLASS && (in->opcode == OP_LDC || in->opcode == OP_LDC_W)) {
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
        add_edge(b, &site->node, REACH_DIRECT);
    }
}

static void add_code(struct builder *b, const struct member *method) {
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
        add_edge(b, &site->node, REACH_DIRECT);
        add_unloadable(b, in.index);
        site = site->next;
    }
}

static bool has_instance_code(const struct classfile *file) {
    for (size_t i = 0; i < file->method_count; i++)
        if (file->methods[i].code && !(file->methods[i].flags & ACC_STATIC))
            return true;
    return false;
}

/* JVMS 5.5 */
static void add_initialization(struct builder *b) {
    struct link_class *class = b->class;
    struct site *link_site = survey_visit(b->survey, class)->link_site;
    add_edge(b, link_site ? &link_site->node : NULL, REACH_DIRECT);
    if (!link_is_interface(class)) {
        add_class_edge(b, class->super, NODE_INIT, REACH_DIRECT);
        for (size_t i = 0; i < class->own_interface_count; i++)
            if (has_instance_code(class->interfaces[i]->file))
                add_class_edge(b, class->interfaces[i], NODE_INIT, REACH_DIRECT);
    }
    struct member_key key = member_key_make(STR("<clinit>"), STR("()V"));
    add_edge(b, code_node(b->survey, class, member_index_find(&class->methods, key)), REACH_DIRECT);
}

/* The methods that the JDK or the container may call on an instance. */
static void add_callbacks(struct builder *b, enum reach at_best, bool is_entry_point) {
    for (struct supertype_walk walk = {.start = b->class}; link_next_supertype(&walk);) {
        const struct classfile *file = walk.current->file;
        if (!survey_is_opaque(b->survey, walk.current) ||
            (is_entry_point && walk.current->loaded->module))
            continue;
        for (size_t i = 0; i < file->method_count; i++) {
            const struct member *method = &file->methods[i];
            if (!link_is_virtual(method) || method->flags & ACC_FINAL ||
                (b->own && !is_entry_point &&
                 graph_method_node(b->survey, walk.current, method)->called))
                continue;
            struct node *target = graph_dispatch(b->survey, b->class, walk.current, method);
            if (target && (is_entry_point || target->kind == NODE_METHOD))
                add_edge(b, target, at_best);
        }
    }
}

static void add_constructors(struct builder *b) {
    const struct classfile *file = b->class->file;
    const struct member *plain =
        member_index_find(&b->class->methods, member_key_make(STR("<init>"), STR("()V")));
    for (const struct member *method = file->methods; method < file->methods + file->method_count;
         method++)
        if (plain ? method == plain : str_equal(method->name, STR("<init>")))
            add_edge(b, code_node(b->survey, b->class, method), REACH_DIRECT);
}

static bool is_called(struct survey *survey, struct link_class *class,
                      const struct member *method) {
    if (!link_is_virtual(method))
        return graph_method_node(survey, class, method)->called;
    struct member_key key = member_key_of(&class->methods, method);
    for (struct supertype_walk walk = {.start = class}; link_next_supertype(&walk);) {
        const struct member *declared = member_index_find(&walk.current->methods, key);
        if (declared && graph_method_node(survey, walk.current, declared)->called)
            return true;
    }
    return false;
}

/* A method that the app calls is as guarded as its callers. Any other is there to be called by a
 * framework, once its class is in use. */
static void add_uncalled(struct builder *b) {
    const struct classfile *file = b->class->file;
    for (size_t i = 0; i < file->method_count; i++)
        if (file->methods[i].code && !is_called(b->survey, b->class, &file->methods[i]))
            add_edge(b, code_node(b->survey, b->class, &file->methods[i]), REACH_DIRECT);
    add_class_edge(b, b->class, NODE_INIT, REACH_DIRECT);
    if (!(file->flags & (ACC_ABSTRACT | ACC_INTERFACE)))
        add_class_edge(b, b->class, NODE_INSTANCE, REACH_DIRECT);
    for (struct supertype_walk walk = {.start = b->class}; link_next_supertype(&walk);)
        add_class_edge(b, walk.current, NODE_OWN, REACH_DIRECT);
}

static void add_edges(struct builder *b, const struct node *node) {
    switch (node->kind) {
    case NODE_METHOD:
        add_code(b, node->method);
        break;
    case NODE_INIT:
        add_initialization(b);
        break;
    case NODE_INSTANCE:
        add_class_edge(b, b->class, NODE_INIT, REACH_DIRECT);
        add_callbacks(b, b->own ? REACH_DIRECT : REACH_CONDITIONAL, false);
        break;
    case NODE_MADE:
        add_class_edge(b, b->class, NODE_OWN, REACH_DIRECT);
        add_class_edge(b, b->class, NODE_INSTANCE, REACH_DIRECT);
        add_constructors(b);
        break;
    case NODE_OWN:
        add_uncalled(b);
        break;
    default:
        add_class_edge(b, b->class, NODE_MADE, REACH_DIRECT);
        add_callbacks(b, REACH_DIRECT, true);
    }
}

void graph_build_edges(struct survey *survey, struct node *node) {
    if (node->built)
        return;
    node->built = true;
    g_array_set_size(survey->edges, 0);
    struct builder b = {survey, survey->edges, node->class,
                        .own = survey_is_own(survey, node->class)};
    add_edges(&b, node);
    struct bytes edges = {(const uint8_t *)b.edges->data, b.edges->len * sizeof(struct edge)};
    node->edge_count = b.edges->len;
    if (edges.len)
        node->edges = memcpy(arena_buffer(survey->linker.arena, edges.len), edges.data, edges.len);
    arena_reset(survey->scratch);
}

static struct resolution load_named(struct survey *survey, struct str binary_name) {
    char *name = g_strdelimit(arena_cstr(survey->linker.arena, binary_name), ".", '/');
    return link_load(&survey->linker, survey->spec->loader, str_from(name));
}

struct node *graph_entry_node(struct survey *survey, const struct entry_point *entry_point) {
    struct resolution loaded = load_named(survey, str_from(entry_point->class_name));
    if (loaded.class)
        return new_node(
            survey,
            (struct node){.kind = NODE_ENTRY, .class = loaded.class, .entry_point = entry_point});
    struct found found = survey_find_named(survey->spec->loader, str_from(entry_point->class_name));
    struct site *site = g_hash_table_lookup(survey->load_sites, found.entry);
    if (!site) {
        site = survey_new_site(&survey->linker, SITE_ENTRY, NULL, loaded.fault);
        g_ptr_array_add(survey->sites, site);
    }
    site->node.entry_point = entry_point;
    return &site->node;
}

#define SERVICES "META-INF/services/"

static void read_service_file(const struct entry *entry, void *arg) {
    struct survey *survey = arg;
    struct arena *arena = survey->linker.arena;
    struct bytes content;
    struct error ignored;
    if (entry->is_directory || (entry->stored && entry->stored->size > SERVICE_FILE_LIMIT) ||
        !entry_read(entry, arena, &content, &ignored))
        return;
    struct str *service = ARENA_NEW(arena, struct str);
    *service =
        str_from(g_strdelimit(arena_strdup(arena, entry->name.data + strlen(SERVICES)), ".", '/'));
    GPtrArray *providers = g_hash_table_lookup(survey->services, service);
    if (!providers) {
        providers = ARENA_OWN(arena, g_ptr_array_new(), g_ptr_array_unref);
        g_hash_table_insert(survey->services, service, providers);
    }
    for (struct str rest = str_from_bytes(content); rest.data;) {
        struct str line = str_split(&rest, '\n');
        struct str name = str_trim(str_split(&line, '#'));
        struct link_class *class = name.len ? load_named(survey, name).class : NULL;
        struct node *provider = class ? graph_class_node(survey, class, NODE_MADE) : NULL;
        if (provider)
            g_ptr_array_add(providers, provider);
    }
}

void graph_open(struct survey *survey) {
    struct arena *arena = survey->linker.arena;
    survey->edges = ARENA_OWN(arena, g_array_new(false, false, sizeof(struct edge)), g_array_unref);
    survey->calls = ARENA_OWN(arena, g_hash_table_new(call_hash, call_equal), g_hash_table_unref);
    survey->services =
        ARENA_OWN(arena, g_hash_table_new(str_key_hash, str_key_equal), g_hash_table_unref);
    loader_each_entry(survey->spec->loader, STR(SERVICES), read_service_file, survey);
}
