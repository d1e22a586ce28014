#include "jvm/class_list.h"

#include "hostel/skim.h"
#include "jvm/peer.h"

enum { LEFT_OUT = -1 };

struct class_list *class_list_new(void) {
    struct class_list *list = g_new(struct class_list, 1);
    *list = (struct class_list){g_string_new(NULL), g_ptr_array_new_with_free_func(g_free),
                                g_array_new(false, false, sizeof(uint64_t))};
    return list;
}

void class_list_free(struct class_list *list) {
    g_string_free(list->text, true);
    g_ptr_array_unref(list->sources);
    g_array_unref(list->marks);
    g_free(list);
}

struct walk {
    struct class_list *list;
    jvmtiEnv *tool; /* its tag on a class is that class's id in the list, or LEFT_OUT */
    struct loader *system;
    GHashTable *source_numbers; /* by struct source, counting from 1 */
    GHashTable *app_names;      /* an archive holds one app class of each name */
    struct arena *scratch;
    jlong last_id;
};

/* The list has no quoting. */
static bool is_listable(const char *name) {
    for (; *name; name++)
        if (!g_ascii_isalnum(*name) && !strchr("/$_-", *name))
            return false;
    return true;
}

static jlong list_class(JNIEnv *env, struct walk *walk, jclass type);

static bool has_name(jclass type, struct str name) {
    g_autofree char *own = g_strdelimit(jvm_class_name(type), ".", '/');
    return str_equal(str_from(own), name);
}

/* A weaver or an edit may have changed the supertypes, and one such class fails the whole dump. */
static bool matches_its_file(JNIEnv *env, struct walk *walk, const struct entry *entry,
                             jclass super, jobjectArray interfaces) {
    struct bytes bytes;
    struct class_skim file;
    struct error ignored;
    arena_reset(walk->scratch);
    bool same = entry_read(entry, walk->scratch, &bytes, &ignored) &&
                class_skim(walk->scratch, bytes, &file, &ignored) &&
                has_name(super, file.super_name) &&
                file.interface_count == (*env)->GetArrayLength(env, interfaces);
    for (jsize i = 0; same && i < file.interface_count; i++) {
        jclass interface = (*env)->GetObjectArrayElement(env, interfaces, i);
        same = has_name(interface, file.interfaces[i]);
        (*env)->DeleteLocalRef(env, interface);
    }
    return same;
}

/* An app class comes after its supertypes and names them by id. False if one was left out. */
static bool append_supertypes(JNIEnv *env, struct walk *walk, jclass type,
                              const struct entry *entry, GString *line) {
    jclass super = (*env)->GetSuperclass(env, type);
    if (!super)
        super = (*env)->FindClass(env, "java/lang/Object");
    jobjectArray interfaces = jvm_ask(env, type, "getInterfaces0", "()[Ljava/lang/Class;");
    if (!interfaces || !matches_its_file(env, walk, entry, super, interfaces))
        return false;
    jlong id = list_class(env, walk, super);
    g_string_append_printf(line, " super: %ld", (long)id);
    for (jsize i = 0; id != LEFT_OUT && i < (*env)->GetArrayLength(env, interfaces); i++) {
        jclass interface = (*env)->GetObjectArrayElement(env, interfaces, i);
        id = list_class(env, walk, interface);
        g_string_append_printf(line, "%s %ld", i ? "" : " interfaces:", (long)id);
        (*env)->DeleteLocalRef(env, interface);
    }
    return id != LEFT_OUT;
}

static bool append_app_class(JNIEnv *env, struct walk *walk, jclass type, const char *name,
                             const struct entry *entry, GString *line) {
    const struct source *source = entry->source;
    if (source->is_signed || g_hash_table_contains(walk->app_names, name) ||
        !append_supertypes(env, walk, type, entry, line))
        return false;
    g_hash_table_add(walk->app_names, g_strdup(name));
    unsigned number = GPOINTER_TO_UINT(g_hash_table_lookup(walk->source_numbers, source));
    if (!number) {
        g_ptr_array_add(walk->list->sources, g_strdup(source->path));
        number = walk->list->sources->len;
        g_hash_table_insert(walk->source_numbers, (void *)source, GUINT_TO_POINTER(number));
    }
    g_string_append_printf(line, " source: %u", number - 1);
    uint64_t mark = str_hash(entry->name) ^ (entry->stored ? entry->stored->crc : 0);
    g_array_append_val(walk->list->marks, mark);
    return true;
}

