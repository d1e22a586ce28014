#include "webapp/descriptor/xml.h"

#include <expat.h>
#include <glib.h>

struct reader {
    XML_Parser parser;
    struct arena *arena;
    struct text_list jvm_options;
    struct xml_node *root, *open[XML_DEPTH_LIMIT];
    size_t depth;
    GString *text; /* since the last tag */
    const char *public_id;
    const char *refusal;
    const char *declared_encoding;
    unsigned lines_skipped;
};

static const char *no_attributes[] = {NULL};

struct xml_node *xml_add(struct arena *arena, struct xml_node *parent, const char *name,
                         const char *text) {
    struct xml_node *node = ARENA_NEW(arena, struct xml_node);
    *node = (struct xml_node){.name = name, .text = text ? text : "", .attributes = no_attributes};
    if (parent) {
        *(parent->last_child ? &parent->last_child->next : &parent->children) = node;
        parent->last_child = node;
    }
    return node;
}

const struct xml_node *xml_seek(const struct xml_node *node, const char *name) {
    while (node && strcmp(node->name, name) != 0)
        node = node->next;
    return node;
}

const struct xml_node *xml_child(const struct xml_node *node, const char *name) {
    return node ? xml_seek(node->children, name) : NULL;
}

const char *xml_text(const struct xml_node *node, const char *name) {
    const struct xml_node *child = xml_child(node, name);
    return child ? child->text : NULL;
}

const char *xml_attribute(const struct xml_node *node, const char *name) {
    for (const char **pair = node->attributes; *pair; pair += 2)
        if (strcmp(pair[0], name) == 0)
            return pair[1];
    return NULL;
}

/* The value for what stands between "${" and "}". Its data is NULL if there is none. */
static struct str property_value(const struct reader *reader, struct str reference) {
    const char *mark = memmem(reference.data, reference.len, ":-", 2);
    struct str name = mark ? str_slice(reference, 0, (size_t)(mark - reference.data)) : reference;
    for (size_t i = reader->jvm_options.count; i-- > 0;) {
        const char *option = reader->jvm_options.items[i];
        if (g_str_has_prefix(option, "-D") && strncmp(option + 2, name.data, name.len) == 0 &&
            option[2 + name.len] == '=')
            return str_from(option + 3 + name.len);
    }
    return mark ? str_slice(reference, name.len + 2, reference.len) : (struct str){0};
}

static const char *keep_text(const struct reader *reader, struct str text) {
    if (!memchr(text.data, '$', text.len))
        return arena_cstr(reader->arena, text);
    g_autoptr(GString) out = g_string_new(NULL);
    const char *at = text.data, *end = text.data + text.len, *open, *close;
    while ((open = memmem(at, (size_t)(end - at), "${", 2)) &&
           (close = memchr(open, '}', (size_t)(end - open)))) {
        struct str value = property_value(reader, (struct str){open + 2, close - open - 2});
        g_string_append_len(out, at, (value.data ? open : close + 1) - at);
        g_string_append_len(out, value.data, (gssize)value.len);
        at = close + 1;
    }
    return arena_strdup(reader->arena, g_string_append_len(out, at, end - at)->str);
}

static void refuse(struct reader *reader, const char *why) {
    reader->refusal = why;
    XML_StopParser(reader->parser, XML_FALSE);
}

static unsigned current_line(const struct reader *reader) {
    return (unsigned)XML_GetCurrentLineNumber(reader->parser) + reader->lines_skipped;
}

static void on_start(void *arg, const char *name, const char **attributes) {
    struct reader *reader = arg;
    if (reader->depth == XML_DEPTH_LIMIT) {
        refuse(reader, arena_printf(reader->arena, "elements nest over %d deep", XML_DEPTH_LIMIT));
        return;
    }
    const char *colon = strrchr(name, ':');
    struct xml_node *parent = reader->depth ? reader->open[reader->depth - 1] : NULL;
    struct xml_node *node =
        xml_add(reader->arena, parent, arena_strdup(reader->arena, colon ? colon + 1 : name), NULL);
    node->line = current_line(reader);
    size_t count = g_strv_length((char **)attributes);
    if (count || !parent)
        node->attributes = ARENA_ARRAY(reader->arena, const char *, count + 3);
    for (size_t i = 0; i < count; i++)
        node->attributes[i] = keep_text(reader, str_from(attributes[i]));
    if (!parent) {
        reader->root = node;
        node->attributes[count] = reader->public_id ? "DOCTYPE" : NULL;
        node->attributes[count + 1] = reader->public_id;
    }
    reader->open[reader->depth++] = node;
    g_string_truncate(reader->text, 0);
}

static void on_end(void *arg, const char *name G_GNUC_UNUSED) {
    struct reader *reader = arg;
    if (reader->refusal)
        return;
    struct xml_node *node = reader->open[--reader->depth];
    struct str text = str_trim((struct str){reader->text->str, reader->text->len});
    if (text.len)
        node->text = keep_text(reader, text);
    g_string_truncate(reader->text, 0);
}

static void on_text(void *arg, const char *text, int length) {
    g_string_append_len(((struct reader *)arg)->text, text, length);
}

