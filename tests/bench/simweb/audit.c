#include "tests/bench/simweb/audit.h"

#include <stdio.h>

#include "parse/base/memory.h"
#include "parse/base/span.h"

typedef struct {
    double last_request;
    int in_flight;
    bool served_robots;
} host_record;

struct audit {
    const web_shape *web;
    host_record *hosts;
    bool *requested; /* for each page of each host */
    long expected, unique, repeats, robots, forbidden, before_robots, missing;
    long connections, dns_queries;
    int in_flight, peak_in_flight, peak_per_host;
    double min_gap; /* negative until some host has had two requests */
    double opened, first_request, first_page, last_page, last_fast_page;
    double first_tenth_end, last_tenth_start;
};

audit *audit_new(const web_shape *web) {
    audit *log = memory_zeroed(1, sizeof *log);
    *log = (audit){
        .web = web, .expected = (long)web->hosts * web->pages, .min_gap = -1, .opened = now_s()};
    log->hosts = memory_zeroed((size_t)web->hosts, sizeof *log->hosts);
    log->requested = memory_zeroed((size_t)log->expected, sizeof *log->requested);
    return log;
}

void audit_free(audit *log) {
    free(log->hosts);
    free(log->requested);
    free(log);
}

void audit_connection(audit *log) {
    log->connections++;
}

void audit_dns_query(audit *log) {
    log->dns_queries++;
}

static void count_page(audit *log, int host, long page, double now) {
    log->before_robots += !log->hosts[host].served_robots;
    bool *requested = &log->requested[(long)host * log->web->pages + page];
    if (*requested) {
        log->repeats++;
        return;
    }
    *requested = true;
    if (++log->unique == 1)
        log->first_page = now;
    if (log->unique == log->expected / 10)
        log->first_tenth_end = now;
    if (log->unique == log->expected - log->expected / 10)
        log->last_tenth_start = now;
}

static int count_path(audit *log, int host, span path, double now) {
    uint64_t page;
    if (span_equal(path, SPAN("/robots.txt"))) {
        log->robots++;
        return PAGE_ROBOTS;
    }
    if (span_starts_with(path, SPAN("/p/")) && span_to_number(span_skip(path, 3), &page) &&
        page < (uint64_t)log->web->pages) {
        count_page(log, host, (long)page, now);
        return (int)page;
    }
    if (span_starts_with(path, SPAN("/private/")))
        log->forbidden++;
    else
        log->missing++;
    return PAGE_MISSING;
}

int audit_request(audit *log, int host, const char *path) {
    host_record *record = &log->hosts[host];
    double now = now_s(), gap = now - record->last_request;
    if (log->first_request == 0)
        log->first_request = now;
    if (record->last_request > 0 && (log->min_gap < 0 || gap < log->min_gap))
        log->min_gap = gap;
    record->last_request = now;
    if (++record->in_flight > log->peak_per_host)
        log->peak_per_host = record->in_flight;
    if (++log->in_flight > log->peak_in_flight)
        log->peak_in_flight = log->in_flight;
    return count_path(log, host, (span){path, strcspn(path, " ")}, now);
}

void audit_reply(audit *log, int host, int page) {
    if (page == PAGE_ROBOTS)
        log->hosts[host].served_robots = true;
    if (page < 0)
        return;
    log->last_page = now_s();
    if (!host_is_slow(log->web, host))
        log->last_fast_page = log->last_page;
}

void audit_flight_ended(audit *log, int host) {
    log->hosts[host].in_flight--;
    log->in_flight--;
}

/* 0 unless both moments have come. */
static double between(double from, double to) {
    return from > 0 && to > from ? to - from : 0;
}

size_t audit_render(const audit *log, char *out) {
    const struct {
        const char *name;
        double value;
    } figures[] = {
        {"hosts", log->web->hosts},
        {"expected", (double)log->expected},
        {"unique", (double)log->unique},
        {"repeats", (double)log->repeats},
        {"robots", (double)log->robots},
        {"forbidden", (double)log->forbidden},
        {"before_robots", (double)log->before_robots},
        {"missing", (double)log->missing},
        {"connections", (double)log->connections},
        {"dns_queries", (double)log->dns_queries},
        {"peak_in_flight", log->peak_in_flight},
        {"peak_per_host", log->peak_per_host},
        {"min_gap_ms", log->min_gap * 1e3},
        {"first_request_s", between(log->opened, log->first_request)},
        {"first_page_s", between(log->opened, log->first_page)},
        {"span_s", between(log->first_request, log->last_page)},
        {"fast_span_s", between(log->first_request, log->last_fast_page)},
        {"first_tenth_s", between(log->first_page, log->first_tenth_end)},
        {"last_tenth_s", between(log->last_tenth_start, log->last_page)},
    };
    char *end = out;
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        end += sprintf(end, "%c\"%s\":%.10g", i ? ',' : '{', figures[i].name, figures[i].value);
    return (size_t)(stpcpy(end, "}\n") - out);
}
