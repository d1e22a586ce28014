/* security.h: constraints and logins (Servlet 6.1, chapter 13), for the users of the
 * configuration. Checking a password blocks for as long as its hash takes, unless it was right
 * lately. Safe on any thread; a caller belongs to one request. */
#pragma once

#include "session/visit.h"
#include "webapp/mapping.h"

/* Who makes a request. Starts zeroed but for `visit`. */
struct caller {
    struct session_visit *visit;
    bool identified;
    const struct user_settings *user; /* read these two through security_user */
    const char *auth_type;
};

enum security_action {
    SECURITY_PROCEED,
    SECURITY_ERROR,    /* send `status` as sendError does; its headers are set */
    SECURITY_ANSWERED, /* a redirect is set on the exchange: finish it */
    SECURITY_FORWARD,  /* forward to `page` as a GET: the login form or its error page */
};

struct security_verdict {
    enum security_action action;
    int status;
    const char *page;
};

/* Judges a client's request before any filter runs; `path` is as asked, before welcome files. It
 * also takes j_security_check, and puts back the request that a form login interrupted. */
struct security_verdict security_check(struct caller *caller, struct str path,
                                       const struct mapping *mapping);

/* HttpServletRequest.authenticate: SECURITY_PROCEED once the caller is known. */
struct security_verdict security_authenticate(struct caller *caller);

/* The logged-in user or NULL. After it, caller->auth_type is "BASIC", "FORM" or NULL. */
const struct user_settings *security_user(struct caller *caller);

/* `servlet` supplies role references, and may be NULL. */
bool security_in_role(struct caller *caller, const struct servlet_def *servlet, struct str role);

/* HttpServletRequest.login. Fails if someone is logged in already or the password is wrong. */
bool security_login(struct caller *caller, struct str name, struct str password, struct error *err);
void security_logout(struct caller *caller);
