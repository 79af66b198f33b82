# shellcheck shell=bash
# Many small TLS hosts on nginx, each at its own address.

# tls_urls HOSTS PAGES. Reactors divide hosts by registered domain, so there are a hundred of those,
# named after the last two digits of the host's number.
tls_urls() {
    site_urls 'https://site%02d:8443/p/%d' "$@" | sed -E 's/([0-9]{2}):8443/\1.tls\1.test:8443/'
}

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
        listen 8443 ssl http2 backlog=4096; root $site; default_type text/html; gzip_static on; }" \
        '*.tls'{00..99}.test
    tls_urls "$1" 1 >"$SCRATCH/seeds.txt"
    tls_urls "$1" "$pages" >"$SCRATCH/expected.txt"
}
