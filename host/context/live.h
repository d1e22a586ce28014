/* live.h: how Java reaches an app's model. A thread that an app left running can call its
 * ServletContext after the model was freed, so Java holds a number, never reused, rather than a
 * pointer. Safe on any thread. */
#pragma once

#include <glib.h>
#include <jni.h>

struct webapp;

/* A webapp that stays alive, and is edited by nobody else, while this is held. */
typedef struct webapp live_webapp;

jlong live_add(struct webapp *app);

/* Waits for the natives that hold it. */
void live_remove(jlong id);

/* Each returns NULL with IllegalStateException pending if the app has stopped; live_edit also if it
 * is sealed. Declare the result g_autoptr(live_webapp), and run no Java code while holding it. */
live_webapp *live_read(JNIEnv *env, jlong id);
live_webapp *live_edit(JNIEnv *env, jlong id);

void live_release(live_webapp *app);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(live_webapp, live_release)
