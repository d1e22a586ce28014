/* model.h: what an app declares, merged from its descriptors, annotations and code.
 * All of it lives in the app's arena. Text is UTF-8 and NULL when not given; class names are
 * binary names with dots; lists are never NULL and keep the order of declaration. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct param {
    const char *name;
    const char *value;
};

/* The value under `name` in a list of struct param, or NULL. */
const char *params_get(const GPtrArray *params, const char *name);

/* What servlets and filters have in common. */
struct component {
    uint32_t index; /* its place in the app's list, which never changes */
    const char *name;
    const char *class_name; /* NULL in a built-in servlet, a JSP file or an unfinished entry */
    GPtrArray *params;      /* struct param */
    bool async_supported;
};

struct multipart_config {
    const char *location;                    /* "" for the app's temporary folder */
    int64_t max_file_size, max_request_size; /* -1 for no limit of the app's own */
    int64_t file_size_threshold;
};

enum servlet_kind {
    SERVLET_CLASS,
    SERVLET_DEFAULT, /* static files; also a declaration of Tomcat's or Jetty's DefaultServlet */
    SERVLET_JSP,     /* Jasper's JspServlet, for `jsp_file` alone when that is set */
};

struct servlet_def {
    struct component component;
    enum servlet_kind kind;
    const char *jsp_file;
    int load_on_startup; /* negative: on first use */
    bool disabled;       /* neither mapped nor started */
    const char *run_as;
    GPtrArray *role_refs;               /* struct param: the servlet's name for a role, the role */
    struct multipart_config *multipart; /* NULL if it takes no parts */
    bool built_in;                      /* still as the host declared it, so code may replace it */
    bool from_code;                     /* so metadata-complete does not hide its annotations */
    bool from_instance;                 /* its class's @ServletSecurity does not apply */
    struct servlet_security *security;  /* from code; NULL leaves it to the annotation */
};

struct filter_def {
    struct component component;
};

/* In the order of DispatcherType's constants. */
enum dispatch_type {
    DISPATCH_FORWARD,
    DISPATCH_INCLUDE,
    DISPATCH_REQUEST,
    DISPATCH_ASYNC,
    DISPATCH_ERROR,
};

struct servlet_mapping {
    const char *pattern;
    struct servlet_def *servlet;
    bool built_in;
};

struct filter_mapping {
    struct filter_def *filter;
    const char *pattern; /* one of these two is set */
    const char *servlet_name;
    unsigned dispatchers; /* a bit for each enum dispatch_type */
};

struct error_page {
    int status; /* 0 with no exception: the page for all other errors */
    const char *exception;
    const char *location;
};

struct initializer {
    const char *class_name;
    const char *source; /* the jar or folder that names it */
    GPtrArray *handled; /* names of the classes that its @HandlesTypes asks for */
};

/* In the order of SessionTrackingMode's constants. */
enum { TRACK_COOKIE = 1, TRACK_URL = 2, TRACK_SSL = 4 };

struct session_config {
    int timeout_minutes; /* 0 or less: never */
    unsigned tracking;
    const char *cookie_name, *cookie_domain, *cookie_path, *cookie_comment;
    bool cookie_http_only, cookie_secure;
    int cookie_max_age;           /* -1: until the browser closes */
    GPtrArray *cookie_attributes; /* struct param */
};

/* Who may use some HTTP methods. */
struct access_rule {
    GPtrArray *methods; /* the methods covered, or with `omits` those left out; none means all */
    bool omits;
    bool needs_role; /* with no roles this denies everyone */
    GPtrArray *roles;
    bool confidential;
};

struct constraint {
    const char *pattern;
    const struct access_rule *rule;
};

/* A servlet's @ServletSecurity, or the same from code. */
struct servlet_security {
    GPtrArray *rules; /* struct access_rule */
};

struct login_config {
    const char *method; /* upper case */
    const char *realm;
    const char *form_page, *form_error_page;
};

struct jsp_property_group {
    GPtrArray *patterns;
    GPtrArray *settings; /* struct param, by element name, such as "el-ignored" */
    GPtrArray *preludes, *codas;
};

struct injection_target {
    const char *class_name;
    const char *member;
};

enum naming_kind {
    NAMING_ENV_ENTRY, /* <env-entry>, or <Environment> of context.xml */
    NAMING_REFERENCE, /* <resource-ref> and the other elements that name something bound elsewhere
                       */
    NAMING_RESOURCE,  /* <Resource> of context.xml, or <data-source> */
};

struct naming_entry {
    enum naming_kind kind;
    const char *name; /* with no leading "java:comp/env/" */
    const char *type;
    const char *value;     /* of an env-entry; hostel.yaml's is applied already */
    const char *lookup;    /* the name that this one stands for */
    GPtrArray *attributes; /* struct param, named as in <Resource>: url, driverClassName... */
    GPtrArray *targets;    /* struct injection_target */
};
