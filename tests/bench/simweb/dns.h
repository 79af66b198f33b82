/* tests/bench/simweb/dns.h: the name server of the synthetic web. It knows siteN.test and, as no
 * client accepts a certificate for *.test, siteN.DOMAIN.test at the same address. */
#ifndef TESTS_BENCH_SIMWEB_DNS_H
#define TESTS_BENCH_SIMWEB_DNS_H
#include "tests/bench/simweb/audit.h"

/* Answers the queries that wait on a non-blocking UDP socket. */
void dns_serve(int socket_fd, const web_shape *web, audit *log);
#endif
