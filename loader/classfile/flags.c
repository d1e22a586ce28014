/* Which access flags go together (JVMS 4.1, 4.5, 4.6). HotSpot is laxer with old versions. */
#include "classfile/parser.h"

enum {
    VISIBILITY = ACC_PUBLIC | ACC_PRIVATE | ACC_PROTECTED,
    CLASS_FLAGS = VISIBILITY | ACC_STATIC | ACC_FINAL | ACC_SUPER | ACC_INTERFACE | ACC_ABSTRACT |
                  ACC_SYNTHETIC | ACC_ANNOTATION | ACC_ENUM,
    FIELD_FLAGS = VISIBILITY | ACC_STATIC | ACC_FINAL | ACC_VOLATILE | ACC_TRANSIENT |
                  ACC_SYNTHETIC | ACC_ENUM,
    METHOD_FLAGS = VISIBILITY | ACC_STATIC | ACC_FINAL | ACC_SYNCHRONIZED | ACC_BRIDGE |
                   ACC_VARARGS | ACC_NATIVE | ACC_ABSTRACT | ACC_STRICT | ACC_SYNTHETIC,
};

struct flag_rule {
    unsigned required, forbidden;
};

static bool obey(struct parser *p, unsigned flags, struct flag_rule rule, const char *what) {
    if (rule.required & ~flags)
        return parser_fail(p, "illegal %s flags 0x%04x: 0x%04x must be set", what, flags,
                           rule.required & ~flags);
    if (rule.forbidden & flags)
        return parser_fail(p, "illegal %s flags 0x%04x: 0x%04x does not go with the rest", what,
                           flags, rule.forbidden & flags);
    return true;
}

static unsigned since(const struct parser *p, unsigned version, unsigned flags) {
    return p->file->major >= version ? flags : 0;
}

/* All visibilities but the first that is set. */
static unsigned other_visibilities(unsigned flags) {
    return flags & VISIBILITY & (flags - 1);
}

bool check_class_flags(struct parser *p, uint16_t *flags) {
    if (*flags & since(p, JAVA_9, ACC_MODULE)) {
        parser_fail(p, "ACC_MODULE is set: this describes a module, not a class");
        p->err->kind = "NoClassDefFoundError";
        return false;
    }
    *flags &= CLASS_FLAGS;
    struct flag_rule rule = {0, since(p, JAVA_5, ACC_ANNOTATION)};
    if (*flags & ACC_INTERFACE) {
        if (p->file->major < JAVA_6)
            *flags |= ACC_ABSTRACT;
        rule = (struct flag_rule){ACC_ABSTRACT, since(p, JAVA_5, ACC_SUPER | ACC_ENUM)};
    }
    if (*flags & ACC_ABSTRACT)
        rule.forbidden |= ACC_FINAL;
    return obey(p, *flags, rule, "class");
}

bool check_field_flags(struct parser *p, uint16_t *flags) {
    *flags &= FIELD_FLAGS;
    struct flag_rule rule = {0, other_visibilities(*flags)};
    if (*flags & ACC_FINAL)
        rule.forbidden |= ACC_VOLATILE;
    if (p->file->flags & ACC_INTERFACE) {
        rule.required = ACC_PUBLIC | ACC_STATIC | ACC_FINAL;
        rule.forbidden |= ACC_TRANSIENT | since(p, JAVA_5, ACC_ENUM);
    }
    return obey(p, *flags, rule, "field");
}

static struct flag_rule method_rule(const struct parser *p, unsigned flags, bool constructor) {
    unsigned strict = p->file->major < JAVA_17 ? ACC_STRICT : 0;
    unsigned needs_body = ACC_STATIC | ACC_FINAL | ACC_NATIVE;
    unsigned not_abstract = needs_body | ACC_PRIVATE | since(p, JAVA_5, ACC_SYNCHRONIZED | strict);
    struct flag_rule rule = {0, other_visibilities(flags)};
    if (flags & ACC_ABSTRACT)
        rule.forbidden |= not_abstract;
    if (constructor)
        rule.forbidden |=
            needs_body | ACC_SYNCHRONIZED | ACC_ABSTRACT | since(p, JAVA_5, ACC_BRIDGE);
    if (!(p->file->flags & ACC_INTERFACE))
        return rule;
    if (p->file->major < JAVA_5)
        return (struct flag_rule){ACC_PUBLIC | ACC_ABSTRACT, needs_body};
    if (p->file->major < JAVA_8)
        return (struct flag_rule){ACC_PUBLIC | ACC_ABSTRACT, rule.forbidden};
    return (struct flag_rule){
        flags & ACC_PRIVATE ? 0 : ACC_PUBLIC,
        rule.forbidden | ACC_PROTECTED | ACC_FINAL | ACC_NATIVE | ACC_SYNCHRONIZED,
    };
}

bool check_method_flags(struct parser *p, struct str name, uint16_t *flags) {
    if (str_equal(name, STR("<clinit>"))) {
        bool legal = obey(p, *flags, (struct flag_rule){since(p, JAVA_7, ACC_STATIC), 0}, "method");
        *flags = ACC_STATIC;
        return legal;
    }
    *flags &= METHOD_FLAGS;
    bool constructor = str_equal(name, STR("<init>"));
    if (constructor && p->file->flags & ACC_INTERFACE)
        return parser_fail(p, "an interface cannot have a constructor");
    return obey(p, *flags, method_rule(p, *flags, constructor), "method");
}
