/* A lambda implements the one method that its interface had when it was compiled. */
#include "check/survey.h"

static bool implements(const struct classfile *file, uint16_t constant,
                       const struct member *method) {
    if (!str_equal(classfile_member_ref(file, constant).name, method->name))
        return false;
    struct index_list arguments = file->bootstraps[file->constants[constant].first].arguments;
    for (size_t i = 0; i < arguments.count; i++) {
        uint16_t argument = index_list_at(arguments, i);
        if (classfile_tag(file, argument) == CONSTANT_METHOD_TYPE &&
            str_equal(classfile_text(file, argument), method->descriptor))
            return true;
    }
    return false;
}

/* What a class with no methods of its own gets from Object and this interface. */
static const struct member *find_inherited(struct link_class *type, struct member_key key) {
    struct link_class *rival;
    const struct member *method = member_index_find(&type->super->methods, key);
    method = method ? method : member_index_find(&type->methods, key);
    return method ? method : link_find_in_interfaces(type, key, &rival).member;
}

static bool makes_lambda(struct survey *survey, struct link_class *maker, uint16_t constant) {
    const struct link_class *factory = link_resolve(&survey->linker, maker, constant)->holder;
    return factory && str_equal(factory->file->name, STR(LINK_LAMBDA_FACTORY));
}

struct site *lambda_gaps(struct survey *survey, struct link_class *maker, uint16_t constant,
                         struct link_class *type) {
    struct linker *linker = &survey->linker;
    struct site *gaps = NULL;
    if (survey_is_opaque(survey, type) || !makes_lambda(survey, maker, constant))
        return NULL;
    for (struct supertype_walk walk = {.start = type}; link_next_supertype(&walk);) {
        const struct classfile *file = walk.current->file;
        for (const struct member *method = file->methods;
             method < file->methods + file->method_count; method++) {
            if (!(method->flags & ACC_ABSTRACT) || implements(maker->file, constant, method))
                continue;
            if (find_inherited(type, member_key_of(&walk.current->methods, method)) != method)
                continue;
            struct member_ref target = link_member_ref(walk.current, method);
            struct site *gap = survey_new_site(
                linker, SITE_GAP, type,
                link_fault_new(linker, LINK_ABSTRACT_METHOD, target,
                               "a lambda in %s does not implement %s", link_show(linker, maker),
                               classfile_show_member(linker->arena, target)));
            gap->entry = maker->loaded->entry;
            gap->node.holder = walk.current;
            gap->node.method = method;
            gap->next = gaps;
            g_ptr_array_add(survey->sites, gaps = gap);
        }
    }
    return gaps;
}
