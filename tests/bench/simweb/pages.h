/* tests/bench/simweb/pages.h: pages of about 61 links, the same on every run. */
#ifndef TESTS_BENCH_SIMWEB_PAGES_H
#define TESTS_BENCH_SIMWEB_PAGES_H
#include <stddef.h>

#include "tests/bench/simweb/web.h"

/* A page ends with the block of text that passes `page_bytes`. */
enum {
    PAGE_ROOM = MAX_PAGE_BYTES + 8192
};

typedef struct page_maker page_maker;

/* Release with free(). */
page_maker *page_maker_new(const web_shape *web);
/* Writes at most PAGE_ROOM bytes and returns their number. */
size_t page_render(const page_maker *maker, int host, int page, char *out);
#endif
