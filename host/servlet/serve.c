#include "servlet/serve.h"

#include <stdatomic.h>

#include "http/uri.h"
#include "log/log.h"
#include "servlet/natives.h"
#include "statics/statics.h"

/* Serving.serve of one namespace. */
struct entry_point {
    atomic_bool bound;
    jclass type;
    jmethodID method;
};

static bool bind_entry_point(JNIEnv *env, struct entry_point *entry, bool javax,
                             struct error *err) {
    static GMutex lock;
    static bool natives_bound;
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&lock);
    if (entry->bound)
        return true;
    natives_bound = natives_bound || call_natives_bind(env, err);
    entry->type = natives_bound ? jvm_bind_facade(env, javax, "Serving", NULL, 0, err) : NULL;
    if (!entry->type)
        return false;
    entry->method =
        jvm_static_method(env, entry->type, javax, "serve", "(Lhostel/jakarta/Context;JIZ[III)Z");
    entry->bound = true;
    return true;
}

static const struct entry_point *entry_point(JNIEnv *env, const struct context *context) {
    static struct entry_point entries[2];
    struct entry_point *entry = &entries[context->javax];
    if (entry->bound)
        return entry;
    struct error err = {0};
    if (bind_entry_point(env, entry, context->javax, &err))
        return entry;
    log_error(context->webapp->spec.name, "cannot serve requests: %s", err.message);
    return NULL;
}

static void answer_in_c(struct call *call, int outcome) {
    if (outcome > 0)
        exchange_send_error(call->exchange, outcome, call_refusal_message(call));
    session_visit_end(&call->visit);
}

static void enter_java(struct call *call, struct filter_chain chain, int outcome) {
    const struct context *context = call->context;
    JNIEnv *env = jvm_env();
    const struct entry_point *entry = env ? entry_point(env, context) : NULL;
    if (!entry) {
        answer_in_c(call, 500);
        return;
    }

    /* The links are the only local reference made here, so no frame is needed. */
    const struct http_request *request = exchange_request(call->exchange);
    jintArray filters = call_filter_links(env, context->webapp, chain);
    jvalue arguments[] = {
        {.l = context->object},
        {.j = jvm_handle(call)},
        {.i = (jint)request->known_method},
        {.z = request->has_body},
        {.l = filters},
        {.i = call_link(&call->mapping.servlet->component)},
        {.i = outcome},
    };
    bool ended = (chain.count && !filters) ||
                 (*env)->CallStaticBooleanMethodA(env, entry->type, entry->method, arguments);
    if (filters)
        (*env)->DeleteLocalRef(env, filters);
    call_returned(env, call, ended);
}

static void redirect_to_root(struct exchange *exchange, const char *context_path) {
    struct arena *arena = exchange_arena(exchange);
    const struct http_request *request = exchange_request(exchange);
    struct str root = uri_encode_path(arena, str_from(context_path));
    struct str query = request->query;
    const char *location = arena_printf(arena, "%.*s/%s%s", STR_ARG(root), query.data ? "?" : "",
                                        query.data ? query.data : "");
    exchange_set_status(exchange, 302);
    exchange_set_header(exchange, STR("Location"), str_from(location));
}

static int admit(struct call *call, struct str path) {
    if (webapp_path_is_private(path))
        return 404;
    /* HttpServlet.doTrace would echo the request's headers to scripts. */
    if (str_equal(exchange_request(call->exchange)->method, STR("TRACE"))) {
        exchange_set_header(call->exchange, STR("Allow"),
                            STR("GET, HEAD, POST, PUT, DELETE, OPTIONS"));
        return 405;
    }
    return call_take_verdict(call, security_check(&call->caller, path, &call->mapping));
}

void servlet_serve(struct exchange *exchange, void *arg) {
    struct context *context = arg;
    const struct webapp *app = context->webapp;
    struct str whole = exchange_request(exchange)->path;
    struct str path = str_slice(whole, strlen(app->spec.context_path), whole.len);
    if (path.len == 0) {
        redirect_to_root(exchange, app->spec.context_path);
        return;
    }

    struct arena *arena = exchange_arena(exchange);
    struct call *call = ARENA_NEW(arena, struct call);
    call->visit.store = context->sessions;
    call->visit.app = app;
    call->visit.exchange = exchange;
    call->caller.visit = &call->visit;
    call->context = context;
    call->exchange = exchange;
    call->arena = arena;
    const struct mapping *mapping = &call->mapping;
    webapp_map(app, arena, path, &call->mapping);

    struct filter_chain chain = {0};
    int outcome = admit(call, path);
    if (outcome == CALL_PROCEED) {
        chain = webapp_filter_chain(app, arena, DISPATCH_REQUEST, mapping->path, mapping->servlet);
        if (mapping->servlet->kind == SERVLET_DEFAULT && chain.count == 0 &&
            !context->has_request_listeners) {
            int status = static_serve(app, exchange, mapping);
            outcome = status ? status : CALL_ANSWERED;
        }
    }

    bool bare_error =
        outcome > 0 && !context->has_request_listeners && !webapp_status_page(app, outcome);
    if (outcome == CALL_ANSWERED || bare_error)
        answer_in_c(call, outcome);
    else
        enter_java(call, chain, outcome);
}
