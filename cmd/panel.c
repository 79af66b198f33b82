#include "cmd/panel.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "cmd/signals.h"

enum {
    CURRENT_RATE_SECONDS = 3,
    ERROR_LINES = 3,
    LONGEST_FORECAST_SECONDS = 1000 * 3600
};

typedef struct {
    char text[32];
} figure;

typedef struct {
    const trawl *job;
    const rates *history;
    canvas *area;
} panel;

static figure as_clock(int64_t seconds) {
    figure shown;
    snprintf(shown.text, sizeof shown.text, "%" PRId64 ":%02d:%02d", seconds / 3600,
             (int)(seconds / 60 % 60), (int)(seconds % 60));
    return shown;
}

static figure as_size(double bytes) {
    const char *unit = "KMGT";
    for (bytes /= 1024; bytes >= 1000 && unit[1]; unit++)
        bytes /= 1024;
    figure shown;
    snprintf(shown.text, sizeof shown.text, "%.1f %cB", bytes, *unit);
    return shown;
}

static uint64_t count(const panel *view, const char *counter) {
    return trawl_counter(view->job, counter);
}

static void add_count(const panel *view, const char *style, uint64_t amount, const char *noun) {
    canvas_add(view->area, style, "%" PRIu64 " %s%s", amount, noun, amount == 1 ? "" : "s");
}

static void add_elapsed(const panel *view) {
    int64_t elapsed_ms = view->history->latest.at_ms - view->history->started_ms;
    canvas_add(view->area, STYLE_PLAIN, "%s", as_clock(elapsed_ms / 1000).text);
}

typedef struct {
    per_second pace;
    double seconds;
    char option[32];
} forecast;

static void consider_budget(void *context, const trawl_highlight *item) {
    forecast *soonest = context;
    if (item->kind != TRAWL_BUDGET_LEFT)
        return;
    double rate = strcmp(item->subject, "max-pages") == 0      ? soonest->pace.pages
                  : strcmp(item->subject, "max-bytes") == 0    ? soonest->pace.bytes
                  : strcmp(item->subject, "max-duration") == 0 ? 1000
                                                               : 0;
    if (rate <= 0 || (double)item->amount / rate >= soonest->seconds)
        return;
    soonest->seconds = (double)item->amount / rate;
    snprintf(soonest->option, sizeof soonest->option, "%s", item->subject);
}

static void add_time_left(const panel *view) {
    forecast soonest = {rates_over(view->history, RATE_SECONDS), LONGEST_FORECAST_SECONDS, ""};
    trawl_watch(view->job, consider_budget, &soonest);
    if (*soonest.option)
        canvas_add(view->area, STYLE_PLAIN, "%s until --%s",
                   as_clock((int64_t)(soonest.seconds + 0.999)).text, soonest.option);
}

static void start_headline(const panel *view) {
    canvas_start_line(view->area, NULL);
    if (signals_received())
        canvas_add(view->area, STYLE_YELLOW, "stopping (Ctrl-C again quits at once)");
    else if (count(view, "network_down"))
        canvas_add(view->area, STYLE_YELLOW, "waiting for the network");
    else if (count(view, "name_servers_down"))
        canvas_add(view->area, STYLE_YELLOW, "waiting for the name servers");
}

static void add_pages(const panel *view) {
    double rate = rates_over(view->history, CURRENT_RATE_SECONDS).pages;
    add_count(view, STYLE_BOLD, count(view, "fetched") + count(view, "failed"), "page");
    canvas_add(view->area, STYLE_PLAIN, "%.*f/s", rate < 10, rate);
}

static void add_work(const panel *view) {
    canvas_add(view->area, STYLE_PLAIN, "%" PRIu64 " in flight", count(view, "in_flight"));
    canvas_add(view->area, STYLE_PLAIN, "%" PRIu64 " queued", count(view, "queued"));
}

