# shellcheck shell=bash
# Four nodes against one while -c is each node's limit, and one node against a local crawl of `fast`.
target "pages/s, four nodes to one" "four:pages_per_s / one:pages_per_s" "at least" 3.5
target "pages/s on fast, a node to a local crawl" "node:pages_per_s / trawl:pages_per_s" \
    "at least" 0.6

round() {
    use_simweb "$(shrunk 2000)" 10 -l 100
    measure_cluster node --no-bodies --delay 0 -c 50
    record_if_clean one
    measure_cluster 'node node node node' --no-bodies --delay 0 -c 50
    record_if_clean four

    use_simweb 100 "$(shrunk 1000)"
    run_trawl --no-bodies
    measure_cluster node --no-bodies --delay 0
    record_if_clean node
}
