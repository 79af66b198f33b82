#include "crawler/frontier/pace.h"

#include <sys/param.h>

enum {
    FIRST_BACKOFF_MS = 500,
    FIRST_PENALTY_MS = 100,
    LEAST_PENALTY_MS = 10,
    DOUBTFUL_REFUSALS = 6,
    MOST_REFUSALS = 12
};

int64_t backoff_ms(unsigned failures) {
    int64_t wait = FIRST_BACKOFF_MS;
    for (unsigned i = 1; i < failures && wait < MAX_BACKOFF_MS; i++)
        wait *= 2;
    return MIN(wait, MAX_BACKOFF_MS);
}

int64_t pace_gap_ms(const pace *host, int64_t delay_ms) {
    return MAX(delay_ms, host->crawl_delay_ms) + host->penalty_ms;
}

int64_t pace_due_ms(const pace *host, int64_t delay_ms) {
    int64_t gap = pace_gap_ms(host, delay_ms);
    /* The clock drops fractions, so a gap needs one more tick to be sure of its length. */
    int64_t rested = gap && host->last_start_ms ? host->last_start_ms + gap + 1 : 0;
    return MAX(rested, host->paused_until_ms);
}

void pace_set_crawl_delay(pace *host, int64_t crawl_delay_ms) {
    host->crawl_delay_ms = MIN(crawl_delay_ms, MAX_CRAWL_DELAY_MS);
}

void pace_pause(pace *host, int64_t until_ms) {
    host->paused_until_ms = MAX(host->paused_until_ms, until_ms + 1);
}

int64_t pace_pause_end_ms(const pace *host) {
    return MAX(host->paused_until_ms, host->absent_until_ms);
}

void pace_rest(pace *host, int64_t now_ms, int64_t retry_after_ms, unsigned failures) {
    if (retry_after_ms > MAX_RETRY_AFTER_MS)
        host->absent_until_ms = now_ms + MIN(retry_after_ms, MAX_ABSENCE_MS);
    pace_pause(host, now_ms + (retry_after_ms >= 0 ? MIN(retry_after_ms, MAX_RETRY_AFTER_MS)
                                                   : backoff_ms(MAX(failures, host->refusals))));
}

void pace_throttle(pace *host, int64_t started_ms, int64_t now_ms, int64_t retry_after_ms) {
    /* Requests that were under way together are refused together: that is one warning. */
    if (started_ms > host->throttled_at_ms) {
        host->throttled_at_ms = now_ms;
        host->refusals++;
        host->penalty_ms = MIN(MAX(host->penalty_ms * 2, FIRST_PENALTY_MS), MAX_BACKOFF_MS);
    }
    pace_rest(host, now_ms, retry_after_ms, host->refusals);
}

void pace_recover(pace *host, int64_t started_ms) {
    if (started_ms <= host->throttled_at_ms)
        return;
    host->refusals = 0;
    host->penalty_ms = host->penalty_ms < LEAST_PENALTY_MS ? 0 : host->penalty_ms * 3 / 4;
}

bool pace_is_in_doubt(const pace *host) {
    return host->refusals < DOUBTFUL_REFUSALS;
}

bool pace_is_hopeless(const pace *host) {
    return host->refusals >= MOST_REFUSALS;
}
