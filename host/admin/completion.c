#include "admin/completion.h"

#include "admin/describe.h"

enum { SUGGESTIONS = 20, LONGEST_NAME = 1024 };

struct suggestion {
    size_t rank; /* lower is better */
    const char *name;
    bool is_class;
};

struct search {
    struct arena *arena;
    const struct loader *loader;
    const char *query; /* folded */
    size_t penalty;    /* of the loader that is being searched: the app's own names come first */
    struct suggestion best[SUGGESTIONS];
    size_t count;
};

/* So that "java.util.li" finds java/util/List. */
static void fold(struct str name, char *out) {
    for (size_t i = 0; i < name.len; i++)
        out[i] = name.data[i] == '.' ? '/' : g_ascii_tolower(name.data[i]);
    out[name.len] = '\0';
}

/* A match that ends the name beats one that starts a word, which beats the rest; then the shorter.
 */
static size_t rank_of(const struct search *search, struct str name) {
    char folded[LONGEST_NAME + 1];
    fold(name, folded);
    const char *match = g_strrstr(folded, search->query);
    if (!match)
        return SIZE_MAX;
    bool starts_word = match == folded || match[-1] == '/';
    size_t class = !starts_word ? 2 : match[strlen(search->query)] ? 1 : 0;
    return (class * 4 + search->penalty * 2 + (strchr(match, '$') != NULL)) * LONGEST_NAME +
           name.len;
}

static void consider(struct search *search, struct str name, bool is_class) {
    size_t rank = name.len < LONGEST_NAME ? rank_of(search, name) : SIZE_MAX;
    if (rank >= (search->count == SUGGESTIONS ? search->best[SUGGESTIONS - 1].rank : SIZE_MAX))
        return;
    if (!(is_class ? loader_find_class : loader_find_resource)(search->loader, name, NULL).loader)
        return; /* hidden from the app */
    char *text = arena_cstr(search->arena, name);
    if (is_class)
        g_strdelimit(text, "/", '.');
    for (size_t i = 0; i < search->count; i++)
        if (strcmp(search->best[i].name, text) == 0)
            return;
    search->count += search->count < SUGGESTIONS;
    size_t at = search->count - 1;
    for (; at > 0 && search->best[at - 1].rank > rank; at--)
        search->best[at] = search->best[at - 1];
    search->best[at] = (struct suggestion){rank, text, is_class};
}

static void consider_entry(const struct entry *entry, void *search) {
    struct str class_name = entry_class_name(entry);
    if (!entry->is_directory)
        consider(search, class_name.data ? class_name : entry->name, class_name.data != NULL);
}

static void consider_jdk_class(struct str name, struct jdk_class class, void *search) {
    (void)class;
    consider(search, name, true);
}

void completion_suggest(const struct call *call) {
    const struct loader *loader = call_loader(call);
    if (!loader)
        return;
    struct str typed = str_trim(str_from(call_parameter(call, "q")));
    char *query = arena_buffer(call->arena, typed.len + 1);
    fold(typed, query);
    struct search search = {.arena = call->arena, .loader = loader, .query = query};
    GPtrArray *loaders = loaders_in_reach(loader, call->arena);
    for (size_t i = 0; i < loaders->len; i++, search.penalty = 1)
        loader_each_entry(loaders->pdata[i], STR(""), consider_entry, &search);
    jdk_each_class(loader->jdk, consider_jdk_class, &search);

    json_t *names = json_array();
    for (size_t i = 0; i < search.count; i++)
        json_array_append_new(names,
                              json_pack("{s:o, s:s}", "name", json_text(search.best[i].name),
                                        "kind", search.best[i].is_class ? "class" : "resource"));
    call_reply(call, 200, json_pack("{s:o}", "names", names));
}
