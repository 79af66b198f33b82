/* tests/support/loopback.h: ports and sockets for the test servers. */
#ifndef TESTS_SUPPORT_LOOPBACK_H
#define TESTS_SUPPORT_LOOPBACK_H
#include <stdbool.h>

/* Keeps a free TCP port from other programs until the returned descriptor is closed. The port
 * refuses connections, except while a server that sets SO_REUSEADDR listens on it. */
int loopback_reserve_port(int *port);
/* A socket of `type` bound to a 127.x address or ::1; port 0 picks a free one. */
int loopback_bind(const char *address, int port, int type);
int loopback_port_of(int socket);
/* Whether something listens on 127.0.0.1 at this port. */
bool loopback_accepts(int port);
#endif
