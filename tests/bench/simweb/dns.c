#include "tests/bench/simweb/dns.h"

#include <arpa/inet.h>
#include <arpa/nameser.h>
#include <stdlib.h>

#include "parse/base/span.h"

/* A pointer to the question's name, type A, class IN, five minutes to live, four bytes of data. */
static const uint8_t ANSWER[] = {0xc0, NS_HFIXEDSZ, 0, ns_t_a, 0, ns_c_in, 0, 0, 1, 44, 0, 4};

/* `name` is in wire form, each label after its length. Returns -1 for a name that is not ours. */
static long host_named(const char *name, const web_shape *web) {
    if (!name[0] || strncasecmp(name + 1, "site", 4) != 0)
        return -1;
    char *rest;
    long host = strtol(name + 5, &rest, 10);
    bool ours = span_ends_with(span_of(rest), SPAN("\4test"));
    return ours && host < web->hosts ? host : -1;
}

/* Turns a query into its reply. Returns the reply's length, or 0 for a malformed query. */
static size_t answer(uint8_t *message, size_t length, const web_shape *web) {
    size_t end = NS_HFIXEDSZ;
    while (end < length && message[end])
        end += message[end] + 1u;
    if (end + 1 + NS_QFIXEDSZ > length)
        return 0;
    long host = host_named((const char *)message + NS_HFIXEDSZ, web);
    bool has_address = host >= 0 && message[end + 1] == 0 && message[end + 2] == ns_t_a;
    end += 1 + NS_QFIXEDSZ;

    /* After the id: the flags of an authoritative reply, then the four counts of records. */
    const uint8_t header[NS_HFIXEDSZ - 2] = {
        0x85, 0x80 | (host >= 0 ? ns_r_noerror : ns_r_nxdomain), 0, 1, 0, has_address};
    memcpy(message + 2, header, sizeof header);
    if (!has_address)
        return end;
    uint32_t address = htonl((uint32_t)(FIRST_ADDRESS + host));
    memcpy(mempcpy(message + end, ANSWER, sizeof ANSWER), &address, sizeof address);
    return end + sizeof ANSWER + sizeof address;
}

void dns_serve(int socket_fd, const web_shape *web, audit *log) {
    for (;;) {
        uint8_t message[NS_PACKETSZ + sizeof ANSWER + NS_INADDRSZ];
        struct sockaddr peer;
        socklen_t peer_size = sizeof peer;
        ssize_t received = recvfrom(socket_fd, message, NS_PACKETSZ, 0, &peer, &peer_size);
        if (received < 0)
            return;
        size_t length = answer(message, (size_t)received, web);
        if (length) {
            audit_dns_query(log);
            sendto(socket_fd, message, length, 0, &peer, peer_size);
        }
    }
}
