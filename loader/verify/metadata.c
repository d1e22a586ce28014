#include "verify/metadata.h"

#include "hostel/loader.h"

enum { MESSAGE_LIMIT = 2000 };

#define CHANGED "IncompatibleClassChangeError"

struct class_fault *fault_new(struct arena *arena, enum verify_stage stage, const char *kind,
                              const char *format, ...) {
    va_list args;
    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    /* A long text loses its middle: the ends say where, and why. */
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    glong length = g_utf8_strlen(valid, -1);
    struct class_fault *fault = ARENA_NEW(arena, struct class_fault);
    *fault = (struct class_fault){.stage = stage, .kind = kind};
    if (length <= MESSAGE_LIMIT)
        fault->message = arena_strdup(arena, valid);
    else
        fault->message = arena_printf(
            arena, "%.*s ... %s", (int)(g_utf8_offset_to_pointer(valid, MESSAGE_LIMIT / 4) - valid),
            valid, g_utf8_offset_to_pointer(valid, length - MESSAGE_LIMIT / 2));
    return fault;
}

struct class_fault *fault_through(struct arena *arena, enum verify_stage stage, const char *need,
                                  const struct class_fault *cause) {
    struct class_fault *fault =
        fault_new(arena, stage, cause->kind, "%s: %s", need, cause->message);
    fault->absent = cause->absent;
    return fault;
}

static bool same_module(const struct loaded_class *a, const struct loaded_class *b) {
    return a->module && b->module ? strcmp(a->module, b->module) == 0
                                  : a->loader == b->loader && !a->module && !b->module;
}

bool class_same_package(const struct loaded_class *a, const struct loaded_class *b) {
    return same_module(a, b) &&
           str_equal(str_before_last(a->file->name, '/'), str_before_last(b->file->name, '/'));
}

bool class_extends(const struct loaded_class *class, const struct loaded_class *ancestor) {
    while (class && class != ancestor)
        class = class->super;
    return class != NULL;
}

/* Why `class` cannot name `super`, or NULL. */
static const char *access_obstacle(struct arena *arena, const struct loaded_class *class,
                                   const struct loaded_class *super) {
    if (!(super->file->flags & ACC_PUBLIC)) {
        if (class_same_package(class, super))
            return NULL;
        return same_module(class, super) ? "is not public and is in another package"
                                         : "is not public and has another loader or module";
    }
    if (super->exported || super->entry || same_module(class, super))
        return NULL;
    const struct jdk *jdk = class->loader->jdk;
    struct str package = str_before_last(super->file->name, '/');
    if (class->module && jdk_exports(jdk, jdk_package_module(jdk, package), package, class->module))
        return NULL;
    return arena_printf(arena, "module %s does not export", super->module);
}

static bool permits(const struct loaded_class *sealed, const struct loaded_class *class) {
    const struct classfile *file = sealed->file;
    return same_module(sealed, class) &&
           (class->file->flags & ACC_PUBLIC || class_same_package(sealed, class)) &&
           classfile_lists(file, file->permitted_subclasses, class->file->name);
}

static const struct class_fault *check_supertype(struct arena *arena,
                                                 const struct loaded_class *class,
                                                 const struct loaded_class *super,
                                                 bool as_interface) {
    const struct classfile *file = super->file;
    const char *kind = CHANGED, *why = NULL;
    if (as_interface != !!(file->flags & ACC_INTERFACE))
        why = as_interface ? "is not an interface" : "is an interface";
    else if (file->flags & ACC_FINAL)
        why = "is final";
    else if (file->permitted_subclasses.data && !permits(super, class))
        why = "is sealed and does not permit it";
    else if ((why = access_obstacle(arena, class, super)))
        kind = "IllegalAccessError";
    if (!why)
        return NULL;
    bool implements = as_interface && !(class->file->flags & ACC_INTERFACE);
    return fault_new(arena, STAGE_METADATA, kind, "%s %s %s, which %s",
                     classfile_show_class(arena, class->file->name),
                     implements ? "implements" : "extends", classfile_show_class(arena, file->name),
                     why);
}

static bool takes_part_in_overriding(const struct member *method) {
    return !(method->flags & (ACC_PRIVATE | ACC_STATIC));
}

static unsigned hash_member(const void *key) {
    const struct member *member = key;
    return (unsigned)(str_hash(member->name) + str_hash(member->descriptor));
}

static int same_member(const void *a, const void *b) {
    const struct member *x = a, *y = b;
    return str_equal(x->name, y->name) && str_equal(x->descriptor, y->descriptor);
}

/* Searches a class's methods: one by one at first, and through an index once that has cost enough.
 */
struct method_finder {
    const struct classfile *file;
    size_t cost;
    GHashTable *index;
};

static const struct member *find_method(struct method_finder *finder, const struct member *like) {
    const struct classfile *file = finder->file;
    if ((finder->cost += file->method_count) < 20000)
        return classfile_method(file, like->name, like->descriptor);
    if (!finder->index) {
        finder->index = g_hash_table_new(hash_member, same_member);
        for (size_t i = 0; i < file->method_count; i++)
            g_hash_table_add(finder->index, (void *)&file->methods[i]);
    }
    return g_hash_table_lookup(finder->index, like);
}

static bool overrides_final(struct method_finder *own, const struct loaded_class *class,
                            const struct loaded_class *super, const struct member *method) {
    if (!(method->flags & ACC_FINAL) || !takes_part_in_overriding(method))
        return false;
    const struct member *rival = find_method(own, method);
    if (!rival || !takes_part_in_overriding(rival))
        return false;
    return method->flags & ACC_PUBLIC || class_same_package(class, super) ||
           (method->flags & ACC_PROTECTED && !(class->file->flags & ACC_INTERFACE));
}

static const struct class_fault *check_final_methods(struct arena *arena,
                                                     const struct loaded_class *class) {
    struct method_finder own = {.file = class->file};
    const struct class_fault *fault = NULL;
    for (const struct loaded_class *super = class->super; super && !fault; super = super->super)
        for (size_t i = 0; i < super->file->method_count && !fault; i++) {
            const struct member *method = &super->file->methods[i];
            if (!overrides_final(&own, class, super, method))
                continue;
            struct member_ref ref = {super->file->name, method->name, method->descriptor};
            fault = fault_new(arena, STAGE_METADATA, CHANGED, "%s overrides the final method %s",
                              classfile_show_class(arena, class->file->name),
                              classfile_show_member(arena, ref));
        }
    g_clear_pointer(&own.index, g_hash_table_unref);
    return fault;
}

const struct class_fault *metadata_check(struct arena *arena, const struct loaded_class *class) {
    if (class->depth > CLASS_HIERARCHY_DEPTH_LIMIT)
        return fault_new(
            arena, STAGE_METADATA, "LinkageError", "%s has more than %d levels of supertypes",
            classfile_show_class(arena, class->file->name), CLASS_HIERARCHY_DEPTH_LIMIT);
    const struct class_fault *fault = NULL;
    if (class->super)
        fault = check_supertype(arena, class, class->super, false);
    for (size_t i = 0; i < class->file->interface_count && !fault; i++)
        fault = check_supertype(arena, class, class->interfaces[i], true);
    return fault ? fault : check_final_methods(arena, class);
}
