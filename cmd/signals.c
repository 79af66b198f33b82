#include "cmd/signals.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

#include "cmd/clock.h"

enum {
    /* `timeout` and a closing terminal each send their one request twice. */
    ECHO_MS = 100
};

static trawl *_Atomic watched;
static console *_Atomic watched_screen;
static _Atomic int64_t first_signal_ms;

static void on_signal(int number) {
    (void)number;
    int64_t now = clock_ms(), first = 0;
    trawl *job = watched;
    if (!atomic_compare_exchange_strong(&first_signal_ms, &first, now)) {
        if (now - first > ECHO_MS) {
            console_leave(watched_screen);
            _exit(TRAWL_STOPPED);
        }
    } else if (job) {
        trawl_stop(job);
    }
}

/* Ctrl-Z: the shell's prompt must not land in the panel. */
static void on_suspend(int number) {
    int interrupted_errno = errno;
    console *screen = watched_screen;
    struct sigaction ours;
    console_leave(screen);
    sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, &ours);
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    pthread_sigmask(SIG_UNBLOCK, &only, NULL);
    raise(number);
    sigaction(number, &ours, NULL);
    screen->is_leaving = false;
    errno = interrupted_errno;
}

static void handle_unless_ignored(int number, const struct sigaction *action) {
    struct sigaction before;
    if (sigaction(number, NULL, &before) == 0 && before.sa_handler != SIG_IGN)
        sigaction(number, action, NULL);
}

void signals_ignore_write_failures(void) {
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

void signals_watch(trawl *job, console *screen) {
    watched_screen = screen;
    watched = job;
    /* Without SA_RESTART, so that a wait for seeds on standard input ends too. */
    struct sigaction action = {.sa_handler = on_signal};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    handle_unless_ignored(SIGHUP, &action); /* as it is under nohup */
    handle_unless_ignored(SIGTSTP,
                          &(struct sigaction){.sa_handler = on_suspend, .sa_flags = SA_RESTART});
}

bool signals_received(void) {
    return first_signal_ms != 0;
}
