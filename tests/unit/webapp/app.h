/* app.h: apps for tests, opened from the folder "app" of the test's own files. */
#pragma once

#include <criterion/criterion.h>

#include "support/files.h"
#include "webapp/mapping.h"
#include "webapp/registry.h"

#define WEB_APP(body) "<web-app version='6.0'>" body "</web-app>"
#define SERVLET(name, pattern)                                                                     \
    "<servlet><servlet-name>" name "</servlet-name><servlet-class>a." name "</servlet-class>"      \
    "</servlet><servlet-mapping><servlet-name>" name "</servlet-name><url-pattern>" pattern        \
    "</url-pattern></servlet-mapping>"
#define PARAM(kind, name, value)                                                                   \
    "<" kind "><param-name>" name "</param-name><param-value>" value "</param-value></" kind ">"

/* What the apps are opened with, for a test to change first. */
extern struct config app_config;

/* Adds WEB-INF/lib/`name`.jar with a fragment of that name and body. */
void app_fragment(const char *name, const char *body);

/* Opens and seals the app with this web.xml, or with the one written already if it is NULL. */
struct webapp *app_open(const char *web_xml);

/* Asserts that the app is refused with a message that holds `expected`. */
void app_refused(const char *web_xml, const char *expected);

/* A list of text, separated by spaces. */
const char *joined(const GPtrArray *list);
