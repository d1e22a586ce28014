/* schema.h: the settings as data. Each row ties a key to a field of config.h, and gives its type,
 * its range and its default. The file, the environment and the messages all follow these rows. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum setting_kind {
    SETTING_TEXT,
    SETTING_PATH, /* text, made absolute; "-" stays */
    SETTING_FLAG,
    SETTING_NUMBER,
    SETTING_SIZE,
    SETTING_DURATION,
    SETTING_CHOICE,
    SETTING_LIST,  /* struct text_list */
    SETTING_MAP,   /* struct text_map */
    SETTING_GROUP, /* fixed keys */
    SETTING_NAMED, /* sections under names that the user chooses: {items, count}, name first */
};

/* How a list that is written as one piece of text falls into items. */
enum list_syntax { LIST_OF_ONE, LIST_BY_COMMAS, LIST_BY_SHELL_WORDS };

struct setting {
    const char *key; /* NULL ends a table */
    enum setting_kind kind;
    enum list_syntax syntax;
    size_t offset;
    const char *initial; /* as a user would write it */
    int64_t least, most;
    const char *const *choices;    /* in the order of the enum */
    const struct setting *members; /* of a section, or of each named one */
    size_t item_size;
    size_t inherits;                  /* if not 0, where in the config a named item starts from */
    const char *(*vet)(const char *); /* says what is wrong with a text or list item, or NULL */
    bool required;
};

extern const struct setting config_schema[];