/* The dump reads a class by its plain name, from the top of its source. */
static bool is_stored_plainly(const struct entry *entry) {
    return !entry->stored || str_equal(entry->stored->name, entry->name);
}

static bool is_builtin(JNIEnv *env, struct walk *walk, jobject java_loader, const char *name) {
    struct found found = loader_find_class(walk->system, str_from(name), NULL);
    return found.loader &&
           (*env)->IsSameObject(env, java_loader, peer_java_loader(env, found.loader));
}

static jlong add_line(JNIEnv *env, struct walk *walk, jclass type) {
    g_autofree char *name = g_strdelimit(jvm_class_name(type), ".", '/');
    g_autoptr(GString) rest = g_string_new(NULL);
    jobject java_loader;
    if (!is_listable(name) || (*walk->tool)->GetClassLoader(walk->tool, type, &java_loader))
        return LEFT_OUT;
    const struct peer *peer = peer_of(env, java_loader);
    if (peer) {
        g_autofree char *file = g_strconcat(name, ".class", NULL);
        const struct entry *entry = loader_entry(peer->loader, str_from(file));
        if (!peer->strong || !entry || !is_stored_plainly(entry) ||
            !append_app_class(env, walk, type, name, entry, rest))
            return LEFT_OUT;
    } else if (!is_builtin(env, walk, java_loader, name)) {
        return LEFT_OUT;
    }
    g_string_append_printf(walk->list->text, "%s id: %ld%s\n", name, (long)++walk->last_id,
                           rest->str);
    return walk->last_id;
}

static jlong list_class(JNIEnv *env, struct walk *walk, jclass type) {
    jlong id = 0;
    (*walk->tool)->GetTag(walk->tool, type, &id);
    if (!id) {
        (*env)->PushLocalFrame(env, 16);
        id = add_line(env, walk, type);
        (*env)->PopLocalFrame(env, NULL);
        (*walk->tool)->SetTag(walk->tool, type, id);
    }
    return id;
}

static void visit_class(JNIEnv *env, jclass type, jobject loader, void *walk) {
    (void)loader;
    list_class(env, walk, type);
}

static struct loader *system_loader(void) {
    g_autoptr(GRecMutexLocker) held = g_rec_mutex_locker_new(&peers_lock);
    struct loader *loader = peers.head ? ((struct peer *)peers.head->data)->loader : NULL;
    while (loader && loader->kind != LOADER_SYSTEM)
        loader = loader->parent;
    return loader ? loader_ref(loader) : NULL;
}

void class_list_add_loaded(struct class_list *list, JNIEnv *env) {
    struct loader *system = system_loader();
    if (!system)
        return;
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct walk walk = {list, jvm_new_tool(), system, numbers, names, arena_new(), 0};
    if (!(*walk.tool)->AddCapabilities(walk.tool, &(jvmtiCapabilities){.can_tag_objects = 1}))
        internals_each_class(env, visit_class, &walk);
    (*walk.tool)->DisposeEnvironment(walk.tool);
    arena_free(walk.scratch);
    class_list_add_facade(list, system);
    loader_unref(system);
}

static void add_entry(const struct entry *entry, void *text) {
    struct str name = entry_class_name(entry);
    if (name.data)
        g_string_append_printf(text, "%.*s\n", STR_ARG(name));
}

void class_list_add_facade(struct class_list *list, const struct loader *system) {
    loader_each_entry(system, STR(""), add_entry, list->text);
}

void class_list_add_defaults(struct class_list *list, const char *jdk_home) {
    g_autofree char *path = g_build_filename(jdk_home, "lib/classlist", NULL);
    g_autofree char *text = NULL;
    if (g_file_get_contents(path, &text, NULL, NULL))
        g_string_append(list->text, text);
}
