/* store.h: the sessions of one app name. A store outlives the app's versions, which is how
 * sessions carry over a redeploy. Safe on any thread. Requests use it through visit.h. */
#pragma once

#include "config/config.h"

struct session_store;

/* Borrows `config`. Starts no thread and opens no connection until one is needed. */
struct session_store *session_store_new(const char *app_name, const struct config *config);

/* Says that no version will follow, so that the next stop of a context destroys the sessions in
 * memory, telling their listeners, instead of putting them by. Sessions in Redis stay. */
void session_store_close(struct session_store *store);

/* After every context that used it has stopped. NULL is fine. */
void session_store_free(struct session_store *store);

/* How many sessions this host holds. */
size_t session_store_count(struct session_store *store);
