/* metadata.h: the checks of a class against its supertypes (JVMS 5.3.5), and faults. */
#pragma once

#include "hostel/class_table.h"

/* NULL if the class may derive from its supertypes, which are loaded. */
const struct class_fault *metadata_check(struct arena *arena, const struct loaded_class *class);

struct class_fault *fault_new(struct arena *arena, enum verify_stage stage, const char *kind,
                              const char *format, ...) __attribute__((format(printf, 4, 5)));

/* The fault of a class that needed another, which has the fault `cause`. */
struct class_fault *fault_through(struct arena *arena, enum verify_stage stage, const char *need,
                                  const struct class_fault *cause);
