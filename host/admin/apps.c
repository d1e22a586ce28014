#include "admin/apps.h"

#include "admin/audit.h"
#include "admin/counters.h"
#include "deploy/names.h"
#include "deploy/operations.h"
#include "jvm/usage.h"
#include "log/log.h"

static json_t *version_json(const struct version *version) {
    return json_pack("{s:I, s:s, s:I, s:o}", "id", (json_int_t)version->id, "kind",
                     app_kind_name(version->kind), "size", (json_int_t)version->size, "deployed",
                     json_time(version->deployed));
}

static json_t *check_json(const struct instance *running) {
    const struct check_report *report = instance_report(running);
    if (!report)
        return json_null();
    return json_pack("{s:I, s:I, s:I}", "errors", (json_int_t)report->errors, "warnings",
                     (json_int_t)report->warnings, "infos", (json_int_t)report->infos);
}

static json_t *running_json(const struct instance *running) {
    return json_pack("{s:o, s:s, s:o, s:o, s:I, s:o}", "version", version_json(&running->version),
                     "namespace", webapp_namespace_name(running->webapp->namespace), "display_name",
                     json_text(running->webapp->display_name), "started",
                     json_time(running->started), "start_ms",
                     (json_int_t)running->start_took / 1000, "check", check_json(running));
}

static json_t *counters_json(struct counters counters) {
    json_t *json = json_pack("{s:f}", "latency_seconds",
                             (double)counters.lane.latency_microseconds / G_USEC_PER_SEC);
    for (size_t kind = 0; kind < COUNTER_KINDS; kind++) {
        double value = counters.values[kind];
        json_object_set_new(json, counter_kinds[kind].key,
                            kind == COUNTER_CPU ? json_real(value)
                                                : json_integer((json_int_t)value));
    }
    return json;
}

static json_t *app_json(const struct call *call, struct app *app, GHashTable *threads) {
    struct app_status status = app_status(app, call->arena);
    json_t *versions = json_array();
    for (size_t i = 0; i < status.version_count; i++)
        json_array_append_new(versions, version_json(&status.versions[i]));
    return json_pack("{s:s, s:s, s:s, s:s?, s:s?, s:o?, s:o, s:o}", "name", app->name, "path",
                     *app->context_path ? app->context_path : "/", "state", status.state,
                     "activity", status.activity, "error", status.error, "running",
                     status.running ? running_json(status.running) : NULL, "versions", versions,
                     "counters", counters_json(counters_read(app, status.running, threads)));
}

void apps_list(const struct call *call) {
    g_autoptr(GPtrArray) apps = deployer_apps(call->admin->deployer);
    g_autoptr(GHashTable) threads = usage_threads();
    json_t *list = json_array();
    for (size_t i = 0; i < apps->len; i++)
        json_array_append_new(list, app_json(call, apps->pdata[i], threads));
    call_reply(call, 200, json_pack("{s:o}", "apps", list));
}

static json_t *one_app_json(const struct call *call, struct app *app) {
    g_autoptr(GHashTable) threads = usage_threads();
    return app_json(call, app, threads);
}

void apps_show(const struct call *call) {
    struct app *app = call_app(call);
    if (app)
        call_reply(call, 200, one_app_json(call, app));
}

static void report_change(const struct call *call, const char *action, enum deploy_result result,
                          const struct error *err) {
    audit_record(call, action, call->name, result == DEPLOY_DONE ? NULL : err->message);
    if (result != DEPLOY_DONE) {
        call_fail(call, result == DEPLOY_UNKNOWN ? 404 : 422, "%s", err->message);
        return;
    }
    struct app *app = deployer_find(call->admin->deployer, call->name);
    call_reply(call, 200,
               app ? one_app_json(call, app)
                   : json_pack("{s:s, s:s}", "name", call->name, "state", "undeployed"));
    app_unref(app);
}

static void change(const struct call *call, const char *action,
                   enum deploy_result (*operation)(struct deployer *, const char *,
                                                   struct error *)) {
    struct error err = {0};
    report_change(call, action, operation(call->admin->deployer, call->name, &err), &err);
}

void apps_put(const struct call *call) {
    struct error err = {0};
    int status = 400;
    const char *archive =
        app_name_check(call->name, &err) ? call_store_body(call, &status, &err) : NULL;
    if (archive) {
        report_change(call, "deploy",
                      deploy_upload(call->admin->deployer, call->name, archive, &err), &err);
    } else {
        audit_record(call, "deploy", call->name, err.message);
        call_fail(call, status, "%s", err.message);
    }
}

void apps_delete(const struct call *call) {
    change(call, "undeploy", deploy_remove);
}

void apps_start(const struct call *call) {
    change(call, "start", deploy_start);
}

void apps_stop(const struct call *call) {
    change(call, "stop", deploy_stop);
}

void apps_reload(const struct call *call) {
    change(call, "reload", deploy_reload);
}

void apps_roll_back(const struct call *call) {
    const char *version = call_parameter(call, "version");
    int64_t id = 0;
    struct error err = {0};
    if (version && !g_ascii_string_to_signed(version, 10, 1, INT64_MAX, &id, NULL))
        call_fail(call, 400, "version must be the id of a kept version, not '%s'", version);
    else
        report_change(call, "rollback",
                      deploy_roll_back(call->admin->deployer, call->name, id, &err), &err);
}

static void add_record(const struct log_record *record, void *list) {
    json_array_append_new(
        list, json_pack("{s:I, s:o, s:s, s:o}", "serial", (json_int_t)record->serial, "time",
                        json_time(record->time), "level", log_level_name(record->level), "text",
                        json_text(record->text)));
}

/* An upload that failed leaves no app, but its log is still there to explain it. */
void apps_log(const struct call *call) {
    json_t *records = json_array();
    log_recent(call->name, add_record, records);
    if (json_array_size(records) > 0 || call_app(call))
        call_reply(call, 200, json_pack("{s:O}", "records", records));
    json_decref(records);
}

void apps_findings(const struct call *call) {
    const struct instance *running = call_running(call);
    if (!running)
        return;
    const struct check_report *report = instance_report(running);
    if (report)
        call_reply(call, 200, check_report_json(report));
    else if (running->app->settings->check != CHECK_OFF)
        call_reply(call, 202, json_pack("{s:b}", "pending", true));
    else
        call_fail(call, 409, "the link check is off for this app");
}