static void add_received(const panel *view) {
    canvas_add(view->area, STYLE_PLAIN, "%s", as_size((double)count(view, "bytes")).text);
}

static void draw_reading(const panel *view) {
    canvas_add(view->area, STYLE_BOLD, "read %" PRIu64 " of %" PRIu64 " records",
               count(view, "records_read"), count(view, "records_to_read"));
    add_elapsed(view);
}

static void draw_digest(const panel *view) {
    uint64_t errors = count(view, "failed");
    add_pages(view);
    add_work(view);
    add_count(view, errors ? STYLE_RED : STYLE_PLAIN, errors, "error");
    add_received(view);
    add_elapsed(view);
    add_time_left(view);
}

static void draw_totals(const panel *view) {
    double by_second[RATE_SECONDS];
    add_pages(view);
    add_elapsed(view);
    add_time_left(view);
    canvas_add_bars(view->area, by_second, rates_by_second(view->history, by_second));

    canvas_start_line(view->area, NULL);
    add_work(view);
    add_count(view, STYLE_PLAIN, count(view, "hosts"), "host");
    add_received(view);
    canvas_add(view->area, STYLE_PLAIN, "%s/s",
               as_size(rates_over(view->history, CURRENT_RATE_SECONDS).bytes).text);
    canvas_add(view->area, STYLE_PLAIN, "%" PRIu64 " skipped", count(view, "skipped"));
}

static void draw_statuses(const panel *view) {
    if (!count(view, "pages"))
        return;
    canvas_start_line(view->area, "Statuses");
    const trawl_counter_info *counter;
    for (size_t i = 0; (counter = trawl_counter_at(i)); i++) {
        bool is_status = strncmp(counter->name, "status_", strlen("status_")) == 0;
        bool is_error = strncmp(counter->name, "error_", strlen("error_")) == 0;
        uint64_t amount = is_status || is_error ? count(view, counter->name) : 0;
        if (!amount)
            continue;
        const char *word = strchr(counter->name, '_') + 1;
        const char *style = is_error || *word == '5' ? STYLE_RED
                            : *word == '4'           ? STYLE_YELLOW
                                                     : STYLE_PLAIN;
        canvas_add(view->area, style, "%s %" PRIu64, word, amount);
    }
}

typedef struct {
    canvas *area;
    size_t busy, throttled, errors; /* drawn so far */
} highlight_lines;

static void draw_highlight(void *context, const trawl_highlight *item) {
    highlight_lines *lines = context;
    canvas *area = lines->area;
    if (item->kind == TRAWL_BUSY_HOST) {
        if (!lines->busy++)
            canvas_start_line(area, "Busiest");
        canvas_add(area, STYLE_PLAIN, "%s %" PRIu64, item->subject, item->amount);
    } else if (item->kind == TRAWL_THROTTLED_HOST) {
        if (!lines->throttled++)
            canvas_start_line(area, "Throttled");
        double seconds = (double)item->amount / 1000;
        canvas_add(area, STYLE_YELLOW, "%s %.*fs", item->subject, seconds < 10, seconds);
    } else if (item->kind == TRAWL_RECENT_ERROR && lines->errors < ERROR_LINES) {
        canvas_start_line(area, lines->errors++ ? "" : "Errors");
        if (item->error)
            canvas_add(area, STYLE_PLAIN, "%s %s", item->error, item->subject);
        else
            canvas_add(area, STYLE_PLAIN, "%" PRIu64 " %s", item->amount, item->subject);
    }
}

void panel_draw(const trawl *job, const rates *history, canvas *area) {
    const panel view = {job, history, area};
    start_headline(&view);
    if (count(&view, "records_to_read")) {
        draw_reading(&view);
    } else if (area->rows == 1) {
        draw_digest(&view);
    } else {
        draw_totals(&view);
        draw_statuses(&view);
        trawl_watch(job, draw_highlight, &(highlight_lines){.area = area});
    }
}
