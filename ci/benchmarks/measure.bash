#!/usr/bin/env bash
# What the parts of ci/bench share: its settings, timing, and tables. A part runs in an empty folder of its own.
# shellcheck disable=SC2034  # The parts use these variables.
set -euo pipefail
shopt -s inherit_errexit

top=${top:?run this through ci/bench} seed=${seed:?} divisor=${divisor:?}
read -ra targets <<<"${target_list:?}"
export LC_ALL=C XDG_CACHE_HOME=${XDG_CACHE_HOME:-$HOME/.cache} CGO_ENABLED=0 GOFLAGS=-buildvcs=false GOTOOLCHAIN=local
mapfile -t cores < <(awk -F '[\t,]' '/^Cpus_allowed_list/ {
  for (i = 2; i <= NF; ++i) { n = split($i, ends, "-"); for (core = ends[1]; core <= ends[n]; ++core) print core } }' /proc/self/status)

# scaled N: N, or far less under --tiny.
scaled() { echo $((($1 + divisor - 1) / divisor)); }

# [on=CORES] [allow=STATUSES] [tries=N] measure COMMAND...
# Sets `seconds` to the least time that passes, on one core by default, and `megabytes` to the peak of its largest
# process. What it prints is left in `output`. A status that is not allowed ends the part.
measure() {
  local try start status
  seconds=1e9
  for ((try = 0; try < ${tries:-1}; ++try)); do
    start=$EPOCHREALTIME status=0
    taskset -c "${on:-${cores[0]}}" /usr/bin/time -qf %M -o peak "$@" >output 2>errors || status=$?
    seconds=$(calculate %.6f "($EPOCHREALTIME - $start < $seconds ? $EPOCHREALTIME - $start : $seconds)")
    [[ ${allow:-0} == *$status* ]] || { echo "status $status from: $*" && tail -n 20 output errors && exit 1; } >&2
  done
  megabytes=$(calculate %.1f "$(<peak) / 1024")
}

# calculate FORMAT EXPRESSION
calculate() { awk "BEGIN { printf \"$1\", ($2) }"; }

# figure EXPRESSION: as the manual writes it, with commas, and with decimals only if it is small.
figure() {
  awk "BEGIN { x = $1; printf (x < 10 ? \"%.2f\" : x < 100 ? \"%.1f\" : \"%.0f\"), x }" | sed -E ':a; s/([0-9])([0-9]{3})\b/\1,\2/; ta'
}

# judged EXPRESSION GOAL: the figure, and a mark if it misses a goal such as '>= 5'.
judged() { echo "$(figure "$1")$(awk "BEGIN { if (!(($1) $2)) printf \" (missed)\" }")"; }

row() { printf '| %s ' "$@" && echo '|'; }
heading() { row "$@" && printf '|---%.0s' "$@" && echo '|'; }

# The files of the manual's examples: inc.ssa, and try.rules, whose rule is wrong.
copy_examples() { cp "$top"/docs/examples/{inc.ssa,try.rules} .; }
