#include "admin/metrics.h"

#include "admin/counters.h"
#include "jvm/unloading.h"
#include "jvm/usage.h"

struct app_sample {
    const char *label; /* app="shop" */
    const struct instance *running;
    struct counters counters;
};

static void add_header(GString *out, const char *name, const char *type, const char *help) {
    g_string_append_printf(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name,
                           type                               ? type
                           : g_str_has_suffix(name, "_total") ? "counter"
                                                              : "gauge");
}

/* The JVM sets the process's locale, so printf might write a decimal comma. */
static const char *number(char buffer[G_ASCII_DTOSTR_BUF_SIZE], double value) {
    return g_ascii_formatd(buffer, G_ASCII_DTOSTR_BUF_SIZE, "%.15g", value);
}

static void add_value(GString *out, const char *name, const char *labels, double value) {
    char buffer[G_ASCII_DTOSTR_BUF_SIZE];
    g_string_append_printf(out, labels ? "%s{%s} %s\n" : "%s%s %s\n", name, labels ? labels : "",
                           number(buffer, value));
}

static void add_single(GString *out, const char *name, const char *help, double value) {
    add_header(out, name, NULL, help);
    add_value(out, name, NULL, value);
}

static void add_latencies(GString *out, const struct app_sample *app) {
    const struct http_lane_stats *lane = &app->counters.lane;
    double count = 0;
    for (size_t i = 0; i < HTTP_LATENCY_BUCKETS; i++) {
        char buffer[G_ASCII_DTOSTR_BUF_SIZE];
        g_autofree char *labels =
            g_strdup_printf("%s,le=\"%s\"", app->label,
                            i + 1 < HTTP_LATENCY_BUCKETS
                                ? number(buffer, (double)http_latency_bounds[i] / G_USEC_PER_SEC)
                                : "+Inf");
        count += (double)lane->latency_buckets[i];
        add_value(out, "hostel_request_duration_seconds_bucket", labels, count);
    }
    add_value(out, "hostel_request_duration_seconds_sum", app->label,
              (double)lane->latency_microseconds / G_USEC_PER_SEC);
    add_value(out, "hostel_request_duration_seconds_count", app->label, count);
}

static void add_apps(GString *out, const struct app_sample *apps, size_t count) {
    add_header(out, "hostel_app_up", NULL, "1 if the app is running.");
    for (size_t i = 0; i < count; i++)
        add_value(out, "hostel_app_up", apps[i].label, apps[i].running != NULL);
    for (size_t kind = 0; kind < COUNTER_KINDS; kind++) {
        add_header(out, counter_kinds[kind].metric, NULL, counter_kinds[kind].help);
        for (size_t i = 0; i < count; i++)
            add_value(out, counter_kinds[kind].metric, apps[i].label,
                      apps[i].counters.values[kind]);
    }
    add_header(out, "hostel_request_duration_seconds", "histogram",
               "From a request's last header to its end.");
    for (size_t i = 0; i < count; i++)
        add_latencies(out, &apps[i]);
    add_header(out, "hostel_link_errors", NULL, "Errors that the link check found.");
    for (size_t i = 0; i < count; i++) {
        const struct check_report *report =
            apps[i].running ? instance_report(apps[i].running) : NULL;
        if (report)
            add_value(out, "hostel_link_errors", apps[i].label, (double)report->errors);
    }
}

static void add_host(const struct call *call, GString *out) {
    size_t stopped;
    size_t leaked = 0;
    const struct stopped_loader *loaders = unloading_list(call->arena, &stopped);
    for (size_t i = 0; i < stopped; i++)
        leaked += loaders[i].leaked;
    add_single(out, "hostel_connections", "Open connections on the apps' port.",
               (double)http_server_connections(call->admin->apps_server));
    add_single(out, "hostel_loaders_stopped", "Stopped class loaders that are not collected yet.",
               (double)stopped);
    add_single(out, "hostel_loaders_leaked", "Those of them that have leaked.", (double)leaked);
    add_single(out, "hostel_loaders_collected_total", "Stopped class loaders that were collected.",
               (double)unloading_collected());
    struct usage_memory memory;
    if (!usage_memory(&memory, &(struct error){0}))
        return;
    add_single(out, "hostel_jvm_heap_used_bytes", "Heap in use.", (double)memory.heap_used);
    add_single(out, "hostel_jvm_heap_max_bytes", "The largest that the heap may grow.",
               (double)memory.heap_max);
    add_single(out, "hostel_jvm_metaspace_used_bytes", "Metaspace in use.",
               (double)memory.metaspace_used);
    add_single(out, "hostel_jvm_classes", "Classes that the JVM holds.",
               (double)memory.classes_loaded);
}

void metrics_show(const struct call *call) {
    g_autoptr(GPtrArray) apps = deployer_apps(call->admin->deployer);
    g_autoptr(GHashTable) threads = usage_threads();
    struct app_sample *samples = ARENA_ARRAY(call->arena, struct app_sample, apps->len);
    for (size_t i = 0; i < apps->len; i++) {
        struct app *app = apps->pdata[i];
        g_autoptr(GString) name = g_string_new(app->name); /* it has no backslash or line break */
        g_string_replace(name, "\"", "\\\"", 0);
        samples[i].label = arena_printf(call->arena, "app=\"%s\"", name->str);
        samples[i].running = app_status(app, call->arena).running;
        samples[i].counters = counters_read(app, samples[i].running, threads);
    }
    g_autoptr(GString) out = g_string_new("");
    add_apps(out, samples, apps->len);
    add_host(call, out);
    call_reply_text(call, 200, "text/plain; version=0.0.4; charset=utf-8", out->str);
}
