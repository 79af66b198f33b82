/* tests/support/process.h: runs a program and captures what it prints.
 * Errors: the running test fails when the program hangs or a sanitizer reports on it.
 * Memory: processes last until process_end_all. */
#ifndef TESTS_SUPPORT_PROCESS_H
#define TESTS_SUPPORT_PROCESS_H
#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

typedef struct {
    const char *input;       /* standard input; NULL is empty */
    const char *environment; /* words such as "LC_ALL=C". Proxy variables are never inherited. */
    const char *output_path; /* standard output goes here, and is not captured */
    long max_descriptors;    /* the soft and the hard limit; 0 leaves them alone */
    long soft_descriptors;   /* the soft limit alone */
    long max_file_size;
} process_setup;

typedef struct {
    const char *command;
    pid_t id;
    bool ended;
    /* Set by process_wait. A death by signal is 128 plus its number. */
    int exit_code;
    const char *output, *errors;
    size_t output_length;
    int output_file, errors_file;
} process;

/* `command` is split at spaces, except between single quotes. `setup` may be NULL. */
process *process_start(const char *command, const process_setup *setup);
bool process_running(process *child);
void process_signal(process *child, int signal);
/* Returns the exit code. */
int process_wait(process *child);
const char *process_errors_so_far(const process *child);
/* The most memory that a running process has had resident, in bytes. */
size_t process_peak_memory(const process *child);
/* Runs a command that must succeed. */
const process *process_run(const char *command);

/* Each command with its standard error, to explain a failed test. */
void process_print_all(void);
/* Kills those that still run. */
void process_end_all(void);
#endif
