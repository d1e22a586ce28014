#include "context/natives.h"

#include "context/fields.h"
#include "context/live.h"
#include "hostel/loader.h"
#include "jvm/class_loader.h"
#include "jvm/jvm.h"
#include "jvm/libraries.h"
#include "webapp/registry.h"
#include "webapp/resources.h"

#define STRING "Ljava/lang/String;"

typedef struct arena scratch;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(scratch, arena_free)

static GPtrArray *new_list(struct arena *arena) {
    return ARENA_OWN(arena, g_ptr_array_new(), g_ptr_array_unref);
}

static GPtrArray *texts_of(JNIEnv *env, struct arena *arena, jobjectArray strings) {
    GPtrArray *texts = new_list(arena);
    for (jsize i = 0, count = (*env)->GetArrayLength(env, strings); i < count; i++) {
        jstring string = (*env)->GetObjectArrayElement(env, strings, i);
        g_ptr_array_add(texts, (char *)jvm_text(env, arena, string).data);
        (*env)->DeleteLocalRef(env, string);
    }
    return texts;
}

static jobjectArray strings_of(JNIEnv *env, const GPtrArray *texts) {
    return jvm_string_array(env, (const char *const *)texts->pdata, texts->len);
}

static void throw_argument(JNIEnv *env, const struct error *err) {
    jvm_throw(env, "java/lang/IllegalArgumentException", "%s", err->message);
}

/* Refuses all of them if one is malformed. Throwing runs Java code, so it precedes the lock. */
static GPtrArray *patterns_of(JNIEnv *env, struct arena *arena, jobjectArray strings) {
    GPtrArray *patterns = texts_of(env, arena, strings);
    struct error err = {0};
    for (size_t i = 0; i < patterns->len; i++) {
        if (!webapp_check_pattern(patterns->pdata[i], &err)) {
            throw_argument(env, &err);
            return NULL;
        }
    }
    return patterns;
}

static jobjectArray read_field(JNIEnv *env, G_GNUC_UNUSED jclass type, jlong id, jstring field,
                               jint index, jstring argument) {
    g_autoptr(scratch) arena = arena_new();
    g_autoptr(live_webapp) app = live_read(env, id);
    if (!app)
        return NULL;
    struct str question = jvm_text(env, arena, argument);
    if (question.data && strlen(question.data) != question.len)
        return NULL; /* nothing has a NUL in its name */
    struct field_query query = {app, (size_t)index, question.data, arena, new_list(arena)};
    bool present = field_read(jvm_text(env, arena, field).data, &query);
    return present ? strings_of(env, query.answer) : NULL;
}

static void write_field(JNIEnv *env, G_GNUC_UNUSED jclass type, jlong id, jstring field, jint index,
                        jstring value) {
    g_autoptr(scratch) arena = arena_new();
    g_autoptr(live_webapp) app = live_edit(env, id);
    if (app)
        field_write(jvm_text(env, arena, field).data, app, (size_t)index,
                    jvm_text(env, arena, value).data);
}

static jboolean put_param(JNIEnv *env, G_GNUC_UNUSED jclass type, jlong id, jstring field,
                          jint index, jstring name, jstring value, jboolean replace) {
    g_autoptr(scratch) arena = arena_new();
    g_autoptr(live_webapp) app = live_edit(env, id);
    if (!app)
        return false;
    GPtrArray *params = field_params(jvm_text(env, arena, field).data, app, (size_t)index);
    struct param param = {jvm_text(env, arena, name).data, jvm_text(env, arena, value).data};
    if (!replace)
        return webapp_add_param(app, params, param.name, param.value);
    webapp_set_param(app, params, param.name, param.value);
    return true;
}

static jint add_component(JNIEnv *env, G_GNUC_UNUSED jclass type, jlong id, jboolean is_servlet,
                          jstring name, jstring class_name, jstring jsp_file) {
    g_autoptr(scratch) arena = arena_new();
    g_autoptr(live_webapp) app = live_edit(env, id);
    if (!app)
        return -1;
    const char *own_name = jvm_text(env, arena, name).data;
    const char *own_class = jvm_text(env, arena, class_name).data;
    if (is_servlet) {
        struct servlet_def *servlet =
            webapp_add_servlet(app, own_name, own_class, jvm_text(env, arena, jsp_file).data);
        return servlet ? (jint)servlet->component.index : -1;
    }
    struct filter_def *filter = webapp_add_filter(app, own_name, own_class);
    return filter ? (jint)filter->component.index : -1;
}

/* Maps none of the patterns if another servlet has any, and returns those. */
static jobjectArray map_servlet(JNIEnv *env, G_GNUC_UNUSED jclass type, jlong id, jint index,
                                jobjectArray strings) {
    g_autoptr(scratch) arena = arena_new();
    GPtrArray *patterns = patterns_of(env, arena, strings);
    g_autoptr(live_webapp) app = patterns ? live_edit(env, id) : NULL;
    if (!app)
        return NULL;
    struct servlet_def *servlet = app->servlets->pdata[index];
    GPtrArray *taken = new_list(arena);
    for (size_t i = 0; i < patterns->len; i++) {
        const struct servlet_def *owner = webapp_pattern_owner(app, patterns->pdata[i]);
        if (owner && owner != servlet)
            g_ptr_array_add(taken, patterns->pdata[i]);
    }
    for (size_t i = 0; taken->len == 0 && i < patterns->len; i++)
        webapp_add_servlet_mapping(app, servlet, patterns->pdata[i], &(struct error){0});
    return strings_of(env, taken);
}

