/* tests/support/findings.h: runs `trawl check` in a scenario, and compares what it finds. */
#ifndef TESTS_SUPPORT_FINDINGS_H
#define TESTS_SUPPORT_FINDINGS_H
#include "tests/support/check.h"

/* A line of "VERDICT URL STATUS [ERROR]" for each finding, with URLs as short as scenario.h allows.
 */
const char *check_findings(const char *arguments);

#define assert_findings(arguments, lines) assert_string_equal(check_findings(arguments), lines)
#endif
