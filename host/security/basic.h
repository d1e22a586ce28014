/* basic.h: the Basic scheme of HTTP (RFC 7617), for apps' logins and the admin port. */
#pragma once

#include "http/exchange.h"

/* The request's "name:password", as bytes in its arena. Its data is NULL if it has none. */
struct str basic_credentials(struct exchange *exchange);
