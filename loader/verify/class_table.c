/* Loading takes no lock while it works. Two threads may derive the same class; the first to finish
 * publishes it, and the other adopts that copy. Supertypes are followed on an explicit stack. */
#include "hostel/class_table.h"

#include "hostel/loader.h"
#include "verify/metadata.h"

/* A parsed file or a derived class, or why there is none. */
struct result {
    const struct classfile *file;
    struct loaded_class *class;
    const struct class_fault *fault;
};

struct class_table {
    int release;
    struct class_table *root; /* itself, or the table that has the files and the JDK's classes */
    const struct entry *(*find)(void *arg, struct str name);
    void *find_arg;
    struct entry stand_in; /* the key of a defined class */
    const struct classfile *stand_in_file;
    const struct loader *stand_in_loader;
    GMutex lock;
    GHashTable *files, *classes; /* struct entry to struct result */
    GPtrArray *idle_arenas;
};

/* A class whose supertypes are being loaded. */
struct pending {
    const struct entry *key;
    struct loaded_class *class;
    size_t loaded; /* its interfaces come first, as in HotSpot */
};

struct class_table *class_table_new(int release) {
    struct class_table *table = g_new0(struct class_table, 1);
    table->release = release;
    table->root = table;
    g_mutex_init(&table->lock);
    table->files = g_hash_table_new(NULL, NULL);
    table->classes = g_hash_table_new(NULL, NULL);
    table->idle_arenas = g_ptr_array_new_with_free_func((GDestroyNotify)arena_free);
    return table;
}

struct class_table *class_table_view(struct class_table *base,
                                     const struct entry *(*find)(void *arg, struct str name),
                                     void *arg) {
    struct class_table *view = class_table_new(base->release);
    view->root = base->root;
    view->find = find;
    view->find_arg = arg;
    return view;
}

void class_table_free(struct class_table *table) {
    if (!table)
        return;
    g_hash_table_unref(table->files);
    g_hash_table_unref(table->classes);
    g_ptr_array_unref(table->idle_arenas);
    g_mutex_clear(&table->lock);
    g_free(table);
}

static struct arena *borrow_arena(struct class_table *table) {
    g_mutex_lock(&table->lock);
    GPtrArray *idle = table->idle_arenas;
    struct arena *arena = idle->len ? g_ptr_array_steal_index(idle, idle->len - 1) : arena_new();
    g_mutex_unlock(&table->lock);
    return arena;
}

static void return_arena(struct class_table *table, struct arena *arena) {
    g_mutex_lock(&table->lock);
    g_ptr_array_add(table->idle_arenas, arena);
    g_mutex_unlock(&table->lock);
}

/* What the map holds for the key. If it holds nothing it takes `offer`, which may be NULL. */
static const struct result *settle(struct class_table *table, GHashTable *map,
                                   const struct entry *key, const struct result *offer) {
    g_mutex_lock(&table->lock);
    const struct result *known = g_hash_table_lookup(map, key);
    if (!known && offer)
        g_hash_table_insert(map, (void *)key, (void *)offer);
    g_mutex_unlock(&table->lock);
    return known ? known : offer;
}

static const struct result *keep(struct arena *arena, struct result result) {
    return memcpy(arena_buffer(arena, sizeof result), &result, sizeof result);
}

static struct result parse(struct arena *arena, struct bytes bytes, int release) {
    struct error err;
    struct result result = {.file = classfile_parse(arena, bytes, release, &err)};
    if (!result.file)
        result.fault = fault_new(arena, STAGE_FORMAT, err.kind, "%s", err.message);
    return result;
}

static struct result read_and_parse(struct arena *arena, const struct entry *entry, int release) {
    struct bytes bytes;
    struct error err = {0};
    if (entry_read(entry, arena, &bytes, &err))
        return parse(arena, bytes, release);
    return (struct result){
        .fault = fault_new(arena, STAGE_FORMAT, "NoClassDefFoundError", "%s", err.message)};
}

