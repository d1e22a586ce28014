/* reader.h: walks a YAML value and the schema side by side, storing what it finds. */
#pragma once

#include "config/config.h"
#include "config/document.h"
#include "config/schema.h"

/* Gives each of `rows` its default in `target`. */
void settings_reset(struct config *config, const struct setting *rows, void *target);

/* Checks that `node` is a mapping with known keys, each given once. `path` names it in messages,
 * and is empty at the top. */
bool settings_check_keys(struct document *document, const yaml_node_t *node,
                         const struct setting *rows, const char *path, struct error *err);

/* The value of a row in a checked mapping, or NULL. */
yaml_node_t *settings_find(struct document *document, const yaml_node_t *node,
                           const struct setting *row);

/* Reads `node` into the row's field of `target`, on top of what is there: a mapping adds to it,
 * and anything else replaces it. */
bool setting_read(struct config *config, struct document *document, const yaml_node_t *node,
                  const struct setting *row, const char *path, void *target, struct error *err);
