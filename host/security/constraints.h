/* constraints.h: what a sealed app's constraints ask of a request (Servlet 6.1, 13.8). Pure. */
#pragma once

#include "webapp/webapp.h"

struct requirement {
    bool denied; /* to everyone */
    bool needs_tls;
    bool needs_user; /* and that user to be permitted */
    bool permitted;  /* whether the user who was passed, if any, has a role that will do */
    bool is_guarded; /* some method needs a user here, if not this one */
    bool is_exact;   /* the pattern that decided names this very path */
};

struct requirement constraints_require(const struct webapp *app, struct str path, struct str method,
                                       const struct user_settings *user);

/* "**" is any user, unless the app declares a role of that name. */
bool user_has_role(const struct webapp *app, const struct user_settings *user, struct str role);
