#!/usr/bin/env bash
# The whole time of each subcommand on a very small input, beside two other compilers'.
# shellcheck source=ci/benchmarks/measure.bash
source "$(dirname "$0")/measure.bash"

# start GOAL WORD...: hyperfine, since starting the timers of `measure` would itself show.
start() {
  local goal=$1 command=${*:2} milliseconds
  measure bash -c "$command"
  allow=0 measure hyperfine --shell none --ignore-failure --runs $(($(scaled 15) + 1)) --export-json times.json "$command"
  milliseconds=$(jq '1000 * .results[0].median' times.json)
  command=${command//$GOROOT\/bin\//}
  row "\`${command//$GOROOT/GOROOT}\`" "$(judged "$milliseconds" "< ${goal:-1e9}")" "$goal"
}

copy_examples
printf 'package p\nfunc inc(a int64) int64 { return a + 1 }\n' >inc.go
printf 'define i64 @inc(i64 %%a) {\n  %%b = add i64 %%a, 1\n  ret i64 %%b\n}\n' >inc.ll
allow=1 measure assay fuzz --rules try.rules --stop-on-finding --seed 1 --out job
cp -r job/findings/* finding
cp finding/case.ssa case.ssa

heading Command ms Goal
start '' assay completion bash
start 20 "assay run inc.ssa 'inc(41)'"
start 20 "assay run inc.ssa 'inc(41)' --target amd64"
start '' "assay run inc.ssa 'inc(41)' --target mips"
start 20 assay compile inc.ssa --target amd64 -o inc.o
start '' llc-19 -O2 -filetype=obj inc.ll
start '' "$GOROOT/bin/go" tool compile -p p -o inc.a inc.go
start 100 assay check inc.ssa
start '' assay validate inc.ssa
start '' assay gen
start '' assay fuzz --count 1 --seed 1
allow=1 start '' assay prove try.rules --no-cache
allow=03 start '' assay prove --goroot "$GOROOT" --set dec64:1-40 --no-cache
start '' assay reduce case.ssa --rules try.rules --targets amd64
allow=1 start '' assay report job
start '' assay keep finding --into kept
start '' assay doctor
