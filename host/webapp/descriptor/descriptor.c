/* The children of <web-app> and <web-fragment>: who reads each, and the simple ones. */
#include "log/log.h"
#include "webapp/descriptor/merge.h"

int descriptor_version(const struct xml_node *root) {
    const char *version = xml_attribute(root, "version");
    const char *doctype = xml_attribute(root, "DOCTYPE");
    if (!version && doctype && (version = strstr(doctype, "Web Application ")))
        version += strlen("Web Application ");
    struct str text = str_trim(str_from(version));
    if (text.len < 3 || !g_ascii_isdigit(text.data[0]) || !g_ascii_isdigit(text.data[2]))
        return 0;
    return (text.data[0] - '0') * 10 + text.data[2] - '0';
}

/* Tomcat scans whatever the version, and apps with an old web.xml have come to rely on it. */
bool descriptor_is_complete(const struct xml_node *root) {
    struct str value = str_trim(str_from(root ? xml_attribute(root, "metadata-complete") : NULL));
    return str_equal_nocase(value, STR("true")) || str_equal(value, STR("1"));
}

static void read_context_param(struct merge *merge, const struct xml_node *node) {
    merge_param(merge, node->name, merge->app->params, node, "param-name", "param-value");
}

static void read_listener(struct merge *merge, const struct xml_node *node) {
    merge_member(merge, node->name, merge->app->listeners,
                 merge_required(merge, node, "listener-class"));
}

static void read_mime_mapping(struct merge *merge, const struct xml_node *node) {
    merge_required(merge, node, "mime-type");
    merge_param(merge, node->name, merge->app->mime_types, node, "extension", "mime-type");
}

static void read_welcome_files(struct merge *merge, const struct xml_node *node) {
    if (xml_child(node, "welcome-file"))
        merge_claim(merge, "the", node->name)->item = merge->app->welcome_files;
    XML_EACH (file, node, "welcome-file")
        merge_member(merge, file->name, merge->app->welcome_files,
                     file->text + strspn(file->text, "/"));
}

static void read_error_page(struct merge *merge, const struct xml_node *node) {
    const char *code = xml_text(node, "error-code");
    const char *exception = xml_text(node, "exception-type");
    guint64 status = 0;
    if (code && !g_ascii_string_to_unsigned(code, 10, 100, 999, &status, NULL))
        merge_fail(merge, node, "<error-code> must be an HTTP status, not '%s'", code);
    const char *location = merge_required(merge, node, "location");
    if (merge->failed)
        return;
    const char *subject = exception ? exception : code ? code : "for other errors";
    struct claim *claim = merge_offer(merge, node->name, subject, xml_child(node, "location"));
    if (!claim)
        return;
    if (!claim->item) {
        claim->item = ARENA_NEW(merge->app->arena, struct error_page);
        g_ptr_array_add(merge->app->error_pages, claim->item);
    }
    *(struct error_page *)claim->item = (struct error_page){
        (int)status, arena_strdup(merge->app->arena, exception), merge_path(merge, location)};
}

static void read_locale_encodings(struct merge *merge, const struct xml_node *node) {
    XML_EACH (mapping, node, "locale-encoding-mapping")
        merge_param(merge, mapping->name, merge->app->locale_encodings, mapping, "locale",
                    "encoding");
}

static void read_security_role(struct merge *merge, const struct xml_node *node) {
    merge_member(merge, node->name, merge->app->roles, merge_required(merge, node, "role-name"));
}

static void read_deny_uncovered(struct merge *merge, const struct xml_node *node G_GNUC_UNUSED) {
    merge->app->deny_uncovered_methods = true;
}

static void read_lifecycle_callback(struct merge *merge, const struct xml_node *node) {
    bool after = strcmp(node->name, "post-construct") == 0;
    merge_required(merge, node, "lifecycle-callback-method");
    merge_param(merge, node->name, after ? merge->app->post_construct : merge->app->pre_destroy,
                node, "lifecycle-callback-class", "lifecycle-callback-method");
}

