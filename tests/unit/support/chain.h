/* chain.h: loaders for tests, and what they find as short texts. chain_free releases them all. */
#pragma once

#include "hostel/loader.h"
#include "support/files.h"

/* Empty entries with these names. */
#define FILES(...) chain_files((const char *[]){__VA_ARGS__, NULL})
const struct test_entry *chain_files(const char *const *names);

/* A common loader of one jar, under a system loader with a facade and both APIs. */
struct loader *chain_common(const struct test_entry *entries);

struct loader *chain_add(const struct loader_spec *spec);
struct loader *chain_of(struct loader *parent, const char *class_path);
void chain_free(void);

/* "loader source reason", or "none". */
const char *chain_class(const struct loader *loader, const char *name);
#define ASSERT_CLASS(loader, name, expected) cr_assert_str_eq(chain_class(loader, name), expected)

/* "loader [source] outcome, ...". */
const char *chain_trail(const struct loader *loader, const char *name);

/* The names of the sources that have it, in order. */
const char *chain_resources(const struct loader *loader, const char *name);

const char *chain_text(const struct entry *entry);
