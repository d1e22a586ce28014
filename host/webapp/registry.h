/* registry.h: edits to an app's model, by its descriptors and by its code alike. Text is copied.
 * Only the look-ups may be called once the app is sealed. */
#pragma once

#include "webapp/webapp.h"

struct servlet_def *webapp_find_servlet(const struct webapp *app, struct str name);
struct filter_def *webapp_find_filter(const struct webapp *app, struct str name);

/* ServletContext.addServlet and addJspFile: give a class or a JSP file. Completes an entry that has
 * neither, replaces a built-in servlet, and returns NULL if the name is taken. */
struct servlet_def *webapp_add_servlet(struct webapp *app, const char *name, const char *class_name,
                                       const char *jsp_file);
struct filter_def *webapp_add_filter(struct webapp *app, const char *name, const char *class_name);

/* Adds to a list of struct param. Returns false, changing nothing, if the name is there. */
bool webapp_add_param(struct webapp *app, GPtrArray *params, const char *name, const char *value);

/* Adds or replaces; a NULL value removes. */
void webapp_set_param(struct webapp *app, GPtrArray *params, const char *name, const char *value);

/* Adds to a list of text, such as the roles, unless it is there. */
void webapp_add_text(struct webapp *app, GPtrArray *list, const char *text);

/* An empty list that is freed with the app. */
GPtrArray *webapp_new_list(struct webapp *app);

bool webapp_check_pattern(const char *pattern, struct error *err);

/* The servlet that the app has mapped `pattern` to, or NULL. Built-in mappings give way, so they
 * do not count. */
struct servlet_def *webapp_pattern_owner(const struct webapp *app, const char *pattern);

/* Fails if the pattern is malformed or belongs to another servlet. */
bool webapp_add_servlet_mapping(struct webapp *app, struct servlet_def *servlet,
                                const char *pattern, struct error *err);

/* No dispatchers means REQUEST. Fails if the pattern is malformed. */
bool webapp_add_filter_mapping(struct webapp *app, struct filter_mapping mapping, bool match_after,
                               struct error *err);

/* A rule that covers all methods and allows everyone, for the caller to fill in. */
struct access_rule *webapp_new_rule(struct webapp *app);

/* ServletRegistration.Dynamic.setServletSecurity, in steps: this forgets the servlet's earlier
 * rules and returns the list to which the caller adds one rule for each method constraint, then
 * one that omits those methods. They reach all its patterns when the app is sealed. */
GPtrArray *webapp_reset_servlet_security(struct webapp *app, struct servlet_def *servlet);

/* Whether a descriptor constrains exactly this pattern, so that the rules above leave it alone. */
bool webapp_pattern_is_constrained(const struct webapp *app, const char *pattern);

/* The steps that descriptors take one at a time. */

/* An app with the defaults and the built-in servlets, and no loader yet. */
struct webapp *webapp_new(const struct webapp_spec *spec);

/* Each finds the entry of that name, or adds an unfinished one. */
struct servlet_def *webapp_declare_servlet(struct webapp *app, const char *name);
struct filter_def *webapp_declare_filter(struct webapp *app, const char *name);

void webapp_implement_servlet(struct webapp *app, struct servlet_def *servlet,
                              const char *class_name, const char *jsp_file);

/* Gives the servlet the default multipart configuration, for the caller to adjust. */
struct multipart_config *webapp_enable_multipart(struct webapp *app, struct servlet_def *servlet);

/* Maps a pattern for the host, unless it is mapped already. */
void webapp_add_built_in_mapping(struct webapp *app, const char *servlet_name, const char *pattern);

/* Does not look for an earlier one of that name. */
struct param *webapp_append_param(struct webapp *app, GPtrArray *params, const char *name,
                                  const char *value);

/* Borrows the pattern. */
void webapp_add_constraint(struct webapp *app, const char *pattern, const struct access_rule *rule);

/* The name without a leading "java:comp/env/". */
const char *naming_relative(const char *name);

struct naming_entry *webapp_add_naming_entry(struct webapp *app, enum naming_kind kind,
                                             const char *name);

/* Finds or adds the entry of that name, and makes it of this kind. */
struct naming_entry *webapp_bind_naming_entry(struct webapp *app, enum naming_kind kind,
                                              const char *name);