static struct result file_of(struct class_table *table, const struct entry *entry) {
    if (entry == &table->stand_in)
        return (struct result){.file = table->stand_in_file};
    struct class_table *root = table->root;
    const struct result *known = settle(root, root->files, entry, NULL);
    if (!known) {
        struct arena *arena = borrow_arena(root);
        known = settle(root, root->files, entry,
                       keep(arena, read_and_parse(arena, entry, root->release)));
        return_arena(root, arena);
    }
    return *known;
}

static struct found find(struct class_table *table, const struct loader *loader, struct str name) {
    struct found found = {.loader = (struct loader *)loader};
    if (table->stand_in_loader == loader && str_equal(name, table->stand_in_file->name))
        found.entry = &table->stand_in;
    else if (table->find)
        found.entry = table->find(table->find_arg, name);
    else
        found = loader_find_class(loader, name, NULL);
    return found;
}

static bool is_in_jdk(const struct entry *entry) {
    return entry->source && entry->source->module;
}

static struct loaded_class *class_begin(struct class_table *table, struct arena *arena,
                                        const struct classfile *file, struct found found) {
    struct loaded_class *class = ARENA_NEW(arena, struct loaded_class);
    class->file = file;
    class->table = table;
    class->loader = found.loader;
    class->interfaces = ARENA_ARRAY(arena, struct loaded_class *, file->interface_count);
    const struct jdk *jdk = found.loader->jdk;
    struct str package = str_before_last(file->name, '/');
    const struct jdk_module *module = table->find ? jdk_package_module(jdk, package) : NULL;
    if (found.entry && is_in_jdk(found.entry))
        module = found.entry->source->module;
    else if (found.entry != &table->stand_in)
        class->entry = found.entry;
    class->module = module ? module->name : NULL;
    class->exported = !module || jdk_exports(jdk, module, package, NULL);
    return class;
}

/* One walk down the supertypes of a class. */
struct descent {
    struct class_table *table;
    struct arena *arena;
    GArray *stack;
    GHashTable *on_stack;
};

static struct result failure(const struct class_fault *fault) {
    return (struct result){.fault = fault};
}

static struct result absent(struct arena *arena, struct str name) {
    struct class_fault *fault = fault_new(arena, STAGE_METADATA, "NoClassDefFoundError",
                                          "%s was not found", classfile_show_class(arena, name));
    fault->absent = arena_copy(arena, name);
    return failure(fault);
}

static struct result load_found(struct class_table *table, struct found found, struct str name);

/* The outcome for a class if that is plain at once. Otherwise nothing, and it is on the stack. */
static struct result enter(struct descent *d, struct found found, struct str name) {
    struct class_table *table = d->table;
    if (!found.entry)
        return absent(d->arena, name);
    if (table != table->root && is_in_jdk(found.entry))
        return load_found(table, found, name);
    const struct result *known = settle(table, table->classes, found.entry, NULL);
    if (known)
        return *known;
    if (g_hash_table_contains(d->on_stack, found.entry))
        return failure(fault_new(d->arena, STAGE_METADATA, "ClassCircularityError",
                                 "%s is its own supertype", classfile_show_class(d->arena, name)));
    struct result parsed = file_of(table, found.entry);
    if (parsed.fault)
        return parsed;
    if (!str_equal(parsed.file->name, name))
        return failure(fault_new(d->arena, STAGE_METADATA, "NoClassDefFoundError",
                                 "the file for %s holds %s", classfile_show_class(d->arena, name),
                                 classfile_show_class(d->arena, parsed.file->name)));
    struct pending pending = {found.entry, class_begin(table, d->arena, parsed.file, found), 0};
    g_array_append_val(d->stack, pending);
    g_hash_table_add(d->on_stack, (void *)found.entry);
    return (struct result){0};
}

static struct str next_supertype(const struct pending *pending) {
    const struct classfile *file = pending->class->file;
    if (pending->loaded < file->interface_count)
        return file->interfaces[pending->loaded];
    return pending->loaded == file->interface_count ? file->super_name : (struct str){0};
}

