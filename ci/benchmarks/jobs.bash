#!/usr/bin/env bash
# Two jobs against one, beside what the machine gives two processes that share nothing.
# shellcheck source=ci/benchmarks/measure.bash
source "$(dirname "$0")/measure.bash"

((${#cores[@]} >= 2)) || { echo 'this needs two cores' >&2 && exit 1; }
both=${cores[0]},${cores[1]}

# compare NAME GOAL WORD...
compare() {
  local one two
  measure assay "${@:3}" --jobs 1
  one=$seconds
  on=$both measure assay "${@:3}" --jobs 2
  two=$seconds
  # shellcheck disable=SC2016
  on=$both measure bash -c '(cd twin && exec "$@") & "$@"; wait $!' - assay "${@:3}" --jobs 1
  row "\`$1\`" "$(figure "$one")" "$(figure "$two")" "$(judged "$one / $two" ">= $2")" "$(figure "2 * $one / $seconds")"
}

mkdir twin
assay gen --seed "$seed" --count "$(scaled 5000)" >large.ssa
assay gen --seed "$seed" --count "$(scaled 300)" >middling.ssa
assay gen --seed "$seed" --count "$(scaled 100)" --size 30 >small.ssa
heading Command 'One job, s' 'Two, s' 'Speed-up' 'That of two processes'
compare fuzz 1.8 fuzz --seed "$seed" --count "$(scaled 4096)"
compare prove 1.8 prove --no-cache --shard "1/$((2 * divisor))"
tries=3 compare compile 1.8 compile "$PWD/large.ssa" --target amd64
tries=3 compare 'compile -o' 1.8 compile "$PWD/large.ssa" --target amd64 -o large.o
compare check 0 check "$PWD/middling.ssa"
allow=03 compare validate 0 validate "$PWD/small.ssa"
