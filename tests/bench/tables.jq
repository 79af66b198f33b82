# Turns the lines of bench.jsonl into two Markdown tables. Runs that were not clean are left out,
# and a ratio is taken within each run, because a machine's speed drifts between runs.

def median: sort | (.[(length - 1) / 2 | floor] + .[length / 2 | floor]) / 2;
def number: if . >= 100 then round elif . >= 10 then (. * 10 | round) / 10 else (. * 100 | round) / 100 end;
def spread:
    map(numbers)
    | if length == 0 then "-"
      elif length == 1 then "\(.[0] | number)"
      else "\(median | number) (\(min | number) to \(max | number))" end;

def table:
    (transpose | map(map(length) | max)) as $widths
    | .[:1] + [$widths | map("-" * .)] + .[1:]
    | "", (.[] | "| " + ([to_entries[] | .value + (" " * ($widths[.key] - (.value | length)) // "")]
        | join(" | ")) + " |");

def values_of($target):
    ($target.value / " / " | map(. / ":")) as $terms
    | map(select(.workload == $target.workload and .clean != false))
    | [group_by(.run)[] as $run
        | [$terms[] as [$who, $figure] | $run[] | select(.who == $who) | .[$figure] | numbers]
        | select(length == ($terms | length) and .[1] != 0)
        | .[0] / (.[1] // 1)];

def verdict($target):
    if length == 0 then "NO RESULT"
    elif $target.goal == null then ""
    else median as $value | $target.goal as $goal
        | {"at least": ($value >= $goal), "at most": ($value <= $goal),
           over: ($value > $goal), under: ($value < $goal)}[$target.relation]
        | if . then "met" else "MISSED" end
    end;

def remark:
    (map(select(.clean == false)) | length) as $unclean
    | if $unclean > 0 then "\($unclean) of \(length) NOT CLEAN"
      elif any(.cut_off) then "rated over \(.[0].wall_s | round) s"
      elif any(.unique < .expected) then "ended with \(map(.unique) | min) of \(.[0].expected) pages"
      else "" end;

map(select(.who)) as $runs
| ([["Workload", "Measure", "Result", "Target", "Verdict"]]
    + [.[] | select(.target) as $target | $runs | values_of($target)
        | [$target.workload, $target.target, spread,
           "\($target.relation) \($target.goal // "")", verdict($target)]]
    | table),
  ([["Workload", "Crawler", "Pages/s", "CPU µs a page", "Peak MB", "Remarks"]]
    + [$runs[] | select(.run == 1) as $first
        | $runs | map(select(.workload == $first.workload and .who == $first.who))
        | map(select(.clean != false)) as $counted
        | [$first.workload, $first.who]
            + [("pages_per_s", "cpu_us_per_page", "peak_mb") as $name | $counted | map(.[$name]) | spread]
            + [[$first.note, remark | select(length > 0)] | join("; ")]]
    | table)
