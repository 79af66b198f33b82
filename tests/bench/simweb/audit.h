/* tests/bench/simweb/audit.h: counts what a crawler really did, so that no figure rests on the
 * crawler's own word. A request is in flight only while simweb holds its reply back. */
#ifndef TESTS_BENCH_SIMWEB_AUDIT_H
#define TESTS_BENCH_SIMWEB_AUDIT_H
#include <stddef.h>

#include "tests/bench/simweb/web.h"

typedef struct audit audit;

audit *audit_new(const web_shape *web);
void audit_free(audit *log);

void audit_connection(audit *log);
void audit_dns_query(audit *log);
/* Starts a flight. `path` ends at a space. Returns the page that it names, or a PAGE_ constant. */
int audit_request(audit *log, int host, const char *path);
void audit_reply(audit *log, int host, int page);
/* Ends a flight, whether it was answered or abandoned. */
void audit_flight_ended(audit *log, int host);

/* Writes the figures as one line of JSON, and returns its length. */
size_t audit_render(const audit *log, char *out);
#endif
