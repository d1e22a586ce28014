/* value.h: turns the text of one setting into its value. */
#pragma once

#include "config/schema.h"
#include "hostel/arena.h"
#include "hostel/error.h"

/* Stores `text` in `field`, for any kind of setting up to SETTING_LIST. An error reads on from the
 * setting's name: "must be ...". */
bool setting_parse(const struct setting *setting, const char *text, const char *base,
                   struct arena *arena, void *field, struct error *err);

/* Stores the NULL-ended `items` in the field of a list. */
bool setting_store_list(const struct setting *setting, char *const *items, struct arena *arena,
                        void *field, struct error *err);

/* Whether two keys or choices are the same, but for letter case and '-' against '_'. */
bool setting_word_equal(const char *a, const char *b);

/* How many edits turn one word into the other, on the same terms. */
size_t setting_word_distance(const char *a, const char *b);
