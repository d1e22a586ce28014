/* natives.h: the native methods of hostel.core.Model. */
#pragma once

#include <jni.h>

#include "hostel/error.h"

/* Once, before the first Model is made. */
bool model_natives_bind(JNIEnv *env, struct error *err);
