#include "bundle/clause.h"

struct scanner {
    struct arena *arena;
    const char *at;
    struct error *err;
};

static void skip_spaces(struct scanner *scanner) {
    while (g_ascii_isspace(*scanner->at))
        scanner->at++;
}

static char *take_quoted(struct scanner *scanner) {
    const char *start = scanner->at++;
    g_autoptr(GString) text = g_string_new(NULL);
    for (; *scanner->at != '"'; scanner->at++) {
        if (*scanner->at == '\\')
            scanner->at++;
        if (!*scanner->at) {
            error_set(scanner->err, "a quote is not closed at %.40s", start);
            return NULL;
        }
        g_string_append_c(text, *scanner->at);
    }
    scanner->at++;
    skip_spaces(scanner);
    return arena_strdup(scanner->arena, text->str);
}

static char *take_word(struct scanner *scanner, const char *enders) {
    skip_spaces(scanner);
    if (*scanner->at == '"')
        return take_quoted(scanner);
    struct str word = {scanner->at, strcspn(scanner->at, enders)};
    scanner->at += word.len;
    return arena_cstr(scanner->arena, str_trim(word));
}

/* "name:" makes a directive. In "name:Type" the type is dropped, since all compare as text. */
static struct parameter *take_parameter(struct scanner *scanner, char *name,
                                        const struct parameter *next) {
    struct parameter *parameter = ARENA_NEW(scanner->arena, struct parameter);
    char *colon = strchr(name, ':');
    parameter->is_directive = colon && !colon[1];
    if (colon)
        *colon = '\0';
    parameter->next = next;
    parameter->name = g_strchomp(name);
    scanner->at++;
    parameter->value = take_word(scanner, ";,");
    return parameter->value ? parameter : NULL;
}

static bool take_clause(struct scanner *scanner, GArray *clauses) {
    const char *start = scanner->at;
    size_t first = clauses->len;
    const struct parameter *parameters = NULL;
    for (size_t count = 0;; scanner->at++) {
        char *word = take_word(scanner, ";,=");
        if (!word)
            return false;
        if (*scanner->at == '=') {
            if (++count > CLAUSE_MAX_PARAMETERS)
                return error_set(scanner->err, "more parameters than the limit of %d in %.40s",
                                 CLAUSE_MAX_PARAMETERS, start);
            if (!(parameters = take_parameter(scanner, word, parameters)))
                return false;
        } else if (*word && parameters) {
            return error_set(scanner->err, "the name %s follows a parameter; is a comma missing?",
                             word);
        } else if (*word) {
            g_array_append_vals(clauses, &(struct clause){.name = word}, 1);
        }
        if (*scanner->at != ';')
            break;
    }
    if (*scanner->at && *scanner->at != ',')
        return error_set(scanner->err, "expected \";\" or \",\" at %.40s", scanner->at);
    if (parameters && clauses->len == first)
        return error_set(scanner->err, "a name is missing at %.40s", start);
    for (size_t i = first; i < clauses->len; i++)
        g_array_index(clauses, struct clause, i).parameters = parameters;
    return true;
}

bool clause_parse(struct arena *arena, const char *header, GArray *clauses, struct error *err) {
    struct scanner scanner = {arena, header ? header : "", err};
    while (take_clause(&scanner, clauses)) {
        if (!*scanner.at)
            return true;
        scanner.at++;
    }
    return false;
}

static const char *value_of(const struct parameter *parameter, const char *name,
                            bool is_directive) {
    for (; parameter; parameter = parameter->next)
        if (parameter->is_directive == is_directive && strcmp(parameter->name, name) == 0)
            return parameter->value;
    return NULL;
}

const char *clause_attribute(const struct parameter *parameters, const char *name) {
    return value_of(parameters, name, false);
}

const char *clause_directive(const struct parameter *parameters, const char *name) {
    return value_of(parameters, name, true);
}
