/* The names of the enumerations in loader.h, for JSON and for people. */
#include "hostel/loader.h"

static const struct {
    const char *name, *text;
} reasons[] = {
    [REASON_NOT_FOUND] = {"not-found", "no loader in the search order has it"},
    [REASON_JDK] = {"jdk", "the JDK is asked first, and cannot be overridden"},
    [REASON_API] = {"api", "the container's API is asked before the app's own copy"},
    [REASON_OWN] = {"own", "the loader's own folders and jars are asked in order"},
    [REASON_PARENT] = {"parent", "the loader delegates to its parent"},
    [REASON_FALLBACK] = {"fallback", "the host supplies it to apps that bring none"},
    [REASON_BOOT_DELEGATION] = {"boot-delegation", "its package is on the boot delegation list"},
    [REASON_IMPORT] = {"import", "its package is imported, so only the exporter is asked"},
    [REASON_REQUIRED_BUNDLE] = {"required-bundle", "a required bundle exports its package"},
    [REASON_FRAGMENT] = {"fragment", "an attached fragment is asked after the bundle itself"},
    [REASON_DYNAMIC_IMPORT] = {"dynamic-import", "its package matches a dynamic import"},
};

const char *reason_name(enum reason reason) {
    return reasons[reason].name;
}

const char *reason_text(enum reason reason) {
    return reasons[reason].text;
}

const char *outcome_name(enum outcome outcome) {
    static const char *const names[] = {[OUTCOME_MISS] = "miss",
                                        [OUTCOME_WON] = "won",
                                        [OUTCOME_SHADOWED] = "shadowed",
                                        [OUTCOME_HIDDEN] = "hidden"};
    return names[outcome];
}

const char *loader_kind_name(enum loader_kind kind) {
    static const char *const names[] = {
        [LOADER_PLAIN] = "plain",       [LOADER_BOOTSTRAP] = "bootstrap",
        [LOADER_PLATFORM] = "platform", [LOADER_SYSTEM] = "system",
        [LOADER_COMMON] = "common",     [LOADER_WEBAPP] = "webapp",
        [LOADER_BUNDLE] = "bundle"};
    return names[kind];
}

const char *loader_policy_name(enum loader_policy policy) {
    static const char *const names[] = {[POLICY_PARENT_FIRST] = "parent-first",
                                        [POLICY_CHILD_FIRST] = "child-first",
                                        [POLICY_BUNDLE] = "bundle"};
    return names[policy];
}
