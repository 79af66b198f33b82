/* tests/bench/simweb/web.h: the shape of the synthetic web.
 * Host N is siteN.test at address 127.1.0.0 + N. Each has the pages /p/0 .. /p/(pages - 1), all
 * reachable from /p/0, and a robots.txt that forbids /private/. Pages link to other hosts too.
 * Thread: simweb has one. Errors: what cannot be set up ends the program. */
#ifndef TESTS_BENCH_SIMWEB_WEB_H
#define TESTS_BENCH_SIMWEB_WEB_H
#include <stdbool.h>
#include <time.h>

enum {
    FIRST_ADDRESS = 0x7f010000,
    MAX_HOSTS = 0xfe0000,
    MAX_PAGE_BYTES = 1 << 20,
    SLOW_FACTOR = 20,
};

/* What a request asks for, when it is no page number. */
enum {
    PAGE_ROBOTS = -1,
    PAGE_MISSING = -2,
    PAGE_STATS = -3
};

typedef struct {
    int port, dns_port, hosts, pages, page_bytes, latency_ms, slow_every, lifetime_s;
} web_shape;

static inline bool host_is_slow(const web_shape *web, int host) {
    return web->slow_every && host % web->slow_every == web->slow_every - 1;
}

static inline double now_s(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}
#endif
