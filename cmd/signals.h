/* cmd/signals.h: the first SIGINT, SIGTERM or SIGHUP stops the job, and a second ends the program.
 * Thread: the main one, but for signals_received. */
#ifndef CMD_SIGNALS_H
#define CMD_SIGNALS_H
#include "cmd/console.h"

/* Makes a closed pipe and a file size limit plain errors of `write`. */
void signals_ignore_write_failures(void);
/* Pass a NULL job before it is freed. The panel is wiped when a signal ends or suspends us. */
void signals_watch(trawl *job, console *screen);
bool signals_received(void);
#endif
