/* cmd/progress.h: a thread that shows a job's counters: as a live panel on a terminal, and as a
 * plain line now and then elsewhere. */
#ifndef CMD_PROGRESS_H
#define CMD_PROGRESS_H
#include "cmd/console.h"

typedef struct progress progress;

/* NULL when it cannot start, which costs only the display. */
progress *progress_start(const trawl *job, console *screen);
/* Wipes the panel. Accepts NULL. */
void progress_stop(progress *display);
#endif
