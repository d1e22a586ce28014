/* Tells a jakarta.servlet app from a javax.servlet one. Libraries often carry classes for both, so
 * the evidence is weighed from the strongest kind down, and the first kind that leans decides. */
#include "log/log.h"
#include "webapp/scan/scan.h"

struct votes {
    size_t count[2];
    GString *witnesses[2]; /* the first few, for a message */
};

enum { WITNESSES_NAMED = 5 };

static void vote(struct votes *votes, unsigned namespaces, const struct scanned_class *witness) {
    if (namespaces != 1u << NAMESPACE_JAKARTA && namespaces != 1u << NAMESPACE_JAVAX)
        return;
    size_t side = namespaces >> 1;
    if (votes->count[side]++ >= WITNESSES_NAMED || !votes->witnesses[side])
        return;
    const struct source *source = witness->entry->source;
    g_autofree char *name = g_strdelimit(g_strdup(witness->name), "/", '.');
    g_string_append_printf(votes->witnesses[side], "%s%s in %s",
                           votes->witnesses[side]->len ? ", " : "", name,
                           source->kind == SOURCE_FOLDER ? "WEB-INF/classes" : source->name);
}

/* The API that a class inherits from. The witness is the class that does so directly,
 * which is in the jar to blame. */
static unsigned inherited_api(struct scan *scan, const char *binary_name,
                              const struct scanned_class **witness) {
    GPtrArray *lineage = scan_lineage(scan, internal_name(scan->arena, binary_name));
    for (size_t i = 0; i < lineage->len; i++) {
        const struct scanned_class *type = lineage->pdata[i];
        unsigned namespaces = 0;
        NAMES_EACH (super, type->supertypes) {
            namespaces |= (unsigned)g_str_has_prefix(super, "jakarta/servlet/")
                          << NAMESPACE_JAKARTA;
            namespaces |= (unsigned)g_str_has_prefix(super, "javax/servlet/") << NAMESPACE_JAVAX;
        }
        if (namespaces) {
            *witness = type;
            return namespaces;
        }
    }
    return 0;
}

static void vote_for_class(struct scan *scan, struct votes *votes, const char *binary_name) {
    const struct scanned_class *witness = NULL;
    unsigned namespaces = inherited_api(scan, binary_name, &witness);
    vote(votes, namespaces, witness);
}

static void vote_for_declared(struct scan *scan, struct votes *votes, const struct xml_node *root) {
    for (const struct xml_node *node = root ? root->children : NULL; node; node = node->next)
        for (const struct xml_node *child = node->children; child; child = child->next)
            if (g_strv_contains(
                    (const char *[]){"servlet-class", "filter-class", "listener-class", NULL},
                    child->name))
                vote_for_class(scan, votes, child->text);
}

static void vote_for_annotated(struct scan *scan, struct votes *votes, size_t source_index) {
    GPtrArray *classes = scan_classes(scan, source_index);
    for (size_t i = 0; i < classes->len; i++) {
        const struct scanned_class *type = classes->pdata[i];
        unsigned namespaces = annotations_namespaces(type);
        const struct scanned_class *witness = NULL;
        vote(votes, namespaces, type);
        unsigned inherited = namespaces ? inherited_api(scan, type->name, &witness) : 0;
        if (inherited && inherited != namespaces)
            vote(votes, inherited, witness);
    }
}

static void vote_for_initializers(struct votes *votes, const struct source *source) {
    votes->count[NAMESPACE_JAKARTA] += initializers_file(source, NAMESPACE_JAKARTA) != NULL;
    votes->count[NAMESPACE_JAVAX] += initializers_file(source, NAMESPACE_JAVAX) != NULL;
}

static bool decide(struct webapp *app, const struct votes *votes) {
    bool javax = votes->count[NAMESPACE_JAVAX] > votes->count[NAMESPACE_JAKARTA];
    app->namespace = javax ? NAMESPACE_JAVAX : NAMESPACE_JAKARTA;
    return votes->count[NAMESPACE_JAVAX] != votes->count[NAMESPACE_JAKARTA];
}

/* The app's own classes, and the library classes that they extend. */
static bool decide_by_own_classes(struct scan *scan) {
    struct votes votes = {0};
    scan_sources(scan, NULL);
    GPtrArray *classes = scan_classes(scan, 0);
    for (size_t i = 0; i < classes->len; i++) {
        const struct scanned_class *type = classes->pdata[i];
        vote(&votes, type->mentions, type);
        NAMES_EACH (name, type->supertypes) {
            const struct scanned_class *super =
                g_str_has_prefix(name, "java/") ? NULL : scan_find(scan, name);
            if (super)
                vote(&votes, super->mentions, super);
        }
    }
    vote_for_initializers(&votes, &scan->app->loader->sources[0]);
    return decide(scan->app, &votes);
}

static bool decide_by_libraries(struct scan *scan, const GPtrArray *fragments) {
    struct votes plugged_in = {0}, mentioned = {0};
    scan_sources(scan, fragments);
    for (size_t i = 0; i < fragments->len; i++) {
        const struct fragment *fragment = fragments->pdata[i];
        vote_for_initializers(&plugged_in, &scan->app->loader->sources[fragment->source_index]);
        vote_for_declared(scan, &plugged_in, fragment->descriptor.root);
        vote_for_annotated(scan, &plugged_in, fragment->source_index);
        GPtrArray *classes = scan_classes(scan, fragment->source_index);
        for (size_t k = 0; k < classes->len; k++)
            vote(&mentioned, ((struct scanned_class *)classes->pdata[k])->mentions, NULL);
    }
    bool one_sided = !plugged_in.count[NAMESPACE_JAKARTA] || !plugged_in.count[NAMESPACE_JAVAX];
    return (one_sided && decide(scan->app, &plugged_in)) || decide(scan->app, &mentioned);
}

/* Many jakarta apps keep an old descriptor, so only a new one is strong evidence. */
static void decide_by_the_rest(struct scan *scan, int version, const GPtrArray *fragments) {
    if (decide_by_own_classes(scan))
        return;
    if (version >= 50 || !decide_by_libraries(scan, fragments))
        scan->app->namespace = version && version < 50 ? NAMESPACE_JAVAX : NAMESPACE_JAKARTA;
}

bool namespace_detect(struct scan *scan, const struct descriptor *web_xml,
                      const GPtrArray *fragments, struct error *err) {
    struct webapp *app = scan->app;
    g_autoptr(GString) jakarta = g_string_new(NULL);
    g_autoptr(GString) javax = g_string_new(NULL);
    struct votes running = {.witnesses = {jakarta, javax}};
    if (!app->metadata_complete) {
        scan_sources(scan, fragments);
        vote_for_annotated(scan, &running, 0);
    }
    vote_for_declared(scan, &running, web_xml->root);
    if (!decide(app, &running))
        decide_by_the_rest(scan, web_xml->root ? descriptor_version(web_xml->root) : 0, fragments);
    for (size_t i = 0; !app->metadata_complete && i < fragments->len; i++)
        vote_for_declared(scan, &running,
                          ((struct fragment *)fragments->pdata[i])->descriptor.root);
    if (!running.count[!app->namespace])
        return true;
    return error_set(err,
                     "the app mixes jakarta.servlet (%s) and javax.servlet (%s); use releases of "
                     "them that are all for one of the two",
                     jakarta->len ? jakarta->str : "its own classes or descriptor",
                     javax->len ? javax->str : "its own classes or descriptor");
}
