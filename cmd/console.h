/* cmd/console.h: the program's standard output and error, and the live panel on the latter.
 * Thread: any. */
#ifndef CMD_CONSOLE_H
#define CMD_CONSOLE_H
#include <pthread.h>
#include <stdatomic.h>

#include "cmd/canvas.h"
#include "crawler/trawl.h"

typedef struct {
    pthread_mutex_t lock; /* over standard error and the two fields below */
    bool animated;        /* a panel can be drawn and wiped */
    atomic_bool panel_shown;
    atomic_bool is_leaving; /* a signal has wiped the panel, and is ending or suspending us */
    bool colored, unicode;
    bool output_may_show;      /* standard output may reach the terminal, if only through a pipe */
    atomic_bool output_closed; /* its reader has left, as `head` does */
    bool output_is_terminal;
    atomic_bool binary_refused; /* it would have garbled that terminal */
} console;

void console_open(console *screen);
/* The columns of the terminal at `fd`, or 80 when there is none. */
size_t console_width(int fd);

/* A trawl_message_handler and a trawl_output_handler, with the console as their context. */
void console_message(void *screen, trawl_level level, const char *text);
bool console_output(void *screen, const char *bytes, size_t length);

/* An empty canvas that suits the terminal as it is now. */
canvas console_canvas(const console *screen);
/* Replaces the panel. False when there can be none. */
bool console_show_panel(console *screen, const canvas *area);
void console_end_panel(console *screen);
/* For a signal handler: wipes the panel, and keeps it away until `is_leaving` is cleared. */
void console_leave(console *screen);

/* Says "trawl: ..." in one line, and returns `result`. Not while a panel is shown. */
__attribute__((format(printf, 2, 3))) trawl_result complain(trawl_result result, const char *format,
                                                            ...);
#endif
