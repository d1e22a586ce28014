/* merge.h: what the readers of a descriptor's elements share. The first fault is kept and ends the
 * merge after the current element, so readers need not check every step. */
#pragma once

#include "webapp/descriptor/descriptor.h"
#include "webapp/registry.h"

struct merge {
    struct webapp *app;
    struct arena *scratch;
    const struct descriptor *current;
    GHashTable *claims;   /* struct claim, by the setting's name */
    GHashTable *unproven; /* servlets and filters that are mapped but not declared, to the fault */
    GHashTable *naming;   /* struct naming_entry, by name */
    struct error *err;
    bool failed;
};

struct claim {
    const struct descriptor *by;
    const char *value;
    void *item; /* the claimant's own */
};

void merge_fail(struct merge *merge, const struct xml_node *at, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* The claim on "<scope> <name>", which is given to the current descriptor if nobody has it. */
struct claim *merge_claim(struct merge *merge, const char *scope, const char *name);

/* Offers the text of `node` for a setting. Returns the claim if it is to be used, else NULL. */
struct claim *merge_offer(struct merge *merge, const char *scope, const char *name,
                          const struct xml_node *node);

/* The text of a child that must be there and not be empty. After a fault it is "". */
const char *merge_required(struct merge *merge, const struct xml_node *parent, const char *name);

/* Each sets `out` from the child `name`, if there is one and its offer is taken. */
void merge_text(struct merge *merge, const char *scope, const struct xml_node *parent,
                const char *name, const char **out);
void merge_flag(struct merge *merge, const char *scope, const struct xml_node *parent,
                const char *name, bool *out);
void merge_int(struct merge *merge, const char *scope, const struct xml_node *parent,
               const char *name, int *out);
void merge_size(struct merge *merge, const char *scope, const struct xml_node *parent,
                const char *name, int64_t *out);

/* Adds the pair of children `key` and `value` of `node` to a list of struct param. */
void merge_param(struct merge *merge, const char *scope, GPtrArray *params,
                 const struct xml_node *node, const char *key, const char *value);

/* Adds text to a list, unless some descriptor has added it already. */
void merge_member(struct merge *merge, const char *scope, GPtrArray *list, const char *text);

/* A path with the leading slash that Servlet 2.2 let descriptors leave out. */
const char *merge_path(struct merge *merge, const char *path);

/* The decoded and checked pattern of a <url-pattern>. */
const char *merge_pattern(struct merge *merge, const struct xml_node *node);

/* components.c */
void read_servlet(struct merge *merge, const struct xml_node *node);
void read_servlet_mapping(struct merge *merge, const struct xml_node *node);
void read_filter(struct merge *merge, const struct xml_node *node);
void read_filter_mapping(struct merge *merge, const struct xml_node *node);
void read_jsp_config(struct merge *merge, const struct xml_node *node);
void read_taglib(struct merge *merge, const struct xml_node *node);

/* access.c */
void read_security_constraint(struct merge *merge, const struct xml_node *node);
void read_login_config(struct merge *merge, const struct xml_node *node);
void read_session_config(struct merge *merge, const struct xml_node *node);

/* naming.c */
void read_env_entry(struct merge *merge, const struct xml_node *node);
void read_reference(struct merge *merge, const struct xml_node *node);
void read_data_source(struct merge *merge, const struct xml_node *node);
