#include "tests/bench/simweb/pages.h"

#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "parse/base/memory.h"

enum {
    BLOCKS = 8192,
    BLOCK_ROOM = 1024,
    BLOCKS_A_COPY = 4,
    NAVIGATION_LINKS = 35,
    CHILD_LINKS = 4,
    LOCAL_LINKS = 15,
    REMOTE_LINKS = 6,
    SAME_HOST = -1,
};

/* Text is made once and copied, so that serving a page costs far less than crawling it. */
struct page_maker {
    const web_shape *web;
    size_t block_start[BLOCKS + 1];
    char text[BLOCKS * BLOCK_ROOM];
};

/* SplitMix64. */
static uint64_t next_random(uint64_t *state) {
    uint64_t bits = (*state += 0x9e3779b97f4a7c15);
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
}

static int random_below(uint64_t *state, int limit) {
    return (int)(next_random(state) % (uint64_t)limit);
}

/* A few words are common and most are rare, so the text compresses as prose does. */
static char *put_words(char *out, int count, uint64_t *random) {
    while (count--) {
        int rank = random_below(random, 64);
        uint64_t word = (uint64_t)random_below(random, 1 + rank * rank);
        uint64_t bits = next_random(&word);
        for (uint64_t letters = 2 + bits % 7; letters--; bits /= 26)
            *out++ = (char)('a' + (bits >> 3) % 26);
        *out++ = ' ';
    }
    return out;
}

page_maker *page_maker_new(const web_shape *web) {
    page_maker *maker = memory_zeroed(1, sizeof *maker);
    maker->web = web;
    uint64_t random = 1;
    char *out = maker->text;
    for (int i = 0; i < BLOCKS; i++) {
        out += sprintf(out, "<div class=\"card col-md-%d\" data-id=\"%d\">", i % 12, i);
        out = stpcpy(out, "<h3 class=\"card-title\">");
        out = stpcpy(put_words(out, 4, &random), "</h3><p>");
        out = stpcpy(put_words(out, 25, &random), "&amp; <em>");
        out = stpcpy(put_words(out, 2, &random), "</em> <span class=\"muted small\">");
        out = stpcpy(put_words(out, 12, &random), "</span></p></div>\n");
        maker->block_start[i + 1] = (size_t)(out - maker->text);
    }
    return maker;
}

/* sprintf would be most of the cost of a page. */
static char *put_number(char *out, int number) {
    if (number >= 10)
        out = put_number(out, number / 10);
    *out = (char)('0' + number % 10);
    return out + 1;
}

static char *put_link(char *out, const web_shape *web, int host, int page) {
    out = stpcpy(out, "<li><a class=\"nav-link\" href=\"");
    if (host != SAME_HOST) {
        out = put_number(stpcpy(out, "http://site"), host);
        out = put_number(stpcpy(out, ".test:"), web->port);
    }
    out = put_number(stpcpy(out, "/p/"), page);
    return stpcpy(put_number(stpcpy(out, "\">Article "), page), "</a></li>\n");
}

static char *put_links(char *out, const web_shape *web, int page, uint64_t *random) {
    for (int i = 0; i < NAVIGATION_LINKS; i++)
        out = put_link(out, web, SAME_HOST, i % web->pages);
    for (int i = 1; i <= CHILD_LINKS; i++)
        out = put_link(out, web, SAME_HOST, (int)(((int64_t)CHILD_LINKS * page + i) % web->pages));
    for (int i = 0; i < LOCAL_LINKS; i++)
        out = put_link(out, web, SAME_HOST, random_below(random, web->pages));
    for (int i = 0; i < REMOTE_LINKS; i++) {
        int host = random_below(random, web->hosts);
        out = put_link(out, web, host, random_below(random, web->pages));
    }
    return stpcpy(out, "<li><a href=\"/private/area\">Members</a></li>");
}

size_t page_render(const page_maker *maker, int host, int page, char *out) {
    uint64_t random = (uint64_t)host << 32 | (uint64_t)page;
    char *end = out + sprintf(out,
                              "<!DOCTYPE html><html lang=\"en\"><head><meta charset=\"utf-8\">"
                              "<title>Site %d page %d</title></head><body><ul>\n",
                              host, page);
    end = stpcpy(put_links(end, maker->web, page, &random), "</ul><main>\n");
    while (end - out < maker->web->page_bytes) {
        const size_t *start = &maker->block_start[random_below(&random, BLOCKS - BLOCKS_A_COPY)];
        end = mempcpy(end, maker->text + *start, start[BLOCKS_A_COPY] - *start);
    }
    return (size_t)(stpcpy(end, "</main></body></html>\n") - out);
}
