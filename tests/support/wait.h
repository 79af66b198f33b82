/* tests/support/wait.h: the clock, and waiting for something that another thread or process does.
 */
#ifndef TESTS_SUPPORT_WAIT_H
#define TESTS_SUPPORT_WAIT_H
#include "tests/support/check.h"

enum {
    /* Only a hang takes this long, even under a sanitizer on a busy machine. */
    PATIENCE_MS = 60000
};

int64_t monotonic_ms(void);
void sleep_ms(int64_t duration);

/* Fails the running test when the condition never comes true. */
#define await(condition)                                                                           \
    for (int64_t await_end = monotonic_ms() + PATIENCE_MS; !(condition); sleep_ms(2))              \
        if (monotonic_ms() > await_end)                                                            \
    fail_msg("gave up waiting for %s", #condition)
#endif
