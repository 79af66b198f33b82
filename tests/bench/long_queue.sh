# shellcheck shell=bash
# A crawl with a very long queue, stopped by a page budget and then resumed.

budget=$(shrunk 20000)

# use_long_queue HOSTS PAGES: every page is a seed.
use_long_queue() {
    urls=$(($1 * $2))
    use_simweb "$1" "$2"
    site_urls 'http://site%d.test:8080/p/%d' "$1" "$2" >"$SCRATCH/seeds.txt"
    target "peak MB with $urls URLs queued" trawl:peak_mb under 400
    target "peak MB after a resume" "trawl resume:peak_mb" under 400
    target "seconds until a resume fetches" "trawl resume:first_page_s" "at most" 15
}

# record_leg NAME LEGS: the folder must hold the pages of that many legs, and the rest as queued.
# A few forbidden URLs may be queued as well, until their turn comes.
record_leg() {
    local queued
    queued=$("$TRAWL" status "$SCRATCH/work/out" --json | jq .queued) || queued=null
    amend ".expected = $budget | .records = $2 * $budget | .queued = $queued"
    record_if_clean "$1" ".queued + .records >= $urls"
}

round() {
    measure_trawl --no-bodies --max-pages "$budget"
    record_leg trawl 1
    KEEP=1 measure "$TRAWL_LIMIT_S" "$TRAWL" resume out --max-pages $((2 * budget))
    record_leg "trawl resume" 2
}
