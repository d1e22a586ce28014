/* context.h: one running version of an app: its class loader, its ServletContext, and its
 * listeners, filters and servlets. Starting and stopping block, run app code and work on any
 * thread. Between the two the struct does not change, so requests read it without locks. */
#pragma once

#include <jni.h>
#include <stdbool.h>

#include "hostel/error.h"

struct session_store;
struct webapp;

struct context {
    struct webapp *webapp;          /* borrowed; sealed once the context has started */
    struct session_store *sessions; /* borrowed */
    bool javax;                     /* the facade is hostel.javax rather than hostel.jakarta */
    jobject class_loader;           /* global references, until it is freed */
    jobject object;                 /* the Java Context; its field `handle` points here */
    bool has_request_listeners;     /* so every request must enter Java */
};

/* Runs the initializers and listeners, starts the filters and the load-on-startup servlets, then
 * seals the webapp. On failure all that has been undone, the class loader is released,
 * `err` names the cause, and the app's log holds the stack trace. */
struct context *context_start(struct webapp *webapp, struct session_store *sessions,
                              struct error *err);

/* Destroys the servlets, filters and listeners. Drain the requests first; one that is stuck may
 * still use the struct afterwards. NULL is fine. */
void context_stop(struct context *context);

/* After the stop and the last request: releases the class loader. Free the webapp afterwards. NULL
 * is fine. */
void context_free(struct context *context);
