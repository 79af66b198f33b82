# shellcheck shell=bash
# 10,000 hosts that take 2 s: how many requests one reactor holds in flight.
use_simweb "$(shrunk 10000)" 3 -l 2000

target "peak requests in flight" trawl:peak_in_flight over 9000

round() {
    measure_trawl -c 10000 --per-host 1 --no-bodies
    record_if_clean trawl '.peak_per_host == 1'
}
