/* A listing as plain text. */
#include "hostel/listing.h"

static const char *space_after(const char *words) {
    return *words ? " " : "";
}

static void print_list(FILE *out, const char *const *items, size_t count) {
    for (size_t i = 0; i < count; i++)
        fprintf(out, "%s%s", i ? ", " : "", items[i]);
}

static void print_heading(FILE *out, const struct class_listing *listing) {
    const struct classfile *file = listing->file;
    bool interface = file->flags & ACC_INTERFACE;
    fprintf(out, "%s %s", listing->modifiers, listing->name);
    if (listing->super_name && !interface)
        fprintf(out, " extends %s", listing->super_name);
    if (file->interface_count)
        fputs(interface ? " extends " : " implements ", out);
    print_list(out, listing->interfaces, file->interface_count);
    fprintf(out, "\n  version %u.%u, %zu bytes\n", file->major, file->minor, file->bytes.len);
}

static void print_fields(FILE *out, const struct class_listing *listing, bool statics) {
    const char *title = statics ? "\nStatics after preparation\n" : "\nInstance fields\n";
    for (size_t i = 0; i < listing->file->field_count; i++) {
        const struct listed_field *field = &listing->fields[i];
        if (statics != (field->prepared != NULL))
            continue;
        fprintf(out, "%s  %s%s%s %s", title, field->modifiers, space_after(field->modifiers),
                field->type, field->name);
        if (statics)
            fprintf(out, " = %s  (%s)", field->prepared,
                    field->is_constant ? "ConstantValue" : "zero value");
        fputc('\n', out);
        title = "";
    }
}

static void print_instruction(FILE *out, const struct listed_instruction *in, bool verified) {
    enum { FRAME_COLUMN = 32 };
    int width = fprintf(out, "  %5u  %s%s%s", in->offset, in->mnemonic, space_after(in->operands),
                        in->operands);
    if (in->frame || verified) {
        if (width >= FRAME_COLUMN)
            fputc('\n', out);
        fprintf(out, "%*s", width < FRAME_COLUMN ? FRAME_COLUMN - width : FRAME_COLUMN, "");
    }
    if (in->frame) {
        fputs("locals [", out);
        print_list(out, in->frame->locals, in->frame->local_count);
        fputs("]  stack [", out);
        print_list(out, in->frame->stack, in->frame->stack_count);
        fputc(']', out);
    } else if (verified) {
        fputs("never reached", out);
    }
    fputc('\n', out);
}

static void print_method(FILE *out, const struct listed_method *method) {
    const struct code *code = method->member->code;
    fprintf(out, "\n%s%s%s\n", method->modifiers, space_after(method->modifiers),
            method->signature);
    if (code)
        fprintf(out, "  max_stack %u, max_locals %u\n", code->max_stack, code->max_locals);
    for (size_t i = 0; i < method->instruction_count; i++) {
        const struct listed_instruction *in = &method->instructions[i];
        if (in->line && (!i || in->line != in[-1].line))
            fprintf(out, "  line %u\n", in->line);
        print_instruction(out, in, !method->fault);
    }
    for (size_t i = 0; i < method->handler_count; i++) {
        const struct listed_handler *h = &method->handlers[i];
        fprintf(out, "  catch %s from %u to %u at %u\n", h->catches, h->start, h->end, h->handler);
    }
    if (method->fault)
        fprintf(out, "  %s: %s\n", method->fault->kind, method->fault->message);
}

void listing_print(FILE *out, const struct class_listing *listing) {
    print_heading(out, listing);
    fputs("\nConstant pool\n", out);
    for (size_t i = 0; i < listing->constant_count; i++) {
        const struct listed_constant *constant = &listing->constants[i];
        fprintf(out, "  #%-5u %-18s %s\n", constant->index, constant->kind, constant->text);
    }
    print_fields(out, listing, true);
    print_fields(out, listing, false);
    for (size_t i = 0; i < listing->file->method_count; i++)
        print_method(out, &listing->methods[i]);
}
