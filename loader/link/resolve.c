/* Resolution of each kind of constant (JVMS 5.4.3), and the instructions' own checks (6.5). */
#include "link/linking.h"

enum { DYNAMIC_DEPTH_LIMIT = 256 }; /* of constants that are arguments of one another */

static const struct resolution nothing;

static struct resolution failed(struct link_fault *fault, uint16_t constant) {
    fault->constant = constant;
    return (struct resolution){.fault = fault};
}

static struct resolution accessible(struct linker *linker, struct link_class *from,
                                    struct link_class *class, uint16_t constant) {
    struct link_fault *fault = link_check_class_access(linker, from, class);
    return fault ? failed(fault, constant) : (struct resolution){.class = class};
}

/* 5.4.3.1. An array stands or falls with its element type. */
static struct resolution resolve_class(struct linker *linker, struct link_class *from,
                                       struct str name, uint16_t constant) {
    if (str_starts_with(name, STR("[")))
        name = descriptor_class(name);
    if (!name.data)
        return nothing;
    struct resolution loaded = link_load(linker, from->loaded->loader, name);
    return loaded.fault ? loaded : accessible(linker, from, loaded.class, constant);
}

/* 5.4.3.5: a method type needs every class that it names. */
static const struct link_fault *resolve_types(struct linker *linker, struct link_class *from,
                                              struct str descriptor) {
    const struct link_fault *fault = NULL;
    for (struct str name; !fault && link_next_class_name(&descriptor, &name);)
        fault = resolve_class(linker, from, name, 0).fault;
    return fault;
}

/* 5.4.3.2 */
static struct resolution find_field(struct link_class *named, struct member_key key) {
    for (struct link_class *class = named; class; class = class->super) {
        for (size_t i = 0; i <= class->own_interface_count; i++) {
            struct link_class *holder = i ? class->interfaces[i - 1] : class;
            const struct member *field = member_index_find(&holder->fields, key);
            if (field)
                return (struct resolution){NULL, named, holder, field};
        }
    }
    return nothing;
}

/* 2.9.3: MethodHandle.invoke and its kin take any descriptor. */
static const struct member *find_polymorphic(const struct link_class *class, struct str name) {
    if (!class->loaded->module ||
        !(str_equal(class->file->name, STR("java/lang/invoke/MethodHandle")) ||
          str_equal(class->file->name, STR("java/lang/invoke/VarHandle"))))
        return NULL;
    const uint16_t marks = ACC_NATIVE | ACC_VARARGS;
    for (size_t i = 0; i < class->file->method_count; i++) {
        const struct member *method = &class->file->methods[i];
        if ((method->flags & marks) == marks && str_equal(method->name, name))
            return method;
    }
    return NULL;
}

/* 5.4.3.3 and 5.4.3.4. An interface has only the public instance methods of Object. */
static struct resolution find_method(struct link_class *named, struct member_key key) {
    for (struct link_class *class = named; class; class = class->super) {
        const struct member *method = member_index_find(&class->methods, key);
        if (!method)
            method = find_polymorphic(class, key.name);
        if (method && (class == named || !link_is_interface(named) ||
                       (method->flags & (ACC_PUBLIC | ACC_STATIC)) == ACC_PUBLIC))
            return (struct resolution){NULL, named, class, method};
        if (str_equal(key.name, STR("<init>")))
            return nothing; /* constructors are not inherited */
    }
    struct link_class *rival;
    return link_find_in_interfaces(named, key, &rival);
}

/* A member of the same name is most often what the wanted one has turned into. */
static const char *describe_namesake(struct linker *linker, struct link_class *class,
                                     struct member_ref wanted, bool is_field) {
    const struct member *members = is_field ? class->file->fields : class->file->methods;
    size_t count = is_field ? class->file->field_count : class->file->method_count;
    const struct member *best = NULL;
    for (size_t i = 0; i < count; i++)
        if (str_equal(members[i].name, wanted.name) &&
            (!best || (!is_field && str_equal(descriptor_parameters(members[i].descriptor),
                                              descriptor_parameters(wanted.descriptor)))))
            best = &members[i];
    if (!best)
        return "";
    return arena_printf(linker->arena, "; there is %s",
                        classfile_show_member(linker->arena, link_member_ref(class, best)));
}

