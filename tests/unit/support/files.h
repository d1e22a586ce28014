/* files.h: scratch folders and jars for tests. Criterion runs each test in a process of its own,
 * and all that these helpers make lasts until it exits. They fail the test if they cannot work. */
#pragma once

#include "hostel/arena.h"

/* An arena for whatever a test does not care to free. */
struct arena *test_arena(void);

/* The path of `name` in the test's own temporary folder; "" gives the folder. */
const char *test_path(const char *name);

/* Writes a file there, making its folders, and returns its path. */
const char *test_write(const char *name, struct bytes content);
const char *test_write_text(const char *name, const char *text);

struct test_entry {
    const char *name;   /* NULL ends a list; a directory's ends in a slash */
    const char *text;   /* the content, */
    struct bytes bytes; /* or this */
    bool stored;
};

/* TEST_ENTRIES({.name = "a.txt", .text = "hello"}, TEXT_ENTRY("b.txt", "there")) */
#define TEST_ENTRIES(...) ((const struct test_entry[]){__VA_ARGS__, {0}})
#define TEXT_ENTRY(entry_name, content)                                                            \
    { .name = (entry_name), .text = (content) }

/* A zip with just these entries, in this order, all dated 2020-06-15 12:30:00. Names may repeat. */
struct bytes test_zip(const struct test_entry *entries);

/* The same with every size and offset in zip64 form. */
struct bytes test_zip64(const struct test_entry *entries);

/* test_write(name, test_zip(entries)). */
const char *test_jar(const char *name, const struct test_entry *entries);

/* The home of the JDK in JAVA_HOME, else of the javac on PATH. */
const char *test_jdk_home(void);