static const struct {
    const char *name;
    void (*read)(struct merge *, const struct xml_node *);
} readers[] = {
    {"servlet", read_servlet},
    {"servlet-mapping", read_servlet_mapping},
    {"filter", read_filter},
    {"filter-mapping", read_filter_mapping},
    {"context-param", read_context_param},
    {"listener", read_listener},
    {"session-config", read_session_config},
    {"mime-mapping", read_mime_mapping},
    {"welcome-file-list", read_welcome_files},
    {"error-page", read_error_page},
    {"locale-encoding-mapping-list", read_locale_encodings},
    {"jsp-config", read_jsp_config},
    {"taglib", read_taglib},
    {"security-constraint", read_security_constraint},
    {"login-config", read_login_config},
    {"security-role", read_security_role},
    {"deny-uncovered-http-methods", read_deny_uncovered},
    {"env-entry", read_env_entry},
    {"resource-ref", read_reference},
    {"resource-env-ref", read_reference},
    {"ejb-ref", read_reference},
    {"ejb-local-ref", read_reference},
    {"service-ref", read_reference},
    {"message-destination-ref", read_reference},
    {"persistence-context-ref", read_reference},
    {"persistence-unit-ref", read_reference},
    {"data-source", read_data_source},
    {"post-construct", read_lifecycle_callback},
    {"pre-destroy", read_lifecycle_callback},
};

/* Read with the root, or by the ordering, or meant only for tools. */
static const char *const read_elsewhere[] = {"display-name",
                                             "distributable",
                                             "request-character-encoding",
                                             "response-character-encoding",
                                             "absolute-ordering",
                                             "ordering",
                                             "name",
                                             "description",
                                             "icon",
                                             "module-name",
                                             "default-context-path",
                                             NULL};

static void read_element(struct merge *merge, const struct xml_node *node) {
    for (size_t i = 0; i < G_N_ELEMENTS(readers); i++) {
        if (strcmp(node->name, readers[i].name) == 0) {
            readers[i].read(merge, node);
            return;
        }
        if (g_ascii_strcasecmp(node->name, readers[i].name) == 0) {
            merge_fail(merge, node, "<%s> must be spelt <%s>", node->name, readers[i].name);
            return;
        }
    }
    if (!g_strv_contains(read_elsewhere, node->name))
        log_warning(merge->app->spec.name, "%s: line %u: <%s> is not honoured",
                    merge->current->source, node->line, node->name);
}

static void read_root(struct merge *merge, const struct xml_node *root) {
    struct webapp *app = merge->app;
    bool is_main = merge->current->is_main;
    const char *expected = is_main ? "web-app" : "web-fragment";
    if (strcmp(root->name, expected) != 0)
        merge_fail(merge, root, "the root must be <%s>, not <%s>", expected, root->name);
    app->distributable = xml_child(root, "distributable") && (is_main || app->distributable);
    merge_text(merge, "the", root, "request-character-encoding", &app->request_encoding);
    merge_text(merge, "the", root, "response-character-encoding", &app->response_encoding);
    if (!is_main)
        return;
    merge_text(merge, "the", root, "display-name", &app->display_name);
    int version = descriptor_version(root);
    if (version) {
        app->major_version = version / 10;
        app->minor_version = version % 10;
    }
}

bool merge_descriptor(struct merge *merge, const struct descriptor *descriptor, struct error *err) {
    merge->current = descriptor;
    merge->err = err;
    bool was_distributable = merge->app->distributable;
    if (!descriptor->is_annotation)
        read_root(merge, descriptor->root);
    if (was_distributable && !merge->app->distributable)
        log_warning(merge->app->spec.name, "%s lacks <distributable/>, so the app is not either",
                    descriptor->source);
    for (const struct xml_node *node = descriptor->root->children; node && !merge->failed;
         node = node->next)
        read_element(merge, node);
    return !merge->failed;
}

bool merge_finish(struct merge *merge, struct error *err) {
    GHashTableIter unproven;
    void *fault;
    g_hash_table_iter_init(&unproven, merge->unproven);
    if (g_hash_table_iter_next(&unproven, NULL, &fault))
        return error_set(err, "%s", (const char *)fault);
    if (!merge_claim(merge, "the", "welcome-file-list")->item) {
        g_ptr_array_add(merge->app->welcome_files, "index.html");
        g_ptr_array_add(merge->app->welcome_files, "index.htm");
        g_ptr_array_add(merge->app->welcome_files, "index.jsp");
    }
    return true;
}
