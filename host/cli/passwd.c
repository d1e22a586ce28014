/* hostel passwd: hashes a password that is typed, or piped in as one line. */
#include <stdio.h>
#include <unistd.h>

#include "cli/commands.h"
#include "security/password.h"

static char *read_piped(void) {
    char *line = NULL;
    size_t size;
    bool got = getline(&line, &size, stdin) > 0;
    char *password = got ? g_strndup(line, strcspn(line, "\r\n")) : NULL;
    free(line);
    return password;
}

static char *hash_input(struct error *err) {
    bool typed = isatty(STDIN_FILENO);
    g_autofree char *password = typed ? g_strdup(getpass("Password: ")) : read_piped();
    if (!password || !*password)
        error_set(err, "the password is empty");
    else if (typed && g_strcmp0(password, getpass("Again: ")) != 0)
        error_set(err, "the two passwords differ");
    else
        return password_hash(password, err);
    return NULL;
}

int command_passwd(int argc, char **argv) {
    cli_parse_options((const GOptionEntry[]){{0}}, &argc, &argv);
    if (argc > 1)
        return cli_usage_error(
            "the password is read from standard input, not from the command line");
    struct error err = {0};
    g_autofree char *hash = hash_input(&err);
    if (!hash)
        return cli_fail(&err);
    puts(hash);
    return EXIT_FINE;
}
