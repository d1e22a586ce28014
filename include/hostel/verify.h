/* verify.h: the bytecode stage (JVMS 4.10), deciding as HotSpot does: type checking against
 * StackMapTable from version 50, and type inference before that and as version 50's second chance.
 * The format stage is classfile.h, and the metadata stage class_table.h. Safe on any thread. */
#pragma once

#include "hostel/class_table.h"

/* How the verifier gets the classes that it must look at. It asks for just those that HotSpot
 * would load, through the loader of the class under test, and never for that class itself. `load`
 * usually wraps class_table_load, and fails in the same way. */
struct class_lookup {
    struct loaded_class *(*load)(void *arg, struct str name, const struct class_fault **fault);
    void *arg;
};

/* The plain look-up: in the class's own table, through its own loader. */
struct class_lookup class_lookup_for(const struct loaded_class *class);

/* NULL if every method of the class verifies; its supertypes are not verified. Otherwise the first
 * fault: a VerifyError, a ClassFormatError, or that of a class that could not be loaded. Working
 * memory and the fault come from `scratch`, which the caller resets between classes. */
const struct class_fault *verify_bytecode(struct arena *scratch, const struct loaded_class *class,
                                          struct class_lookup lookup);

/* The same for the class and its supertypes outside the JDK, as linking it would go. Each uses its
 * plain look-up. */
const struct class_fault *verify_with_supertypes(struct arena *scratch,
                                                 const struct loaded_class *class);

/* The types before an instruction runs, as text: "int", "java.lang.String[]", "null",
 * "uninitialized this". Locals go by slot, with "-" for one that is unusable or the second half of
 * a long or double. The stack has one item for each value, the top last. */
struct frame_types {
    const char *const *locals, *const *stack;
    uint16_t local_count, stack_count;
};

/* An array in `arena` with an item for each byte of the method's code: the frame at that offset, or
 * NULL inside an instruction, in dead code and past a fault. Sets `*fault`, to NULL if there is
 * none. A class that cannot be loaded is taken to fit, so frames need no complete class path. */
const struct frame_types *const *
verify_frames(struct arena *arena, const struct loaded_class *class, const struct member *method,
              struct class_lookup lookup, const struct class_fault **fault);

/* "format", "metadata" or "bytecode". */
const char *verify_stage_name(enum verify_stage stage);
