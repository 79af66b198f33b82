# Reads the expected URLs, then nginx's log, and prints the figures of simweb's audit that apply.
# `records` is the number of lines that pages.jsonl should have.

FILENAME == ARGV[1] {
    wanted[$1] = 1
    expected++
    next
}

{ split($1, parts, "/") }

$1 ~ /\/robots\.txt$/ {
    robots++
    served_robots[parts[3]] = 1
    next
}

{
    if (requested[$1]++)
        repeats++
    else if ($2 == 200 && ($1 in wanted))
        unique++
    records++
    forbidden += parts[4] == "private"
    before_robots += !served_robots[parts[3]]
}

END {
    printf "{\"hosts\":%d,\"expected\":%d,\"unique\":%d,\"records\":%d,\"repeats\":%d,", \
        hosts, expected, unique, records, repeats
    printf "\"robots\":%d,\"forbidden\":%d,\"before_robots\":%d}\n", robots, forbidden, before_robots
}
