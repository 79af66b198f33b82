#include "tests/support/loopback.h"

#include <arpa/inet.h>
#include <errno.h>
#include <unistd.h>

#include "tests/support/check.h"

typedef union {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} endpoint;

static endpoint endpoint_of(const char *address, int port) {
    endpoint place = {.v6 = {.sin6_family = AF_INET6, .sin6_port = htons((uint16_t)port)}};
    if (strcmp(address, "::1") == 0) {
        place.v6.sin6_addr = in6addr_loopback;
        return place;
    }
    place.v4.sin_family = AF_INET;
    assert_true(span_starts_with(span_of(address), SPAN("127.")));
    assert_int_equal(inet_pton(AF_INET, address, &place.v4.sin_addr), 1);
    return place;
}

static void share_port(int socket) {
    int on = 1;
    assert_int_equal(setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on), 0);
}

int loopback_reserve_port(int *port) {
    /* The wildcard address covers all of 127/8. This socket never listens. */
    endpoint everywhere = {.v4 = {.sin_family = AF_INET}};
    int holder = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    assert_int_equal(bind(holder, &everywhere.any, sizeof everywhere.v4), 0);
    share_port(holder);
    *port = loopback_port_of(holder);
    return holder;
}

int loopback_bind(const char *address, int port, int type) {
    endpoint place = endpoint_of(address, port);
    int bound = socket(place.any.sa_family, type | SOCK_CLOEXEC, 0);
    if (bound >= 0 && port)
        share_port(bound);
    if (bound < 0 || bind(bound, &place.any, sizeof place) != 0)
        fail_msg("cannot bind %s port %d: %s", address, port, strerror(errno));
    return bound;
}

int loopback_port_of(int socket) {
    endpoint place = {0};
    socklen_t size = sizeof place;
    assert_int_equal(getsockname(socket, &place.any, &size), 0);
    return ntohs(place.v4.sin_port);
}

bool loopback_accepts(int port) {
    endpoint place = endpoint_of("127.0.0.1", port);
    int probe = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    bool accepted = connect(probe, &place.any, sizeof place.v4) == 0;
    close(probe);
    return accepted;
}
