# shellcheck shell=bash
# Three nodes share 1,000 hosts of 100 pages. Then one joins a crawl with a delay midway.
hosts=$(shrunk 1000)

target "fetches to a host at once" three:peak_per_host "at most" 1
target "least share of a node" three:least_share "at least" 0.2
target "Redis CPU a page, µs" three:redis_us_per_page
target "Redis memory a finished URL, bytes" three:redis_bytes_per_url
target "least gap to a host across a join, ms" joined:min_gap_ms "at least" 450

round() {
    use_simweb "$hosts" 100 -l 20
    measure_cluster 'node node node' --per-host 1 --delay 0
    record_if_clean three
    measure_cluster 'node node node 25 late' --per-host 1 --delay 500ms
    record_if_clean joined
}
