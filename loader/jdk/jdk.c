#include "hostel/jdk.h"

#include "hostel/classfile.h"
#include "jdk/exports.h"
#include "jdk/image.h"

enum { LONGEST_PACKAGE = 256 };

struct module {
    struct jdk_module public;
    GHashTable *exports; /* read at first need */
};

struct jdk {
    struct image image;
    const char *home;
    int release;
    GMutex lock; /* for what follows */
    struct arena *arena;
    GHashTable *modules;
};

/* The JDK fixes these lists when it is built. They are the union over releases 17 to 25. */
static const char *const bootstrap_modules[] = {"java.base",
                                                "java.datatransfer",
                                                "java.desktop",
                                                "java.instrument",
                                                "java.logging",
                                                "java.management",
                                                "java.management.rmi",
                                                "java.naming",
                                                "java.prefs",
                                                "java.rmi",
                                                "java.security.sasl",
                                                "java.xml",
                                                "jdk.incubator.concurrent",
                                                "jdk.incubator.foreign",
                                                "jdk.incubator.vector",
                                                "jdk.internal.vm.ci",
                                                "jdk.jfr",
                                                "jdk.management",
                                                "jdk.management.agent",
                                                "jdk.management.jfr",
                                                "jdk.naming.rmi",
                                                "jdk.net",
                                                "jdk.nio.mapmode",
                                                "jdk.sctp",
                                                "jdk.unsupported",
                                                NULL};

static const char *const platform_modules[] = {"java.compiler",
                                               "java.net.http",
                                               "java.scripting",
                                               "java.se",
                                               "java.security.jgss",
                                               "java.smartcardio",
                                               "java.sql",
                                               "java.sql.rowset",
                                               "java.transaction.xa",
                                               "java.xml.crypto",
                                               "jdk.accessibility",
                                               "jdk.charsets",
                                               "jdk.crypto.cryptoki",
                                               "jdk.crypto.ec",
                                               "jdk.dynalink",
                                               "jdk.graal.compiler",
                                               "jdk.graal.compiler.management",
                                               "jdk.httpserver",
                                               "jdk.internal.vm.compiler",
                                               "jdk.internal.vm.compiler.management",
                                               "jdk.jsobject",
                                               "jdk.localedata",
                                               "jdk.naming.dns",
                                               "jdk.security.auth",
                                               "jdk.security.jgss",
                                               "jdk.xml.dom",
                                               "jdk.zipfs",
                                               NULL};

static const struct jdk_module *module_named(const struct jdk *shared, const char *name) {
    struct jdk *jdk = (struct jdk *)shared;
    g_mutex_lock(&jdk->lock);
    struct module *module = g_hash_table_lookup(jdk->modules, name);
    if (!module) {
        module = ARENA_NEW(jdk->arena, struct module);
        module->public.name = name;
        module->public.layer = g_strv_contains(bootstrap_modules, name)  ? JDK_BOOTSTRAP
                               : g_strv_contains(platform_modules, name) ? JDK_PLATFORM
                                                                         : JDK_SYSTEM;
        g_hash_table_insert(jdk->modules, (void *)name, module);
    }
    g_mutex_unlock(&jdk->lock);
    return &module->public;
}

static bool read_release(struct jdk *jdk, struct error *err) {
    struct resource object;
    struct bytes content = {0};
    if (!image_find(&jdk->image, "java.base", STR("java/lang/Object"), ".class", &object))
        return error_set(err, "its module image has no java.lang.Object");
    if (!image_read(&jdk->image, &object, jdk->arena, &content, err))
        return false;
    if (content.len < 8)
        return error_set(err, "its java.lang.Object is cut short");
    jdk->release = bytes_u2(content.data + 6) - CLASSFILE_VERSION_OFFSET;
    return true;
}

struct jdk *jdk_open(const char *home, struct error *err) {
    struct jdk *jdk = g_new0(struct jdk, 1);
    g_mutex_init(&jdk->lock);
    jdk->arena = arena_new();
    jdk->home = arena_strdup(jdk->arena, home);
    jdk->modules = g_hash_table_new(g_str_hash, g_str_equal);
    if (image_open(&jdk->image, arena_printf(jdk->arena, "%s/lib/modules", home), err) &&
        read_release(jdk, err))
        return jdk;
    error_prefix(err, "cannot read the JDK at %s", home);
    jdk_close(jdk);
    return NULL;
}

