#include "admin/manager.h"

#include <sys/utsname.h>
#include <unistd.h>

#include "admin/audit.h"
#include "admin/labels.h"
#include "deploy/names.h"
#include "deploy/operations.h"
#include "hostel/files.h"
#include "hostel/jdk.h"
#include "jvm/runtime.h"
#include "jvm/unloading.h"
#include "jvm/usage.h"
#include "session/store.h"

struct order {
    const struct call *call;
    struct deployer *deployer;
    const char *app; /* from the parameter `path`; NULL if there is none */
    GString *out;
};

struct manager_command {
    const char *name;
    bool (*obey)(const struct order *order, const struct manager_command *command,
                 struct error *err);
    enum deploy_result (*operation)(struct deployer *, const char *, struct error *);
    const char *done; /* for those that change an app: the past tense, for the reply */
};

static const char *shown_path(const struct order *order, const char *app) {
    char *path = arena_own(order->call->arena, app_context_path(app), g_free);
    return *path ? path : "/";
}

static bool is_true(const struct order *order, const char *parameter) {
    const char *value = call_parameter(order->call, parameter);
    return value && g_ascii_strcasecmp(value, "true") == 0;
}

static bool needs_app(const struct order *order, struct error *err) {
    return order->app ? app_name_check(order->app, err)
                      : error_set(err, "the parameter path must be given, as in path=/shop");
}

/* It lasts as long as the call. */
static struct app *find_app(const struct order *order) {
    return ARENA_OWN(order->call->arena, deployer_find(order->deployer, order->app), app_unref);
}

static const char *version_named(const struct order *order) {
    const char *version = call_parameter(order->call, "version");
    return version ? version : "";
}

/* A script that deploys version 2 and then undeploys version 1 must not take the app down. */
static bool needs_version(const struct order *order, struct error *err) {
    const char *version = version_named(order);
    struct app *app = *version ? find_app(order) : NULL;
    return !app || strcmp(label_of(order->call, app), version) == 0 ||
           error_set(err, "No context exists named [%s##%s]", shown_path(order, order->app),
                     version);
}

static bool change(const struct order *order, const struct manager_command *command,
                   struct error *err) {
    return needs_app(order, err) && needs_version(order, err) &&
           command->operation(order->deployer, order->app, err) == DEPLOY_DONE;
}

/* `war` names an archive on this machine: a path, or a file: or jar:file: URL. */
static const char *copy_local_archive(const struct order *order, const char *war,
                                      struct error *err) {
    struct arena *arena = order->call->arena;
    struct str url = str_from(war);
    if (str_starts_with(url, STR("jar:")) && str_ends_with(url, STR("!/")))
        url = str_slice(url, 4, url.len - 2);
    const char *path = arena_cstr(arena, url);
    if (str_starts_with(url, STR("file:")))
        path = arena_own(arena, g_filename_from_uri(path, NULL, NULL), g_free);
    if (!path || !g_path_is_absolute(path) || !g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        error_set(err, "%s is no archive on the host; to deploy a folder, link it into webapps/",
                  war);
        return NULL;
    }
    g_autofree char *unique = g_uuid_string_random();
    char *copy = arena_printf(arena, "%s/upload-%s", order->deployer->work->tmp, unique);
    if (file_copy(path, copy, err))
        return copy;
    unlink(copy);
    return NULL;
}

static bool deploy(const struct order *order, const struct manager_command *command,
                   struct error *err) {
    (void)command;
    const struct call *call = order->call;
    if (!needs_app(order, err))
        return false;
    if (call_parameter(call, "config"))
        return error_set(
            err, "a context file cannot be given; put it in the WAR as META-INF/context.xml");
    const char *version = version_named(order);
    for (const char *at = version; *at; at++)
        if (g_ascii_iscntrl(*at) || *at == ':')
            return error_set(err, "a version cannot hold colons or control characters");
    struct app *app = find_app(order);
    if (app && !is_true(order, "update") &&
        (!*version || strcmp(label_of(call, app), version) == 0))
        return error_set(err, "Application already exists at path [%s]",
                         shown_path(order, order->app));
    const char *war = call_parameter(call, "war");
    bool uploaded = exchange_request(call->exchange)->known_method == HTTP_PUT;
    if (!uploaded && !war)
        return error_set(err, "send the archive with PUT, or name it with the parameter war");
    int status;
    const char *archive =
        uploaded ? call_store_body(call, &status, err) : copy_local_archive(order, war, err);
    if (!archive || deploy_upload(order->deployer, order->app, archive, err) != DEPLOY_DONE)
        return false;
    if (*version && (app = find_app(order)))
        label_set(call, app, version);
    return true;
}

