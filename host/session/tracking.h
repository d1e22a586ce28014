/* tracking.h: how a session id travels: in a cookie, or in the URL. Results live in the exchange's
 * arena. */
#pragma once

#include "http/exchange.h"
#include "webapp/webapp.h"

/* A browser sends a cookie for each path that has one, so there may be several to try. */
struct offered_ids {
    struct str ids[4];
    size_t count;
    bool from_url;
};

struct offered_ids tracking_offered_ids(const struct webapp *app, struct exchange *exchange);

/* The Set-Cookie value. NULL if the app uses no cookies, or its cookie settings are malformed. */
const char *tracking_cookie(const struct webapp *app, struct exchange *exchange, const char *id);

/* `url` with the id in its path, or as it is if it leads out of the app. */
struct str tracking_encode_url(const struct webapp *app, struct exchange *exchange, struct str url,
                               const char *id);
