/* The options that the JVM starts with. */
#include "jvm/bridge.h"
#include "jvm/class_cache.h"
#include "jvm/runtime.h"

static const char *const hosting_defaults[] = {
    "-Xrs",                  /* signals are the host's */
    "-Xlog:jni+resolve=off", /* rebinding System.exit is deliberate */
    "-XX:-UsePerfData",      /* saves a file in /tmp and a thread that wakes 20 times a second */
    "-Dsun.java.command=hostel",
    "-Djava.naming.factory.initial=hostel.naming.java.javaURLContextFactory",
    "-Djava.naming.factory.url.pkgs=hostel.naming",
};

/* The java command takes these with a space, the JVM itself only with "=". */
static const char *const valued_options[] = {
    "--add-opens",   "--add-exports",          "--add-reads",
    "--add-modules", "--patch-module",         "--limit-modules",
    "--module-path", "--enable-native-access", NULL};

/* Lets people write what they would after `java`. */
static void add_user_option(GPtrArray *options, const char *text) {
    g_autofree char *option = g_strstrip(g_strdup(text));
    if (!*option || g_str_equal(option, "-server"))
        return;
    char **last = options->len ? (char **)&options->pdata[options->len - 1] : NULL;
    if (last && g_strv_contains(valued_options, *last)) {
        g_autofree char *name = *last;
        *last = g_strconcat(name, "=", option, NULL);
        return;
    }
    g_auto(GStrv) words = g_strsplit(option, " ", 2);
    if (words[1] && g_strv_contains(valued_options, words[0]))
        g_ptr_array_add(options, g_strconcat(words[0], "=", g_strchug(words[1]), NULL));
    else
        g_ptr_array_add(options, g_steal_pointer(&option));
}

static GPtrArray *configured_options(const struct jvm_settings *settings) {
    GPtrArray *options = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; settings && i < settings->options.count; i++)
        add_user_option(options, settings->options.items[i]);
    return options;
}

static void add_from_variable(GPtrArray *options, const char *variable) {
    const char *value = getenv(variable);
    g_auto(GStrv) words = NULL;
    if (value && g_shell_parse_argv(value, NULL, &words, NULL))
        for (char **word = words; *word; word++)
            g_ptr_array_add(options, g_strdup(*word));
}

/* The options that the user gave, in the settings or in the JVM's own environment variables. */
static GPtrArray *user_options(const struct jvm_settings *settings) {
    GPtrArray *options = g_ptr_array_new_with_free_func(g_free);
    add_from_variable(options, "JAVA_TOOL_OPTIONS");
    g_ptr_array_extend_and_steal(options, configured_options(settings));
    add_from_variable(options, "_JAVA_OPTIONS");
    return options;
}

static bool has_any_prefix(const char *option, const char *const *prefixes) {
    while (*prefixes && !g_str_has_prefix(option, *prefixes))
        prefixes++;
    return *prefixes;
}

bool jvm_options_have(const GPtrArray *options, const char *const *prefixes) {
    for (size_t i = 0; i < options->len; i++)
        if (has_any_prefix(options->pdata[i], prefixes))
            return true;
    return false;
}

static void add_hosting_options(GPtrArray *options, const struct jvm_launch *launch,
                                const char *jdk_home) {
    for (size_t i = 0; i < G_N_ELEMENTS(hosting_defaults); i++)
        g_ptr_array_add(options, g_strdup(hosting_defaults[i]));
    /* Apps bring far more names than the table starts with room for, and its chains are the largest
     * cost of loading a class. A later JDK may lack the flag, and would then refuse to start. */
    if (runtime_jdk_release(jdk_home) <= 25) {
        g_ptr_array_add(options, g_strdup("-XX:+UnlockExperimentalVMOptions"));
        g_ptr_array_add(options, g_strdup("-XX:SymbolTableSize=131072"));
    }
    g_auto(GStrv) jars = runtime_class_path();
    g_autofree char *class_path = g_strjoinv(":", jars);
    g_ptr_array_add(options, g_strconcat("-Djava.class.path=", class_path, NULL));

    g_autoptr(GPtrArray) users = user_options(launch->settings);
    if (!jvm_options_have(users, (const char *[]){"-Djava.util.logging.manager",
                                                  "-Djava.util.logging.config.", NULL}))
        g_ptr_array_add(options, g_strdup("-Djava.util.logging.manager=hostel.core.AppLogManager"));
    /* An agent adds its jars to the system class path, where woven app code must find them. */
    if (jvm_options_have(users, (const char *[]){"-javaagent", "-agentpath", NULL}))
        g_ptr_array_add(options, g_strdup("-Dhostel.agents=true"));
    if (!launch->settings || launch->settings->class_cache)
        class_cache_open(jdk_home, users, launch->cache_folder, options);
}

GPtrArray *jvm_options(const struct jvm_launch *launch, const char *jdk_home) {
    GPtrArray *options = g_ptr_array_new_with_free_func(g_free);
    if (!launch->plain)
        add_hosting_options(options, launch, jdk_home);
    g_ptr_array_extend_and_steal(options, configured_options(launch->settings));
    for (const char *const *extra = launch->extra_options; extra && *extra; extra++)
        g_ptr_array_add(options, g_strdup(*extra));
    return options;
}
