# shellcheck shell=bash
# 50,000 hosts of one page.
use_simweb "$(shrunk 50000)" 1
tune_wget2 4 --max-threads={4,16,64}

speed_target wget2 1.5

round() {
    run_trawl --no-bodies
    run_wget2
}
