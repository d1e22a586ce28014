/* xml.h: a descriptor as a tree of elements, in an arena. Nothing outside the document is read. */
#pragma once

#include "config/config.h"
#include "hostel/arena.h"
#include "hostel/error.h"

enum { XML_SIZE_LIMIT = 16 << 20, XML_DEPTH_LIMIT = 64 };

struct xml_node {
    const char *name;        /* without its prefix */
    const char *text;        /* UTF-8, trimmed, never NULL */
    const char **attributes; /* name, value, ..., NULL */
    unsigned line;           /* 0 if it stands for an annotation */
    struct xml_node *children, *last_child, *next;
};

/* Replaces ${name} and ${name:-fallback} from the -D options among `jvm_options`, as Tomcat does.
 * The root has the DOCTYPE's public id as its attribute "DOCTYPE". An error starts with the line.
 */
struct xml_node *xml_parse(struct arena *arena, struct bytes document, struct text_list jvm_options,
                           struct error *err);

/* Appends an element, borrowing the text. `parent` and `text` may be NULL. */
struct xml_node *xml_add(struct arena *arena, struct xml_node *parent, const char *name,
                         const char *text);

/* The first child of that name, or its text. NULL if there is none, or no `node`. */
const struct xml_node *xml_child(const struct xml_node *node, const char *name);
const char *xml_text(const struct xml_node *node, const char *name);

/* `node` or its next sibling of that name. */
const struct xml_node *xml_seek(const struct xml_node *node, const char *name);

const char *xml_attribute(const struct xml_node *node, const char *name);

// NOLINTBEGIN(bugprone-macro-parentheses): `child` is a name to declare
#define XML_EACH(child, parent, name)                                                              \
    for (const struct xml_node *child = xml_child(parent, name); child;                            \
         child = xml_seek(child->next, name))
// NOLINTEND(bugprone-macro-parentheses)
