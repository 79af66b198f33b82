/* crawler/frontier/site.h: what several hosts share. Hosts of a registered domain share cookies.
 * Under --depth the hosts of a site also advance level by level, so that every URL is found by its
 * shortest way whatever the order of replies. Thread: the frontier's. */
#ifndef CRAWLER_FRONTIER_SITE_H
#define CRAWLER_FRONTIER_SITE_H
#include "parse/base/list.h"
#include "parse/base/table.h"
#include "reactor/http.h"

enum {
    SITE_LEVELS = 64
};

typedef struct {
    table_node node;
    size_t users;
    http_jar *jar;         /* made on first use */
    uint32_t *open_levels; /* how much unfinished work there is at each depth */
    list gated;            /* hosts whose next URL is deeper than some of that work */
} site;

site *site_acquire(table *sites, span name);
void site_release(table *sites, site *shared);

void site_open_level(site *shared, uint32_t depth);
/* Returns whether that was the last work at the depth. */
bool site_close_level(site *shared, uint32_t depth);
bool site_has_work_above(const site *shared, uint32_t depth);
#endif