static void on_doctype(void *arg, const char *name G_GNUC_UNUSED, const char *system G_GNUC_UNUSED,
                       const char *public_id, int has_subset G_GNUC_UNUSED) {
    struct reader *reader = arg;
    reader->public_id = arena_strdup(reader->arena, public_id);
}

/* Leaving an entity out could leave out a security constraint, so it is an error. */
static int on_external_entity(XML_Parser parser, const char *context G_GNUC_UNUSED,
                              const char *base G_GNUC_UNUSED, const char *system,
                              const char *public_id G_GNUC_UNUSED) {
    struct reader *reader = XML_GetUserData(parser);
    reader->refusal = arena_printf(
        reader->arena, "external entities are never read; put the text of '%s' here", system);
    return XML_STATUS_ERROR;
}

static void on_skipped_entity(void *arg, const char *name, int is_parameter) {
    struct reader *reader = arg;
    if (!is_parameter)
        refuse(reader, arena_printf(reader->arena, "the entity &%s; is not defined", name));
}

static int on_unknown_encoding(void *arg, const char *name, XML_Encoding *info G_GNUC_UNUSED) {
    struct reader *reader = arg;
    reader->declared_encoding = arena_strdup(reader->arena, name);
    return XML_STATUS_ERROR;
}

static const char *explain(const struct reader *reader, struct str text) {
    if (reader->refusal)
        return reader->refusal;
    enum XML_Error code = XML_GetErrorCode(reader->parser);
    XML_Index at = XML_GetCurrentByteIndex(reader->parser);
    if (code == XML_ERROR_INVALID_TOKEN && at >= 0 && (size_t)at < text.len &&
        (gint32)g_utf8_get_char_validated(text.data + at, (gssize)text.len - at) < 0)
        return "the text is not valid UTF-8; save the file as UTF-8, or name its encoding in "
               "<?xml version=\"1.0\" encoding=\"...\"?>";
    return XML_ErrorString(code);
}

/* With no `encoding`, the document's own declaration decides. */
static bool read_document(struct reader *reader, struct str text, const char *encoding,
                          struct error *err) {
    reader->lines_skipped = 0;
    for (; text.len && g_ascii_isspace(*text.data); text = str_slice(text, 1, text.len))
        reader->lines_skipped += *text.data == '\n';
    XML_Parser parser = reader->parser = XML_ParserCreate(encoding);
    XML_SetUserData(parser, reader);
    XML_SetElementHandler(parser, on_start, on_end);
    XML_SetCharacterDataHandler(parser, on_text);
    XML_SetStartDoctypeDeclHandler(parser, on_doctype);
    XML_SetExternalEntityRefHandler(parser, on_external_entity);
    XML_SetSkippedEntityHandler(parser, on_skipped_entity);
    XML_SetUnknownEncodingHandler(parser, on_unknown_encoding, reader);
    bool parsed = XML_Parse(parser, text.data, (int)text.len, XML_TRUE) == XML_STATUS_OK ||
                  error_set(err, "line %u: %s", current_line(reader), explain(reader, text));
    XML_ParserFree(parser);
    return parsed;
}

static bool read_converted(struct reader *reader, struct str text, const char *encoding,
                           struct error *err) {
    gsize length;
    g_autoptr(GError) failure = NULL;
    g_autofree char *utf8 =
        g_convert(text.data, (gssize)text.len, "UTF-8", encoding, NULL, &length, &failure);
    if (!utf8)
        return error_set(err, "line 1: the file cannot be read in the encoding '%s'", encoding);
    return read_document(reader, (struct str){utf8, length}, "UTF-8", err);
}

/* A byte order mark outranks the declaration, which editors leave as it was when they convert. */
static bool read_any_encoding(struct reader *reader, struct str text, struct error *err) {
    if (str_starts_with(text, STR("\xef\xbb\xbf")))
        return read_document(reader, str_slice(text, 3, text.len), "UTF-8", err);
    if (str_starts_with(text, STR("\xff\xfe\0\0")) || str_starts_with(text, STR("\0\0\xfe\xff")))
        return read_converted(reader, text, "UTF-32", err);
    if (str_starts_with(text, STR("\xff\xfe")) || str_starts_with(text, STR("\xfe\xff")))
        return read_converted(reader, text, "UTF-16", err);
    if (text.len >= 2 && (!text.data[0] || !text.data[1]))
        return read_converted(reader, text, text.data[0] ? "UTF-16LE" : "UTF-16BE", err);
    return read_document(reader, text, NULL, err) ||
           (reader->declared_encoding &&
            read_converted(reader, text, reader->declared_encoding, err));
}

struct xml_node *xml_parse(struct arena *arena, struct bytes document, struct text_list jvm_options,
                           struct error *err) {
    if (document.len > XML_SIZE_LIMIT) {
        error_set(err, "line 1: a descriptor may hold at most %d MiB", XML_SIZE_LIMIT >> 20);
        return NULL;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    struct reader reader = {.arena = arena, .jvm_options = jvm_options, .text = text};
    return read_any_encoding(&reader, str_from_bytes(document), err) ? reader.root : NULL;
}
