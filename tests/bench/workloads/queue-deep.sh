# shellcheck shell=bash
# 10 million URLs queued on one host: memory, and the time that a resume takes.
# shellcheck source=tests/bench/long_queue.sh
source "$BENCH/long_queue.sh"
use_long_queue 1 "$(shrunk 10000000)"
