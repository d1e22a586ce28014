/* commands.h: the commands of the program, and what they share. Each takes its own name as
 * argv[0] and returns the exit status. */
#pragma once

#include <glib.h>

#include "hostel/error.h"

enum { EXIT_FINE = 0, EXIT_FAULT = 1, EXIT_USAGE = 2 };

int command_serve(int argc, char **argv);
int command_verify(int argc, char **argv);
int command_check(int argc, char **argv);
int command_inspect(int argc, char **argv);
int command_run(int argc, char **argv);
int command_passwd(int argc, char **argv);
int command_cache_classes(int argc, char **argv);

/* Runs the command that the arguments name. */
int cli_main(int argc, char **argv);

/* Removes the command's options from argv, which then holds its name and its operands. Exits
 * after --help or wrong usage. Use G_OPTION_ARG_FILENAME for text: it is taken as it was typed. */
void cli_parse_options(const GOptionEntry *options, int *argc, char ***argv);

/* Prints the complaint and the command's usage. Returns EXIT_USAGE. */
int cli_usage_error(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Prints the error on one line. Returns EXIT_FAULT. */
int cli_fail(const struct error *err);
