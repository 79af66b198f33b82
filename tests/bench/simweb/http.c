#include "tests/bench/simweb/http.h"

#include <arpa/inet.h>
#include <errno.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <sys/queue.h>
#include <unistd.h>

#include "parse/base/buffer.h"
#include "tests/bench/simweb/pages.h"

enum {
    HEAD_ROOM = 256,
    REQUEST_ROOM = 4096,
    LONGEST_WAIT_MS = 1000
};

typedef struct connection {
    int fd, host, page;
    bool close_after, delayed;
    double due;
    TAILQ_ENTRY(connection) in_delays;
    buffer unsent;
    size_t sent, received;
    char request[REQUEST_ROOM];
} connection;

/* Every delay in one queue has the same length, so the order of arrival is the order due. */
typedef TAILQ_HEAD(delay_queue, connection) delay_queue;

struct http_server {
    const web_shape *web;
    audit *log;
    page_maker *pages;
    int epoll_fd;
    delay_queue delays[2]; /* of the fast hosts, of the slow ones */
    connection *connections[MAX_DESCRIPTORS];
    char reply[HEAD_ROOM + PAGE_ROOM];
};

http_server *http_server_new(const web_shape *web, audit *log, int epoll_fd) {
    http_server *server = memory_zeroed(1, sizeof *server);
    server->web = web;
    server->log = log;
    server->pages = page_maker_new(web);
    server->epoll_fd = epoll_fd;
    for (size_t i = 0; i < COUNT_OF(server->delays); i++)
        TAILQ_INIT(&server->delays[i]);
    return server;
}

static void watch(http_server *server, int fd, int operation, uint32_t events) {
    epoll_ctl(server->epoll_fd, operation, fd, &(struct epoll_event){events, {.fd = fd}});
}

static delay_queue *delays_of(http_server *server, const connection *client) {
    return &server->delays[host_is_slow(server->web, client->host)];
}

static void end_delay(http_server *server, connection *client) {
    TAILQ_REMOVE(delays_of(server, client), client, in_delays);
    client->delayed = false;
}

static void drop(http_server *server, connection *client) {
    if (client->delayed) {
        end_delay(server, client);
        audit_flight_ended(server->log, client->host);
    }
    server->connections[client->fd] = NULL;
    close(client->fd);
    buffer_free(&client->unsent);
    free(client);
}

void http_server_free(http_server *server) {
    for (int fd = 0; fd < MAX_DESCRIPTORS; fd++)
        if (server->connections[fd])
            drop(server, server->connections[fd]);
    free(server->pages);
    free(server);
}

/* Returns how much the socket took, or -1 once the connection is over and has been dropped. */
static ssize_t send_some(http_server *server, connection *client, span bytes) {
    ssize_t count = send(client->fd, bytes.data, bytes.length, MSG_NOSIGNAL);
    if (count < 0 && errno == EAGAIN)
        return 0;
    if (count < 0 || ((size_t)count == bytes.length && client->close_after)) {
        drop(server, client);
        return -1;
    }
    return count;
}

static void on_writable(http_server *server, connection *client) {
    ssize_t count =
        send_some(server, client, span_skip(buffer_span(&client->unsent), client->sent));
    if (count < 0)
        return;
    client->sent += (size_t)count;
    if (client->sent == client->unsent.length) {
        buffer_free(&client->unsent);
        watch(server, client->fd, EPOLL_CTL_MOD, EPOLLIN);
    }
}

static size_t render_body(const http_server *server, const connection *client, char *out) {
    switch (client->page) {
    case PAGE_STATS:
        return audit_render(server->log, out);
    case PAGE_ROBOTS:
        return (size_t)sprintf(out, "User-agent: *\nDisallow: /private/\n");
    case PAGE_MISSING:
        return (size_t)sprintf(out, "not found\n");
    default:
        return page_render(server->pages, client->host, client->page, out);
    }
}

