/* `hostel serve`: puts the host together, runs it until a signal, and takes it apart in order. */
#include <glib-unix.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "admin/admin.h"
#include "bundles/folder.h"
#include "cli/commands.h"
#include "cli/service_manager.h"
#include "deploy/app.h"
#include "deploy/bounded.h"
#include "deploy/operations.h"
#include "deploy/rewiring.h"
#include "deploy/watcher.h"
#include "jvm/jvm.h"
#include "jvm/runtime.h"
#include "log/log.h"

enum { START_GRACE_MS = 5000 }; /* for an app that is starting when the host is told to stop */

struct host {
    struct config *config;
    struct workdir work;
    struct deployer *deployer;
    struct watcher *watcher;
    struct http_server *server;
    struct admin *admin;
    GMainLoop *loop;
    bool stopping;
};

static struct host host;

/* Apps can read the environment, and these may hold the admin token and passwords. */
static void hide_settings_from_apps(void) {
    g_auto(GStrv) names = g_listenv();
    for (char **name = names; *name; name++) {
        char *value = g_str_has_prefix(*name, "HOSTEL_") ? getenv(*name) : NULL;
        if (value) {
            explicit_bzero(value, strlen(value)); /* which clears it from /proc/self/environ too */
            g_unsetenv(*name);
        }
    }
}

/* The JVM boots on its own thread meanwhile, so all that follows its start is off the clock. */
static bool open_host(struct error *err) {
    struct config *config = host.config;
    if (!workdir_open(&host.work, config->base, config->arena, err))
        return false;
    g_autofree char *token = g_strdup(g_getenv("HOSTEL_ADMIN_TOKEN"));
    hide_settings_from_apps();
    service_manager_connect();
    struct jvm_launch launch = {.settings = &config->jvm, .cache_folder = host.work.class_cache};
    struct runtime *runtime = jvm_start(&launch, err) ? runtime_open(config, err) : NULL;
    if (!runtime)
        return false;
    g_autofree char *copies = g_build_filename(host.work.tmp, "bundles", NULL);
    runtime->bundles = bundle_folder_open(config, runtime->common, copies, rewiring_schedule);
    host.deployer = deployer_new(config, runtime, &host.work);
    host.watcher = watcher_new(host.deployer, err);
    if (!host.watcher)
        return false;
    struct http_server_options options = {.settings = &config->http,
                                          .limits = &config->limits,
                                          .spool_folder = host.work.tmp,
                                          .router = router_route,
                                          .router_arg = host.deployer->router};
    host.server = http_server_start(&options, err);
    host.admin = host.server ? admin_start(host.deployer, host.server, token, err) : NULL;
    return host.admin != NULL;
}

static void print_links(void) {
    g_autofree char *origin =
        admin_origin(&host.config->http.listener, http_server_port(host.server));
    g_autofree char *admin = admin_link(host.admin, !service_manager_keeps_output());
    g_autoptr(GPtrArray) apps = deployer_apps(host.deployer);
    struct arena *arena = arena_new();
    printf("\nhostel is ready.\n");
    for (size_t i = 0; i < apps->len; i++) {
        struct app *app = apps->pdata[i];
        struct app_status status = app_status(app, arena);
        g_autofree char *path = g_uri_escape_string(app->context_path, "/", false);
        printf("  %-12s %s%s/%s%s\n", app->name, origin, path, status.running ? "" : "  ",
               status.running ? "" : status.state);
    }
    if (apps->len == 0)
        printf("  Copy a WAR into %s to serve it at %s/NAME\n", host.deployer->webapps, origin);
    printf("  %-12s %s\n\n", "admin page", admin);
    fflush(stdout);
    arena_free(arena);
}

static gboolean on_ready(void *unused) {
    (void)unused;
    if (!host.stopping) {
        admin_set_ready(host.admin, true);
        print_links();
        service_manager_notify("READY=1");
    }
    return G_SOURCE_REMOVE;
}

static gboolean on_hang_up(void *unused) {
    (void)unused;
    http_server_reopen_log(host.server);
    admin_reopen(host.admin);
    watcher_rescan(host.watcher);
    return G_SOURCE_CONTINUE;
}

static gboolean leave_loop(void *unused) {
    (void)unused;
    g_main_loop_quit(host.loop);
    return G_SOURCE_REMOVE;
}

/* Removing the handler leaves the default one, so the same signal again ends the host at once. */
static gboolean on_stop_signal(void *unused) {
    (void)unused;
    if (!host.stopping) {
        host.stopping = true;
        log_info(NULL, "shutting down");
        admin_set_ready(host.admin, false);
        service_manager_notify("STOPPING=1");
        http_server_wind_down(host.server);
        g_timeout_add((guint)host.config->http.drain_delay, leave_loop, NULL);
    }
    return G_SOURCE_REMOVE;
}

static void close_host(void) {
    host.deployer->closing = true;
    bounded_hurry(START_GRACE_MS);
    if (!http_server_drain(host.server, host.config->http.drain_timeout))
        log_warning(NULL, "some requests have not ended within http.drain_timeout");
    host.deployer->drained = true;
    deploy_stop_all(host.deployer);
    http_server_stop(host.server);
    admin_stop(host.admin);
    jvm_stop();
}

static int serve(void) {
    struct error err = {0};
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    host.loop = g_main_loop_new(NULL, false);
    g_unix_signal_add(SIGTERM, on_stop_signal, NULL);
    g_unix_signal_add(SIGINT, on_stop_signal, NULL);
    g_unix_signal_add(SIGHUP, on_hang_up, NULL);
    if (!open_host(&err))
        return cli_fail(&err);
    watcher_start(host.watcher, on_ready, NULL);
    if (!jvm_wait(&err))
        return cli_fail(&err);
    g_main_loop_run(host.loop);
    close_host();
    return EXIT_FINE;
}

static bool override_port(const char *text, int64_t *port) {
    return !text || g_ascii_string_to_signed(text, 10, 0, UINT16_MAX, port, NULL);
}

int command_serve(int argc, char **argv) {
    g_autofree char *base = NULL;
    g_autofree char *port = NULL;
    g_autofree char *admin_port = NULL;
    const GOptionEntry options[] = {
        {"base", 0, 0, G_OPTION_ARG_FILENAME, &base, "The folder with webapps/ and conf/ (.)",
         "DIR"},
        {"port", 0, 0, G_OPTION_ARG_FILENAME, &port, "The port of the apps (8080)", "N"},
        {"admin-port", 0, 0, G_OPTION_ARG_FILENAME, &admin_port, "The admin port (8081)", "N"},
        {0},
    };
    cli_parse_options(options, &argc, &argv);
    if (argc > 1)
        return cli_usage_error("unexpected argument '%s'; apps go in the base's webapps/", argv[1]);
    struct error err = {0};
    host.config = config_load(base ? base : ".", &err);
    if (!host.config)
        return cli_fail(&err);
    if (!override_port(port, &host.config->http.listener.port) ||
        !override_port(admin_port, &host.config->admin.listener.port))
        return cli_usage_error("a port is a number from 0 to 65535");
    int status = serve();
    fflush(NULL);
    _exit(status); /* the JVM's threads still run, so no library may be torn down */
}
