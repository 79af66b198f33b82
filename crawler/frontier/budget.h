/* crawler/frontier/budget.h: --max-pages, --max-pages-per-host and --max-bytes, across reactors
 * and across runs. A URL takes a ticket before its first request, and either spends it on its line
 * or gives it back: that makes the page budgets exact. Thread: any. */
#ifndef CRAWLER_FRONTIER_BUDGET_H
#define CRAWLER_FRONTIER_BUDGET_H
#include "crawler/ending.h"
#include "crawler/settings.h"

typedef struct budget budget;

/* Borrows `options` and `end`, where it declares that a budget is used up. */
budget *budget_new(const settings *options, const folder_totals *totals, ending *end);
void budget_free(budget *limits); /* accepts NULL */
/* Counts a line of an earlier run against its host. */
void budget_restore_line(budget *limits, span location);

/* Hosts are named by their fingerprints. */
bool budget_take_ticket(budget *limits, uint64_t host);
void budget_return_ticket(budget *limits, uint64_t host);
void budget_spend_ticket(budget *limits, uint64_t host);
bool budget_has_tickets(budget *limits);
bool budget_host_is_spent(budget *limits, uint64_t host);

void budget_count_bytes(budget *limits, uint64_t received);
#endif
