/* trawl.h: the public interface of libtrawl.
 *
 * A `trawl` is one job: a crawl, or another command of the trawl program. Create it, set options by
 * their command-line names, give it its operands, run it once, and free it.
 *
 * Thread: a job belongs to one thread at a time, except where a function says "any thread".
 * Memory: string arguments are copied. The library keeps no global state, and never prints. */
#ifndef TRAWL_H
#define TRAWL_H
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define TRAWL_API __attribute__((visibility("default")))

typedef struct trawl trawl;

/* These are also the program's exit codes. */
typedef enum {
    TRAWL_OK = 0,       /* finished, or reached a limit that was set */
    TRAWL_FAILED = 1,   /* could not do the job */
    TRAWL_USAGE = 2,    /* a wrong option or operand */
    TRAWL_STOPPED = 3,  /* stopped early by trawl_stop or a full disk; "resume" carries on */
    TRAWL_FINDINGS = 4, /* "check" found broken links, or "diff" found differences */
} trawl_result;

typedef enum {
    TRAWL_WARNING,
    TRAWL_NOTICE,
    TRAWL_DETAIL
} trawl_level;

/* One line of printable UTF-8 without a line end. Any thread may call it, one at a time. */
typedef void trawl_message_handler(void *context, trawl_level level, const char *text);
/* The data that the program would write to standard output. Any thread may call it, one at a time.
 * Return false, with errno set, when it could not be written. */
typedef bool trawl_output_handler(void *context, const char *bytes, size_t length);

/* `command` is "crawl", "resume" or another of the program's. NULL when there is no such one. */
TRAWL_API trawl *trawl_new(const char *command);
TRAWL_API void trawl_free(trawl *job); /* accepts NULL */

/* `name` is a long option without its dashes. `value` is NULL for an option that takes none. */
TRAWL_API trawl_result trawl_set(trawl *job, const char *name, const char *value);
/* The last value that an option was set to, else its default, else NULL. A switch is "true" or
 * NULL. Valid until the next trawl_set or trawl_run. */
TRAWL_API const char *trawl_get(const trawl *job, const char *name);
/* What follows the command on a command line: a seed URL for "crawl", a folder for "resume". */
TRAWL_API trawl_result trawl_add(trawl *job, const char *operand);
TRAWL_API void trawl_on_message(trawl *job, trawl_message_handler *handler, void *context);
TRAWL_API void trawl_on_output(trawl *job, trawl_output_handler *handler, void *context);

/* Does the job, and returns when it is over. */
TRAWL_API trawl_result trawl_run(trawl *job);
/* Makes trawl_run return soon, with nothing lost. Any thread, or a signal handler. */
TRAWL_API void trawl_stop(trawl *job);
/* Why the last call failed, in one line. The job owns it. */
TRAWL_API const char *trawl_error(const trawl *job);

/* A counter's value, or 0 when there is none of that name. Any thread. */
TRAWL_API uint64_t trawl_counter(const trawl *job, const char *name);

/* What help, manuals and completions are made from. Any thread. The library owns these structs,
 * and later releases may add fields at their ends. */
typedef struct {
    const char *name;
    const char *operands; /* such as "[URL...]" */
    const char *summary;
    const char *examples; /* each ends with a newline */
} trawl_command_info;

typedef struct {
    const char *name;
    const char *value_name;    /* NULL for a switch */
    const char *default_value; /* or NULL */
    const char *choices;       /* the words that it takes, separated by "|", or NULL */
    const char *group;         /* a heading; the options of a group are adjacent */
    const char *help;
    char letter; /* or 0 */
    bool repeatable;
    bool secret; /* its value may hold a password or a token */
} trawl_option_info;

typedef struct {
    const char *name;
    const char *help;
    bool is_gauge; /* a level that may fall, where the others only rise */
} trawl_counter_info;

/* These count from 0, and return NULL past the end. */
TRAWL_API const trawl_counter_info *trawl_counter_at(size_t index);
TRAWL_API const trawl_command_info *trawl_command_at(size_t index);
TRAWL_API const trawl_option_info *trawl_option_at(const char *command, size_t index);
/* The command that `word` is, or is a likely misspelling of, or NULL. */
TRAWL_API const trawl_command_info *trawl_command_like(const char *word);

/* Writes "NAME VERSION" lines, as snprintf does: trawl's own, then those of its libraries. */
TRAWL_API size_t trawl_versions(char *out, size_t size);

#ifdef __cplusplus
}
#endif
#endif
