#include "admin/jvm_state.h"

#include "admin/audit.h"
#include "hostel/jdk.h"
#include "jvm/runtime.h"
#include "jvm/unloading.h"
#include "jvm/usage.h"

void jvm_state_host(const struct call *call) {
    const struct deployer *deployer = call->admin->deployer;
    struct usage_memory memory;
    struct error err = {0};
    if (!usage_memory(&memory, &err)) {
        call_fail(call, 500, "%s", err.message);
        return;
    }
    const struct listener_settings *listener = &deployer->config->http.listener;
    call_reply(call, 200,
               json_pack("{s:s, s:i, s:o, s:s, s:i, s:I, s:I, s:I, s:I, s:I}", "version",
                         HOSTEL_VERSION, "jdk", jdk_release(deployer->runtime->jdk), "base",
                         json_text(deployer->config->base), "apps_scheme",
                         listener->tls_certificate ? "https" : "http", "apps_port",
                         http_server_port(call->admin->apps_server), "connections",
                         (json_int_t)http_server_connections(call->admin->apps_server), "heap_used",
                         (json_int_t)memory.heap_used, "heap_max", (json_int_t)memory.heap_max,
                         "metaspace_used", (json_int_t)memory.metaspace_used, "classes",
                         (json_int_t)memory.classes_loaded));
}

void jvm_state_threads(const struct call *call) {
    if (call->name && !call_app(call))
        return;
    size_t count;
    const struct thread_stack *stacks = usage_thread_stacks(call->name, call->arena, &count);
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, json_pack("{s:o, s:s, s:o, s:o}", "name",
                                              json_text(stacks[i].name), "state", stacks[i].state,
                                              "app", json_text(stacks[i].app), "stack",
                                              json_texts(stacks[i].frames, stacks[i].frame_count)));
    call_reply(call, 200, json_pack("{s:o}", "threads", list));
}

void jvm_state_leaks(const struct call *call) {
    size_t count;
    const struct stopped_loader *loaders = unloading_list(call->arena, &count);
    json_t *list = json_array();
    for (const struct stopped_loader *loader = loaders; loader < loaders + count; loader++)
        json_array_append_new(
            list, json_pack("{s:I, s:o, s:o, s:I, s:b}", "id", (json_int_t)loader->id, "name",
                            json_text(loader->name), "stopped", json_time(loader->stopped_at),
                            "classes", (json_int_t)loader->classes, "leaked", loader->leaked));
    call_reply(
        call, 200,
        json_pack("{s:o, s:I}", "loaders", list, "collected", (json_int_t)unloading_collected()));
}

void jvm_state_collect(const struct call *call) {
    unloading_collect();
    audit_record(call, "collect", NULL, NULL);
    jvm_state_leaks(call);
}

void jvm_state_leak_path(const struct call *call) {
    guint64 id;
    struct leak_path path;
    struct error err = {0};
    if (!g_ascii_string_to_unsigned(call->name, 10, 1, UINT64_MAX, &id, NULL)) {
        call_fail(call, 400, "'%s' is not the id of a stopped loader", call->name);
        return;
    }
    bool searched = unloading_find_leak(id, call->arena, &path, &err);
    audit_record(call, "find-leak", NULL, searched ? NULL : err.message);
    if (searched)
        call_reply(call, 200,
                   json_pack("{s:o, s:b}", "steps", json_texts(path.steps, path.count), "soft",
                             path.soft));
    else
        call_fail(call, 422, "%s", err.message);
}
