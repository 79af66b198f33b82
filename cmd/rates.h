/* cmd/rates.h: how fast a job has been going lately. Thread: one at a time. */
#ifndef CMD_RATES_H
#define CMD_RATES_H
#include <stddef.h>
#include <stdint.h>

enum {
    RATE_SECONDS = 30
};

typedef struct {
    int64_t at_ms;
    uint64_t pages, bytes;
} rate_sample;

/* {0} has no samples yet. */
typedef struct {
    rate_sample seconds[RATE_SECONDS + 1]; /* oldest first */
    size_t count;
    rate_sample latest;
    int64_t started_ms;
} rates;

typedef struct {
    double pages, bytes;
} per_second;

/* Call it several times a second. */
void rates_note(rates *history, rate_sample now);
/* The average over about that many of the last seconds. */
per_second rates_over(const rates *history, size_t seconds);
/* The pages of each whole second, oldest first. Returns their count. */
size_t rates_by_second(const rates *history, double out[RATE_SECONDS]);
#endif
