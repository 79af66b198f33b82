#include "cmd/progress.h"

#include <poll.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "cmd/clock.h"
#include "cmd/panel.h"

enum {
    TICK_MS = 200,
    FIRST_PLAIN_MS = 2000,
    PLAIN_EVERY_MS = 5000
};

struct progress {
    const trawl *job;
    console *screen;
    pthread_t thread;
    int done_fd;
    int64_t next_plain_ms;
    rates history;
};

static void sample(progress *display) {
    rates_note(&display->history, (rate_sample){clock_ms(), trawl_counter(display->job, "pages"),
                                                trawl_counter(display->job, "bytes")});
}

static void tick(progress *display) {
    sample(display);
    /* Not every command crawls, and seeds may still be being typed. */
    if (!trawl_counter(display->job, "queued") && !trawl_counter(display->job, "requests") &&
        !trawl_counter(display->job, "records_to_read"))
        return;
    canvas live = console_canvas(display->screen);
    panel_draw(display->job, &display->history, &live);
    int64_t now_ms = display->history.latest.at_ms;
    if (console_show_panel(display->screen, &live) || now_ms < display->next_plain_ms)
        return;
    canvas plain = {.columns = CANVAS_COLUMNS, .rows = 1, .separator = ", "};
    panel_draw(display->job, &display->history, &plain);
    console_message(display->screen, TRAWL_NOTICE, plain.lines[0]);
    display->next_plain_ms = now_ms + PLAIN_EVERY_MS;
}

static void *show_until_done(void *context) {
    progress *display = context;
    struct pollfd done = {.fd = display->done_fd, .events = POLLIN};
    for (int ready; (ready = poll(&done, 1, TICK_MS)) <= 0;)
        if (ready == 0)
            tick(display);
    console_end_panel(display->screen);
    return NULL;
}

progress *progress_start(const trawl *job, console *screen) {
    progress *display = malloc(sizeof *display);
    if (!display)
        return NULL;
    *display = (progress){.job = job,
                          .screen = screen,
                          .done_fd = eventfd(0, EFD_CLOEXEC),
                          .next_plain_ms = clock_ms() + FIRST_PLAIN_MS};
    sample(display);
    if (display->done_fd >= 0) {
        if (pthread_create(&display->thread, NULL, show_until_done, display) == 0)
            return display;
        close(display->done_fd);
    }
    free(display);
    return NULL;
}

void progress_stop(progress *display) {
    if (!display)
        return;
    eventfd_write(display->done_fd, 1);
    pthread_join(display->thread, NULL);
    close(display->done_fd);
    free(display);
}
