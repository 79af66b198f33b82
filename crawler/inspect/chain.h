/* crawler/inspect/chain.h: the way from a seed to a URL. */
#ifndef CRAWLER_INSPECT_CHAIN_H
#define CRAWLER_INSPECT_CHAIN_H
#include "crawler/inspect/inspection.h"

/* Adds a line for each step, the seed first. The middle of a long chain is left out. */
bool chain_say(inspection *look, const url_row *end);
#endif
