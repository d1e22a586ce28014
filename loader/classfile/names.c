/* The text in a class file: its encoding, and what makes a name or a descriptor (JVMS 4.2, 4.3).
 * One pass over each text notes its traits, so that most later checks are a test of one bit. */
#include <glib.h>

#include "classfile/parser.h"

enum trait {
    HAS_MULTIBYTE = 1, /* or a NUL, which is never legal */
    HAS_RESERVED = 2,  /* . ; [ */
    HAS_SLASH = 4,
    HAS_ANGLE = 8,
    IS_CLASS_NAME = 16,
    IS_FIELD_DESCRIPTOR = 32,
    IS_METHOD_DESCRIPTOR = 64,
    IS_IDENTIFIER = 128,
};

enum { DIMENSION_LIMIT = 255 };

static const uint8_t byte_traits[256] = {
    [0] = HAS_MULTIBYTE,  [128 ... 255] = HAS_MULTIBYTE,
    ['.'] = HAS_RESERVED, [';'] = HAS_RESERVED,
    ['['] = HAS_RESERVED, ['/'] = HAS_SLASH,
    ['<'] = HAS_ANGLE,    ['>'] = HAS_ANGLE,
};

static bool is_modified_utf8(const uint8_t *at, size_t length, bool overlong_allowed) {
    for (const uint8_t *end = at + length; at < end;) {
        size_t size = *at < 0x80 ? 1 : *at >> 5 == 6 ? 2 : *at >> 4 == 14 ? 3 : 0;
        if (!*at || !size || size > (size_t)(end - at))
            return false;
        unsigned unit = *at++ & (0x7f >> size);
        for (size_t i = 1; i < size; i++) {
            if (*at >> 6 != 2)
                return false;
            unit = unit << 6 | (*at++ & 0x3f);
        }
        bool overlong = size == 2 ? unit && unit < 0x80 : size == 3 && unit < 0x800;
        if (overlong && !overlong_allowed)
            return false;
    }
    return true;
}

bool check_encoding(struct parser *p, size_t index) {
    struct constant *text = &p->constants[index];
    const uint8_t *at = text->data, *end = at + text->first;
    uint8_t traits = 0;
    for (; end - at >= 4; at += 4)
        traits |= byte_traits[at[0]] | byte_traits[at[1]] | byte_traits[at[2]] | byte_traits[at[3]];
    while (at < end)
        traits |= byte_traits[*at++];
    text->traits = traits;
    if (traits & HAS_MULTIBYTE &&
        !is_modified_utf8(text->data, text->first, p->file->major < JAVA_1_4))
        return parser_fail(p, "constant #%zu is not modified UTF-8", index);
    return true;
}

/* Character.isJavaIdentifierStart and isJavaIdentifierPart. */
static bool is_identifier_character(gunichar c, bool first) {
    switch (g_unichar_type(c)) {
    case G_UNICODE_LOWERCASE_LETTER:
    case G_UNICODE_UPPERCASE_LETTER:
    case G_UNICODE_TITLECASE_LETTER:
    case G_UNICODE_MODIFIER_LETTER:
    case G_UNICODE_OTHER_LETTER:
    case G_UNICODE_LETTER_NUMBER:
    case G_UNICODE_CURRENCY_SYMBOL:
    case G_UNICODE_CONNECT_PUNCTUATION:
        return true;
    case G_UNICODE_DECIMAL_NUMBER:
    case G_UNICODE_SPACING_MARK:
    case G_UNICODE_NON_SPACING_MARK:
    case G_UNICODE_FORMAT:
        return !first;
    case G_UNICODE_CONTROL:
        return !first && (c <= 8 || (c >= 0x0e && c <= 0x1b) || c >= 0x7f);
    default:
        return false;
    }
}

/* Before Java 5 a name is a Java identifier; a class's may hold slashes, though not two in a row.
 */
static bool is_old_name(struct str name, bool slashes) {
    bool after_slash = false;
    for (struct str rest = name; rest.len;) {
        bool first = rest.len == name.len;
        char byte = rest.data[0];
        if (byte & 0x80) {
            if (!is_identifier_character(text_next_character(&rest), first))
                return false;
        } else {
            rest = str_slice(rest, 1, rest.len);
            if (!g_ascii_isalpha(byte) && byte != '_' && byte != '$' &&
                !(byte == '/' ? slashes && !after_slash : g_ascii_isdigit(byte) && !first))
                return false;
        }
        after_slash = byte == '/';
    }
    return name.len > 0;
}

static bool is_class_name(const struct parser *p, struct str name) {
    if (p->file->major < JAVA_5)
        return is_old_name(name, true);
    unsigned previous = HAS_SLASH, faults = 0;
    for (size_t i = 0; i < name.len; i++) {
        unsigned traits = byte_traits[(uint8_t)name.data[i]];
        faults |= traits & (HAS_RESERVED | (previous & HAS_SLASH));
        previous = traits;
    }
    return !faults && previous != HAS_SLASH;
}

