/* tests/support/interruption.h: for scenarios that watch, kill or damage the crawl in
 * `scene.output`. Errors: a failure fails the running test. */
#ifndef TESTS_SUPPORT_INTERRUPTION_H
#define TESTS_SUPPORT_INTERRUPTION_H
#include "tests/support/scenario.h"

/* The committed count of "fetched", "failed", "skipped" or "queued"; -1 while there is no crawl. */
int committed_count(const char *state);
/* Waits until the crawl has committed a note of this name for its next run. */
void await_note(const char *name);
/* Sends SIGKILL once at least this many fetched URLs are committed. */
void kill_after_commit(process *child, int fetched);

const char *first_warc_path(void);
void append_to_file(const char *path, const char *text);
#endif
