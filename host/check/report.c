#include "check/report.h"

#include "json/text.h"

enum { FIRST_ERRORS = 3, BRIEF_LINES_PER_JAR = 5 };

struct stored_report {
    struct check_report report;
    char *json; /* as text, which takes a fraction of the tree's memory */
};

static json_t *finding_to_json(const struct finding *finding) {
    json_t *path = json_array();
    for (size_t i = 0; i < finding->path_length; i++)
        json_array_append_new(path, json_printable(finding->path[i]));
    return json_pack("{ss ss so so so so so so so ss sI sb}",             //
                     "severity", severity_name(finding->severity),        //
                     "error", finding->error,                             //
                     "from", json_printable(finding->from),               //
                     "target", json_printable(finding->target),           //
                     "message", json_printable(finding->message),         //
                     "from_jar", json_printable(finding->from_jar),       //
                     "target_jar", json_printable(finding->target_jar),   //
                     "fitting_jar", json_printable(finding->fitting_jar), //
                     "path", path,                                        //
                     "reach", reach_name(finding->reach),                 //
                     "count", (json_int_t)finding->count,                 //
                     "accepted", finding->accepted);
}

json_t *report_to_json(const struct findings *findings) {
    json_int_t counts[SEVERITY_COUNT] = {0};
    json_t *list = json_array();
    for (size_t i = 0; i < findings->count; i++) {
        counts[findings->items[i].severity]++;
        if (i < REPORT_FINDINGS_LIMIT)
            json_array_append_new(list, finding_to_json(&findings->items[i]));
    }
    return json_pack("{sI sI sI sI so}", "classes", (json_int_t)findings->classes, "errors",
                     counts[SEVERITY_ERROR], "warnings", counts[SEVERITY_WARNING], "infos",
                     counts[SEVERITY_INFO], "findings", list);
}

/* "" for null. */
static const char *text_at(const json_t *finding, const char *key) {
    const char *text = json_string_value(json_object_get(finding, key));
    return text ? text : "";
}

static size_t count_at(const json_t *object, const char *key) {
    return (size_t)json_integer_value(json_object_get(object, key));
}

static const char *plural(size_t count) {
    return count == 1 ? "" : "s";
}

static char *list_first_errors(const json_t *findings, size_t errors) {
    GString *lines = g_string_new(NULL);
    for (size_t i = 0; i < MIN(errors, FIRST_ERRORS); i++) {
        const json_t *finding = json_array_get(findings, i);
        g_string_append_printf(lines, "%s%s in %s", i ? "\n" : "", text_at(finding, "error"),
                               text_at(finding, "from"));
        if (*text_at(finding, "from_jar"))
            g_string_append_printf(lines, " (%s)", text_at(finding, "from_jar"));
        g_string_append_printf(lines, ": %s", text_at(finding, "message"));
        if (*text_at(finding, "fitting_jar"))
            g_string_append_printf(lines, "; the copy in %s would fit, but %s wins",
                                   text_at(finding, "fitting_jar"), text_at(finding, "target_jar"));
    }
    if (errors > FIRST_ERRORS)
        g_string_append_printf(lines, "\nand %zu more", errors - FIRST_ERRORS);
    return g_string_free(lines, false);
}

struct check_report *report_new(const json_t *json, bool cached) {
    const json_t *findings = json_object_get(json, "findings");
    if (!json_is_array(findings) || !json_is_integer(json_object_get(json, "errors")))
        return NULL;
    size_t errors = count_at(json, "errors"), warnings = count_at(json, "warnings");
    size_t infos = count_at(json, "infos"), classes = count_at(json, "classes");
    struct stored_report *stored = g_new(struct stored_report, 1);
    stored->json = json_dumps(json, JSON_COMPACT);
    stored->report = (struct check_report){
        .errors = errors,
        .warnings = warnings,
        .infos = infos,
        .cached = cached,
        .summary = g_strdup_printf("%zu error%s, %zu warning%s and %zu note%s in %zu class%s",
                                   errors, plural(errors), warnings, plural(warnings), infos,
                                   plural(infos), classes, classes == 1 ? "" : "es"),
        .first_errors = list_first_errors(findings, errors),
    };
    return &stored->report;
}

void check_report_free(struct check_report *report) {
    if (!report)
        return;
    struct stored_report *stored = (struct stored_report *)report;
    free(stored->json);
    g_free((char *)report->summary);
    g_free((char *)report->first_errors);
    g_free(stored);
}

json_t *check_report_json(const struct check_report *report) {
    return json_loads(((const struct stored_report *)report)->json, 0, NULL);
}

static void print_line(FILE *out, const char *label, const char *text) {
    if (*text)
        fprintf(out, "    %-9s %s\n", label, text);
}

static void print_finding(FILE *out, const json_t *finding, bool in_full) {
    fprintf(out, "  %s: %s", text_at(finding, "error"), text_at(finding, "message"));
    fputs(json_is_true(json_object_get(finding, "accepted")) ? " (accepted)\n" : "\n", out);
    if (!in_full || g_str_has_suffix(text_at(finding, "error"), "Class"))
        return; /* the message of a report about copies says it all */
    size_t others = count_at(finding, "count") - 1;
    fprintf(out, "    %-9s %s", "from", text_at(finding, "from"));
    if (others)
        fprintf(out, " (and %zu more place%s)", others, plural(others));
    fputc('\n', out);
    print_line(out, "target", text_at(finding, "target"));
    print_line(out, "found in", text_at(finding, "target_jar"));
    if (*text_at(finding, "fitting_jar"))
        fprintf(out, "    %-9s the shadowed copy in %s\n", "would fit",
                text_at(finding, "fitting_jar"));
    print_line(out, "reach", text_at(finding, "reach"));
    const json_t *path = json_object_get(finding, "path");
    for (size_t i = 0; i < json_array_size(path); i++)
        print_line(out, i ? "" : "path", json_string_value(json_array_get(path, i)));
}

static bool same_section(const json_t *a, const json_t *b) {
    return g_str_equal(text_at(a, "severity"), text_at(b, "severity")) &&
           g_str_equal(text_at(a, "from_jar"), text_at(b, "from_jar"));
}

void report_print(FILE *out, const struct check_report *report, bool all) {
    static const char *const titles[] = {"Errors", "Warnings", "Notes"};
    json_t *json = check_report_json(report);
    const json_t *findings = json_object_get(json, "findings");
    size_t listed = json_array_size(findings);
    size_t shown = all ? listed : MIN(listed, report->errors + report->warnings);
    for (size_t start = 0, end = 0; start < shown; start = end) {
        const json_t *first = json_array_get(findings, start);
        while (end < shown && same_section(first, json_array_get(findings, end)))
            end++;
        int severity = (start >= report->errors) + (start >= report->errors + report->warnings);
        const char *jar = text_at(first, "from_jar");
        fprintf(out, "%s in %s\n", titles[severity], *jar ? jar : "the app's declarations");
        bool in_full = all || severity == SEVERITY_ERROR;
        size_t stop = in_full ? end : MIN(end, start + BRIEF_LINES_PER_JAR);
        for (size_t i = start; i < stop; i++)
            print_finding(out, json_array_get(findings, i), in_full);
        if (stop < end)
            fprintf(out, "  and %zu more\n", end - stop);
        fputc('\n', out);
    }
    if (listed < report->errors + report->warnings + report->infos)
        fprintf(out, "Only the first %zu findings are listed.\n", listed);
    fprintf(out, "%s%s\n", report->summary,
            !all && report->warnings + report->infos ? " (--all shows each in full)" : "");
    json_decref(json);
}
