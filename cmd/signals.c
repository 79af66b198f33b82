#include "cmd/signals.h"

#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

#include "cmd/clock.h"

enum {
    /* `timeout` and a closing terminal each send their one request twice. */
    ECHO_MS = 100
};

static trawl *_Atomic watched;
static _Atomic int64_t first_signal_ms;

static void on_signal(int number) {
    (void)number;
    int64_t now = clock_ms(), first = 0;
    trawl *job = watched;
    if (!atomic_compare_exchange_strong(&first_signal_ms, &first, now)) {
        if (now - first > ECHO_MS)
            _exit(TRAWL_STOPPED);
    } else if (job) {
        trawl_stop(job);
    }
}

void signals_ignore_write_failures(void) {
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

void signals_watch(trawl *job) {
    watched = job;
    /* Without SA_RESTART, so that a wait for seeds on standard input ends too. */
    struct sigaction action = {.sa_handler = on_signal}, hangup;
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    bool under_nohup = sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler == SIG_IGN;
    if (!under_nohup)
        sigaction(SIGHUP, &action, NULL);
}

bool signals_received(void) {
    return first_signal_ms != 0;
}
