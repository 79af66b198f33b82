/* cmd/help.h: help and versions, made from the library's tables. */
#ifndef CMD_HELP_H
#define CMD_HELP_H
#include <stdio.h>

#include "crawler/trawl.h"

#define HELP_ON_VALUES                                                                             \
    "A SIZE takes K, M or G. A TIME takes ms, s, m or h, and a bare number is seconds. "           \
    "--no-NAME turns a switch off."

/* NULL past the last exit code. */
const char *help_exit_meaning(size_t code);
/* The commands, and a few examples. */
void help_overview(FILE *out);
/* The same, with the options of the command that needs no name. */
void help_program(FILE *out, const trawl_command_info *implied);
void help_command(FILE *out, const trawl_command_info *command);
void help_versions(FILE *out);
#endif
