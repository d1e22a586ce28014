/* guard.h: the admin token, and the brake on guessing it. Safe on any thread. */
#pragma once

#include "http/exchange.h"

/* After its first few, a client gets one wrong guess in this many microseconds. */
enum { GUESS_COST_US = 250 * 1000 };

struct guard;

/* With a NULL or empty `token` it reads `file`, which it makes with mode 0600 if need be. */
struct guard *guard_new(const char *token, const char *file, struct error *err);

/* The token if it is the one from the file; NULL if it is the user's own secret. */
const char *guard_own_token(const struct guard *guard);

enum verdict {
    VERDICT_ADMITTED,
    VERDICT_DENIED,
    VERDICT_TOO_SOON, /* after too many wrong tokens; this one was not looked at */
};

/* Whether the request has the token: as a Bearer token, or if `basic` as a Basic password too.
 * A right token is too soon when a wrong one would be, or the brake would give the answer away. */
enum verdict guard_judge(struct guard *guard, struct exchange *exchange, bool basic);
