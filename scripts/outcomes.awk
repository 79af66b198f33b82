# Reads ctest's LastTest.log, then ctest's output, and prints "passed", "failed" or "skipped" and a
# name for each cmocka test. A program whose tests do not explain its result counts as one test.

function report(outcome, name) {
    print outcome, stage ": " name
    reported[program, outcome] = 1
}

FILENAME == ARGV[1] {
    if (/^[0-9]+\/[0-9]+ Test: /)
        program = $3
    else if (/^\[ RUN +\] /)
        running = substr($0, 14)
    else if (/^SKIPPED: /)
        print "reason", substr($0, 10)
    else if (running != "" && match($0, /\[ +(OK|FAILED|SKIPPED) +\] /)) {
        word = substr($0, RSTART, RLENGTH)
        report(word ~ /OK/ ? "passed" : word ~ /FAILED/ ? "failed" : "skipped", program " " running)
        running = ""
    }
    next
}

/^ *[0-9]+\/[0-9]+ Test +#[0-9]+: / {
    program = $4
    outcome = / Passed / ? "passed" : /Skipped|Disabled/ ? "skipped" : "failed"
    if (!reported[program, outcome] && !(outcome == "passed" && reported[program, "skipped"]))
        report(outcome, program)
}
