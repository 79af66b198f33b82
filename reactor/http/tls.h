/* reactor/http/tls.h: what a client's TLS connections share: one store of trusted certificates and
 * the sessions to resume. libcurl would parse the store for each multi handle and remember only a
 * few sessions. Thread: the loop's. Memory: it must outlast the connections. */
#ifndef REACTOR_HTTP_TLS_H
#define REACTOR_HTTP_TLS_H
#include <stdint.h>

#include "parse/base/problem.h"

typedef struct tls_shared tls_shared;

/* Reads `cacert` now; the system's store, if that is NULL, when a connection first needs it. */
tls_shared *tls_shared_new(const char *cacert, bool insecure, problem *error);
void tls_shared_free(tls_shared *shared); /* accepts NULL */
/* Prepares the SSL_CTX of one new connection. */
bool tls_prepare(tls_shared *shared, void *ssl_context, uint64_t origin_hash);
#endif
