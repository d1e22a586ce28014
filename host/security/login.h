/* login.h: the ways of logging in, for security.c. */
#pragma once

#include "security/security.h"

static inline struct security_verdict verdict_error(int status) {
    return (struct security_verdict){.action = SECURITY_ERROR, .status = status};
}

/* Checks a password, logs a failure, and on success makes the caller that user. The login is kept
 * in the session, whose id changes. If that fails the visit is marked unavailable. */
bool login_with_password(struct caller *caller, struct str name, struct str password);

/* Each proceeds if it can tell who the caller is, and otherwise asks. */
struct security_verdict basic_authenticate(struct caller *caller);
struct security_verdict form_ask(struct caller *caller);

/* Answers j_security_check. */
struct security_verdict form_submit(struct caller *caller);

/* If this request is the return from a login, turns it into the one that was interrupted. */
void form_resume(struct caller *caller);

/* Text that is not UTF-8 is taken as ISO 8859-1, which older browsers and pages send. */
struct str login_text(struct arena *arena, struct str text);
