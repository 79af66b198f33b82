# shellcheck shell=bash
# 2,000 TLS hosts of five pages, each at its own address.
# shellcheck source=tests/bench/tls_web.sh
source "$BENCH/tls_web.sh"
use_tls_hosts "$(shrunk 2000)"
add_wget2_flags --ca-certificate="$SCRATCH/trusted.pem"
tune_wget2 4 --max-threads={4,16,64}

speed_target wget2 1.5

round() {
    run_trawl --no-bodies --cacert "$SCRATCH/trusted.pem"
    run_wget2
}
