/* Access control (JVMS 5.4.4) and loader constraints (5.3.4). */
#include "link/linking.h"

static bool is_opened(const struct linker *linker, const char *export) {
    return linker->exports && g_strv_contains(linker->exports, export);
}

struct link_fault *link_check_class_access(struct linker *linker, const struct link_class *from,
                                           const struct link_class *class) {
    const struct loaded_class *loaded = class->loaded;
    bool is_public = class->file->flags & ACC_PUBLIC;
    if ((is_public && (!loaded->module || loaded->exported)) ||
        class_same_package(from->loaded, loaded))
        return NULL;
    struct member_ref target = {.owner = class->file->name};
    if (!is_public)
        return link_fault_new(linker, LINK_ILLEGAL_ACCESS, target,
                              "%s is not public, and is in another package or loader than %s",
                              link_show(linker, class), link_show(linker, from));
    const char *package = classfile_show_class(linker->arena, str_before_last(target.owner, '/'));
    const char *export = arena_printf(linker->arena, "%s/%s", loaded->module, package);
    if (is_opened(linker, export))
        return NULL;
    return link_fault_new(linker, LINK_ILLEGAL_ACCESS, target,
                          "module %s does not export %s (the JVM option "
                          "--add-exports=%s=ALL-UNNAMED would)",
                          loaded->module, package, export);
}

/* A class whose claim to a nest does not hold up is its own host. */
static const struct loaded_class *nest_host(struct linker *linker, const struct link_class *class) {
    const struct loaded_class *member = class->loaded;
    if (!class->file->nest_host.data)
        return member;
    const struct loaded_class *host =
        class_table_load(linker->table, member->loader, class->file->nest_host, NULL);
    bool confirmed = host && class_same_package(host, member) &&
                     classfile_lists(host->file, host->file->nest_members, class->file->name);
    return confirmed ? host : member;
}

static bool may_use_protected(const struct link_class *from, const struct resolution *resolved) {
    const struct loaded_class *named = resolved->class->loaded;
    return class_extends(from->loaded, resolved->holder->loaded) &&
           ((resolved->member->flags & ACC_STATIC) || class_extends(from->loaded, named) ||
            class_extends(named, from->loaded));
}

/* Nestmates lose sight of each other when their host lacks a class. That lack is the real cause. */
static struct link_fault *blame_nest_host(struct linker *linker, const struct link_class *from,
                                          const struct link_class *holder,
                                          struct member_ref target) {
    struct str host = from->file->nest_host;
    if (!host.data || !str_equal(host, holder->file->nest_host))
        return NULL;
    const struct link_fault *cause = link_load(linker, from->loaded->loader, host).fault;
    if (!cause || !cause->absent)
        return NULL;
    struct link_fault *fault =
        link_fault_new(linker, LINK_ILLEGAL_ACCESS, target,
                       "%s is private, and its nest host cannot be loaded: %s",
                       classfile_show_member(linker->arena, target), cause->message);
    fault->absent = true;
    fault->subject = cause->subject;
    return fault;
}

struct link_fault *link_check_member_access(struct linker *linker, struct link_class *from,
                                            const struct resolution *resolved) {
    const struct link_class *holder = resolved->holder;
    uint16_t flags = resolved->member->flags;
    if ((flags & ACC_PUBLIC) || from == holder)
        return NULL;
    if (flags & ACC_PRIVATE ? nest_host(linker, from) == nest_host(linker, holder)
                            : class_same_package(from->loaded, holder->loaded))
        return NULL;
    if ((flags & ACC_PROTECTED) && may_use_protected(from, resolved))
        return NULL;
    const char *access = flags & ACC_PROTECTED ? "protected" : "package-private";
    bool split_package = str_equal(str_before_last(from->file->name, '/'),
                                   str_before_last(holder->file->name, '/')) &&
                         from->loaded->loader != holder->loaded->loader;
    struct member_ref target = link_member_ref(holder, resolved->member);
    struct link_fault *fault =
        flags & ACC_PRIVATE ? blame_nest_host(linker, from, holder, target) : NULL;
    if (fault)
        return fault;
    return link_fault_new(linker, LINK_ILLEGAL_ACCESS, target, "%s is %s, so %s may not use it%s",
                          classfile_show_member(linker->arena, target),
                          flags & ACC_PRIVATE ? "private" : access, link_show(linker, from),
                          split_package ? ": their package is split between two loaders" : "");
}

struct link_fault *link_check_constraints(struct linker *linker, const struct link_class *user,
                                          const struct link_class *holder,
                                          const struct member *member) {
    const struct loader *ours = user->loaded->loader, *theirs = holder->loaded->loader;
    if (ours == theirs)
        return NULL;
    for (struct str rest = member->descriptor, name; link_next_class_name(&rest, &name);) {
        if (str_starts_with(name, STR("java/")))
            continue; /* only the JDK defines these */
        struct found here = loader_find_class(ours, name, NULL);
        struct found there = loader_find_class(theirs, name, NULL);
        if (!here.entry || !there.entry || here.loader == there.loader)
            continue;
        struct member_ref target = link_member_ref(holder, member);
        struct link_fault *fault = link_fault_new(
            linker, LINK_CONSTRAINT, target,
            "loader constraint violation: in %s, %s is the class from %s (loader %s), but for %s "
            "it is the one from %s (loader %s)",
            classfile_show_member(linker->arena, target), classfile_show_class(linker->arena, name),
            there.entry->source->name, there.loader->name, link_show(linker, user),
            here.entry->source->name, here.loader->name);
        fault->subject = name;
        fault->loaders[0] = ours;
        fault->loaders[1] = theirs;
        return fault;
    }
    return NULL;
}
