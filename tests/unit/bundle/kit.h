/* kit.h: a bundles folder for a test, under a common loader that has common/Shared. */
#pragma once

#include <criterion/criterion.h>

#include "hostel/bundle.h"
#include "support/chain.h"

extern struct bundles *kit_bundles;
extern struct loader *kit_common;
extern enum loader_policy kit_policy; /* of the apps that kit_app makes */
extern GPtrArray *kit_retired;        /* names of loaders */

void kit_start(void);
void kit_end(void);

/* Writes bundles/NAME-VERSION.jar. `entries` may be NULL. */
void kit_put(const char *name, const char *version, const char *headers,
             const struct test_entry *entries);
void kit_remove(const char *file);

/* The names of the apps to rewire, or "refused: " and why. */
const char *kit_update(void);

const struct bundle_status *kit_status(const char *file);
struct loader *kit_loader(const char *file);

/* An app with these classes in app.jar. NULL if it does not resolve; kit_error then says why. */
struct loader *kit_app(const char *name, const char *headers, const char *imports,
                       const struct test_entry *entries);
extern struct error kit_error;

#define ASSERT_HAS(text, part)                                                                     \
    do {                                                                                           \
        const char *whole = (text);                                                                \
        cr_assert(whole &&strstr(whole, part), "no \"%s\" in: %s", part, whole ? whole : "NULL");  \
    } while (0)
