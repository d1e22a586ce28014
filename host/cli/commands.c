#include "cli/commands.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct command {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *operands;
    const char *summary;
    const char *examples;
    bool passes_options_on; /* all that follows the first operand belongs to another program */
};

static const struct command commands[] = {
    {"serve", command_serve, "", "Serve the apps in a base folder",
     "  hostel serve\n"
     "  hostel serve --base /var/lib/hostel --port 9000\n",
     false},
    {"check", command_check, "APP", "Find an app's link errors without running it",
     "  hostel check shop.war\n"
     "  hostel check --json --base /var/lib/hostel shop\n",
     false},
    {"verify", command_verify, "PATH...", "Verify class files, folders, jars and WARs",
     "  hostel verify shop.war\n"
     "  hostel verify --json --classpath 'lib/*' target/classes\n",
     false},
    {"inspect", command_inspect, "CLASS", "Show a class's constant pool, statics and code",
     "  hostel inspect Hello.class\n"
     "  hostel inspect --classpath app.jar com.example.Main\n",
     false},
    {"run", command_run, "MAIN [ARG...]", "Run a main class, and trace the life of its classes",
     "  hostel run --trace --classpath classes Hello\n"
     "  hostel run --step Hello.main --classpath classes Hello\n",
     true},
    {"passwd", command_passwd, "", "Hash a password for the users in hostel.yaml",
     "  hostel passwd\n", false},
    {"cache-classes", command_cache_classes, "",
     "Prepare hostel's own classes for quick starts on this JDK",
     "  sudo hostel cache-classes\n"
     "  JAVA_HOME=/opt/jdk-25 hostel cache-classes\n",
     false},
};

static const struct command *current;

static void print_overview(FILE *out) {
    fputs("hostel hosts many Java web apps in one process.\n\n"
          "Usage: hostel COMMAND [OPTION...]\n\nCommands:\n",
          out);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        fprintf(out, "  %-14s %s\n", commands[i].name, commands[i].summary);
    fputs("\nExamples:\n"
          "  hostel serve                 serve ./webapps on http://127.0.0.1:8080\n"
          "  hostel check shop.war        find link errors before deploying\n"
          "  hostel serve --help          the options of one command\n"
          "  hostel --version\n",
          out);
}

int cli_main(int argc, char **argv) {
    if (argc < 2) {
        print_overview(stderr);
        return EXIT_USAGE;
    }
    if (g_strv_contains((const char *[]){"--help", "-h", "help", NULL}, argv[1])) {
        print_overview(stdout);
        return EXIT_FINE;
    }
    if (strcmp(argv[1], "--version") == 0) {
        puts("hostel " HOSTEL_VERSION);
        return EXIT_FINE;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (strcmp(argv[1], commands[i].name) == 0) {
            current = &commands[i];
            return current->run(argc - 1, argv + 1);
        }
    }
    fprintf(stderr, "hostel: there is no command '%s'; try 'hostel --help'\n", argv[1]);
    return EXIT_USAGE;
}

void cli_parse_options(const GOptionEntry *options, int *argc, char ***argv) {
    g_autofree char *program = g_strconcat("hostel ", current->name, NULL);
    g_autofree char *examples = g_strconcat("Examples:\n", current->examples, NULL);
    g_autoptr(GOptionContext) context = g_option_context_new(current->operands);
    g_autoptr(GError) failure = NULL;
    g_set_prgname(program);
    g_option_context_set_summary(context, current->summary);
    g_option_context_set_description(context, examples);
    g_option_context_set_strict_posix(context, current->passes_options_on);
    g_option_context_set_help_enabled(context, false); /* GLib's own needs the locale set */
    gboolean help = false;
    const GOptionEntry common[] = {
        {"help", 'h', 0, G_OPTION_ARG_NONE, &help, "Show this help", NULL}, {0}};
    g_option_context_add_main_entries(context, options, NULL);
    g_option_context_add_main_entries(context, common, NULL);
    if (!g_option_context_parse(context, argc, argv, &failure))
        exit(cli_usage_error("%s", failure->message));
    if (help) {
        g_autofree char *text = g_option_context_get_help(context, true, NULL);
        fputs(text, stdout);
        exit(EXIT_FINE);
    }
}

int cli_usage_error(const char *format, ...) {
    va_list args;
    va_start(args, format);
    g_autofree char *complaint = g_strdup_vprintf(format, args);
    va_end(args);
    fprintf(stderr, "hostel %s: %s\nTry 'hostel %s --help'.\n", current->name, complaint,
            current->name);
    return EXIT_USAGE;
}

int cli_fail(const struct error *err) {
    fprintf(stderr, "hostel: %s\n", err->message);
    return EXIT_FAULT;
}
