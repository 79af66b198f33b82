# shellcheck shell=bash
# 10 million URLs queued over a million hosts: memory, and the time that a resume takes.
# shellcheck source=tests/bench/long_queue.sh
source "$BENCH/long_queue.sh"
use_long_queue "$(shrunk 1000000)" 10
