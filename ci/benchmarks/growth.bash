#!/usr/bin/env bash
# How each subcommand's time and memory grow on ten times the input.
# shellcheck source=ci/benchmarks/measure.bash
source "$(dirname "$0")/measure.bash"

# grow WHAT N FUNCTION [WORD...]: the function is given the words and then a size, and ends by measuring.
grow() {
  local size small_seconds small_megabytes
  size=$(scaled "$2")
  "${@:3}" "$size"
  small_seconds=$seconds small_megabytes=$megabytes
  "${@:3}" $((10 * size))
  row "$1" "$(figure "$size" | sed 's/\..*//')" "$(figure "1000 * $small_seconds")" "$(judged "$seconds / $small_seconds" '<= 15')" \
    "$(figure "$small_megabytes")" "$(judged "$megabytes / $small_megabytes" '<= 15')"
}

# on_generated 'OPTIONS OF GEN' WORD... SIZE: the size is the value of the last of gen's options.
on_generated() {
  # shellcheck disable=SC2086
  assay gen --seed "$seed" $1 "${@: -1}" >f.ssa
  measure assay "${@:2:$#-2}"
}

alone() { measure assay "$@"; }

# A file of N functions, then one that try.rules breaks.
write_haystack() {
  { assay gen --seed "$seed" --count "$1" --size 20 --no-rule-direction && cat "$top/docs/examples/less.ssa"; } >f.ssa
}
reduce_haystack() { write_haystack "$1" && measure assay reduce f.ssa --rules try.rules --targets amd64; }
bisect_haystack() {
  write_haystack "$1"
  allow=1 measure assay bisect --max 1 -- assay run f.ssa 'less(math.MinInt64, 1) == false' --target amd64 --rules try.rules
}

reduce_function() {
  allow=1 measure assay fuzz --seed "$seed" --size "$1" --rules try.rules --targets amd64 --stop-on-finding --out "job$1"
  measure assay reduce "job$1"/findings/*/original.ssa --rules try.rules --targets amd64
}

# prove_rules 'OP...' COUNT: each rule has its own constant, and its own chain of those ops, if there are any.
prove_rules() {
  seq "$2" | awk -v list="$1" '{
    x = "x"
    for (i = (count = split(list, ops)) ? 5 : 0; i > 0; --i) x = "(" ops[int($1 / count ^ (i - 1)) % count + 1] " " x ")"
    printf "(Add64 y:%s (Const64 [%d])) => (Sub64 y (Const64 <typ.Int64> [-%d]))\n", x, $1, $1
  }' | sed 's/y:x/y/' >f.rules
  measure assay prove f.rules --no-cache --jobs 1
}

report_folders() {
  local shard
  for ((shard = 1; shard <= $1; ++shard)); do
    assay fuzz --seed "$seed" --count "$1" --shard "$shard/$1" --targets amd64 --out "$1-$shard" >output 2>&1
  done
  measure assay report "$1"-* --html report.html
}

copy_examples
heading 'Command, and what grows' From ms Growth MB Growth
grow "\`gen\`: functions" 1000 alone gen --seed "$seed" --count
grow "\`gen\`: values" 10000 alone gen --seed "$seed" --size
grow "\`gen --emit go\`: functions" 500 alone gen --seed "$seed" --emit go --count
grow "\`gen --emit go\`: values" 10000 alone gen --seed "$seed" --emit go --size
grow "\`compile -o\`: functions" 500 on_generated --count compile f.ssa --target amd64 -o f.o --jobs 1
for shape in chain nest switch block; do
  tries=3 grow "\`compile -o\`: values of \`$shape\`" 10000 on_generated "--shape $shape --size" compile f.ssa --target amd64 -o f.o
done
tries=3 grow "\`compile -o\`: values" 10000 on_generated --size compile f.ssa --target amd64 -o f.o
grow "\`run\`: values of \`block\`" 10000 on_generated '--shape block --size' run f.ssa 'block(1)'
grow "\`check\`: functions" 30 on_generated --count check f.ssa --jobs 1
grow "\`check\`: values" 2000 on_generated --size check f.ssa --jobs 1
grow "\`fuzz\`: functions" 300 alone fuzz --seed "$seed" --jobs 1 --count
grow "\`fuzz\`: values" 2000 alone fuzz --seed "$seed" --jobs 1 --count 5 --size
allow=03 grow "\`validate\`: functions" 20 on_generated '--size 30 --count' validate f.ssa --jobs 1
# A few hard steps take most of the time, so a small sample says nothing.
allow=03 grow "\`validate\`: values, in each of 50 functions" 100 on_generated "--count $(scaled 50) --size" validate f.ssa --jobs 1
allow=03 grow "\`validate\`: values of \`nest\`" 1000 on_generated '--shape nest --size' validate f.ssa --jobs 1
allow=03 grow "\`validate\`: values of \`block\`" 1000 on_generated '--shape block --size' validate f.ssa --jobs 1
grow "\`prove\`: rules of different shapes" 100 prove_rules 'Neg64 Com64 Bswap64 BitRev64'
grow "\`prove\`: rules of one shape" 100 prove_rules ''
grow "\`reduce\`: functions" 50 reduce_haystack
grow "\`reduce\`: values" 1000 reduce_function
grow "\`bisect\`: functions" 100 bisect_haystack
grow "\`report\`: folders" 5 report_folders
grow "\`mutate\`: mutants" 3 alone mutate --seed "$seed" --set generic --time 0.2s --jobs 1 --count
