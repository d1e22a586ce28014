/* Faults in words, and the class that is to blame when one cannot be loaded. */
#include <stdarg.h>

#include "hostel/skim.h"
#include "link/linking.h"

static const char *const error_names[LINK_ERROR_COUNT] = {
    [LINK_NO_CLASS_DEF] = "NoClassDefFoundError",
    [LINK_NO_SUCH_METHOD] = "NoSuchMethodError",
    [LINK_NO_SUCH_FIELD] = "NoSuchFieldError",
    [LINK_ILLEGAL_ACCESS] = "IllegalAccessError",
    [LINK_INSTANTIATION] = "InstantiationError",
    [LINK_ABSTRACT_METHOD] = "AbstractMethodError",
    [LINK_INCOMPATIBLE_CHANGE] = "IncompatibleClassChangeError",
    [LINK_UNSUPPORTED_VERSION] = "UnsupportedClassVersionError",
    [LINK_CLASS_FORMAT] = "ClassFormatError",
    [LINK_CIRCULARITY] = "ClassCircularityError",
    [LINK_VERIFY] = "VerifyError",
    [LINK_CONSTRAINT] = "LinkageError",
    [LINK_BOOTSTRAP] = "BootstrapMethodError",
    [LINK_PROHIBITED] = "SecurityException",
};

const char *link_error_name(enum link_error error) {
    return error_names[error];
}

enum link_error link_error_of(const struct class_fault *fault) {
    for (enum link_error error = 0; error < LINK_ERROR_COUNT; error++)
        if (g_strcmp0(fault->kind, error_names[error]) == 0)
            return error;
    return LINK_NO_CLASS_DEF; /* what the JVM makes of a loader's other failures */
}

char *link_show(struct linker *linker, const struct link_class *class) {
    return classfile_show_class(linker->arena, class->file->name);
}

/* As classfile_show_member, less the type, so that a target starts with its package. */
static const char *show_target(struct arena *arena, struct member_ref target) {
    if (!target.name.data)
        return classfile_show_class(arena, target.owner);
    const char *whole = classfile_show_member(arena, target);
    const char *space = strchr(whole, ' ');
    return space ? space + 1 : whole;
}

struct link_fault *link_fault_new(struct linker *linker, enum link_error error,
                                  struct member_ref target, const char *format, ...) {
    va_list args;
    va_start(args, format);
    g_autofree char *message = g_strdup_vprintf(format, args);
    va_end(args);
    struct link_fault *fault = ARENA_NEW(linker->arena, struct link_fault);
    fault->error = error;
    fault->target = show_target(linker->arena, target);
    fault->message = arena_strdup(linker->arena, message);
    fault->subject = arena_copy(linker->arena, target.owner);
    return fault;
}

/* The direct supertype behind a failure of the metadata stage: one that cannot be loaded, else the
 * one that the failure's message is about. */
static struct str guilty_supertype(struct linker *linker, struct arena *scratch, struct found found,
                                   const struct class_fault *cause) {
    struct bytes bytes;
    struct class_skim skim;
    struct error ignored;
    if (!entry_read(found.entry, scratch, &bytes, &ignored) ||
        !class_skim(scratch, bytes, &skim, &ignored) || !skim.super_name.data ||
        !str_equal(skim.name, entry_class_name(found.entry)))
        return (struct str){0};
    struct str mentioned = skim.super_name;
    for (size_t i = 0; i <= skim.interface_count; i++) {
        struct str name = i < skim.interface_count ? skim.interfaces[i] : skim.super_name;
        const struct class_fault *inherited = NULL;
        if (!class_table_load(linker->table, found.loader, name, &inherited)) {
            if (link_error_of(inherited) == link_error_of(cause) &&
                str_equal(inherited->absent, cause->absent))
                return name;
        } else if (i < skim.interface_count &&
                   strstr(cause->message, classfile_show_class(scratch, name))) {
            mentioned = name;
        }
    }
    return cause->stage == STAGE_FORMAT ? (struct str){0} : mentioned;
}

/* Follows failing supertypes up to the last class that is sound in itself, and blames that one's
 * reference: it names the jar that needs what is missing. */
static const struct link_fault *explain_load(struct linker *linker, const struct loader *loader,
                                             struct str name, const struct class_fault *cause) {
    const struct entry *referrer = NULL;
    struct arena *scratch = NULL;
    for (int depth = 0; depth < 64; depth++) {
        struct found found = loader_find_class(loader, name, NULL);
        const struct class_fault *own = NULL;
        if (!found.entry || class_table_load(linker->table, loader, name, &own))
            break;
        scratch = scratch ? scratch : arena_new();
        struct str supertype = guilty_supertype(linker, scratch, found, own);
        if (!supertype.data)
            break;
        cause = own;
        referrer = found.entry;
        loader = found.loader;
        name = supertype;
        if (link_error_of(cause) == LINK_CIRCULARITY)
            break;
    }
    struct member_ref target = {.owner = cause->absent.data ? cause->absent : name};
    struct link_fault *fault = link_fault_new(linker, link_error_of(cause), target, "%s", //
                                              cause->message);
    fault->absent = cause->absent.data != NULL;
    fault->referrer = referrer;
    if (fault->absent)
        fault->message = arena_printf(linker->arena, "%s%s is in no jar that its user can see",
                                      fault->target, referrer ? ", a supertype," : "");
    else if (!strstr(fault->message, fault->target))
        fault->message = arena_printf(linker->arena, "%s: %s", fault->target, fault->message);
    arena_free(scratch);
    return fault;
}

/* Most names come up again and again, and delegation asks the JDK's image about each first. */
struct recent_class {
    const struct loader *loader;
    uint64_t hash;
    struct link_class *class;
};

enum { RECENT_CLASSES = 1 << 13 };

struct link_class *link_try_load(struct linker *linker, const struct loader *loader,
                                 struct str name, const struct class_fault **cause) {
    if (!linker->recent)
        linker->recent = ARENA_ARRAY(linker->arena, struct recent_class, RECENT_CLASSES);
    uint64_t hash = str_hash(name);
    struct recent_class *recent = &linker->recent[hash % RECENT_CLASSES];
    if (recent->hash == hash && recent->loader == loader &&
        str_equal(recent->class->file->name, name))
        return recent->class;
    struct loaded_class *loaded = class_table_load(linker->table, loader, name, cause);
    if (!loaded)
        return NULL;
    *recent = (struct recent_class){loader, hash, link_class_of(linker, loaded)};
    return recent->class;
}

struct resolution link_load(struct linker *linker, const struct loader *loader, struct str name) {
    const struct class_fault *cause = NULL;
    struct link_class *class = link_try_load(linker, loader, name, &cause);
    return (struct resolution){.class = class,
                               .fault = class ? NULL : explain_load(linker, loader, name, cause)};
}
