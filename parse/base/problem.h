/* parse/base/problem.h: why a call failed, as one line for the user: the cause, then the cure. */
#ifndef PARSE_BASE_PROBLEM_H
#define PARSE_BASE_PROBLEM_H
#include <stdbool.h>

typedef struct {
    char text[1024];
    int system_error; /* the errno of a failed disk call, else 0 */
} problem;

/* Always returns false, so that a failing function can end with `return problem_set(...)`. */
__attribute__((format(printf, 2, 3))) bool problem_set(problem *out, const char *format, ...);
#endif
