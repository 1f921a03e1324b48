#!/usr/bin/env bash
# The time to decide whole sets of rules, with an empty cache and with a full one.
# shellcheck source=ci/benchmarks/measure.bash
source "$(dirname "$0")/measure.bash"

# decide NAME OPTION...
decide() {
  local cold
  XDG_CACHE_HOME=$PWD/cache on=$all measure assay prove "${@:2}" --shard "1/$divisor" --json
  cold=$seconds
  XDG_CACHE_HOME=$PWD/cache on=$all measure assay prove "${@:2}" --shard "1/$divisor" --json
  row "$1" "$(figure "$(jq '.rules | length' output)" | sed 's/\..*//')" "$(figure "$cold")" "$(figure "$seconds")"
}

all=$(IFS=, && echo "${cores[*]}")
heading Rules Count 'Seconds, on all cores' 'From the cache'
decide 'built in'
allow=013 decide "Go's \`generic\` and \`dec64\`" --goroot "$GOROOT" --set generic,dec64 --no-confirm
