#!/usr/bin/env bash
# Functions or programs a second on amd64, beside other compiler fuzzers.
# shellcheck source=ci/benchmarks/measure.bash
source "$(dirname "$0")/measure.bash"

# peer NAME CHECKS RATE
peer() { row "$1" "$2" "$(figure "$3")" "$(figure "$ours / ($3)")"; }

heading Pipeline Checks 'Each second' "\`assay fuzz\` is faster by"
count=$(scaled 10000)
measure assay fuzz --seed "$seed" --count "$count" --targets amd64 --jobs 1
ours="$count / $seconds"
row "\`assay fuzz\`" 'results, against the interpreter' "$(figure "$ours")" ''

count=$(scaled 2000)
allow=01 measure assay fuzz --go "$GOROOT" --seed "$seed" --count "$count" --targets amd64 --jobs 1 --time 20s --json
peer "\`assay fuzz --go\`" "Go's results, against the interpreter" "$(jq .checks output) / $seconds"

# llvm-stress does crash llc; those functions stay out of the module.
count=$(scaled 200)
# shellcheck disable=SC2016
measure bash -c 'for n in $(seq "$0" "$1"); do
    llvm-stress-19 -seed "$n" -size 100 -o "$n.ll" && llc-19 -O2 -mtriple=x86_64 -filetype=obj -o one.o "$n.ll" || rm "$n.ll"
  done' "$seed" $((seed + count - 1))
peer "\`llvm-stress\`, \`llc -O2\`: a process for each" 'that it does not crash' "$count / $seconds"
modules=(./*.ll)
llvm-link-19 -o all.bc "${modules[@]}"
tries=3 measure llc-19 -O2 -mtriple=x86_64 -filetype=obj -o all.o all.bc
peer "\`llc -O2\` alone, on those as one module" 'that it does not crash' "${#modules[@]} / $seconds"

# Some of Csmith's programs never end.
count=$(scaled 20)
# shellcheck disable=SC2016
measure bash -ec 'for n in $(seq "$0" "$1"); do
    csmith --seed "$n" >"$n.c"
    clang-19 -O2 -w -fuse-ld=lld -I/usr/include/csmith -o program "$n.c"
    timeout 0.2 ./program || (($? == 124))
  done' "$seed" $((seed + count - 1))
peer "Csmith, \`clang -O2\`, run: programs of $(figure "$(cat ./*.c | wc -l) / $count") lines" \
  'nothing, without a second compiler' "$count / $seconds"
