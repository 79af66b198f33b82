#include "cmd/progress.h"

#include <inttypes.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "cmd/clock.h"
#include "cmd/signals.h"

enum {
    TICK_MS = 100,
    RATE_TICKS = 30, /* the rate is that of the last three seconds */
    FIRST_PLAIN_MS = 2000,
    PLAIN_EVERY_MS = 5000
};

#define PLAIN ""
#define BOLD "\033[1m"
#define RED "\033[31m"
#define YELLOW "\033[33m"

struct progress {
    const trawl *job;
    console *screen;
    pthread_t thread;
    int done_fd;
    int64_t started_ms, next_plain_ms;
    size_t ticks;
    struct sample {
        int64_t at_ms;
        uint64_t pages;
    } samples[RATE_TICKS];
};

/* Parts are added from the most wanted to the least, for as long as they fit. */
typedef struct {
    char text[512];
    size_t columns_left;
    bool colored;
} status_line;

__attribute__((format(printf, 3, 4))) static void add_part(status_line *line, const char *style,
                                                           const char *format, ...) {
    char part[64];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(part, sizeof part, format, arguments);
    va_end(arguments);
    size_t used = strlen(line->text);
    const char *separator = used ? ", " : "";
    size_t columns = strlen(separator) + strlen(part);
    if (columns > line->columns_left) {
        line->columns_left = 0;
        return;
    }
    line->columns_left -= columns;
    bool styled = line->colored && *style;
    snprintf(line->text + used, sizeof line->text - used, "%s%s%s%s", separator,
             styled ? style : "", part, styled ? "\033[0m" : "");
}

static double sample_rate(progress *display, int64_t now_ms) {
    struct sample *slot = &display->samples[display->ticks++ % RATE_TICKS], oldest = *slot;
    *slot = (struct sample){now_ms, trawl_counter(display->job, "pages")};
    return (double)(slot->pages - oldest.pages) * 1000 / (double)(now_ms - oldest.at_ms);
}

static void describe_crawling(const trawl *job, double rate, status_line *line) {
    uint64_t errors = trawl_counter(job, "failed"), pages = trawl_counter(job, "fetched") + errors;
    if (!signals_received() && trawl_counter(job, "network_down"))
        add_part(line, YELLOW, "waiting for the network");
    add_part(line, BOLD, "%" PRIu64 " page%s", pages, pages == 1 ? "" : "s");
    add_part(line, PLAIN, "%.*f/s", rate < 10, rate);
    add_part(line, PLAIN, "%" PRIu64 " in flight", trawl_counter(job, "in_flight"));
    add_part(line, PLAIN, "%" PRIu64 " queued", trawl_counter(job, "queued"));
    add_part(line, errors ? RED : PLAIN, "%" PRIu64 " error%s", errors, errors == 1 ? "" : "s");
    add_part(line, PLAIN, "%.1f MB", (double)trawl_counter(job, "bytes") / (1 << 20));
}

static void describe(const progress *display, int64_t now_ms, double rate, status_line *line) {
    const trawl *job = display->job;
    uint64_t to_read = trawl_counter(job, "records_to_read");
    int64_t seconds = (now_ms - display->started_ms) / 1000;
    if (signals_received())
        add_part(line, YELLOW, "stopping (Ctrl-C again quits at once)");
    if (to_read)
        add_part(line, BOLD, "read %" PRIu64 " of %" PRIu64 " records",
                 trawl_counter(job, "records_read"), to_read);
    else
        describe_crawling(job, rate, line);
    add_part(line, PLAIN, "%" PRId64 ":%02" PRId64 ":%02" PRId64, seconds / 3600, seconds / 60 % 60,
             seconds % 60);
}

static void tick(progress *display) {
    int64_t now_ms = clock_ms();
    double rate = sample_rate(display, now_ms);
    /* Not every command crawls, and seeds may still be being typed. */
    if (!trawl_counter(display->job, "queued") && !trawl_counter(display->job, "requests") &&
        !trawl_counter(display->job, "records_to_read"))
        return;
    /* Text in the last column would make some terminals wrap. */
    status_line live = {.columns_left = console_width(STDERR_FILENO) - 1,
                        .colored = display->screen->colored};
    describe(display, now_ms, rate, &live);
    if (console_show_line(display->screen, live.text) || now_ms < display->next_plain_ms)
        return;
    status_line plain = {.columns_left = SIZE_MAX};
    describe(display, now_ms, rate, &plain);
    console_message(display->screen, TRAWL_NOTICE, plain.text);
    display->next_plain_ms = now_ms + PLAIN_EVERY_MS;
}

static void *show_until_done(void *context) {
    progress *display = context;
    struct pollfd done = {.fd = display->done_fd, .events = POLLIN};
    for (int ready; (ready = poll(&done, 1, TICK_MS)) <= 0;)
        if (ready == 0)
            tick(display);
    console_show_line(display->screen, "");
    return NULL;
}

progress *progress_start(const trawl *job, console *screen) {
    progress *display = malloc(sizeof *display);
    if (!display)
        return NULL;
    int64_t now_ms = clock_ms();
    *display = (progress){.job = job,
                          .screen = screen,
                          .done_fd = eventfd(0, EFD_CLOEXEC),
                          .started_ms = now_ms,
                          .next_plain_ms = now_ms + FIRST_PLAIN_MS};
    for (size_t i = 0; i < RATE_TICKS; i++)
        display->samples[i].at_ms = now_ms;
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