static span render_reply(http_server *server, const connection *client) {
    char head[HEAD_ROOM], *body = server->reply + HEAD_ROOM;
    size_t body_length = render_body(server, client, body);
    size_t head_length = (size_t)sprintf(
        head, "HTTP/1.1 %s\r\nContent-Type: %s\r\nContent-Length: %zu\r\nConnection: %s\r\n\r\n",
        client->page == PAGE_MISSING ? "404 Not Found" : "200 OK",
        client->page >= 0 ? "text/html; charset=utf-8" : "text/plain", body_length,
        client->close_after ? "close" : "keep-alive");
    return (span){memcpy(body - head_length, head, head_length), head_length + body_length};
}

static void reply(http_server *server, connection *client) {
    if (client->page != PAGE_STATS) {
        audit_reply(server->log, client->host, client->page);
        audit_flight_ended(server->log, client->host);
    }
    span bytes = render_reply(server, client);
    ssize_t count = send_some(server, client, bytes);
    if (count < 0 || (size_t)count == bytes.length)
        return;
    buffer_append(&client->unsent, span_skip(bytes, (size_t)count));
    client->sent = 0;
    watch(server, client->fd, EPOLL_CTL_MOD, EPOLLOUT);
}

static void reply_in_time(http_server *server, connection *client) {
    if (!server->web->latency_ms || client->page == PAGE_STATS) {
        reply(server, client);
        return;
    }
    int factor = host_is_slow(server->web, client->host) ? SLOW_FACTOR : 1;
    client->due = now_s() + server->web->latency_ms / 1e3 * factor;
    client->delayed = true;
    TAILQ_INSERT_TAIL(delays_of(server, client), client, in_delays);
}

static bool is_host(const http_server *server, int host) {
    return host >= 0 && host < server->web->hosts;
}

static void on_request(http_server *server, connection *client) {
    const char *path = strchr(client->request, '/');
    bool wants_stats = path && strncmp(path, "/__stats ", 9) == 0;
    if (!path || client->delayed || !(wants_stats || is_host(server, client->host))) {
        drop(server, client);
        return;
    }
    client->received = 0;
    client->close_after = strcasestr(client->request, "\nconnection: close") != NULL;
    client->page = wants_stats ? PAGE_STATS : audit_request(server->log, client->host, path);
    reply_in_time(server, client);
}

static void on_readable(http_server *server, connection *client) {
    ssize_t count =
        read(client->fd, client->request + client->received, REQUEST_ROOM - 1 - client->received);
    if (count < 0 && errno == EAGAIN)
        return;
    if (count <= 0) {
        drop(server, client);
        return;
    }
    client->received += (size_t)count;
    client->request[client->received] = '\0';
    if (strstr(client->request, "\r\n\r\n"))
        on_request(server, client);
}

void http_on_event(http_server *server, int fd) {
    connection *client = server->connections[fd];
    if (client && client->unsent.length)
        on_writable(server, client);
    else if (client)
        on_readable(server, client);
}

void http_accept(http_server *server, int listener) {
    for (int fd; (fd = accept4(listener, NULL, NULL, SOCK_NONBLOCK)) >= 0;) {
        struct sockaddr_in local = {0};
        getsockname(fd, (struct sockaddr *)&local, &(socklen_t){sizeof local});
        connection *client = server->connections[fd] = memory_zeroed(1, sizeof *client);
        client->fd = fd;
        client->host = (int)(ntohl(local.sin_addr.s_addr) - FIRST_ADDRESS);
        if (is_host(server, client->host))
            audit_connection(server->log);
        watch(server, fd, EPOLL_CTL_ADD, EPOLLIN);
    }
}

static int send_due_in(http_server *server, delay_queue *delays) {
    for (connection *client = TAILQ_FIRST(delays), *next; client; client = next) {
        double left_ms = (client->due - now_s()) * 1e3;
        if (left_ms > 0)
            return left_ms < LONGEST_WAIT_MS ? (int)left_ms + 1 : LONGEST_WAIT_MS;
        next = TAILQ_NEXT(client, in_delays);
        end_delay(server, client);
        reply(server, client);
    }
    return LONGEST_WAIT_MS;
}

int http_send_due(http_server *server) {
    int fast_ms = send_due_in(server, &server->delays[0]);
    int slow_ms = send_due_in(server, &server->delays[1]);
    return fast_ms < slow_ms ? fast_ms : slow_ms;
}
