#include "config/document.h"

#include <glib.h>

/* A fault in the encoding has an offset in place of a line. */
static size_t problem_line(const yaml_parser_t *parser, struct bytes text) {
    if (parser->error != YAML_READER_ERROR)
        return parser->problem_mark.line + 1;
    size_t line = 1;
    for (size_t i = 0; i < MIN(parser->problem_offset, text.len); i++)
        line += text.data[i] == '\n';
    return line;
}

static bool describe_problem(const yaml_parser_t *parser, const char *origin, struct bytes text,
                             struct error *err) {
    const char *advice = "";
    if (parser->error == YAML_READER_ERROR)
        advice = "; save the file as UTF-8";
    else if (parser->buffer.pointer && *parser->buffer.pointer == '\t')
        advice = "; YAML is indented with spaces, not tabs";
    return error_set(err, "%s:%zu: %s%s", origin, problem_line(parser, text), parser->problem,
                     advice);
}

static struct document *load_next(struct arena *arena, yaml_parser_t *parser, const char *origin,
                                  struct bytes text, struct error *err) {
    struct document *document = ARENA_NEW(arena, struct document);
    document->origin = origin;
    if (!yaml_parser_load(parser, &document->yaml)) {
        describe_problem(parser, origin, text, err);
        return NULL;
    }
    ARENA_OWN(arena, &document->yaml, yaml_document_delete);
    return document;
}

/* YAML takes a password such as !x1 or &x1 for a tag or an anchor, and its value for empty. */
static bool check_scalars(const struct document *document, struct error *err) {
    for (const yaml_node_t *node = document->yaml.nodes.start; node < document->yaml.nodes.top;
         node++) {
        const char *text = document_text(node);
        if (!text || node->data.scalar.style != YAML_PLAIN_SCALAR_STYLE)
            continue;
        if (node->tag[0] == '!' || (!*text && node->end_mark.index > node->start_mark.index)) {
            error_set(err, "a value that starts with ! or & must be in quotes");
            return document_locate(document, node, err);
        }
    }
    return true;
}

struct document *document_parse(struct arena *arena, const char *origin, struct bytes text,
                                struct error *err) {
    yaml_parser_t *parser = ARENA_NEW(arena, yaml_parser_t);
    yaml_parser_initialize(parser);
    ARENA_OWN(arena, parser, yaml_parser_delete);
    yaml_parser_set_input_string(parser, text.data, text.len);
    struct document *first = load_next(arena, parser, origin, text, err);
    struct document *second = first ? load_next(arena, parser, origin, text, err) : NULL;
    if (!second)
        return NULL;
    if (document_value(second, 1)) {
        error_set(err, "a second document starts here; remove the '---' above");
        document_locate(second, document_value(second, 1), err);
        return NULL;
    }
    return check_scalars(first, err) ? first : NULL;
}

yaml_node_t *document_value(struct document *document, int index) {
    static const char *const nothing[] = {"", "~", "null", "Null", "NULL", NULL};
    yaml_node_t *node = yaml_document_get_node(&document->yaml, index);
    const char *text = document_text(node);
    bool empty = text && node->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
                 g_strv_contains(nothing, text);
    return empty ? NULL : node;
}

const char *document_text(const yaml_node_t *node) {
    return node && node->type == YAML_SCALAR_NODE ? (const char *)node->data.scalar.value : NULL;
}

bool document_locate(const struct document *document, const yaml_node_t *node, struct error *err) {
    return error_prefix(err, "%s:%zu", document->origin, node->start_mark.line + 1);
}
