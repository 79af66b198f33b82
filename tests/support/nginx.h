/* tests/support/nginx.h: nginx on 127.0.0.1, for TLS, HTTP/2 and gzip from a real server.
 * Errors: a failure, a missing nginx included, fails the running test.
 * Memory: nginx runs until process_end_all; the texts last until the program ends. */
#ifndef TESTS_SUPPORT_NGINX_H
#define TESTS_SUPPORT_NGINX_H

typedef struct {
    int http_port, tls_port; /* the TLS port offers HTTP/2 */
    const char *root;        /* the folder that is served; put files in it at any time */
    const char *authority;   /* the certificate for --cacert */
    /* A line a request: protocol, host, path, status, "gzip" or "-", and connection number. */
    const char *access_log;
} nginx_site;

/* Keeps its files under `folder`, an absolute path. The certificate is good for 127.0.0.1,
 * secure.example and www.secure.example. `directives` go into the server block. */
nginx_site nginx_start(const char *folder, const char *directives);
#endif
