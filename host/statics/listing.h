/* listing.h: the page that lists a folder, for apps that ask for it. Safe on any thread. */
#pragma once

#include "webapp/webapp.h"

/* Whether the servlet has Tomcat's init parameter listings=true. */
bool listing_is_wanted(const struct servlet_def *servlet);

/* HTML in UTF-8. Its data is NULL if there is no such folder, or it is private. */
struct str listing_page(const struct webapp *app, struct arena *arena, struct str path);
