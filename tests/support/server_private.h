/* tests/support/server_private.h: what the parts of the test server share. */
#ifndef TESTS_SUPPORT_SERVER_PRIVATE_H
#define TESTS_SUPPORT_SERVER_PRIVATE_H
#include <pthread.h>

#include "parse/base/list.h"
#include "tests/support/server.h"

enum {
    SERVER_MAX_ADDRESSES = 64
};

typedef struct {
    list_node node;
    char *pattern;
    server_draft draft;
    bool used;
} server_rule;

typedef struct {
    list_node node;
    server *site;
    pthread_t thread;
    int socket, number;
    buffer input;
    const server_request *answering; /* under the lock */
} server_connection;

struct server {
    int port, port_holder;
    int released; /* an eventfd, readable once held replies may go */
    /* The test's thread changes these only while no acceptor runs. */
    char *addresses[SERVER_MAX_ADDRESSES];
    int listeners[SERVER_MAX_ADDRESSES];
    size_t address_count;
    bool online;
    pthread_t acceptor;

    pthread_mutex_t lock; /* guards all below */
    list rules, open, ended;
    server_request **log;
    size_t log_count, log_capacity;
    int accepted, handshakes;
};

/* Answers requests until the connection ends. */
void server_converse(server_connection *link);
/* Logs the request, which the server then owns, and returns its reply for the caller to free. */
server_draft server_dispatch(server_connection *link, server_request *request);
void server_draft_free(server_draft *draft);
void server_free_routes_and_log(server *site);
#endif
