/* The search order. Classes and resources, first copy or all, go through this one walk, so that
 * class loading, the link check and the explanations cannot disagree. */
#include "delegation/internal.h"

enum { USUAL_NAME = 256 };

struct search {
    struct str name; /* of the file, in normal form */
    uint32_t hash;
    bool is_class;
    bool wants_directory;
    bool live;
    unsigned sees;
    GArray *trail;
    GArray *all;

    struct found found;
    bool is_closed; /* a final step has been asked: later copies are only listed in the trail */
    struct jdk_class in_jdk;
};

/* One loader being asked. */
struct asking {
    struct search *search;
    enum reason reason;
    bool has_copy;
};

/* What Tomcat asks the parent for first. JSTL is in here by name only: apps bring their own. */
static const char *const jakarta_api[] = {"jakarta/servlet/",
                                          "jakarta/el/",
                                          "jakarta/annotation/",
                                          "jakarta/websocket/",
                                          "jakarta/security/auth/message/",
                                          NULL};
static const char *const javax_api[] = {"javax/servlet/",
                                        "javax/el/",
                                        "javax/annotation/",
                                        "javax/websocket/",
                                        "javax/security/auth/message/",
                                        NULL};
static const char *const jstl[] = {"jakarta/servlet/jsp/jstl/", "javax/servlet/jsp/jstl/", NULL};

static bool has_any_prefix(struct str name, const char *const *prefixes) {
    for (; *prefixes; prefixes++)
        if (str_starts_with(name, str_from(*prefixes)))
            return true;
    return false;
}

static bool is_api(const struct search *search) {
    struct str name = search->name;
    return str_starts_with(name, STR("ja")) && !has_any_prefix(name, jstl) &&
           (((search->sees & GROUP_JAKARTA_API) && has_any_prefix(name, jakarta_api)) ||
            ((search->sees & GROUP_JAVAX_API) && has_any_prefix(name, javax_api)));
}

static bool is_over(const struct search *search) {
    return !search->trail && (search->is_closed || (search->found.loader && !search->all));
}

static void note(const struct search *search, struct trail_step step) {
    if (search->trail)
        g_array_append_val(search->trail, step);
}

static bool offer(const struct entry *entry, void *arg) {
    struct asking *asking = arg;
    struct search *search = asking->search;
    if (entry->is_directory ? search->is_class : search->wants_directory)
        return true;
    struct found copy = {entry->source->loader, entry, asking->reason};
    enum outcome outcome = OUTCOME_SHADOWED;
    if (entry->source->group && !(entry->source->group & search->sees)) {
        outcome = OUTCOME_HIDDEN;
    } else if (!search->is_closed) {
        if (search->all)
            g_array_append_val(search->all, copy);
        if (!search->found.loader) {
            search->found = copy;
            outcome = OUTCOME_WON;
        }
    }
    asking->has_copy = true;
    note(search, (struct trail_step){copy.loader, entry, copy.reason, outcome});
    return !is_over(search);
}

static bool defines_module(const struct loader *loader, const struct jdk_module *module) {
    static const enum loader_kind definer[] = {[JDK_BOOTSTRAP] = LOADER_BOOTSTRAP,
                                               [JDK_PLATFORM] = LOADER_PLATFORM,
                                               [JDK_SYSTEM] = LOADER_SYSTEM};
    return module && definer[module->layer] == loader->kind;
}

/* Asks one loader for what it holds itself. */
static void ask(struct search *search, const struct loader *loader, enum reason reason) {
    if (is_over(search))
        return;
    struct asking asking = {search, REASON_JDK, false};
    if (defines_module(loader, search->in_jdk.module))
        offer(copies_of_module(loader, search->in_jdk.module, search->name), &asking);
    asking.reason = reason;
    if (loader->source_count > 0 && !is_over(search))
        copies_each(loader, search->name, search->hash, search->live, offer, &asking);
    if (!asking.has_copy && !search->found.loader && !search->is_closed)
        note(search, (struct trail_step){(struct loader *)loader, NULL, reason, OUTCOME_MISS});
}

static bool is_jdk_loader(const struct loader *loader) {
    return loader->kind == LOADER_BOOTSTRAP || loader->kind == LOADER_PLATFORM;
}

