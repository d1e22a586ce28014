/* admin.h: the admin port: the page, the JSON API, metrics and probes (docs/admin.md).
 * One thread controls it. Like the deployer, it lasts as long as the process. */
#pragma once

#include "deploy/deployer.h"
#include "http/server.h"

struct admin;

/* Opens the port. `token` is NULL for the one kept in work/, which is made at the first start. */
struct admin *admin_start(struct deployer *deployer, const struct http_server *apps_server,
                          const char *token, struct error *err);

/* What /readyz says. False at first. */
void admin_set_ready(struct admin *admin, bool ready);

/* For SIGHUP: rereads the certificate. */
void admin_reopen(struct admin *admin);

void admin_stop(struct admin *admin);

/* The page's URL, for g_free. With `with_token` a token of hostel's making is in its fragment. */
char *admin_link(const struct admin *admin, bool with_token);

/* "http://127.0.0.1:8080": how a browser on this machine reaches a listener. For g_free. */
char *admin_origin(const struct listener_settings *listener, int port);
