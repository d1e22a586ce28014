/* descriptor.h: merges web.xml, fragments and annotations into an app (Servlet 6.1, 8.2.3).
 * Descriptors are applied from the highest rank down. Each setting is claimed by the first that
 * gives it; two fragments that disagree on a setting that web.xml leaves open are an error. */
#pragma once

#include "webapp/descriptor/xml.h"
#include "webapp/webapp.h"

struct descriptor {
    const char *source; /* for messages: "WEB-INF/web.xml", a jar's fragment, or a class */
    const struct xml_node *root;
    bool is_main;       /* web.xml, or annotations in WEB-INF/classes */
    bool is_annotation; /* annotations, written as the elements that say the same */
};

struct merge;

/* The merge lives in `scratch`, which must also outlast the descriptors. */
struct merge *merge_new(struct webapp *app, struct arena *scratch);
bool merge_descriptor(struct merge *merge, const struct descriptor *descriptor, struct error *err);

/* Checks what the descriptors say of each other, and fills in the defaults. */
bool merge_finish(struct merge *merge, struct error *err);

/* Whether the root, which may be NULL, says metadata-complete. */
bool descriptor_is_complete(const struct xml_node *root);

/* The Servlet version that web.xml was written for, as 10 * major + minor; 0 if it does not say. */
int descriptor_version(const struct xml_node *root);

/* Applies a Tomcat-style META-INF/context.xml, after all else. */
bool context_xml_apply(struct webapp *app, const struct xml_node *root, struct error *err);
bool context_xml_wants_parent_first(const struct xml_node *root);

/* A jar's part in the ordering. */
struct fragment {
    struct descriptor descriptor; /* its root is NULL if the jar has no web-fragment.xml */
    const char *jar_name;
    size_t source_index;
};

/* Sorts a list of struct fragment by web.xml's absolute ordering, dropping those it excludes, or
 * else by their relative orderings. `declared` tells whether there was either. */
bool fragments_order(GPtrArray *fragments, const struct xml_node *web_xml, bool *declared,
                     struct error *err);
