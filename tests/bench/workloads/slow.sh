# shellcheck shell=bash
# 200 hosts that take 50 ms, with and without every tenth being 20 times slower.
pages=$(shrunk 20)

target "time for the fast hosts, with slow ones to without" \
    "trawl, some slow:fast_span_s / trawl, none slow:fast_span_s" "at most" 1.3

# run_with NAME SLOW-EVERY
run_with() {
    use_simweb 200 "$pages" -l 50 -s "$2"
    measure_trawl -c 100 --per-host 1
    record_if_clean "$1" '.peak_per_host == 1'
}

round() {
    run_with "trawl, none slow" 0
    run_with "trawl, some slow" 10
}