static struct resolution resolve_member(struct linker *linker, struct link_class *from,
                                        uint16_t constant, struct link_class *named) {
    struct member_ref ref = classfile_member_ref(from->file, constant);
    enum constant_tag tag = classfile_tag(from->file, constant);
    bool is_field = tag == CONSTANT_FIELDREF;
    if (!is_field && link_is_interface(named) != (tag == CONSTANT_INTERFACE_METHODREF))
        return failed(link_fault_new(linker, LINK_INCOMPATIBLE_CHANGE, ref, "%s is %s",
                                     link_show(linker, named),
                                     link_is_interface(named)
                                         ? "an interface, but a class was expected"
                                         : "a class, but an interface was expected"),
                      constant);
    struct member_key key = member_key_make(ref.name, ref.descriptor);
    struct resolution found = is_field ? find_field(named, key) : find_method(named, key);
    if (!found.member)
        return failed(link_fault_new(linker, is_field ? LINK_NO_SUCH_FIELD : LINK_NO_SUCH_METHOD,
                                     ref, "%s does not exist%s",
                                     classfile_show_member(linker->arena, ref),
                                     describe_namesake(linker, named, ref, is_field)),
                      constant);
    if (ref.owner.data[0] == '[' && str_equal(ref.name, STR("clone")))
        return found; /* public in arrays */
    struct link_fault *fault = link_check_member_access(linker, from, &found);
    if (fault)
        return failed(fault, constant);
    /* The member stays: a constraint may only be broken later, by code that it leads to. */
    fault = link_check_constraints(linker, from, found.holder, found.member);
    found.fault = fault ? failed(fault, constant).fault : NULL;
    return found;
}

static struct resolution resolve_reference(struct linker *linker, struct link_class *from,
                                           uint16_t constant) {
    uint16_t owner = from->file->constants[constant].first;
    struct resolution named = *link_resolve(linker, from, owner);
    if (!named.fault && classfile_text(from->file, owner).data[0] == '[')
        named = link_load(linker, from->loaded->loader, STR("java/lang/Object"));
    return named.fault ? named : resolve_member(linker, from, constant, named.class);
}

struct resolution link_resolve_against(struct linker *linker, struct link_class *from,
                                       uint16_t constant, struct link_class *candidate) {
    struct resolution named = accessible(linker, from, candidate, constant);
    if (named.fault || classfile_tag(from->file, constant) == CONSTANT_CLASS)
        return named;
    return resolve_member(linker, from, constant, candidate);
}

enum opcode link_handle_opcode(enum handle_kind kind) {
    static const enum opcode opcodes[] = {
        [REF_GET_FIELD] = OP_GETFIELD,
        [REF_GET_STATIC] = OP_GETSTATIC,
        [REF_PUT_FIELD] = OP_PUTFIELD,
        [REF_PUT_STATIC] = OP_PUTSTATIC,
        [REF_INVOKE_VIRTUAL] = OP_INVOKEVIRTUAL,
        [REF_INVOKE_STATIC] = OP_INVOKESTATIC,
        [REF_INVOKE_SPECIAL] = OP_INVOKESPECIAL,
        [REF_NEW_INVOKE_SPECIAL] = OP_NEW,
        [REF_INVOKE_INTERFACE] = OP_INVOKEINTERFACE,
    };
    return opcodes[kind];
}

/* 5.4.3.5 */
static struct resolution resolve_handle(struct linker *linker, struct link_class *from,
                                        const struct constant *handle) {
    struct link_use use = {from, NULL, link_handle_opcode(handle->first), handle->second};
    struct resolution resolved = *link_resolve(linker, from, use.constant);
    resolved.fault = link_check_use(linker, use, &resolved);
    if (!resolved.fault)
        resolved.fault =
            resolve_types(linker, from, classfile_member_ref(from->file, use.constant).descriptor);
    return resolved;
}

static const struct resolution *resolve_at_depth(struct linker *linker, struct link_class *from,
                                                 uint16_t constant, int depth);

/* LambdaMetafactory refuses a type that has become a class. */
static const struct link_fault *check_lambda(struct linker *linker, struct link_class *from,
                                             uint16_t constant, const struct link_class *factory) {
    if (!factory || !str_equal(factory->file->name, STR(LINK_LAMBDA_FACTORY)) ||
        classfile_tag(from->file, constant) != CONSTANT_INVOKE_DYNAMIC)
        return NULL;
    struct str made =
        descriptor_class(descriptor_result(classfile_member_ref(from->file, constant).descriptor));
    struct link_class *type =
        made.data ? link_load(linker, from->loaded->loader, made).class : NULL;
    if (!type || link_is_interface(type))
        return NULL;
    return link_fault_new(linker, LINK_BOOTSTRAP, (struct member_ref){.owner = made},
                          "%s is a class, so a lambda cannot implement it",
                          link_show(linker, type));
}

/* 5.4.3.6, up to the point at which the bootstrap method would run. */
static struct resolution resolve_dynamic(struct linker *linker, struct link_class *from,
                                         uint16_t constant, int depth) {
    const struct classfile *file = from->file;
    const struct bootstrap_method *bootstrap = &file->bootstraps[file->constants[constant].first];
    struct resolution resolved = *link_resolve(linker, from, bootstrap->handle);
    if (!resolved.fault)
        resolved.fault =
            resolve_types(linker, from, classfile_member_ref(file, constant).descriptor);
    for (size_t i = 0; !resolved.fault && i < bootstrap->arguments.count; i++)
        resolved.fault =
            resolve_at_depth(linker, from, index_list_at(bootstrap->arguments, i), depth + 1)
                ->fault;
    if (!resolved.fault)
        resolved.fault = check_lambda(linker, from, constant, resolved.holder);
    return resolved;
}

