/* Descriptors taken apart, and names as people write them. */
#include "hostel/classfile.h"

#include <glib.h>

#include "classfile/reader.h"

static size_t dimensions_of(struct str type) {
    size_t count = 0;
    while (count < type.len && type.data[count] == '[')
        count++;
    return count;
}

struct str descriptor_next(struct str *rest) {
    size_t end = dimensions_of(*rest);
    if (end < rest->len && rest->data[end++] == 'L') {
        const char *semicolon = memchr(rest->data + end, ';', rest->len - end);
        end = semicolon ? (size_t)(semicolon - rest->data) + 1 : rest->len;
    }
    struct str type = str_slice(*rest, 0, end);
    *rest = str_slice(*rest, end, rest->len);
    return type;
}

/* A class name may hold ")", so the end of the parameters is found by walking them. */
struct str descriptor_parameters(struct str method_descriptor) {
    struct str rest = str_slice(method_descriptor, 1, method_descriptor.len);
    while (rest.len && rest.data[0] != ')')
        descriptor_next(&rest);
    return str_slice(method_descriptor, 1, method_descriptor.len - rest.len);
}

struct str descriptor_result(struct str method_descriptor) {
    size_t start = descriptor_parameters(method_descriptor).len + 2;
    return str_slice(method_descriptor, MIN(start, method_descriptor.len), method_descriptor.len);
}

struct str descriptor_class(struct str type) {
    size_t start = dimensions_of(type);
    if (type.len < start + 2 || type.data[start] != 'L')
        return (struct str){0};
    return str_slice(type, start + 1, type.len - 1);
}

enum { REPLACEMENT = 0xfffd };

/* Takes one UTF-16 unit off the front of `rest`, which is not empty. */
static gunichar next_unit(struct str *rest) {
    const uint8_t *at = (const uint8_t *)rest->data;
    size_t size = at[0] >> 5 == 6 ? 2 : at[0] >> 4 == 14 ? 3 : 1;
    gunichar unit = size > 1 ? at[0] & (0x7f >> size) : at[0] < 0x80 ? at[0] : REPLACEMENT;
    for (size_t i = 1; i < size; i++) {
        if (i == rest->len || at[i] >> 6 != 2) {
            unit = REPLACEMENT;
            size = i;
            break;
        }
        unit = unit << 6 | (at[i] & 0x3f);
    }
    *rest = str_slice(*rest, size, rest->len);
    return unit;
}

uint32_t text_next_character(struct str *rest) {
    gunichar unit = next_unit(rest);
    if (unit >> 10 == 0xd800 >> 10 && rest->len) {
        struct str after = *rest;
        gunichar low = next_unit(&after);
        if (low >> 10 == 0xdc00 >> 10) {
            *rest = after;
            return 0x10000 + ((unit & 0x3ff) << 10 | (low & 0x3ff));
        }
    }
    return unit;
}

static char *decode(struct arena *arena, struct str text, bool as_name) {
    size_t odd = 0;
    for (size_t i = 0; i < text.len; i++)
        odd += (uint8_t)text.data[i] < ' ' || (uint8_t)text.data[i] > '~';
    char *decoded = arena_buffer(arena, text.len + 2 * odd + 1), *end = decoded;
    while (text.len) {
        gunichar c = text_next_character(&text);
        if (!c || !g_unichar_validate(c))
            c = REPLACEMENT;
        if (as_name && c == '/')
            c = '.';
        if (as_name && odd && g_unichar_iscntrl(c))
            c = REPLACEMENT;
        if (c < 0x80)
            *end++ = (char)c;
        else
            end += g_unichar_to_utf8(c, end);
    }
    *end = '\0';
    return decoded;
}

char *classfile_decode(struct arena *arena, struct str text) {
    return decode(arena, text, false);
}

char *classfile_quote(struct arena *arena, struct str text, size_t limit) {
    static const char escapes[128] = {
        ['\n'] = 'n', ['\r'] = 'r', ['\t'] = 't', ['"'] = '"', ['\\'] = '\\'};
    g_autoptr(GString) quoted = g_string_new("\"");
    for (; text.len && limit; limit--) {
        gunichar c = text_next_character(&text);
        if (c < sizeof escapes && escapes[c])
            g_string_append_printf(quoted, "\\%c", escapes[c]);
        else if (c > UINT16_MAX || g_unichar_isprint(c))
            g_string_append_unichar(quoted, c);
        else
            g_string_append_printf(quoted, "\\u%04x", c);
    }
    return arena_printf(arena, "%s\"%s", quoted->str, text.len ? "..." : "");
}

char *classfile_show_type(struct arena *arena, struct str descriptor) {
    static const char *const primitives[256] = {
        ['B'] = "byte", ['C'] = "char",  ['D'] = "double", ['F'] = "float",   ['I'] = "int",
        ['J'] = "long", ['S'] = "short", ['V'] = "void",   ['Z'] = "boolean",
    };
    size_t dimensions = dimensions_of(descriptor);
    struct str class = descriptor_class(descriptor);
    const char *element = NULL;
    if (class.data)
        element = decode(arena, class, true);
    else if (descriptor.len == dimensions + 1)
        element = primitives[(uint8_t)descriptor.data[dimensions]];
    if (!element)
        return decode(arena, descriptor, true);
    char *text = arena_buffer(arena, strlen(element) + 2 * dimensions + 1);
    char *end = stpcpy(text, element);
    while (dimensions--)
        end = stpcpy(end, "[]");
    return text;
}

char *classfile_show_class(struct arena *arena, struct str name) {
    return dimensions_of(name) ? classfile_show_type(arena, name) : decode(arena, name, true);
}

char *classfile_show_member(struct arena *arena, struct member_ref member) {
    bool method = str_starts_with(member.descriptor, STR("("));
    struct str type = method ? descriptor_result(member.descriptor) : member.descriptor;
    g_autoptr(GString) text = g_string_new(classfile_show_type(arena, type));
    g_string_append_c(text, ' ');
    if (member.owner.data)
        g_string_append_printf(text, "%s.", classfile_show_class(arena, member.owner));
    g_string_append(text, decode(arena, member.name, true));
    if (method) {
        g_string_append_c(text, '(');
        for (struct str rest = descriptor_parameters(member.descriptor); rest.len;) {
            g_string_append(text, classfile_show_type(arena, descriptor_next(&rest)));
            g_string_append(text, rest.len ? ", " : "");
        }
        g_string_append_c(text, ')');
    }
    return arena_strdup(arena, text->str);
}
