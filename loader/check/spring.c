/* Spring Boot runs most of its libraries from configuration classes that no code names. This
 * follows those whose conditions are met by the class path alone, and leaves out any that asks for
 * more. */
#include "check/survey.h"
#include "hostel/skim.h"

#define IMPORTS "META-INF/spring/org.springframework.boot.autoconfigure.AutoConfiguration.imports"

enum { LONGEST_NAME = 1000 }; /* which also bounds the nesting of member classes */

struct configuring {
    struct survey *survey;
    GPtrArray *roots;
    GHashTable *seen;
};

static bool are_present(struct survey *survey, const struct annotation_value *list) {
    for (size_t i = 0; list && i < list->count; i++) {
        const struct annotation_value *item = &list->items[i];
        if (item->tag != 'c' && item->tag != 's')
            return false;
        struct str name = str_from(item->text);
        name = item->tag == 'c' ? descriptor_class(name) : name;
        if (!name.data || !survey_load_named(survey, name).class)
            return false;
    }
    return true;
}

static bool permits(struct survey *survey, const struct class_skim *skim,
                    const struct annotation_use *use) {
    if (!memmem(use->type.data, use->type.len, "Conditional", strlen("Conditional")))
        return !str_ends_with(use->type, STR("/Profile"));
    struct error ignored;
    const struct annotation *condition = annotation_read(survey->linker.arena, skim, use, &ignored);
    if (!condition)
        return false;
    if (str_ends_with(use->type, STR("/ConditionalOnClass")))
        return are_present(survey, annotation_get(condition, "value", '[')) &&
               are_present(survey, annotation_get(condition, "name", '['));
    if (str_ends_with(use->type, STR("/ConditionalOnWebApplication"))) {
        const struct annotation_value *type = annotation_get(condition, "type", 'e');
        return !type || !g_str_equal(type->text, "REACTIVE");
    }
    return str_ends_with(use->type, STR("/ConditionalOnMissingBean"));
}

/* Whether the method, or the class for NULL, has the marking annotation and no unmet condition. */
static bool is_enabled(struct survey *survey, const struct class_skim *skim,
                       const struct member *method, struct str mark) {
    bool marked = false;
    for (const struct annotation_use *use = skim->annotations; use; use = use->next) {
        if (use->target != (method ? ANNOTATED_METHOD : ANNOTATED_CLASS) ||
            (method && !(str_equal(use->member_name, method->name) &&
                         str_equal(use->member_descriptor, method->descriptor))))
            continue;
        if (!permits(survey, skim, use))
            return false;
        marked |= str_ends_with(use->type, mark);
    }
    return marked;
}

static void configure(struct configuring *c, struct link_class *class) {
    struct survey *survey = c->survey;
    const struct classfile *file = class->file;
    struct class_skim skim;
    struct error ignored;
    if (file->name.len > LONGEST_NAME || !g_hash_table_add(c->seen, class) ||
        !class_skim(survey->linker.arena, file->bytes, &skim, &ignored) ||
        !is_enabled(survey, &skim, NULL, STR("Configuration")))
        return;
    g_ptr_array_add(c->roots, graph_class_node(survey, class, NODE_MADE));
    for (size_t i = 0; i < file->method_count; i++)
        if (file->methods[i].code && is_enabled(survey, &skim, &file->methods[i], STR("/Bean")))
            g_ptr_array_add(c->roots, graph_method_node(survey, class, &file->methods[i]));
    /* A class's constants name its member classes, whatever its version. */
    for (uint16_t i = 1; i < file->constant_count; i++) {
        if (classfile_tag(file, i) != CONSTANT_CLASS ||
            !str_equal(str_before_last(classfile_text(file, i), '$'), file->name))
            continue;
        struct link_class *member = link_resolve(&survey->linker, class, i)->class;
        if (member && !survey_is_opaque(survey, member))
            configure(c, member);
    }
}

static void read_imports(const struct entry *entry, void *arg) {
    struct configuring *c = arg;
    g_autoptr(GPtrArray) classes = providers_listed(c->survey, entry);
    for (size_t i = 0; i < classes->len; i++)
        configure(c, classes->pdata[i]);
}

GPtrArray *spring_roots(struct survey *survey) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    struct configuring c = {survey, g_ptr_array_new(), seen};
    loader_each_entry(survey->spec->loader, STR(IMPORTS), read_imports, &c);
    return c.roots;
}
