/* natives.h: the native methods of the facade's Sessions class.
 *
 * The Java side, in the servlet package, where `visit` is the address of a struct session_visit:
 *   new Sessions(ServletContext context, long store, long webapp)    with the context
 *   start(List<? extends EventListener> all)    once the context listeners have run
 *   stop()                                      after the servlets stop, before contextDestroyed
 *   HttpSession get(long visit, boolean create, boolean committed)
 *   String changeId(long visit)
 *   static String requestedId(long visit), boolean requestedIdValid(long visit),
 *   static boolean requestedIdFromUrl(long visit), String encodeUrl(long visit, String url)
 * When no session can be had, `get` throws IllegalStateException and sets visit->unavailable. */
#pragma once

#include <jni.h>

#include "hostel/error.h"
#include "webapp/webapp.h"

/* Once for each namespace, before its first Sessions is made. */
bool session_natives_bind(JNIEnv *env, enum servlet_namespace namespace, struct error *err);
