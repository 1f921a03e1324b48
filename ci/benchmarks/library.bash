#!/usr/bin/env bash
# Functions a second through the library, with no text and no process to start.
# shellcheck source=ci/benchmarks/measure.bash
source "$(dirname "$0")/measure.bash"

# rate MODE TARGET COUNT SIZE
rate() {
  measure assay_bench "$1" "$2" "$seed" "$3" "$4"
  figure "$3 / $(<output)"
}

heading Call 'Functions of 100 values' 'Of 10,000'
for target in "${targets[@]}"; do
  small=$(rate compile "$target" "$(scaled 2000)" 100) large=$(rate compile "$target" "$(scaled 20)" 10000)
  row "\`Compiler::compile\`, $target" "$small" "$large"
done
small=$(rate load amd64 "$(scaled 2000)" 100) large=$(rate load amd64 "$(scaled 20)" 10000)
row "\`FunctionBuilder\`, \`LoadedModule\`, and a call" "$small" "$large"
measure assay_bench load amd64 "$seed" 1 100
printf '\nBuilding, loading and calling a first function takes %s ms.\n' "$(figure "1000 * $(<output)")"
