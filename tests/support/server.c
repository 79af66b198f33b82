/* The test server's sockets and threads: one thread accepts, and each connection has its own. */
#include "tests/support/server_private.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <unistd.h>

#include "tests/support/loopback.h"
#include "tests/support/wait.h"

static void *run_connection(void *context) {
    server_connection *link = context;
    server *site = link->site;
    server_converse(link);
    pthread_mutex_lock(&site->lock);
    close(link->socket);
    list_remove(&site->open, &link->node);
    list_append(&site->ended, &link->node);
    pthread_mutex_unlock(&site->lock);
    return NULL;
}

static void free_ended_connections(server *site) {
    pthread_mutex_lock(&site->lock);
    for (list_node *node; (node = list_pop(&site->ended));) {
        server_connection *link = CONTAINER_OF(node, server_connection, node);
        pthread_join(link->thread, NULL);
        buffer_free(&link->input);
        free(link);
    }
    pthread_mutex_unlock(&site->lock);
}

static void accept_connection(server *site, int listener) {
    int accepted = accept4(listener, NULL, NULL, SOCK_CLOEXEC), on = 1;
    if (accepted < 0)
        return;
    setsockopt(accepted, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    server_connection *link = memory_zeroed(1, sizeof *link);
    pthread_mutex_lock(&site->lock);
    *link = (server_connection){.site = site, .socket = accepted, .number = ++site->accepted};
    list_append(&site->open, &link->node);
    if (pthread_create(&link->thread, NULL, run_connection, link) != 0)
        abort();
    pthread_mutex_unlock(&site->lock);
}

/* Ends when a listener is shut down. */
static void *run_acceptor(void *context) {
    server *site = context;
    struct pollfd waiting[SERVER_MAX_ADDRESSES];
    for (size_t i = 0; i < site->address_count; i++)
        waiting[i] = (struct pollfd){.fd = site->listeners[i], .events = POLLIN};
    for (;;) {
        if (poll(waiting, site->address_count, -1) < 0)
            continue;
        for (size_t i = 0; i < site->address_count; i++) {
            if (waiting[i].revents & POLLHUP)
                return NULL;
            if (waiting[i].revents & POLLIN)
                accept_connection(site, waiting[i].fd);
        }
        free_ended_connections(site);
    }
}

static void go_online(server *site) {
    for (size_t i = 0; i < site->address_count; i++) {
        site->listeners[i] =
            loopback_bind(site->addresses[i], site->port, SOCK_STREAM | SOCK_NONBLOCK);
        assert_int_equal(listen(site->listeners[i], SOMAXCONN), 0);
    }
    assert_int_equal(pthread_create(&site->acceptor, NULL, run_acceptor, site), 0);
}

static void go_offline(server *site) {
    for (size_t i = 0; i < site->address_count; i++)
        shutdown(site->listeners[i], SHUT_RDWR);
    pthread_join(site->acceptor, NULL);
    for (size_t i = 0; i < site->address_count; i++)
        close(site->listeners[i]);
    pthread_mutex_lock(&site->lock);
    for (list_node *node = site->open.first; node; node = node->next)
        shutdown(CONTAINER_OF(node, server_connection, node)->socket, SHUT_RDWR);
    pthread_mutex_unlock(&site->lock);
    await(server_open_connections(site) == 0);
    free_ended_connections(site);
}

void server_set_online(server *site, bool online) {
    if (online != site->online)
        (online ? go_online : go_offline)(site);
    site->online = online;
}

void server_listen(server *site, const char *address) {
    assert_true(site->address_count < SERVER_MAX_ADDRESSES);
    server_set_online(site, false);
    site->addresses[site->address_count++] = span_copy(span_of(address));
    server_set_online(site, true);
}

static void allow_many_descriptors(void) {
    struct rlimit limit;
    assert_int_equal(getrlimit(RLIMIT_NOFILE, &limit), 0);
    limit.rlim_cur = limit.rlim_max;
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &limit), 0);
}

server *server_start(void) {
    allow_many_descriptors();
    server *site = memory_zeroed(1, sizeof *site);
    pthread_mutex_init(&site->lock, NULL);
    site->port_holder = loopback_reserve_port(&site->port);
    site->released = eventfd(0, EFD_CLOEXEC);
    server_listen(site, "127.0.0.1");
    return site;
}

void server_stop(server *site) {
    if (!site)
        return;
    server_set_online(site, false);
    server_free_routes_and_log(site);
    for (size_t i = 0; i < site->address_count; i++)
        free(site->addresses[i]);
    close(site->port_holder);
    close(site->released);
    pthread_mutex_destroy(&site->lock);
    free(site);
}

int server_port(const server *site) {
    return site->port;
}

void server_release(server *site) {
    assert_int_equal(eventfd_write(site->released, 1), 0);
}

int server_connections(server *site) {
    pthread_mutex_lock(&site->lock);
    int count = site->accepted;
    pthread_mutex_unlock(&site->lock);
    return count;
}

int server_open_connections(server *site) {
    pthread_mutex_lock(&site->lock);
    int count = (int)site->open.count;
    pthread_mutex_unlock(&site->lock);
    return count;
}

int server_handshakes(server *site) {
    pthread_mutex_lock(&site->lock);
    int count = site->handshakes;
    pthread_mutex_unlock(&site->lock);
    return count;
}
