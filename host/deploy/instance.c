#include "deploy/instance.h"

#include "context/context.h"
#include "deploy/app.h"
#include "deploy/bounded.h"
#include "hostel/files.h"
#include "jvm/jvm.h"
#include "jvm/runtime.h"
#include "log/log.h"
#include "servlet/serve.h"

enum { ENDLESS_GRACE_MS = 1000, BROKEN_GRACE_MS = 2000, HOUR_MS = 3600 * 1000 };

struct instance *instance_open(struct app *app, const struct version *version, const char *root,
                               struct error *err) {
    const struct deployer *deployer = app->deployer;
    int64_t opened = g_get_monotonic_time();
    g_autofree char *temp = version_temp(&app->versions, version);
    struct webapp_spec spec = {.name = app->name,
                               .context_path = app->context_path,
                               .root = root,
                               .temp_dir = temp,
                               .cache_dir = deployer->work->scan_cache,
                               .common = deployer->runtime->common,
                               .bundles = deployer->runtime->bundles,
                               .config = deployer->config,
                               .settings = app->settings};
    struct webapp *webapp = folder_make(temp, err) ? webapp_open(&spec, err) : NULL;
    if (!webapp) {
        g_autofree char *inside = g_strconcat(root, "/", NULL);
        error_rename(err, inside, "");
        return NULL;
    }
    struct instance *instance = g_atomic_rc_box_new0(struct instance);
    instance->app = app_ref(app);
    instance->version = *version;
    instance->webapp = webapp;
    instance->opened = opened;
    if (app->settings->check != CHECK_OFF)
        instance->check = check_job_new(webapp);
    return instance;
}

struct instance *instance_ref(struct instance *instance) {
    return g_atomic_rc_box_acquire(instance);
}

static void clear_instance(void *data) {
    struct instance *instance = data;
    check_report_free(instance->report);
    check_job_free(instance->check);
    webapp_free(instance->webapp);
    app_unref(instance->app);
}

void instance_unref(struct instance *instance) {
    if (instance)
        g_atomic_rc_box_release_full(instance, clear_instance);
}

static void start_context(void *arg) {
    struct instance *instance = arg;
    if (jvm_wait(&instance->start_error))
        instance->context =
            context_start(instance->webapp, instance->app->sessions, &instance->start_error);
}

static void stop_context(void *arg) {
    struct instance *instance = arg;
    context_stop(instance->context);
    context_free(instance->context);
}

static void after_late_start(void *arg) {
    struct instance *instance = arg;
    if (instance->context) {
        log_warning(instance->app->name, "the start that was given up has ended; stopping it");
        stop_context(instance);
    }
    instance_unref(instance);
}

bool instance_start(struct instance *instance, struct error *err) {
    struct app *app = instance->app;
    int64_t began = g_get_monotonic_time();
    if (!bounded_run((struct bounded_job){.thread_name = "hostel-start",
                                          .work = start_context,
                                          .late = after_late_start,
                                          .arg = instance_ref(instance),
                                          .milliseconds = app->settings->start_timeout,
                                          .yields_to_shutdown = true}))
        return error_set(err,
                         "it had not started after %.1f s, and was given up (see start_timeout)",
                         (double)(g_get_monotonic_time() - began) / G_USEC_PER_SEC);
    instance_unref(instance);
    if (!instance->context) {
        *err = instance->start_error;
        return false;
    }
    instance->started = g_get_real_time();
    instance->start_took = g_get_monotonic_time() - instance->opened;
    http_lane_set_handler(app->lane, servlet_serve, instance->context);
    return true;
}

static void after_late_stop(void *arg) {
    struct instance *instance = arg;
    log_info(instance->app->name, "the stop that was given up has ended");
    instance_unref(instance);
}

/* Requests that are stuck still use the context, so it lasts until they end. */
static void *free_when_drained(void *arg) {
    struct instance *instance = arg;
    while (!http_lane_drain(instance->app->lane, instance->context, HOUR_MS))
        continue;
    context_free(instance->context);
    instance_unref(instance);
    return NULL;
}

static void stop_context_in_use(void *arg) {
    struct instance *instance = arg;
    context_stop(instance->context);
    g_thread_unref(g_thread_new("hostel-linger", free_when_drained, instance_ref(instance)));
}

static bool drain(struct instance *instance) {
    struct app *app = instance->app;
    int64_t patience = app->settings->stop_timeout;
    if (app->deployer->drained) {
        http_lane_break_endless(app->lane, instance->context);
        patience = ENDLESS_GRACE_MS;
    }
    do {
        if (http_lane_drain(app->lane, instance->context, MIN(patience, ENDLESS_GRACE_MS)))
            return true;
        http_lane_break_endless(app->lane, instance->context);
    } while ((patience -= ENDLESS_GRACE_MS) > 0);
    log_warning(app->name, "some requests have not ended in time; closing their connections");
    http_lane_break(app->lane, instance->context);
    return http_lane_drain(app->lane, instance->context, BROKEN_GRACE_MS);
}

void instance_stop(struct instance *instance) {
    struct app *app = instance->app;
    if (instance->check)
        check_job_cancel(instance->check);
    if (bounded_run(
            (struct bounded_job){.thread_name = "hostel-stop",
                                 .work = drain(instance) ? stop_context : stop_context_in_use,
                                 .late = after_late_stop,
                                 .arg = instance_ref(instance),
                                 .milliseconds = app->settings->stop_timeout}))
        instance_unref(instance);
    else
        log_warning(app->name, "it has not stopped within stop_timeout; going on without it");
}

const struct check_report *instance_check(struct instance *instance, enum check_pace pace) {
    if (instance->report || !instance->check)
        return instance->report;
    const struct app *app = instance->app;
    struct error cancelled;
    struct check_report *report =
        check_job_run(instance->check, app->deployer->work->check_cache, pace, &cancelled);
    if (report)
        log_format(report->errors ? LOG_LEVEL_WARNING : LOG_LEVEL_INFO, app->name,
                   "link check: %s\n%s", report->summary, report->first_errors);
    instance->report = report;
    return report;
}

const struct check_report *instance_report(const struct instance *instance) {
    return instance->report;
}
