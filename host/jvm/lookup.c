/* The natives of hostel.core.Lookup: each asks the loader library and hands the answer to Java. */
#include "jvm/class_cache.h"
#include "jvm/peer.h"

/* What `locate` returns, unless it is an entry's address. Lookup.java has the same. */
enum { NOWHERE, IN_BOOTSTRAP, IN_PLATFORM, IN_SYSTEM };

/* A resource in a jar is handed over whole up to this size, and streamed beyond it. */
enum { MAX_WHOLE_RESOURCE = 1 << 20, SHORT_NAME = 256 };

static jclass (*find_bootstrap_class)(JNIEnv *, const char *);
/* Unlike a class from JNI's DefineClass, one from this has a domain and can come from the cache. */
static jclass (*define_with_source)(JNIEnv *, const char *name, jobject loader, const jbyte *code,
                                    jsize size, jobject domain, const char *source);

static struct loader *loader_at(jlong peer) {
    return ((struct peer *)jvm_pointer(peer))->loader;
}

/* A name from Java, with room for ".class" after it. Most are short ASCII and need no malloc. */
struct name {
    char *text;
    size_t len;
    char room[SHORT_NAME + sizeof ".class"];
};

static void name_read(JNIEnv *env, jstring string, struct name *name) {
    jsize count = (*env)->GetStringLength(env, string);
    if (count <= SHORT_NAME && (*env)->GetStringUTFLength(env, string) == count) {
        (*env)->GetStringUTFRegion(env, string, 0, count, name->room);
        name->text = name->room;
        name->len = count;
    } else {
        struct str text = jvm_text(env, NULL, string);
        name->text = g_realloc((char *)text.data, text.len + sizeof ".class");
        name->len = text.len;
    }
    name->text[name->len] = '\0';
}

static void name_clear(struct name *name) {
    if (name->text != name->room)
        g_free(name->text);
}

static struct str text_of(const struct name *name) {
    return (struct str){name->text, name->len};
}

#define READ_NAME(variable, env, string)                                                           \
    __attribute__((cleanup(name_clear))) struct name variable;                                     \
    name_read(env, string, &(variable))

/* "a.b.C" becomes "a/b/C". False for what is no binary name. */
static bool to_internal_form(struct name *name) {
    for (size_t i = 0; i < name->len; i++) {
        if (name->text[i] == '/' || name->text[i] == '[' || name->text[i] == '\0')
            return false;
        if (name->text[i] == '.')
            name->text[i] = '/';
    }
    return name->len > 0;
}

/* Code cannot tell whether a package is open until its loader has been asked for one of these, and
 * opening is too slow to do at every start. */
static bool is_for_reflection(const char *name) {
    return g_str_has_prefix(name, "java/lang/reflect/") ||
           g_str_has_prefix(name, "java/lang/Module") ||
           g_str_has_prefix(name, "java/lang/invoke/MethodHandles");
}

/* DriverManager looks for JDBC drivers once, through its first caller's context loader, which would
 * leave all other apps and later versions without. So it looks again for each that is about to use
 * it. */
static void look_for_drivers_again(JNIEnv *env, jstring manager_name) {
    jclass manager = internals_class_in_use(env, manager_name);
    jfieldID done =
        manager ? (*env)->GetStaticFieldID(env, manager, "driversInitialized", "Z") : NULL;
    if (done)
        (*env)->SetStaticBooleanField(env, manager, done, false);
    (*env)->ExceptionClear(env); /* a later JDK may lack the field */
}

static jlong JNICALL locate(JNIEnv *env, jclass type, jlong peer, jstring string) {
    (void)type;
    READ_NAME(name, env, string);
    if (!to_internal_form(&name))
        return NOWHERE;
    struct found found = loader_find_class(loader_at(peer), text_of(&name), NULL);
    if (!found.loader)
        /* An agent may have added to the bootstrap loader since the JDK was made. */
        return find_bootstrap_class(env, name.text) ? IN_BOOTSTRAP : NOWHERE;
    switch (found.loader->kind) {
    case LOADER_BOOTSTRAP:
        if (is_for_reflection(name.text))
            hosting_open_packages(env);
        return IN_BOOTSTRAP;
    case LOADER_PLATFORM:
        if (g_str_equal(name.text, "java/sql/DriverManager"))
            look_for_drivers_again(env, string);
        return IN_PLATFORM;
    case LOADER_SYSTEM:
        return IN_SYSTEM;
    default:
        return jvm_handle(found.entry);
    }
}

