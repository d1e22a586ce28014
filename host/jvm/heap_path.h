/* heap_path.h: the shortest path from a root of the heap to one object. For host/jvm only. */
#pragma once

#include <jni.h>

#include "jvm/unloading.h"

/* The caller must hold no strong reference to `target`, or that is the path. */
bool heap_path_find(JNIEnv *env, jweak target, struct arena *arena, struct leak_path *path,
                    struct error *err);
