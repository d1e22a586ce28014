/* proxy.h: host names, and what trusted proxies say about a request in X-Forwarded-* or Forwarded
 * (RFC 7239). Pure functions; results point into the input or live in the arena. */
#pragma once

#include "config/config.h"
#include "http/fields.h"

/* Splits "name", "name:8080" or "[::1]:8080". The brackets stay; a missing port is 0. */
bool authority_parse(struct str text, struct str *name, int *port);

/* From addresses and CIDR ranges. NULL with `err` set if one is malformed. */
struct proxies *proxies_new(struct arena *arena, struct text_list ranges, struct error *err);
bool proxies_include(const struct proxies *proxies, const char *address);

/* What was not told, or not well formed, is NULL or 0. */
struct forwarded {
    const char *address;
    int client_port;
    const char *scheme; /* "http" or "https" */
    struct str host;
    int port;
};

/* For a request that came straight from one of the proxies. Each proxy appends its own client to
 * the list, so the client is the last entry that is no proxy: those before it could be forged. */
struct forwarded proxies_read_forwarded(const struct proxies *proxies, struct arena *arena,
                                        struct http_fields headers);