/* Gives a class the outcome for its next supertype. Returns the fault that this causes, if any. */
static const struct class_fault *accept(struct arena *arena, struct pending *pending,
                                        struct result super) {
    struct loaded_class *class = pending->class;
    if (super.fault) {
        const char *need = arena_printf(arena, "%s needs its supertype %s",
                                        classfile_show_class(arena, class->file->name),
                                        classfile_show_class(arena, next_supertype(pending)));
        return fault_through(arena, STAGE_METADATA, need, super.fault);
    }
    if (pending->loaded < class->file->interface_count)
        class->interfaces[pending->loaded] = super.class;
    else
        class->super = super.class;
    class->depth = MAX(class->depth, super.class->depth + 1);
    pending->loaded++;
    return NULL;
}

static struct result descend(struct descent *d, struct found found, struct str name) {
    struct result last = enter(d, found, name);
    while (d->stack->len) {
        struct pending *top = &g_array_index(d->stack, struct pending, d->stack->len - 1);
        const struct class_fault *fault = NULL;
        if (last.class || last.fault)
            fault = accept(d->arena, top, last);
        struct str super = next_supertype(top);
        if (!fault && super.data) {
            last = enter(d, find(d->table, top->class->loader, super), super);
            continue;
        }
        if (!fault && !is_in_jdk(top->key))
            fault = metadata_check(d->arena, top->class);
        last = (struct result){.class = fault ? NULL : top->class, .fault = fault};
        last = *settle(d->table, d->table->classes, top->key, keep(d->arena, last));
        g_hash_table_remove(d->on_stack, top->key);
        g_array_set_size(d->stack, d->stack->len - 1);
    }
    return last;
}

static struct result load_found(struct class_table *table, struct found found, struct str name) {
    if (found.entry && is_in_jdk(found.entry)) {
        table = table->root;
        found.loader = found.entry->source->loader;
    }
    const struct result *known = settle(table, table->classes, found.entry, NULL);
    if (known)
        return *known;
    g_autoptr(GArray) stack = g_array_new(false, false, sizeof(struct pending));
    g_autoptr(GHashTable) on_stack = g_hash_table_new(NULL, NULL);
    struct descent d = {table, borrow_arena(table), stack, on_stack};
    struct result result = descend(&d, found, name);
    return_arena(table, d.arena);
    return result;
}

static struct loaded_class *deliver(struct result result, const struct class_fault **fault) {
    if (fault)
        *fault = result.fault;
    return result.class;
}

struct loaded_class *class_table_load(struct class_table *table, const struct loader *loader,
                                      struct str name, const struct class_fault **fault) {
    struct found found = find(table, loader, name);
    if (!found.entry && !fault)
        return NULL;
    return deliver(load_found(table, found, name), fault);
}

struct loaded_class *class_table_define(struct class_table *table, struct arena *arena,
                                        const struct loader *loader, struct bytes bytes,
                                        const struct class_fault **fault) {
    struct result parsed = parse(arena, bytes, table->release);
    if (parsed.fault)
        return deliver(parsed, fault);
    struct class_table *own = class_table_view(table, table->find, table->find_arg);
    ARENA_OWN(arena, own, class_table_free);
    own->stand_in_file = parsed.file;
    own->stand_in_loader = loader;
    return class_table_load(own, loader, parsed.file->name, fault);
}

struct loaded_class *class_table_define_own(struct class_table *table, struct arena *arena,
                                            const struct loader *loader, struct bytes bytes,
                                            const struct class_fault **fault) {
    struct result result = parse(arena, bytes, table->release);
    if (result.fault)
        return deliver(result, fault);
    struct found found = {.loader = (struct loader *)loader};
    struct pending pending = {.class = class_begin(table, arena, result.file, found)};
    for (struct str name; !result.fault && (name = next_supertype(&pending)).data;)
        result.fault = accept(arena, &pending, load_found(table, find(table, loader, name), name));
    if (!result.fault)
        result.fault = metadata_check(arena, pending.class);
    result.class = result.fault ? NULL : pending.class;
    return deliver(result, fault);
}
