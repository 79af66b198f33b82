/* simweb: a synthetic web of many hosts on loopback, with its own DNS, that audits its crawler. */
#include <err.h>
#include <limits.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/resource.h>
#include <unistd.h>

#include "parse/base/span.h"
#include "tests/bench/simweb/dns.h"
#include "tests/bench/simweb/http.h"

enum {
    EVENT_BATCH = 512,
    DNS_BUFFER_BYTES = 8 << 20
};

static _Noreturn void usage(void) {
    fputs("usage: simweb [-p port] [-d DNS port] [-H hosts] [-P pages a host] [-b bytes a page]\n"
          "              [-l latency in ms] [-s N: every Nth host is 20 times slower]\n"
          "              [-t seconds to live]\n",
          stderr);
    exit(2);
}

static web_shape read_options(int argc, char **argv) {
    web_shape web = {.port = 8080,
                     .dns_port = 5353,
                     .hosts = 100,
                     .pages = 100,
                     .page_bytes = 30000,
                     .lifetime_s = 3600};
    static const char letters[] = "p:d:H:P:b:l:s:t:";
    int *fields[] = {&web.port,       &web.dns_port,   &web.hosts,      &web.pages,
                     &web.page_bytes, &web.latency_ms, &web.slow_every, &web.lifetime_s};
    for (int letter; (letter = getopt(argc, argv, letters)) != -1;) {
        uint64_t value;
        if (letter == '?' || !span_to_number(span_of(optarg), &value) || value > INT_MAX)
            usage();
        *fields[(strchr(letters, letter) - letters) / 2] = (int)value;
    }
    if (optind < argc || !web.hosts || web.hosts > MAX_HOSTS || !web.pages ||
        web.page_bytes > MAX_PAGE_BYTES)
        usage();
    return web;
}

static void raise_descriptor_limit(void) {
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max < MAX_DESCRIPTORS ? limit.rlim_max : MAX_DESCRIPTORS;
    setrlimit(RLIMIT_NOFILE, &limit);
}

static bool set_option(int fd, int level, int name, int value) {
    return setsockopt(fd, level, name, &value, sizeof value) == 0;
}

/* One socket serves every 127.x address; binding it to lo keeps it off the other interfaces. */
static int open_socket(int epoll_fd, int type, int port) {
    int fd = socket(AF_INET, type | SOCK_NONBLOCK, 0);
    struct sockaddr_in any = {.sin_family = AF_INET, .sin_port = htons((uint16_t)port)};
    set_option(fd, SOL_SOCKET, SO_REUSEADDR, 1);
    if (type == SOCK_STREAM)
        set_option(fd, IPPROTO_TCP, TCP_NODELAY, 1);
    else if (!set_option(fd, SOL_SOCKET, SO_RCVBUFFORCE, DNS_BUFFER_BYTES))
        set_option(fd, SOL_SOCKET, SO_RCVBUF, DNS_BUFFER_BYTES);
    if (setsockopt(fd, SOL_SOCKET, SO_BINDTODEVICE, "lo", 2) != 0 ||
        bind(fd, (struct sockaddr *)&any, sizeof any) != 0 ||
        (type == SOCK_STREAM && listen(fd, UINT16_MAX) != 0))
        err(1, "cannot serve port %d", port);
    epoll_ctl(epoll_fd, EPOLL_CTL_ADD, fd, &(struct epoll_event){EPOLLIN, {.fd = fd}});
    return fd;
}

int main(int argc, char **argv) {
    web_shape web = read_options(argc, argv);
    raise_descriptor_limit();
    int epoll_fd = epoll_create1(0);
    int listener = open_socket(epoll_fd, SOCK_STREAM, web.port);
    int dns = open_socket(epoll_fd, SOCK_DGRAM, web.dns_port);
    audit *log = audit_new(&web);
    http_server *server = http_server_new(&web, log, epoll_fd);
    puts("ready");
    fflush(stdout);

    for (double end = now_s() + web.lifetime_s; now_s() < end;) {
        struct epoll_event events[EVENT_BATCH];
        int count = epoll_wait(epoll_fd, events, EVENT_BATCH, http_send_due(server));
        for (int i = 0; i < count; i++) {
            int fd = events[i].data.fd;
            if (fd == listener)
                http_accept(server, listener);
            else if (fd == dns)
                dns_serve(dns, &web, log);
            else
                http_on_event(server, fd);
        }
    }
    http_server_free(server);
    audit_free(log);
    return 0;
}