/* Every order starts here. Nobody else may define a class in java.*. */
static void ask_jdk(struct search *search, const struct loader *loader) {
    struct str name = search->name;
    if (str_ends_with(name, STR(".class")))
        search->in_jdk = jdk_find_class(loader->jdk, str_before_last(name, '.'));
    while (!is_jdk_loader(loader))
        loader = loader->parent;
    if (loader->parent)
        ask(search, loader->parent, REASON_JDK);
    ask(search, loader, REASON_JDK);
    search->is_closed |= search->is_class && str_starts_with(name, STR("java/"));
}

static void ask_fallbacks(struct search *search, const struct loader *loader) {
    const GArray *fallbacks = state_of(loader)->fallbacks;
    for (size_t i = 0; i < fallbacks->len && !search->found.loader && !search->is_closed; i++) {
        const struct fallback *fallback = &g_array_index(fallbacks, struct fallback, i);
        const struct loader *provider = has_any_prefix(search->name, fallback->prefixes)
                                            ? fallback->provider(fallback->arg)
                                            : NULL;
        if (provider) {
            unsigned sees = search->sees;
            search->sees = provider->sees;
            ask(search, provider, REASON_FALLBACK);
            search->sees = sees;
        }
    }
}

/* Asks a loader and those above it, up to the JDK. `reason` is why the search came to it. */
static void walk(struct search *search, const struct loader *loader, enum reason reason) {
    if (is_jdk_loader(loader) || is_over(search))
        return;
    enum reason upwards = reason == REASON_OWN ? REASON_PARENT : reason;
    if (loader->policy == POLICY_PARENT_FIRST) {
        walk(search, loader->parent, upwards);
        ask(search, loader, reason);
    } else if (is_api(search)) {
        walk(search, loader->parent, reason == REASON_OWN ? REASON_API : reason);
        ask(search, loader, reason);
    } else {
        ask(search, loader, reason);
        walk(search, loader->parent, upwards);
    }
    ask_fallbacks(search, loader);
}

static struct found run(struct search search, const struct loader *loader) {
    search.hash = name_hash(search.name);
    search.sees = loader->sees;
    ask_jdk(&search, loader);
    walk(&search, loader, REASON_OWN);
    return search.found;
}

/* A name like this could reach outside a folder, or match a file under a second spelling. */
static bool is_class_name(struct str name) {
    return name.len > 0 && name.data[0] != '/' && !memchr(name.data, '.', name.len) &&
           !memchr(name.data, '\0', name.len) && !memmem(name.data, name.len, "//", 2);
}

struct found loader_find_class(const struct loader *loader, struct str name, GArray *trail) {
    if (!is_class_name(name))
        return (struct found){0};
    char usual[USUAL_NAME];
    size_t length = name.len + strlen(".class");
    g_autofree char *large = length >= sizeof usual ? g_malloc(length + 1) : NULL;
    char *file = large ? large : usual;
    stpcpy(mempcpy(file, name.data, name.len), ".class");

    /* A class file written since the index was made is looked for only if nobody has the class. */
    struct search search = {.name = {file, length}, .is_class = true};
    struct found found = run(search, loader);
    if (found.loader && !trail)
        return found;
    search.live = !found.loader;
    search.trail = trail;
    return run(search, loader);
}

/* Jetty and NGINX Unit take a leading slash from an app, and some apps rely on it. */
static struct found find_resource(const struct loader *loader, struct str name, GArray *trail,
                                  GArray *all) {
    bool takes_slash = loader->kind == LOADER_WEBAPP || loader->kind == LOADER_BUNDLE;
    if ((name.len > 0 && memchr(name.data, '\0', name.len)) ||
        (str_starts_with(name, STR("/")) && !takes_slash))
        return (struct found){0};
    struct search search = {
        .wants_directory = str_ends_with(name, STR("/")), .live = true, .trail = trail, .all = all};
    g_autofree char *buffer = g_malloc(name.len + 1);
    return archive_normalise_name(name, buffer, &search.name) ? run(search, loader)
                                                              : (struct found){0};
}

struct found loader_find_resource(const struct loader *loader, struct str name, GArray *trail) {
    return find_resource(loader, name, trail, NULL);
}

GArray *loader_find_resources(const struct loader *loader, struct str name) {
    GArray *all = g_array_new(FALSE, FALSE, sizeof(struct found));
    find_resource(loader, name, NULL, all);
    return all;
}
