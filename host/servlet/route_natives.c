/* Routes, filter chains and error pages. The static methods take a live app's number. */
#include "context/live.h"
#include "http/uri.h"
#include "servlet/natives.h"
#include "servlet/route.h"

/* In the order in which Route's constructor takes them. */
static jbyteArray pack_route(JNIEnv *env, const struct route *route) {
    const struct mapping *mapping = &route->mapping;
    char link[16];
    g_snprintf(link, sizeof link, "%d", call_link(&mapping->servlet->component));
    char match = (char)('0' + mapping->match);
    struct str texts[] = {
        str_from(link),
        {&match, 1},
        str_from(mapping->pattern),
        mapping->match_value.data ? mapping->match_value : STR(""),
        str_from(mapping->servlet->component.name),
        route->context_path,
        mapping->servlet_path.data ? mapping->servlet_path : STR(""),
        mapping->path_info,
        route->uri,
        route->query,
    };
    return pack_texts(env, texts, G_N_ELEMENTS(texts));
}

static jbyteArray JNICALL own_route(JNIEnv *env, jobject self) {
    struct call *call = call_of(env, self);
    if (!call)
        return NULL;
    const struct http_request *request = exchange_request(call->exchange);
    struct str context_path = str_from(call->context->webapp->spec.context_path);
    struct route route = {
        .mapping = call->mapping,
        .context_path = route_context_path(call->arena, request->uri, context_path),
        .uri = request->uri,
        .query = request->query,
    };
    return pack_route(env, &route);
}

static jbyteArray JNICALL resolve(JNIEnv *env, jclass type G_GNUC_UNUSED, jlong id,
                                  jstring target) {
    g_autoptr(live_webapp) app = live_read(env, id);
    if (!app || !app->sealed) /* while the app starts, its mappings may still change */
        return app ? (*env)->NewByteArray(env, 0) : NULL;
    g_autoptr(Scratch) scratch = arena_new();
    struct route route;
    if (!route_resolve(app, scratch, jvm_text(env, scratch, target), &route))
        return NULL;
    return pack_route(env, &route);
}

static jint JNICALL named_link(JNIEnv *env, jclass type G_GNUC_UNUSED, jlong id, jstring name) {
    g_autoptr(live_webapp) app = live_read(env, id);
    if (!app)
        return -1;
    const GPtrArray *servlets = app->servlets;
    g_autofree char *wanted = jvm_strdup(env, name);
    for (guint i = 0; i < servlets->len; i++) {
        const struct servlet_def *servlet = servlets->pdata[i];
        if (!servlet->disabled && g_strcmp0(servlet->component.name, wanted) == 0)
            return call_link(&servlet->component);
    }
    return -1;
}

static jintArray JNICALL filter_links(JNIEnv *env, jclass type G_GNUC_UNUSED, jlong id,
                                      jint dispatch, jstring path, jint servlet) {
    g_autoptr(live_webapp) app = live_read(env, id);
    if (app && !app->sealed)
        jvm_throw(env, ILLEGAL_STATE, "cannot dispatch before the app has started");
    if (!app || !app->sealed || app->filter_mappings->len == 0)
        return NULL;
    g_autoptr(Scratch) scratch = arena_new();
    struct filter_chain chain =
        webapp_filter_chain(app, scratch, (enum dispatch_type)dispatch,
                            jvm_text(env, scratch, path), app->servlets->pdata[servlet]);
    return call_filter_links(env, app, chain);
}

static jstring JNICALL encode_path(JNIEnv *env, jclass type G_GNUC_UNUSED, jstring path) {
    g_autoptr(Scratch) scratch = arena_new();
    return jvm_string(env, uri_encode_path(scratch, jvm_text(env, scratch, path)));
}

static jstring JNICALL exception_page(JNIEnv *env, jobject self, jstring class_name) {
    struct call *call = call_of(env, self);
    if (!call)
        return NULL;
    struct str name = jvm_text(env, call->arena, class_name);
    return jvm_cstring(env, webapp_exception_page(call->context->webapp, name));
}

static jstring JNICALL status_page(JNIEnv *env, jobject self, jint status) {
    struct call *call = call_of(env, self);
    return call ? jvm_cstring(env, webapp_status_page(call->context->webapp, status)) : NULL;
}

static const JNINativeMethod methods[] = {
    JVM_NATIVE("route", "()[B", own_route),
    JVM_NATIVE("resolve", "(J" J_STRING ")[B", resolve),
    JVM_NATIVE("namedLink", "(J" J_STRING ")I", named_link),
    JVM_NATIVE("filterLinks", "(JI" J_STRING "I)[I", filter_links),
    JVM_NATIVE("encodePath", "(" J_STRING ")" J_STRING, encode_path),
    JVM_NATIVE("exceptionPage", "(" J_STRING ")" J_STRING, exception_page),
    JVM_NATIVE("statusPage", "(I)" J_STRING, status_page),
};

const struct native_table route_natives = {methods, G_N_ELEMENTS(methods)};
