/* The search order. Classes and resources, first copy or all, go through this one walk, so that
 * class loading, the link check and the explanations cannot disagree. */
#include "bundle/wiring.h"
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

    /* Wires can lead to one loader twice, and in circles. These are set only if there are wires. */
    struct str package;
    GPtrArray *asked, *entered;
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
    if (copy.reason == REASON_OWN && entry->source->is_fragment)
        copy.reason = REASON_FRAGMENT;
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

static bool is_wire(enum reason reason) {
    return reason >= REASON_BOOT_DELEGATION;
}

static bool is_first_time(GPtrArray *seen, const struct loader *loader) {
    if (g_ptr_array_find(seen, loader, NULL))
        return false;
    g_ptr_array_add(seen, (void *)loader);
    return true;
}

/* Asks one loader for what it holds itself. */
static void ask(struct search *search, const struct loader *loader, enum reason reason) {
    if (is_over(search) || (search->asked && !is_first_time(search->asked, loader)))
        return;
    struct asking asking = {search, is_wire(reason) ? reason : REASON_JDK, false};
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

static void ask_jdk(struct search *search, const struct loader *loader, enum reason reason) {
    while (!is_jdk_loader(loader))
        loader = loader->parent;
    if (loader->parent)
        ask(search, loader->parent, reason);
    ask(search, loader, reason);
}

static void ask_fallbacks(struct search *search, const struct loader *loader, enum reason step) {
    const GArray *fallbacks = state_of(loader)->fallbacks;
    for (size_t i = 0; i < fallbacks->len && !search->found.loader && !search->is_closed; i++) {
        const struct fallback *fallback = &g_array_index(fallbacks, struct fallback, i);
        const struct loader *provider =
            fallback->step == step && has_any_prefix(search->name, fallback->prefixes)
                ? fallback->provider(fallback->arg)
                : NULL;
        if (provider) {
            unsigned sees = search->sees;
            search->sees = provider->sees;
            ask(search, provider, step);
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
    ask_fallbacks(search, loader, REASON_FALLBACK);
}

/* ---- Wires ---- */

static void walk_bundle(struct search *search, const struct loader *loader, enum reason reason);

static void ask_container(struct search *search, const struct loader *common, enum reason reason) {
    ask_jdk(search, common, reason);
    walk(search, common, reason);
}

/* `outer` is why the search came to the importer. The first step taken stays the reason. */
static void follow_wire(struct search *search, const struct wiring *provider, enum reason outer,
                        enum reason step) {
    enum reason reason = outer == REASON_OWN ? step : outer;
    (provider->jdk ? ask_container : walk_bundle)(search, provider->loader, reason);
}

/* Imports, then required bundles. Returns whether the package is imported, which is final. */
static bool ask_providers(struct search *search, const struct loader *loader, enum reason reason) {
    const struct wiring *wiring = loader->wiring;
    const struct slot *slot = wiring_slot(wiring, search->package);
    const struct wiring *exporter = slot ? need_provider(slot->import) : NULL;
    enum reason step = exporter ? REASON_IMPORT : REASON_DYNAMIC_IMPORT;
    if (!exporter && loader->policy == POLICY_BUNDLE)
        exporter = wiring_dynamic_provider(wiring, search->package);
    if (exporter) {
        follow_wire(search, exporter, reason, step);
        search->is_closed |= reason == REASON_OWN;
        return true;
    }
    if (wiring->requires_container && loader->policy == POLICY_BUNDLE)
        ask_container(search, loader->parent,
                      reason == REASON_OWN ? REASON_REQUIRED_BUNDLE : reason);
    EACH (const struct wiring, required, slot ? slot->required : NULL)
        follow_wire(search, required, reason, REASON_REQUIRED_BUNDLE);
    return false;
}

/* Not for a package that it exports or gets from a required bundle. */
static void ask_dynamic_imports(struct search *search, const struct loader *loader,
                                enum reason reason) {
    const struct slot *slot = wiring_slot(loader->wiring, search->package);
    if (search->found.loader || search->is_closed || (slot && (slot->exports || slot->required)))
        return;
    const struct wiring *exporter = wiring_import_dynamically(loader->wiring, search->package);
    if (exporter)
        follow_wire(search, exporter, reason, REASON_DYNAMIC_IMPORT);
}

/* Steps 3 to 8 of OSGi Core 3.9.4. The fragments are the last of the loader's sources. */
static void walk_bundle(struct search *search, const struct loader *loader, enum reason reason) {
    if (is_over(search) || !is_first_time(search->entered, loader))
        return;
    if (ask_providers(search, loader, reason) && reason != REASON_OWN)
        return;
    ask(search, loader, reason);
    ask_dynamic_imports(search, loader, reason);
}

static bool is_boot_delegated(const struct search *search, const struct loader *loader) {
    EACH (const struct str, pattern, loader->wiring->boot_delegation)
        if (search->package.len > 0 && package_matches(*pattern, search->package))
            return true;
    return false;
}

static void walk_wired(struct search *search, const struct loader *loader) {
    if (loader->policy == POLICY_BUNDLE) {
        if (is_boot_delegated(search, loader))
            ask_container(search, loader->parent, REASON_BOOT_DELEGATION);
        walk_bundle(search, loader, REASON_OWN);
        return;
    }
    if (is_api(search))
        walk(search, loader->parent, REASON_API);
    ask_providers(search, loader, REASON_OWN);
    walk(search, loader, REASON_OWN);
    ask_dynamic_imports(search, loader, REASON_OWN);
}

/* ---- The start of every search ---- */

static struct found run(struct search search, const struct loader *loader) {
    g_autoptr(GPtrArray) asked = search.asked = loader->wiring ? g_ptr_array_new() : NULL;
    g_autoptr(GPtrArray) entered = search.entered = loader->wiring ? g_ptr_array_new() : NULL;
    search.hash = name_hash(search.name);
    search.sees = loader->sees;
    if (str_ends_with(search.name, STR(".class")))
        search.in_jdk = jdk_find_class(loader->jdk, str_before_last(search.name, '.'));

    /* Only the JDK may define classes in java.*, and a bundle gets nothing else from it unasked. */
    bool is_bundle = loader->policy == POLICY_BUNDLE;
    bool is_java = str_starts_with(search.name, STR("java/"));
    if (is_java || !is_bundle)
        ask_jdk(&search, loader, REASON_JDK);
    search.is_closed = is_java && (search.is_class || is_bundle);
    ask_fallbacks(&search, loader, REASON_API);

    if (loader->wiring) {
        search.package = search.wants_directory ? search.name : str_before_last(search.name, '/');
        walk_wired(&search, loader);
    } else {
        walk(&search, loader, REASON_OWN);
    }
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
