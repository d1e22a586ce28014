/* config.h: every setting, from the defaults, then conf/hostel.yaml, then the environment.
 * A config is read once and never changes, so any thread may read it. It owns all that it points
 * to. Sizes are in bytes and times in milliseconds. Text that was not set is NULL. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "hostel/error.h"

struct text_list {
    const char **items;
    size_t count;
};

/* A mapping whose keys the user chooses, in the file's order. */
struct text_map {
    const char **keys;
    const char **values;
    size_t count;
};

struct listener_settings {
    const char *address;
    int64_t port;                /* 0 takes a free one */
    const char *tls_certificate; /* PEM files; both or neither */
    const char *tls_key;
};

struct limit_settings {
    int64_t header_size; /* the request line and all headers */
    int64_t body_size;
    int64_t form_size; /* the parameters of a body, which are held in memory */
    int64_t parameters;
    int64_t parts;
    int64_t connections;
    int64_t archive_size; /* unpacked */
    int64_t archive_entries;
};

enum access_log_format { ACCESS_LOG_COMBINED, ACCESS_LOG_JSON };

struct http_settings {
    struct listener_settings listener;
    int64_t idle_timeout;    /* a connection on which nothing moves */
    int64_t request_timeout; /* from a request's first line to its last header */
    int64_t drain_timeout;   /* for requests to end, at shutdown */
    int64_t drain_delay;     /* from /readyz turning false to the start of the drain */
    int64_t loops;           /* 0 chooses by the number of cores */
    bool gzip;
    struct text_list trusted_proxies; /* addresses or CIDR ranges */
    const char *access_log;           /* a path, or "-" for standard output */
    enum access_log_format access_log_format;
};

struct admin_settings {
    struct listener_settings listener;
    bool allow_plain_remote; /* beyond loopback without TLS */
};

struct jvm_settings {
    const char *home;
    struct text_list options;
    bool class_cache; /* class-data sharing archives under work/ */
};

struct user_settings {
    const char *name;
    const char *password_hash; /* in crypt(5) form */
    struct text_list roles;
};

struct datasource_settings {
    const char *name; /* below java:comp/env */
    const char *url;
    const char *driver;
    const char *username;
    const char *password;
    int64_t max_connections;
    struct text_map properties;
};

enum delegation_setting { DELEGATION_CHILD_FIRST, DELEGATION_PARENT_FIRST };
enum redeploy_setting { REDEPLOY_PAUSE, REDEPLOY_OVERLAP };
enum check_setting { CHECK_WARN, CHECK_STRICT, CHECK_OFF };
enum same_site_setting { SAME_SITE_LAX, SAME_SITE_STRICT, SAME_SITE_NONE, SAME_SITE_UNSET };

struct app_settings {
    const char *name; /* NULL in the defaults */
    enum delegation_setting delegation;
    enum redeploy_setting redeploy;
    enum check_setting check;
    struct text_list accept;  /* patterns of link findings that are known and accepted */
    struct text_list imports; /* Import-Package clauses, wired to bundles */
    int64_t max_threads;
    int64_t max_queued;
    int64_t max_sessions;
    int64_t start_timeout;
    int64_t stop_timeout; /* for the drain, and again for the stop */
    int64_t versions_kept;
    enum same_site_setting same_site;
    struct text_map parameters; /* context init parameters, which override the descriptor's */
    struct text_map env;        /* env-entry values by name */
    struct {
        struct datasource_settings *items;
        size_t count;
    } datasources;
};

struct config {
    const char *base; /* absolute */
    struct http_settings http;
    struct admin_settings admin;
    struct limit_settings limits;
    struct jvm_settings jvm;
    const char *session_store;        /* a redis:// URL, for distributable apps */
    struct text_list boot_delegation; /* packages that bundles take from the parent */
    struct {
        struct user_settings *items;
        size_t count;
    } users;
    struct app_settings defaults;
    struct {
        struct app_settings *items;
        size_t count;
    } apps;
    struct arena *arena;
};

/* Reads `base`/conf/hostel.yaml, which may be missing. Relative paths in it start at `base`. */
struct config *config_load(const char *base, struct error *err);
void config_free(struct config *config);

/* The settings of the app with this name, or the defaults. */
const struct app_settings *config_app(const struct config *config, const char *name);
