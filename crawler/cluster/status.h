/* crawler/cluster/status.h: the status command for a shared crawl. Thread: the job's. */
#ifndef CRAWLER_CLUSTER_STATUS_H
#define CRAWLER_CLUSTER_STATUS_H
#include "crawler/trawl.h"

trawl_result cluster_status(trawl *job);
#endif
