#include "tests/support/jobs.h"

#include "tests/support/check.h"
#include "tests/support/text.h"

static trawl **jobs;
static size_t job_count, job_capacity;
static buffer messages;

static void keep_message(void *context, trawl_level level, const char *text) {
    buffer_printf(context, "%s%s\n", level == TRAWL_WARNING ? "! " : "", text);
}

static trawl_result set_option(trawl *job, const char *option) {
    const char *equals = strchr(option, '=');
    return trawl_set(job, formatted("%.*s", (int)strcspn(option, "="), option),
                     equals ? equals + 1 : NULL);
}

trawl *job_from(const char *const *words) {
    trawl *job = trawl_new(*words);
    assert_non_null(job);
    jobs = memory_grow(jobs, &job_capacity, job_count + 1, sizeof(trawl *));
    jobs[job_count++] = job;
    trawl_on_message(job, keep_message, &messages);
    while (*++words)
        if (set_option(job, *words) != TRAWL_OK)
            fail_msg("%s was refused: %s", *words, trawl_error(job));
    return job;
}

const char *refusal_of(const char *command, const char *option) {
    trawl *job = job_with(command);
    if (set_option(job, option) != TRAWL_USAGE)
        fail_msg("%s was accepted", option);
    return trawl_error(job);
}

const char *messages_said(void) {
    return kept(&messages);
}

int jobs_free(void **state) {
    (void)state;
    while (job_count)
        trawl_free(jobs[--job_count]);
    return 0;
}
