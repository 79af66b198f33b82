#include "tests/support/nginx.h"

#include <unistd.h>

#include "tests/support/files.h"
#include "tests/support/loopback.h"
#include "tests/support/process.h"
#include "tests/support/text.h"
#include "tests/support/wait.h"

static void make_certificate(const char *home, const char *name, const char *arguments) {
    process_run(formatted("openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes "
                          "-days 2 -subj /CN=%s -keyout '%s/%s.key' -out '%s/%s.pem' %s",
                          name, home, name, home, name, arguments));
}

static const char *configuration(const nginx_site *site, const char *directives) {
    return formatted(
        "daemon off; master_process off; pid nginx.pid; error_log stderr;\n"
        "events { worker_connections 512; }\n"
        "http {\n"
        "  types { text/html html; text/plain txt; text/css css; application/xml xml; }\n"
        "  client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp;\n"
        "  uwsgi_temp_path temp; scgi_temp_path temp;\n"
        "  log_format short '$server_protocol $host $request_uri $status "
        "$sent_http_content_encoding $connection';\n"
        "  access_log access.log short; log_not_found off;\n"
        "  gzip on; gzip_min_length 1; gzip_types *;\n"
        "  server {\n"
        "    listen 127.0.0.1:%d; listen 127.0.0.1:%d ssl http2; root www;\n"
        "    ssl_certificate server.pem; ssl_certificate_key server.key;\n"
        "    ssl_protocols TLSv1.2 TLSv1.3;\n"
        "    %s\n"
        "  }\n"
        "}\n",
        site->http_port, site->tls_port, directives);
}

nginx_site nginx_start(const char *folder, const char *directives) {
    const char *home = formatted("%s/nginx", folder);
    nginx_site site = {.root = formatted("%s/www", home),
                       .authority = formatted("%s/authority.pem", home),
                       .access_log = formatted("%s/access.log", home)};
    int holders[] = {loopback_reserve_port(&site.http_port), loopback_reserve_port(&site.tls_port)};
    put_file(formatted("%s/nginx.conf", home), span_of(configuration(&site, directives)));
    make_certificate(home, "authority", "");
    make_certificate(home, "server",
                     formatted("-CA '%s' -CAkey '%s/authority.key' "
                               "-addext basicConstraints=CA:FALSE -addext subjectAltName="
                               "IP:127.0.0.1,DNS:secure.example,DNS:www.secure.example",
                               site.authority, home));
    process *nginx =
        process_start(formatted("/usr/sbin/nginx -e stderr -p '%s' -c nginx.conf", home), NULL);
    await(!process_running(nginx) || loopback_accepts(site.tls_port));
    close(holders[0]);
    close(holders[1]);
    if (!process_running(nginx))
        fail_msg("nginx is missing or did not start: %s", process_errors_so_far(nginx));
    return site;
}
