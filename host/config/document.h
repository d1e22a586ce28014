/* document.h: one YAML document and where it came from, for messages that give the line. */
#pragma once

#include <yaml.h>

#include "hostel/arena.h"
#include "hostel/error.h"

struct document {
    const char *origin; /* a path, or the name of an environment variable */
    yaml_document_t yaml;
};

/* The result lives in `arena`. Returns NULL with `err` set if the text is not one document. */
struct document *document_parse(struct arena *arena, const char *origin, struct bytes text,
                                struct error *err);

/* NULL for a value that was left empty, or is `null` or `~`. The root has the index 1. */
yaml_node_t *document_value(struct document *document, int index);

/* The text of a scalar, else NULL. */
const char *document_text(const yaml_node_t *node);

/* Puts the origin and the node's line before the message in `err`. Returns false. */
bool document_locate(const struct document *document, const yaml_node_t *node, struct error *err);
