/* crawler/audit/findings.h: writes a settled link graph's findings in the job's --format.
 * Thread: the job's. */
#ifndef CRAWLER_AUDIT_FINDINGS_H
#define CRAWLER_AUDIT_FINDINGS_H
#include "crawler/audit/link_graph.h"
#include "crawler/trawl.h"

trawl_result findings_write(trawl *job, const link_graph *graph);
/* Whether --fail-on names the verdict. */
bool findings_fail_on(const trawl *job, link_verdict verdict);
#endif
