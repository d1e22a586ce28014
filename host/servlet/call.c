#include "servlet/call.h"

_Static_assert(offsetof(struct call, visit) == 0, "Java passes a call's address as its visit's");

int call_take_verdict(struct call *call, struct security_verdict verdict) {
    switch (verdict.action) {
    case SECURITY_PROCEED:
        return CALL_PROCEED;
    case SECURITY_ANSWERED:
        return CALL_ANSWERED;
    case SECURITY_FORWARD:
        call->login_page = verdict.page;
        return CALL_SHOW_LOGIN_PAGE;
    default:
        return verdict.status;
    }
}

const char *call_refusal_message(const struct call *call) {
    return call->visit.unavailable ? "The session store is down or full. Try again shortly." : NULL;
}

void call_returned(JNIEnv *env, struct call *call, bool ended) {
    if (!jvm_check_logged(env, call->context->webapp->spec.name, "serving a request", NULL)) {
        if (!exchange_ended(call->exchange))
            exchange_send_error(call->exchange, 500, NULL);
    } else if (!ended) {
        return;
    }
    session_visit_end(&call->visit);
    if (call->object) {
        (*env)->DeleteGlobalRef(env, call->object);
        call->object = NULL;
        exchange_finish(call->exchange);
    }
}

jintArray call_filter_links(JNIEnv *env, const struct webapp *app, struct filter_chain chain) {
    jintArray array = chain.count ? (*env)->NewIntArray(env, (jsize)chain.count) : NULL;
    jint links[32];
    for (size_t done = 0; array && done < chain.count; done += G_N_ELEMENTS(links)) {
        size_t count = MIN(chain.count - done, G_N_ELEMENTS(links));
        for (size_t i = 0; i < count; i++) {
            const struct filter_def *filter = app->filters->pdata[chain.filters[done + i]];
            links[i] = call_link(&filter->component);
        }
        (*env)->SetIntArrayRegion(env, array, (jsize)done, (jsize)count, links);
    }
    return array;
}
