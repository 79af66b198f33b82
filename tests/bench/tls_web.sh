# shellcheck shell=bash
# Many small TLS hosts on nginx, each at its own address.

# use_tls_hosts HOSTS: each serves the same five pages of simweb's, compressed beforehand.
use_tls_hosts() {
    local page site=$SCRATCH/site pages=5
    mkdir -p "$site/p"
    printf 'User-agent: *\nDisallow: /private/\n' >"$site/robots.txt"
    start_simweb -H 1 -P "$pages"
    for ((page = 0; page < pages; page++)); do
        wget --no-config -qO- "http://site0.test:8080/p/$page" |
            sed 's|http://site0.test:8080||' >"$site/p/$page"
    done
    stop_simweb
    gzip -k "$site"/p/*
    use_nginx "$1" "server {
        listen 8443 ssl http2 backlog=4096; root $site; default_type text/html; gzip_static on; }"
    site_urls 'https://site%d.tls.test:8443/p/%d' "$1" 1 >"$SCRATCH/seeds.txt"
    site_urls 'https://site%d.tls.test:8443/p/%d' "$1" "$pages" >"$SCRATCH/expected.txt"
}
