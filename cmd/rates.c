#include "cmd/rates.h"

#include <string.h>

void rates_note(rates *history, rate_sample now) {
    history->latest = now;
    if (!history->count)
        history->started_ms = now.at_ms;
    else if (now.at_ms - history->seconds[history->count - 1].at_ms < 1000)
        return;
    if (history->count > RATE_SECONDS)
        memmove(history->seconds, history->seconds + 1, --history->count * sizeof now);
    history->seconds[history->count++] = now;
}

static per_second between(rate_sample from, rate_sample to) {
    double seconds = (double)(to.at_ms - from.at_ms) / 1000;
    if (seconds <= 0)
        return (per_second){0};
    return (per_second){(double)(to.pages - from.pages) / seconds,
                        (double)(to.bytes - from.bytes) / seconds};
}

per_second rates_over(const rates *history, size_t seconds) {
    size_t first = history->count > seconds ? history->count - seconds - 1 : 0;
    return between(history->seconds[first], history->latest);
}

size_t rates_by_second(const rates *history, double out[RATE_SECONDS]) {
    size_t count = 0;
    for (; count + 1 < history->count; count++)
        out[count] = between(history->seconds[count], history->seconds[count + 1]).pages;
    return count;
}