static void map_filter(JNIEnv *env, G_GNUC_UNUSED jclass type, jlong id, jint index,
                       jint dispatchers, jboolean match_after, jboolean by_name,
                       jobjectArray strings) {
    g_autoptr(scratch) arena = arena_new();
    GPtrArray *targets = by_name ? texts_of(env, arena, strings) : patterns_of(env, arena, strings);
    g_autoptr(live_webapp) app = targets ? live_edit(env, id) : NULL;
    for (size_t i = 0; app && i < targets->len; i++) {
        struct filter_mapping mapping = {
            .filter = app->filters->pdata[index],
            .pattern = by_name ? NULL : targets->pdata[i],
            .servlet_name = by_name ? targets->pdata[i] : NULL,
            .dispatchers = (unsigned)dispatchers,
        };
        webapp_add_filter_mapping(app, mapping, match_after, &(struct error){0});
    }
}

static void set_multipart(JNIEnv *env, G_GNUC_UNUSED jclass type, jlong id, jint index,
                          jstring location, jlong max_file, jlong max_request, jlong threshold) {
    g_autoptr(live_webapp) app = live_edit(env, id);
    if (!app)
        return;
    struct servlet_def *servlet = app->servlets->pdata[index];
    servlet->multipart = ARENA_NEW(app->arena, struct multipart_config);
    *servlet->multipart = (struct multipart_config){jvm_text(env, app->arena, location).data,
                                                    max_file, max_request, threshold};
}

static void add_rule(JNIEnv *env, G_GNUC_UNUSED jclass type, jlong id, jint index, jboolean first,
                     jobjectArray methods, jboolean omits, jobjectArray roles,
                     jboolean confidential) {
    g_autoptr(live_webapp) app = live_edit(env, id);
    if (!app)
        return;
    struct servlet_def *servlet = app->servlets->pdata[index];
    struct access_rule *rule = webapp_new_rule(app);
    rule->methods = texts_of(env, app->arena, methods);
    rule->omits = omits && rule->methods->len > 0;
    rule->needs_role = roles != NULL;
    rule->roles = roles ? texts_of(env, app->arena, roles) : rule->roles;
    rule->confidential = confidential;
    g_ptr_array_add(first ? webapp_reset_servlet_security(app, servlet) : servlet->security->rules,
                    rule);
}

/* The path of a file, or the content of a jar's entry. */
static jobject open_resource(JNIEnv *env, G_GNUC_UNUSED jclass type, jlong id, jstring path) {
    g_autoptr(scratch) arena = arena_new();
    g_autoptr(live_webapp) app = live_read(env, id);
    struct web_resource found;
    if (!app || !webapp_find_resource(app, arena, jvm_text(env, arena, path), &found) ||
        found.is_folder)
        return NULL;
    if (found.file)
        return jvm_cstring(env, found.file);
    struct bytes content;
    bool read = entry_read(found.entry, arena, &content, &(struct error){0});
    return read ? jvm_byte_array(env, content) : NULL;
}

static jobject open_library(JNIEnv *env, G_GNUC_UNUSED jclass type, jint which) {
    struct error err = {0};
    struct loader *library = libraries_loader((enum host_library)which, &err);
    jobject loader = library ? class_loader_open(env, library, NULL, &err) : NULL;
    if (loader)
        return (*env)->NewLocalRef(env, loader);
    jvm_throw(env, "java/lang/IllegalStateException", "%s", err.message);
    return NULL;
}

bool model_natives_bind(JNIEnv *env, struct error *err) {
    static const JNINativeMethod natives[] = {
        JVM_NATIVE("read", "(J" STRING "I" STRING ")[" STRING, read_field),
        JVM_NATIVE("write", "(J" STRING "I" STRING ")V", write_field),
        JVM_NATIVE("put", "(J" STRING "I" STRING STRING "Z)Z", put_param),
        JVM_NATIVE("add", "(JZ" STRING STRING STRING ")I", add_component),
        JVM_NATIVE("mapServlet", "(JI[" STRING ")[" STRING, map_servlet),
        JVM_NATIVE("mapFilter", "(JIIZZ[" STRING ")V", map_filter),
        JVM_NATIVE("setMultipart", "(JI" STRING "JJJ)V", set_multipart),
        JVM_NATIVE("addRule", "(JIZ[" STRING "Z[" STRING "Z)V", add_rule),
        JVM_NATIVE("open", "(J" STRING ")Ljava/lang/Object;", open_resource),
        JVM_NATIVE("library", "(I)Ljava/lang/ClassLoader;", open_library),
    };
    return jvm_bind(env, "hostel/core/Model", natives, G_N_ELEMENTS(natives), err) != NULL;
}
