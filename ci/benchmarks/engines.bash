#!/usr/bin/env bash
# Inputs a second under each engine, beside the generator alone.
# shellcheck source=ci/benchmarks/measure.bash
source "$(dirname "$0")/measure.bash"

time=$(($(scaled 4) + 6))s
heading Engine 'Size' 'Inputs each second' 'Against the generator' 'MB'
for size in 40 400; do
  options=(--seed "$seed" --size "$size" --targets "${target_list// /,}" --jobs 1 --json)
  measure assay fuzz "${options[@]}" --time 2s
  plain="$(jq .functions output) / $seconds"
  row none "$size" "$(figure "$plain")" '' "$(figure "$megabytes")"
  for engine in libfuzzer afl; do
    measure assay fuzz "${options[@]}" --time "$time" --engine "$engine" --out "$engine-$size"
    rate="$(jq .engine.executions output) / $seconds"
    row "$engine" "$size" "$(figure "$rate")" "$(figure "$rate / ($plain)")" "$(figure "$megabytes")"
  done
done