static jlong JNICALL locate_own(JNIEnv *env, jclass type, jlong peer, jstring string) {
    (void)type;
    READ_NAME(name, env, string);
    if (!to_internal_form(&name))
        return NOWHERE;
    memcpy(name.text + name.len, ".class", sizeof ".class");
    const struct entry *entry = loader_entry(loader_at(peer), str_from(name.text));
    return entry && entry_class_name(entry).data ? jvm_handle(entry) : NOWHERE;
}

static const struct source *source_at(jlong entry) {
    return ((const struct entry *)jvm_pointer(entry))->source;
}

/* The position of an entry's source, or -1 if it belongs to another loader. */
static jint JNICALL position(JNIEnv *env, jclass type, jlong peer, jlong entry) {
    (void)env, (void)type;
    return source_at(entry)->loader == loader_at(peer) ? (jint)source_at(entry)->position : -1;
}

static jobject JNICALL owner(JNIEnv *env, jclass type, jlong entry) {
    (void)type;
    return peer_java_loader(env, source_at(entry)->loader);
}

static bool read_or_throw(JNIEnv *env, jlong entry, struct arena *arena, struct bytes *bytes) {
    struct error err;
    if (entry_read(jvm_pointer(entry), arena, bytes, &err))
        return true;
    jvm_throw(env, "java/io/IOException", "%s", err.message);
    return false;
}

static jbyteArray JNICALL read_entry(JNIEnv *env, jclass type, jlong entry) {
    (void)type;
    struct arena *arena = arena_new();
    struct bytes bytes;
    jbyteArray array = read_or_throw(env, entry, arena, &bytes) ? jvm_byte_array(env, bytes) : NULL;
    arena_free(arena);
    return array;
}

static void JNICALL count_class(JNIEnv *env, jclass type, jlong peer, jint source) {
    (void)env, (void)type;
    ((struct peer *)jvm_pointer(peer))->loaded[source]++;
    class_cache_notice();
}

static jclass JNICALL define(JNIEnv *env, jclass type, jlong peer, jlong entry, jstring string,
                             jobject loader, jobject domain) {
    struct arena *arena = arena_new();
    /* The entry's own name will not do: the JVM wants its modified UTF-8. */
    char *name = arena_alloc(arena, (size_t)(*env)->GetStringUTFLength(env, string) + 1);
    (*env)->GetStringUTFRegion(env, string, 0, (*env)->GetStringLength(env, string), name);
    for (char *dot = name; (dot = strchr(dot, '.'));)
        *dot = '/';
    struct bytes code;
    jclass defined = NULL;
    if (read_or_throw(env, entry, arena, &code))
        defined = define_with_source(env, name, loader, (const jbyte *)code.data, (jsize)code.len,
                                     domain, source_at(entry)->url);
    if (defined)
        count_class(env, type, peer, (jint)source_at(entry)->position);
    arena_free(arena);
    return defined;
}

static jstring JNICALL source_url(JNIEnv *env, jclass type, jlong peer, jint source) {
    (void)type;
    return jvm_cstring(env, loader_at(peer)->sources[source].url);
}

static jstring JNICALL signed_jar(JNIEnv *env, jclass type, jlong peer, jint index) {
    (void)type;
    const struct source *source = &loader_at(peer)->sources[index];
    return source->is_signed ? jvm_cstring(env, source->path) : NULL;
}

