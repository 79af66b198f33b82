/* crawler/frontier/pace.h: when one host may be asked again. Does no I/O.
 * Thread: the host's reactor. Time: monotonic milliseconds, always supplied by the caller. */
#ifndef CRAWLER_FRONTIER_PACE_H
#define CRAWLER_FRONTIER_PACE_H
#include <stdbool.h>
#include <stdint.h>

enum {
    MAX_CRAWL_DELAY_MS = 60 * 1000,
    MAX_RETRY_AFTER_MS = 15 * 60 * 1000,
    MAX_VERIFY_WAIT_MS = 60 * 1000, /* for a link that is only to be verified */
    MAX_ABSENCE_MS = 24 * 60 * 60 * 1000,
    MAX_BACKOFF_MS = 30 * 1000,
};

/* {0} is a host that was never asked. */
typedef struct {
    int64_t last_start_ms;
    int64_t paused_until_ms;
    int64_t absent_until_ms; /* the end of a pause that is too long for a run to sit out */
    int64_t throttled_at_ms;
    int64_t crawl_delay_ms;
    int64_t penalty_ms; /* a delay that throttling raises and each good reply lowers */
    unsigned refusals;  /* rounds of throttling with no good reply between them */
} pace;

/* The least time between two starts, given --delay. */
int64_t pace_gap_ms(const pace *host, int64_t delay_ms);
int64_t pace_due_ms(const pace *host, int64_t delay_ms);
void pace_set_crawl_delay(pace *host, int64_t crawl_delay_ms);
void pace_pause(pace *host, int64_t until_ms);
/* The end of the pause that the host asked for, however long. */
int64_t pace_pause_end_ms(const pace *host);

/* A request that started at `started_ms` was told to slow down. `retry_after_ms` may be -1. */
void pace_throttle(pace *host, int64_t started_ms, int64_t now_ms, int64_t retry_after_ms);
/* Only the pause of that. */
void pace_rest(pace *host, int64_t now_ms, int64_t retry_after_ms, unsigned failures);
void pace_recover(pace *host, int64_t started_ms);
/* Whether the refusals so far could be those of a few broken pages. */
bool pace_is_in_doubt(const pace *host);
/* Whether the host has refused for so long that this run should leave it alone. */
bool pace_is_hopeless(const pace *host);

/* The wait before the next try, after `failures` of them. */
int64_t backoff_ms(unsigned failures);
#endif