void jdk_close(struct jdk *jdk) {
    if (!jdk)
        return;
    image_close(&jdk->image);
    g_hash_table_unref(jdk->modules);
    arena_free(jdk->arena);
    g_mutex_clear(&jdk->lock);
    g_free(jdk);
}

const char *jdk_home(const struct jdk *jdk) {
    return jdk->home;
}

int jdk_release(const struct jdk *jdk) {
    return jdk->release;
}

/* "/packages/a.b" lists the modules that have that directory, and says where it has no files. */
const struct jdk_module *jdk_package_module(const struct jdk *jdk, struct str package) {
    char dotted[LONGEST_PACKAGE];
    if (package.len == 0 || package.len > sizeof dotted || memchr(package.data, '.', package.len))
        return NULL;
    for (size_t i = 0; i < package.len; i++)
        dotted[i] = (char)(package.data[i] == '/' ? '.' : package.data[i]);
    struct resource listing;
    struct bytes rows;
    struct error ignored;
    if (!image_find(&jdk->image, "packages", (struct str){dotted, package.len}, "", &listing) ||
        !image_read(&jdk->image, &listing, NULL, &rows, &ignored))
        return NULL;
    struct {
        uint32_t is_empty, module;
    } row;
    for (size_t at = 0; at + sizeof row <= rows.len; at += sizeof row) {
        memcpy(&row, rows.data + at, sizeof row);
        if (!row.is_empty)
            return module_named(jdk, image_string(&jdk->image, row.module));
    }
    return NULL;
}

static GHashTable *exports_of(struct jdk *jdk, struct module *module) {
    if (g_once_init_enter(&module->exports)) {
        struct resource resource;
        struct bytes content;
        struct error ignored;
        g_mutex_lock(&jdk->lock);
        if (!image_find(&jdk->image, module->public.name, STR("module-info"), ".class",
                        &resource) ||
            !image_read(&jdk->image, &resource, jdk->arena, &content, &ignored))
            content = bytes_from_str(STR(""));
        GHashTable *exports = exports_read(jdk->arena, content);
        g_mutex_unlock(&jdk->lock);
        g_once_init_leave(&module->exports, exports);
    }
    return module->exports;
}

bool jdk_exports(const struct jdk *jdk, const struct jdk_module *module, struct str package,
                 const char *reader) {
    GHashTable *exports = exports_of((struct jdk *)jdk, (struct module *)module);
    g_autofree char *to_all = g_strndup(package.data ? package.data : "", package.len);
    if (g_hash_table_contains(exports, to_all))
        return true;
    g_autofree char *to_reader = reader ? g_strconcat(to_all, " ", reader, NULL) : NULL;
    return to_reader && g_hash_table_contains(exports, to_reader);
}

struct jdk_class jdk_find_class(const struct jdk *jdk, struct str name) {
    const struct jdk_module *module = jdk_package_module(jdk, str_before_last(name, '/'));
    struct resource resource;
    if (!module || !image_find(&jdk->image, module->name, name, ".class", &resource))
        return (struct jdk_class){0};
    return (struct jdk_class){module, resource.slot};
}

bool jdk_read_class(const struct jdk *jdk, struct jdk_class class, struct arena *arena,
                    struct bytes *out, struct error *err) {
    struct resource resource = image_resource(&jdk->image, class.slot);
    return image_read(&jdk->image, &resource, arena, out, err);
}

void jdk_each_class(const struct jdk *jdk,
                    void (*visit)(struct str name, struct jdk_class class, void *arg), void *arg) {
    g_autoptr(GString) name = g_string_new(NULL);
    for (uint32_t slot = 0; slot < jdk->image.slot_count; slot++) {
        struct resource resource = image_resource(&jdk->image, slot);
        if (strcmp(resource.extension, "class") != 0 || !*resource.parent ||
            g_str_has_prefix(resource.parent, "META-INF"))
            continue;
        g_string_printf(name, "%s/%s", resource.parent, resource.base);
        visit((struct str){name->str, name->len},
              (struct jdk_class){module_named(jdk, resource.module), slot}, arg);
    }
}
