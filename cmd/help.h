/* cmd/help.h: help and versions, made from the library's tables. */
#ifndef CMD_HELP_H
#define CMD_HELP_H
#include <stdio.h>

#include "crawler/trawl.h"

/* The commands, and a few examples. */
void help_overview(FILE *out);
/* The same, with the options of the command that needs no name. */
void help_program(FILE *out, const trawl_command_info *implied);
void help_command(FILE *out, const trawl_command_info *command);
void help_versions(FILE *out);
#endif