static struct resolution resolve_constant(struct linker *linker, struct link_class *from,
                                          uint16_t constant, int depth) {
    switch (classfile_tag(from->file, constant)) {
    case CONSTANT_CLASS:
        return resolve_class(linker, from, classfile_text(from->file, constant), constant);
    case CONSTANT_FIELDREF:
    case CONSTANT_METHODREF:
    case CONSTANT_INTERFACE_METHODREF:
        return resolve_reference(linker, from, constant);
    case CONSTANT_METHOD_TYPE:
        return (struct resolution){
            .fault = resolve_types(linker, from, classfile_text(from->file, constant))};
    case CONSTANT_METHOD_HANDLE:
        return resolve_handle(linker, from, &from->file->constants[constant]);
    case CONSTANT_DYNAMIC:
    case CONSTANT_INVOKE_DYNAMIC:
        return resolve_dynamic(linker, from, constant, depth);
    default:
        return nothing;
    }
}

static const struct resolution *resolve_at_depth(struct linker *linker, struct link_class *from,
                                                 uint16_t constant, int depth) {
    if (classfile_tag(from->file, constant) < CONSTANT_CLASS || depth > DYNAMIC_DEPTH_LIMIT)
        return &nothing;
    if (!from->resolved)
        from->resolved =
            ARENA_ARRAY(linker->arena, const struct resolution *, from->file->constant_count);
    if (!from->resolved[constant]) {
        /* Noted first, so that a constant that is its own argument ends the recursion. */
        struct resolution *result = ARENA_NEW(linker->arena, struct resolution);
        from->resolved[constant] = result;
        *result = resolve_constant(linker, from, constant, depth);
    }
    return from->resolved[constant];
}

const struct resolution *link_resolve(struct linker *linker, struct link_class *from,
                                      uint16_t constant) {
    return resolve_at_depth(linker, from, constant, 0);
}

static const struct link_fault *misuse(struct linker *linker, struct link_use use,
                                       const struct resolution *resolved, enum link_error error,
                                       const char *complaint) {
    struct member_ref target = link_member_ref(resolved->holder, resolved->member);
    return failed(link_fault_new(linker, error, target, "%s is %s",
                                 classfile_show_member(linker->arena, target), complaint),
                  use.constant)
        .fault;
}

static const struct link_fault *check_new(struct linker *linker, struct link_use use,
                                          const struct link_class *class) {
    if (!class || !(class->file->flags & (ACC_ABSTRACT | ACC_INTERFACE)))
        return NULL;
    return failed(link_fault_new(linker, LINK_INSTANTIATION,
                                 (struct member_ref){.owner = class->file->name},
                                 "%s is %s, so `new` cannot make one", link_show(linker, class),
                                 link_is_interface(class) ? "an interface" : "abstract"),
                  use.constant)
        .fault;
}

static bool may_write_final(struct link_use use, const struct link_class *holder) {
    struct str initializer = use.opcode == OP_PUTSTATIC ? STR("<clinit>") : STR("<init>");
    return use.method && use.from == holder &&
           (holder->file->major < 53 || str_equal(use.method->name, initializer));
}

/* A call of `super.m()` runs the nearest superclass's method, whichever class it names. */
static const struct link_fault *check_special(struct linker *linker, struct link_use use,
                                              const struct resolution *resolved) {
    if (!link_is_virtual(resolved->member))
        return NULL;
    struct link_class *start = resolved->class;
    if (start != use.from && !link_is_interface(start) && link_is_subtype(use.from, start))
        start = use.from->super;
    return link_select(linker, start, resolved->holder, resolved->member).fault;
}

const struct link_fault *link_check_use(struct linker *linker, struct link_use use,
                                        const struct resolution *resolved) {
    if (resolved->fault)
        return resolved->fault;
    if (use.opcode == OP_NEW)
        return check_new(linker, use, resolved->class);
    if (use.opcode < OP_GETSTATIC || use.opcode > OP_INVOKEINTERFACE || !resolved->member)
        return NULL;
    uint16_t flags = resolved->member->flags;
    bool wants_static =
        use.opcode == OP_GETSTATIC || use.opcode == OP_PUTSTATIC || use.opcode == OP_INVOKESTATIC;
    if (wants_static != !!(flags & ACC_STATIC))
        return misuse(linker, use, resolved, LINK_INCOMPATIBLE_CHANGE,
                      wants_static ? "not static, but is used as if it were"
                                   : "static, but is used on an instance");
    if ((use.opcode == OP_PUTSTATIC || use.opcode == OP_PUTFIELD) && (flags & ACC_FINAL) &&
        !may_write_final(use, resolved->holder))
        return misuse(linker, use, resolved, LINK_ILLEGAL_ACCESS, "final, but is assigned to");
    bool calls_method = resolved->member->descriptor.data[0] == '(';
    return use.opcode == OP_INVOKESPECIAL && calls_method ? check_special(linker, use, resolved)
                                                          : NULL;
}
