/* class_list.h: what goes into a class-data archive, in the form of -XX:SharedClassListFile.
 * For host/jvm only. */
#pragma once

#include <glib.h>
#include <jni.h>

struct loader;

struct class_list {
    GString *text;
    GPtrArray *sources; /* paths; the text calls each by its position, since it allows no spaces */
    GArray *marks;      /* a uint64_t for each app class, which changes with its content */
};

struct class_list *class_list_new(void);
void class_list_free(struct class_list *list);

/* Adds the classes that the JVM holds now, but for generated ones and those of stopped apps. */
void class_list_add_loaded(struct class_list *list, JNIEnv *env);

/* Adds the facade, the Servlet APIs and the classes of the JDK that the facade starts with. */
void class_list_add_facade(struct class_list *list, const struct loader *system);

/* Adds what the JDK's own archive holds. */
void class_list_add_defaults(struct class_list *list, const char *jdk_home);