/* The six headers that Package reports, then a seventh item that is null unless it is sealed. */
static jobjectArray JNICALL package_headers(JNIEnv *env, jclass type, jlong entry) {
    (void)type;
    struct str name = ((const struct entry *)jvm_pointer(entry))->name;
    struct package_info info =
        manifest_package(source_at(entry)->manifest, str_before_last(name, '/'));
    const char *headers[] = {info.specification_title,     info.specification_version,
                             info.specification_vendor,    info.implementation_title,
                             info.implementation_version,  info.implementation_vendor,
                             info.sealed ? "sealed" : NULL};
    return jvm_string_array(env, headers, G_N_ELEMENTS(headers));
}

static jlong JNICALL locate_resource(JNIEnv *env, jclass type, jlong peer, jstring string) {
    (void)type;
    READ_NAME(name, env, string);
    return jvm_handle(loader_find_resource(loader_at(peer), text_of(&name), NULL).entry);
}

static jlongArray JNICALL locate_resources(JNIEnv *env, jclass type, jlong peer, jstring string) {
    (void)type;
    READ_NAME(name, env, string);
    g_autoptr(GArray) all = loader_find_resources(loader_at(peer), text_of(&name));
    jlongArray entries = (*env)->NewLongArray(env, (jsize)all->len);
    for (jsize i = 0; entries && i < (jsize)all->len; i++) {
        jlong entry = jvm_handle(g_array_index(all, struct found, i).entry);
        (*env)->SetLongArrayRegion(env, entries, i, 1, &entry);
    }
    return entries;
}

static jstring JNICALL url_of(JNIEnv *env, jclass type, jlong entry, jboolean slash) {
    (void)type;
    struct arena *arena = arena_new();
    jstring url = jvm_cstring(env, entry_url(jvm_pointer(entry), slash, arena));
    arena_free(arena);
    return url;
}

/* An entry's bytes, or the path of its file, or null if only its URL can open it. */
static jobject JNICALL content(JNIEnv *env, jclass type, jlong handle) {
    const struct entry *entry = jvm_pointer(handle);
    if (entry->is_directory)
        return NULL;
    if (entry->source->kind == SOURCE_FOLDER) {
        g_autofree char *path = g_build_filename(entry->source->path, entry->name.data, NULL);
        return jvm_cstring(env, path);
    }
    bool large = entry->stored && entry->stored->size > MAX_WHOLE_RESOURCE;
    return large ? NULL : read_entry(env, type, handle);
}

bool peer_bind(JNIEnv *env, struct error *err) {
    static const JNINativeMethod natives[] = {
        JVM_NATIVE("locate", "(JLjava/lang/String;)J", locate),
        JVM_NATIVE("locateOwn", "(JLjava/lang/String;)J", locate_own),
        JVM_NATIVE("position", "(JJ)I", position),
        JVM_NATIVE("owner", "(J)Lhostel/core/WebAppClassLoader;", owner),
        JVM_NATIVE("read", "(J)[B", read_entry),
        JVM_NATIVE("define",
                   "(JJLjava/lang/String;Ljava/lang/ClassLoader;Ljava/security/ProtectionDomain;)"
                   "Ljava/lang/Class;",
                   define),
        JVM_NATIVE("countClass", "(JI)V", count_class),
        JVM_NATIVE("sourceUrl", "(JI)Ljava/lang/String;", source_url),
        JVM_NATIVE("signedJar", "(JI)Ljava/lang/String;", signed_jar),
        JVM_NATIVE("packageHeaders", "(J)[Ljava/lang/String;", package_headers),
        JVM_NATIVE("locateResource", "(JLjava/lang/String;)J", locate_resource),
        JVM_NATIVE("locateResources", "(JLjava/lang/String;)[J", locate_resources),
        JVM_NATIVE("url", "(JZ)Ljava/lang/String;", url_of),
        JVM_NATIVE("content", "(J)Ljava/lang/Object;", content),
    };
    find_bootstrap_class = jvm_symbol("JVM_FindClassFromBootLoader");
    define_with_source = jvm_symbol("JVM_DefineClassWithSource");
    if (!jvm_bind(env, "hostel/core/Lookup", natives, G_N_ELEMENTS(natives), err))
        return false;
    peer_class = jvm_bind(env, "hostel/core/WebAppClassLoader", NULL, 0, err);
    return peer_class != NULL;
}
