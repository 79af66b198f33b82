/* tests/bench/simweb/http.h: the HTTP/1.1 server of the synthetic web. The address that a client
 * connected to names the host. GET /__stats, at any address, returns the audit. */
#ifndef TESTS_BENCH_SIMWEB_HTTP_H
#define TESTS_BENCH_SIMWEB_HTTP_H
#include "tests/bench/simweb/audit.h"

enum {
    MAX_DESCRIPTORS = 1 << 20
};

typedef struct http_server http_server;

/* Connections are watched on `epoll_fd`, with the descriptor as their data. */
http_server *http_server_new(const web_shape *web, audit *log, int epoll_fd);
void http_server_free(http_server *server);

void http_accept(http_server *server, int listener);
void http_on_event(http_server *server, int fd);
/* Sends the delayed replies that are due, and returns the milliseconds until the next. */
int http_send_due(http_server *server);
#endif
