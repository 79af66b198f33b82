/* cmd/arguments.h: splits a command line into flags and operands. Memory: all is borrowed. */
#ifndef CMD_ARGUMENTS_H
#define CMD_ARGUMENTS_H
#include "crawler/trawl.h"

/* Start with {command, argv + 1}. The command decides which flags take a value. */
typedef struct {
    const char *command;
    char **next;
    char *bundle; /* the letters left of a word such as -qk */
    bool flags_ended;
} argument_reader;

typedef enum {
    ARGUMENT_OPERAND,
    ARGUMENT_OPTION,
    ARGUMENT_HELP,
    ARGUMENT_VERSION,
    ARGUMENT_UNKNOWN_LETTER,
    ARGUMENT_ONE_DASH /* a long name after a single dash */
} argument_kind;

typedef struct {
    argument_kind kind;
    char name[64];
    char *value;                     /* the operand, or the option's value, or NULL */
    const trawl_option_info *option; /* NULL when the name is not in the table */
} argument;

/* False at the end. */
bool argument_next(argument_reader *reader, argument *out);
#endif
