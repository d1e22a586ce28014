/* class_loader.h: the Java class loader (hostel.core.WebAppClassLoader) of a `struct loader`.
 * It decides nothing: each look-up goes through the loader library. Safe on any thread. */
#pragma once

#include <jni.h>

#include "hostel/error.h"

struct loader;

/* Returns the Java loader, making it at the first call. Those of its parents and of the bundles
 * that it is wired to are made when needed. It holds a reference to `loader`. `app` names the app
 * whose output, threads and leaks these are, or is NULL for a shared loader (common, a bundle,
 * Jasper). The result is a borrowed global reference, valid until the release. */
jobject class_loader_open(JNIEnv *env, struct loader *loader, const char *app, struct error *err);

/* Undoes what would pin the Java loader (docs/unloading.md), makes it refuse further loading, and
 * watches it. Once it is collected, the reference to `loader` is dropped. This runs app code, such
 * as shutdown hooks, and may block. Delete your own global references to its objects too. Does
 * nothing if the loader is not open. */
void class_loader_release(JNIEnv *env, struct loader *loader);
