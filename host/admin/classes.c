#include "admin/classes.h"

#include "admin/describe.h"
#include "hostel/listing.h"
#include "jvm/census.h"

static json_t *describe_place(const struct call *call, const struct loader *loader,
                              const struct entry *entry, enum reason reason) {
    return json_pack("{s:o, s:o?, s:s, s:s}", "loader", describe_loader(loader), "source",
                     entry ? describe_source(entry->source, call->arena) : NULL, "reason",
                     reason_name(reason), "why", reason_text(reason));
}

static json_t *describe_look_up(const struct call *call, struct found found, const GArray *trail) {
    json_t *steps = json_array();
    json_t *shadowed = json_array();
    for (size_t i = 0; i < trail->len; i++) {
        const struct trail_step *step = &g_array_index(trail, struct trail_step, i);
        json_t *item = describe_place(call, step->loader, step->entry, step->reason);
        json_object_set_new(item, "outcome", json_string(outcome_name(step->outcome)));
        json_array_append_new(steps, item);
        if (step->outcome == OUTCOME_SHADOWED)
            json_array_append(shadowed, item);
    }
    return json_pack("{s:o, s:b, s:o?, s:o, s:o}", "name", json_text(call->rest), "found",
                     found.loader != NULL, "winner",
                     found.loader ? describe_place(call, found.loader, found.entry, found.reason)
                                  : NULL,
                     "shadowed", shadowed, "steps", steps);
}

static struct str internal_name(const struct call *call) {
    return str_from(g_strdelimit(arena_strdup(call->arena, call->rest), ".", '/'));
}

void classes_explain(const struct call *call) {
    const struct loader *loader = call_loader(call);
    if (!loader)
        return;
    g_autoptr(GArray) trail = g_array_new(false, false, sizeof(struct trail_step));
    struct str name = internal_name(call);
    struct found found = loader_find_class(loader, name, trail);
    json_t *reply = describe_look_up(call, found, trail);
    json_object_set_new(
        reply, "phase",
        json_text(found.loader ? census_phase_name(census_phase(found.loader, name)) : NULL));
    call_reply(call, 200, reply);
}

void classes_explain_resource(const struct call *call) {
    const struct loader *loader = call_loader(call);
    if (!loader)
        return;
    g_autoptr(GArray) trail = g_array_new(false, false, sizeof(struct trail_step));
    struct found found = loader_find_resource(loader, str_from(call->rest), trail);
    call_reply(call, 200, describe_look_up(call, found, trail));
}

static json_t *describe_instruction(const struct listed_instruction *instruction) {
    const struct frame_types *frame = instruction->frame;
    return json_pack("{s:i, s:i, s:s, s:s, s:o?, s:o?}", "offset", (int)instruction->offset, "line",
                     (int)instruction->line, "mnemonic", instruction->mnemonic, "operands",
                     instruction->operands, "locals",
                     frame ? json_texts(frame->locals, frame->local_count) : NULL, "stack",
                     frame ? json_texts(frame->stack, frame->stack_count) : NULL);
}

static json_t *describe_code(const struct listed_method *method) {
    json_t *instructions = json_array();
    json_t *handlers = json_array();
    for (size_t i = 0; i < method->instruction_count; i++)
        json_array_append_new(instructions, describe_instruction(&method->instructions[i]));
    for (size_t i = 0; i < method->handler_count; i++) {
        const struct listed_handler *handler = &method->handlers[i];
        json_array_append_new(handlers, json_pack("{s:i, s:i, s:i, s:s}", "start", handler->start,
                                                  "end", handler->end, "handler", handler->handler,
                                                  "catches", handler->catches));
    }
    return json_pack("{s:o, s:o}", "instructions", instructions, "handlers", handlers);
}

/* Frames can be large, so a reply has the code of one method only. */
static json_t *describe_class(const struct class_listing *listing, int64_t with_code) {
    json_t *fields = json_array();
    json_t *methods = json_array();
    for (size_t i = 0; i < listing->file->field_count; i++) {
        const struct listed_field *field = &listing->fields[i];
        json_array_append_new(fields, json_pack("{s:s, s:s, s:s, s:s?}", "modifiers",
                                                field->modifiers, "type", field->type, "name",
                                                field->name, "prepared", field->prepared));
    }
    for (size_t i = 0; i < listing->file->method_count; i++) {
        const struct listed_method *method = &listing->methods[i];
        json_array_append_new(
            methods,
            json_pack("{s:s, s:s, s:I, s:o, s:o?}", "modifiers", method->modifiers, "signature",
                      method->signature, "instruction_count", (json_int_t)method->instruction_count,
                      "fault", json_text(method->fault ? method->fault->message : NULL), "code",
                      (int64_t)i == with_code ? describe_code(method) : NULL));
    }
    return json_pack("{s:s, s:s, s:i, s:s?, s:o, s:o, s:o}", "name", listing->name, "modifiers",
                     listing->modifiers, "class_file_version", listing->file->major, "super",
                     listing->super_name, "interfaces",
                     json_texts(listing->interfaces, listing->file->interface_count), "fields",
                     fields, "methods", methods);
}

/* A class that cannot be loaded, as when its superclass is missing, can still be shown. */
static const struct loaded_class *parse_only(const struct call *call, struct found found,
                                             struct class_table *table, struct error *err) {
    struct bytes bytes;
    struct loaded_class *class = ARENA_NEW(call->arena, struct loaded_class);
    class->loader = found.loader;
    class->table = table;
    if (entry_read(found.entry, call->arena, &bytes, err))
        class->file = classfile_parse(call->arena, bytes, jdk_release(found.loader->jdk), err);
    return class->file ? class : NULL;
}

void classes_list(const struct call *call) {
    const struct loader *loader = call_loader(call);
    if (!loader)
        return;
    struct str name = internal_name(call);
    struct found found = loader_find_class(loader, name, NULL);
    if (!found.loader) {
        call_fail(call, 404, "the app has no class %s", call->rest);
        return;
    }
    struct class_table *table =
        ARENA_OWN(call->arena, class_table_new(jdk_release(loader->jdk)), class_table_free);
    const struct class_fault *fault = NULL;
    struct error err = {0};
    const struct loaded_class *class = class_table_load(table, loader, name, &fault);
    if (!class && !(class = parse_only(call, found, table, &err))) {
        call_fail(call, 422, "%s cannot be read: %s", call->rest, err.message);
        return;
    }
    const char *method = call_parameter(call, "method");
    json_t *reply = describe_class(listing_of_class(call->arena, class, class_lookup_for(class)),
                                   method ? g_ascii_strtoll(method, NULL, 10) : -1);
    json_object_set_new(reply, "fault", json_text(fault ? fault->message : NULL));
    call_reply(call, 200, reply);
}
