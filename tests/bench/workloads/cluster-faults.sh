# shellcheck shell=bash
# A crawl at one page a second from each host. One node is killed, one is paused past its lease,
# one joins late, and Redis is killed and restarted.
hosts=$(shrunk 1000)
use_simweb "$hosts" 40 -l 20

# A second of work is a page from each host. All the faults together must stay within the two
# seconds that each is allowed.
target "seconds of work repeated" cluster:repeated_s "at most" 2
target "least gap to a host, ms" cluster:min_gap_ms "at least" 900

round() {
    measure_cluster 'node node node 5 kill 8 pause 8 wake 3 late 4 crash 3 restart' --delay 1s
    amend '.repeated_s = .repeats / .hosts | .repeats = 0'
    record_if_clean cluster '.urls == .expected'
}