/* The length of the field type at the front of `text`, or 0 if there is none. */
static size_t type_length(const struct parser *p, struct str text) {
    size_t at = 0;
    while (at < text.len && text.data[at] == '[')
        at++;
    if (at == text.len || at > DIMENSION_LIMIT)
        return 0;
    switch (text.data[at++]) {
    case 'B':
    case 'C':
    case 'D':
    case 'F':
    case 'I':
    case 'J':
    case 'S':
    case 'Z':
        return at;
    case 'L': {
        const char *semicolon = memchr(text.data + at, ';', text.len - at);
        size_t end = semicolon ? (size_t)(semicolon - text.data) : at;
        return is_class_name(p, str_slice(text, at, end)) ? end + 1 : 0;
    }
    default:
        return 0;
    }
}

static bool is_field_descriptor(const struct parser *p, struct str text) {
    return text.len && type_length(p, text) == text.len;
}

static bool judge(struct parser *p, size_t index, bool legal, enum trait trait, const char *what) {
    if (!legal)
        return parser_fail(p, "illegal %s %s in constant #%zu", what, parser_quote(p, index),
                           index);
    p->constants[index].traits |= trait;
    return true;
}

bool check_class_name(struct parser *p, size_t index) {
    if (p->constants[index].traits & IS_CLASS_NAME)
        return true;
    struct str name = classfile_utf8(p->file, index);
    bool legal =
        str_starts_with(name, STR("[")) ? is_field_descriptor(p, name) : is_class_name(p, name);
    if (p->file->release >= 25 && str_ends_with(name, STR("/")))
        legal = false; /* earlier releases let an old class's name end so */
    return judge(p, index, legal, IS_CLASS_NAME, "class name");
}

static bool check_member_name(struct parser *p, size_t index, unsigned banned, const char *what) {
    const struct constant *name = &p->constants[index];
    if (p->file->major >= JAVA_5)
        return judge(p, index, name->first && !(name->traits & banned), 0, what);
    return name->traits & IS_IDENTIFIER ||
           judge(p, index, is_old_name(classfile_utf8(p->file, index), false), IS_IDENTIFIER, what);
}

bool check_field_name(struct parser *p, size_t index) {
    return check_member_name(p, index, HAS_RESERVED | HAS_SLASH, "field name");
}

bool check_method_name(struct parser *p, size_t index) {
    struct str name = classfile_utf8(p->file, index);
    return str_equal(name, STR("<init>")) || str_equal(name, STR("<clinit>")) ||
           check_member_name(p, index, HAS_RESERVED | HAS_SLASH | HAS_ANGLE, "method name");
}

bool check_field_descriptor(struct parser *p, size_t index) {
    return p->constants[index].traits & IS_FIELD_DESCRIPTOR ||
           judge(p, index, is_field_descriptor(p, classfile_utf8(p->file, index)),
                 IS_FIELD_DESCRIPTOR, "field descriptor");
}

static bool is_method_descriptor(const struct parser *p, struct str rest, uint16_t *slots) {
    if (!str_starts_with(rest, STR("(")))
        return false;
    size_t count = 0, length = 1;
    do {
        count += rest.data[0] == 'J' || rest.data[0] == 'D' ? 2 : rest.data[0] != '(';
        rest = str_slice(rest, length, rest.len);
    } while ((length = type_length(p, rest)));
    *slots = MIN(count, UINT16_MAX);
    return str_equal(rest, STR(")V")) || (str_starts_with(rest, STR(")")) &&
                                          is_field_descriptor(p, str_slice(rest, 1, rest.len)));
}

bool check_method_descriptor(struct parser *p, size_t index) {
    struct constant *text = &p->constants[index];
    return text->traits & IS_METHOD_DESCRIPTOR ||
           judge(p, index, is_method_descriptor(p, classfile_utf8(p->file, index), &text->second),
                 IS_METHOD_DESCRIPTOR, "method descriptor");
}

bool check_initializer_descriptor(struct parser *p, size_t name_index, size_t descriptor_index) {
    struct str name = classfile_utf8(p->file, name_index);
    if (name.data[0] != '<')
        return true;
    struct str descriptor = classfile_utf8(p->file, descriptor_index);
    bool takes_nothing = p->file->major >= JAVA_7 && str_equal(name, STR("<clinit>"));
    if (takes_nothing ? str_equal(descriptor, STR("()V")) : str_ends_with(descriptor, STR("V")))
        return true;
    return parser_fail(p, "%.*s cannot have the descriptor %s", STR_ARG(name),
                       parser_quote(p, descriptor_index));
}
