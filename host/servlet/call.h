/* call.h: the C half of a request that is on its way through an app. It lives in the exchange's
 * arena. Its Java half, hostel.core.Call, holds its address until the request ends, and the
 * monitor of that object admits one thread at a time. */
#pragma once

#include "context/context.h"
#include "http/exchange.h"
#include "http/multipart.h"
#include "jvm/jvm.h"
#include "security/security.h"

/* Besides error statuses, what the host can make of a request. Call.java has the same values. */
enum { CALL_PROCEED = 0, CALL_SHOW_LOGIN_PAGE = -1, CALL_ANSWERED = -2 };

struct call {
    struct session_visit visit; /* first, so that the call's address is also the visit's */
    struct caller caller;
    struct context *context;
    struct exchange *exchange;
    struct arena *arena;
    struct mapping mapping;
    const char *login_page;
    struct multipart form;
    bool committed; /* the head is being sent, perhaps by a thread outside the monitor */
    int refusal;    /* the status for input that was refused, should the app not cope */
    jobject object; /* the Java half, once the exchange is detached; a global reference */
};

/* A verdict as one of the values above, or an error status. */
int call_take_verdict(struct call *call, struct security_verdict verdict);

/* What the error page is to say when the host is the cause; else NULL. */
const char *call_refusal_message(const struct call *call);

/* Follows each return from Java. If the request has `ended` there, or the facade itself has thrown,
 * this lets go of the session and of a detached exchange. */
void call_returned(JNIEnv *env, struct call *call, bool ended);

/* A servlet or filter as Java's Chain takes it: twice its index, plus 1 if it supports async. */
static inline jint call_link(const struct component *component) {
    return (jint)(component->index * 2 + component->async_supported);
}

/* The links of a chain's filters; NULL for none. */
jintArray call_filter_links(JNIEnv *env, const struct webapp *app, struct filter_chain chain);
