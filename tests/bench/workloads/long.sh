# shellcheck shell=bash
# 2 million small pages on 200 hosts: whether a crawl slows down as it grows.
use_simweb 200 "$(shrunk 10000)" -b 0

target "pages/s, last tenth to first" "trawl:first_tenth_s / trawl:last_tenth_s" "at least" 0.8

round() {
    run_trawl --no-bodies
}
