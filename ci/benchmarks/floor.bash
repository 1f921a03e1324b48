#!/usr/bin/env bash
# Checks a second, beside what the guest alone could do.
# shellcheck source=ci/benchmarks/measure.bash
source "$(dirname "$0")/measure.bash"

count=$(scaled 2000)
heading Target "\`assay fuzz\`" 'The guest alone' Share
for target in "${targets[@]}"; do
  measure assay_bench floor "$target" "$seed" "$count" 100
  floor="$count / $(<output)"
  measure assay fuzz --seed "$seed" --count $((3 * count)) --targets "$target" --jobs 1
  row "$target" "$(figure "3 * $count / $seconds")" "$(figure "$floor")" "$(calculate %.2f "3 * $count / $seconds / ($floor)")"
done
