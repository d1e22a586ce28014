/* password.h: crypt(5) hashes, and the users of the configuration. Safe on any thread. */
#pragma once

#include "config/config.h"
#include "hostel/str.h"

/* A new hash by the system's preferred method, for g_free. NULL with `err` set on failure. */
char *password_hash(const char *password, struct error *err);

const struct user_settings *users_find(const struct config *config, struct str name);

/* The user, if the password is theirs. An unknown name takes as long as a wrong password. */
const struct user_settings *users_check(const struct config *config, struct str name,
                                        struct str password);