static bool list(const struct order *order, const struct manager_command *command,
                 struct error *err) {
    (void)command, (void)err;
    g_autoptr(GPtrArray) apps = deployer_apps(order->deployer);
    g_string_append(order->out, "OK - Listed applications for virtual host [localhost]\n");
    for (size_t i = 0; i < apps->len; i++) {
        struct app *app = apps->pdata[i];
        const char *label = label_of(order->call, app);
        g_string_append_printf(order->out, "%s:%s:%zu:%s%s%s\n", shown_path(order, app->name),
                               app_status(app, order->call->arena).running ? "running" : "stopped",
                               session_store_count(app->sessions), app->name, *label ? "##" : "",
                               label);
    }
    return true;
}

static bool sessions(const struct order *order, const struct manager_command *command,
                     struct error *err) {
    (void)command;
    if (!needs_app(order, err))
        return false;
    struct app *app = find_app(order);
    const struct instance *running = app ? app_status(app, order->call->arena).running : NULL;
    if (!running)
        return error_set(err, "No running application at context path [%s]",
                         shown_path(order, order->app));
    g_string_append_printf(order->out,
                           "OK - Session information for application at context path [%s]\n"
                           "Default maximum session inactive interval is [%d] minutes\n"
                           "All: [%zu] sessions\n",
                           shown_path(order, app->name), running->webapp->session.timeout_minutes,
                           session_store_count(app->sessions));
    return true;
}

/* Every resource here belongs to one app, so the list is empty. */
static bool global_resources(const struct order *order, const struct manager_command *command,
                             struct error *err) {
    (void)command, (void)err;
    g_string_append(order->out, "OK - Listed global resources of all types\n");
    return true;
}

static bool server_info(const struct order *order, const struct manager_command *command,
                        struct error *err) {
    (void)command;
    struct utsname system;
    if (uname(&system) != 0)
        return error_set_errno(err, "cannot name the system");
    g_string_append_printf(
        order->out,
        "OK - Server info\nTomcat Version: [hostel/" HOSTEL_VERSION "]\nOS Name: [%s]\n"
        "OS Version: [%s]\nOS Architecture: [%s]\nJVM Version: [%d]\n",
        system.sysname, system.release, system.machine, jdk_release(order->deployer->runtime->jdk));
    return true;
}

/* A line for each loader that outlives a full collection, and a status line only if asked. */
static bool find_leaks(const struct order *order, const struct manager_command *command,
                       struct error *err) {
    (void)command, (void)err;
    size_t count;
    unloading_collect();
    const struct stopped_loader *loaders = unloading_list(order->call->arena, &count);
    if (is_true(order, "statusLine"))
        g_string_append(order->out,
                        count ? "OK - Found potential memory leaks in the following applications:\n"
                              : "OK - No memory leaks found\n");
    for (size_t i = 0; i < count; i++)
        g_string_append_printf(order->out, "%s\n", shown_path(order, loaders[i].name));
    return true;
}

static bool thread_dump(const struct order *order, const struct manager_command *command,
                        struct error *err) {
    (void)command, (void)err;
    g_autofree char *dump = usage_thread_dump();
    g_string_append_printf(order->out, "OK - JVM thread dump\n%s", dump);
    return true;
}

static const struct manager_command commands[] = {
    {"deploy", deploy, NULL, "Deployed"},
    {"undeploy", change, deploy_remove, "Undeployed"},
    {"start", change, deploy_start, "Started"},
    {"stop", change, deploy_stop, "Stopped"},
    {"reload", change, deploy_reload, "Reloaded"},
    {"list", list, NULL, NULL},
    {"sessions", sessions, NULL, NULL},
    {"resources", global_resources, NULL, NULL},
    {"serverinfo", server_info, NULL, NULL},
    {"findleaks", find_leaks, NULL, NULL},
    {"threaddump", thread_dump, NULL, NULL},
};

static bool obey(const struct order *order, struct error *err) {
    for (const struct manager_command *command = commands;
         command < commands + G_N_ELEMENTS(commands); command++) {
        if (strcmp(command->name, order->call->rest) != 0)
            continue;
        bool ok = command->obey(order, command, err);
        if (command->done)
            audit_record(order->call, command->name, order->app, ok ? NULL : err->message);
        if (command->done && ok)
            g_string_append_printf(order->out, "OK - %s application at context path [%s]\n",
                                   command->done, shown_path(order, order->app));
        return ok;
    }
    return error_set(err, "Unknown command [/%s]", order->call->rest);
}

void manager_serve(const struct call *call) {
    const char *path = call_parameter(call, "path");
    g_autofree char *app = path ? app_name_of_path(path) : NULL;
    g_autoptr(GString) out = g_string_new("");
    struct error err = {0};
    if (!obey(&(struct order){call, call->admin->deployer, app, out}, &err))
        g_string_printf(out, "FAIL - %s\n", g_strdelimit(err.message, "\r\n", ' '));
    call_reply_text(call, 200, "text/plain;charset=utf-8", out->str);
}

void manager_confirm_login(const struct call *call) {
    exchange_set_header(call->exchange, STR("Allow"), STR("GET, PUT, OPTIONS"));
}
