#include "tests/support/process.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/cases.h"
#include "tests/support/text.h"
#include "tests/support/wait.h"

enum {
    CANNOT_RUN = 127,
    SIGNALLED = 128
};

typedef struct {
    char **items; /* ends with NULL */
    size_t count, capacity;
} word_list;

static struct {
    process **items;
    size_t count, capacity;
} children;

static void add_word(word_list *words, char *word) {
    words->items = memory_grow(words->items, &words->capacity, words->count + 2, sizeof word);
    words->items[words->count++] = word;
    words->items[words->count] = NULL;
}

static void add_words(word_list *words, const char *text) {
    while (*(text += strspn(text, " "))) {
        buffer word = {0};
        for (bool quoted = false; *text && (quoted || *text != ' '); text++) {
            if (*text == '\'')
                quoted = !quoted;
            else
                buffer_push(&word, *text);
        }
        add_word(words, kept(&word));
    }
}

static word_list environment_for(const process_setup *setup) {
    word_list variables = {0};
    add_words(&variables, setup->environment ? setup->environment : "");
    for (char **variable = environ; *variable; variable++)
        if (!span_contains_fold(span_of(*variable), SPAN("_proxy=")))
            add_word(&variables, *variable); /* getenv takes the first of a name */
    return variables;
}

static int file_holding(const char *text) {
    int file = memfd_create("captured", MFD_CLOEXEC);
    assert_int_equal(pwrite(file, text, strlen(text), 0), strlen(text));
    return file;
}

static buffer contents_of(int file) {
    return read_whole_file(formatted("/proc/self/fd/%d", file));
}

static bool set_limits(const process_setup *setup) {
    struct rlimit files, size = {(rlim_t)setup->max_file_size, (rlim_t)setup->max_file_size};
    getrlimit(RLIMIT_NOFILE, &files);
    if (setup->max_descriptors)
        files.rlim_cur = files.rlim_max = (rlim_t)setup->max_descriptors;
    if (setup->soft_descriptors)
        files.rlim_cur = (rlim_t)setup->soft_descriptors;
    return setrlimit(RLIMIT_NOFILE, &files) == 0 &&
           (!setup->max_file_size || setrlimit(RLIMIT_FSIZE, &size) == 0);
}

/* Between fork and exec in a threaded program, so it must not allocate. */
static void become(const process *child, const process_setup *setup, int input, char **arguments,
                   char **variables) {
    int output = setup->output_path ? open(setup->output_path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600)
                                    : child->output_file;
    /* A shell starts background jobs with these two ignored, and that is inherited. */
    signal(SIGINT, SIG_DFL);
    signal(SIGQUIT, SIG_DFL);
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && dup2(input, STDIN_FILENO) >= 0 &&
        dup2(output, STDOUT_FILENO) >= 0 && dup2(child->errors_file, STDERR_FILENO) >= 0 &&
        set_limits(setup))
        execvpe(arguments[0], arguments, variables);
    _exit(CANNOT_RUN);
}

process *process_start(const char *command, const process_setup *setup) {
    static const process_setup plain = {0};
    setup = setup ? setup : &plain;
    process *child = memory_zeroed(1, sizeof *child);
    children.items =
        memory_grow(children.items, &children.capacity, children.count + 1, sizeof(void *));
    children.items[children.count++] = child;
    child->command = formatted("%s", command);
    child->output_file = file_holding("");
    child->errors_file = file_holding("");
    int input = file_holding(setup->input ? setup->input : "");
    word_list arguments = {0}, variables = environment_for(setup);
    add_words(&arguments, command);
    child->id = arguments.count ? fork() : -1;
    if (child->id == 0)
        become(child, setup, input, arguments.items, variables.items);
    close(input);
    free(arguments.items);
    free(variables.items);
    child->ended = child->id < 0;
    assert_false(child->ended);
    return child;
}

bool process_running(process *child) {
    int status;
    if (!child->ended && waitpid(child->id, &status, WNOHANG) == child->id) {
        child->ended = true;
        child->exit_code = WIFEXITED(status) ? WEXITSTATUS(status) : SIGNALLED + WTERMSIG(status);
    }
    return !child->ended;
}

void process_signal(process *child, int signal) {
    if (process_running(child))
        kill(child->id, signal);
}

const char *process_errors_so_far(const process *child) {
    buffer errors = contents_of(child->errors_file);
    return kept(&errors);
}

int process_wait(process *child) {
    await(!process_running(child));
    buffer output = contents_of(child->output_file);
    child->output_length = output.length;
    child->output = kept(&output);
    child->errors = process_errors_so_far(child);
    if (child->exit_code == CANNOT_RUN)
        fail_msg("cannot run %s", child->command);
    if (strstr(child->errors, "Sanitizer") || strstr(child->errors, "runtime error:")) {
        fputs(child->errors, stderr);
        fail_msg("a sanitizer reported on %s", child->command);
    }
    return child->exit_code;
}

size_t process_peak_memory(const process *child) {
    buffer status = read_whole_file(formatted("/proc/%d/status", child->id));
    const char *line = strstr(kept(&status), "VmHWM:");
    assert_non_null(line);
    return line ? strtoul(line + strlen("VmHWM:"), NULL, 10) * 1024 : 0;
}

const process *process_run(const char *command) {
    process *child = process_start(command, NULL);
    if (process_wait(child) != 0)
        fail_msg("%s failed: %s", command, child->errors);
    return child;
}

void process_print_all(void) {
    for (size_t i = 0; i < children.count; i++)
        fprintf(stderr, "$ %.500s\n%.4000s", children.items[i]->command,
                process_errors_so_far(children.items[i]));
}

void process_end_all(void) {
    while (children.count) {
        process *child = children.items[--children.count];
        if (process_running(child)) {
            kill(child->id, SIGKILL);
            waitpid(child->id, NULL, 0);
        }
        close(child->output_file);
        close(child->errors_file);
        free(child);
    }
}
